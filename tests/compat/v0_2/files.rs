use std::{fs, io, ops::Range};

use serrate::{DType, Device, Table};
use serrate_files::{DecimalMark, Nulls, Reader, Remote, Thousands, Values, Writer};

type Outcome = Result<(), Box<dyn std::error::Error>>;

struct InMemory(Vec<u8>);

impl Remote for InMemory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        Ok(self.0[range.start as usize..range.end as usize].to_vec())
    }
}

#[test]
fn tables() -> Outcome {
    let (folder, device) = (tempfile::tempdir()?, Device::best()?);
    let [json, parquet, arrow] =
        ["a.jsonl", "a.parquet", "a.arrow"].map(|it| folder.path().join(it));
    fs::write(&json, r#"[{"id": 7, "mu": [{"pt": 1.5}, {"pt": 2}]}, {"id": 8, "mu": []}]"#)?;
    let events: Table = serrate_files::read(&device, &json, &[])?;
    serrate_files::write(&events, &parquet)?;

    let reader = Reader::new("a.parquet").remote(InMemory(fs::read(&parquet)?));
    assert_eq!(reader.outline()?.unwrap().row_groups, [2]);
    assert_eq!(reader.group_sizes(&["mu"])?.unwrap()[0].rows, 2);
    let reader = reader.row_groups(0..1).batch_bytes(1 << 20).nulls(Nulls::Fill(0.0));
    Writer::new(&arrow)?.tables(reader.batches(&device, &["i*", "mu"])?)?;
    let (back, notes) = Reader::new(&arrow).table(&device, &[])?;
    assert_eq!((back.to_string(), notes), (events.to_string(), vec![]));
    assert_eq!(Reader::new(&arrow).row_batches(Some("mu.pt"))?.next().unwrap()?.offsets, [0, 2, 2]);
    Ok(())
}

#[test]
fn text_and_matrices() -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, "title\n9;1 200,5;NA;-1\n")?;
    let reader = Reader::new(&file).skip_lines(1).skip_columns(1).max_expansion(10);
    let reader = reader.decimal(DecimalMark::Comma).thousands(Thousands::Space);
    let rows = reader.dtype(DType::F32).nulls(Nulls::Drop).padding(-1).rows(None)?;
    assert_eq!((rows.values, rows.offsets), (Values::F32(vec![1200.5]), vec![0, 1]));

    fs::write(&file, "%%MatrixMarket matrix coordinate real general\n1 3 1\n1 3 0.5\n")?;
    let matrix = Reader::new(&file).sparse::<f32>(&Device::best()?, None)?;
    assert_eq!((matrix.values.get(0, 0)?, matrix.columns.get(0, 0)?, matrix.width), (0.5, 2, 3));
    Ok(())
}
