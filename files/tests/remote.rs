//! Files that are fetched by ranges, and the sizes by which files are cut.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use serrate::{Device, DeviceVector, Table};
use serrate_files::{Error, Reader, Remote, Writer};

const ROWS: usize = 20_000;

#[derive(Clone)]
struct Object {
    bytes: Vec<u8>,
    requests: Arc<Mutex<Vec<Range<u64>>>>,
    /// How many bytes each answer lacks.
    shortfall: usize,
}

impl Object {
    fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, requests: Arc::default(), shortfall: 0 }
    }

    fn reader(&self) -> Reader {
        Reader::new("store://object").remote(self.clone())
    }
}

impl Remote for Object {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        self.requests.lock().unwrap().push(range.clone());
        Ok(self.bytes[range.start as usize..range.end as usize - self.shortfall].to_vec())
    }
}

fn scrambled() -> Vec<u64> {
    (0..ROWS as u64).map(|row| row.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect()
}

/// With the columns `a`, `b` and `c`.
fn object(name: &str) -> Object {
    let (folder, cpu) = (tempfile::tempdir().unwrap(), Device::cpu());
    let column = || DeviceVector::from_slice(&cpu, &scrambled()).unwrap();
    let add = |table: Table, name| table.with(name, column()).unwrap();
    let table = ["a", "b", "c"].into_iter().fold(Table::new(&cpu), add);
    let path = folder.path().join(name);
    Writer::new(&path).unwrap().tables::<Error>([Ok(table)]).unwrap();
    Object::new(fs::read(path).unwrap())
}

fn column_b(object: &Object) -> Result<Vec<u64>, Error> {
    let (table, _) = object.reader().table(&Device::cpu(), &["b"])?;
    Ok(table.vector("b").unwrap().to_vec().unwrap())
}

#[test]
fn every_kind_of_file_can_be_remote() {
    for name in ["a.parquet", "a.arrow", "a.arrows"] {
        assert_eq!(column_b(&object(name)).unwrap(), scrambled());
    }
    let text = Object::new("1,2,3\n".repeat(ROWS).into());
    assert_eq!(text.reader().rows(None).unwrap().offsets.len(), ROWS + 1);
    assert!(text.requests.lock().unwrap().len() < 6);
}

#[test]
fn a_parquet_column_is_one_request() {
    let object = object("a.parquet");
    column_b(&object).unwrap();
    let sizes: Vec<_> =
        object.requests.lock().unwrap().iter().map(|it| it.end - it.start).collect();
    let large: Vec<_> = sizes.into_iter().filter(|&size| size > 4096).collect();
    assert!(matches!(large[..], [size] if size <= object.size() / 3), "{large:?}");
}

#[test]
fn a_short_answer_or_a_cut_file_is_an_error_with_the_name() {
    let whole = object("a.parquet");
    let end = &whole.bytes[whole.bytes.len() - 5000..];
    let cut = Object::new([&whole.bytes[..100_000], end].concat());
    for object in [Object { shortfall: 1, ..whole.clone() }, cut] {
        assert!(column_b(&object).unwrap_err().to_string().starts_with("store://object: "));
    }
}

#[test]
fn group_sizes_count_the_chosen_columns() {
    let reader = object("a.parquet").reader();
    for (columns, count) in [(&["b"][..], 1), (&[], 3)] {
        let sizes = reader.group_sizes(columns).unwrap().unwrap();
        let sizes: Vec<_> = sizes.iter().map(|it| (it.rows as usize, it.bytes as usize)).collect();
        assert_eq!(sizes, [(ROWS, count * 8 * ROWS)]);
    }
    assert!(reader.group_sizes(&["d"]).is_err());
    assert_eq!(Object::new("1,2".into()).reader().group_sizes(&[]).unwrap(), None);
}
