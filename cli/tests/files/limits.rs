//! Each file here must be refused within 1 GiB of memory, with status 1 and one message.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_ipc::CompressionType;
use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};
use flate2::write::GzEncoder;
use serrate::arrow_60::arrow_array::{
    Array, FixedSizeListArray, ListViewArray, RecordBatch, UInt8Array,
};
use serrate::arrow_60::arrow_schema::{DataType, Field, FieldRef};
use zip::write::SimpleFileOptions;

use crate::Folder;

const CAPPED: &str = "ulimit -v 1048576; apply sum file";
const HUGE: usize = 1_000_000_000_000_000;

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    Folder::with("file", bytes).assert_fails(CAPPED, cause);
}

fn npy_header(item: &str, shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '{item}', 'fortran_order': False, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\0", &[text.len() as u8, 0][..], text.as_bytes()].concat()
}

fn item() -> FieldRef {
    Arc::new(Field::new_list_field(DataType::UInt8, true))
}

fn zeros(len: usize) -> Arc<UInt8Array> {
    Arc::new(vec![0; len].into())
}

fn arrow_stream(list: impl Array + 'static) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter([("x", Arc::new(list) as _)]).unwrap();
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD));
    let mut stream =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options.unwrap()).unwrap();
    stream.write(&batch).unwrap();
    stream.into_inner().unwrap()
}

/// A Parquet file of nothing but its footer, whose schema has these elements in Thrift's encoding.
fn parquet_footer(count: &[u8], elements: &[u8], rest: &[u8]) -> Vec<u8> {
    let footer = [b"\x15\x02\x19\xfc", count, elements, rest].concat();
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn headers_that_claim_too_much() {
    let matrix = |size| format!("%%MatrixMarket matrix coordinate real general\n{size}\n");
    assert_refused(matrix(format!("{HUGE} 1 0")), "rows are more than the limit");
    assert_refused(matrix(format!("1 1 {HUGE}")), "entries are more than the limit");
    assert_refused(matrix("200000000 1 0".into()), "not enough memory");
    assert_refused(npy_header("<f8", &format!("{HUGE}, 1")), "do not fit the shape");
    assert_refused(npy_header("<f8", &format!("{HUGE}, 0")), "expands past");

    let empty_rows = FixedSizeListArray::try_new_with_length(item(), 0, zeros(0), None, 0x7777);
    let mut stream = arrow_stream(empty_rows.unwrap());
    while let Some(at) = stream.windows(8).position(|word| word == 0x7777u64.to_le_bytes()) {
        stream[at..at + 8].copy_from_slice(&HUGE.to_le_bytes());
    }
    assert_refused(stream, "expands past");
}

#[test]
fn a_parquet_file_that_claims_too_many_rows() {
    const ROWS: usize = 12_345;
    let folder = Folder::with("rows.txt", "1\n".repeat(ROWS));
    folder.printed("apply sort rows.txt -o a.parquet");
    let bytes = fs::read(folder.path("a.parquet")).unwrap();
    let (body, tail) = bytes.split_at(bytes.len() - 8);
    let footer_bytes = u32::from_le_bytes(tail[..4].try_into().unwrap());
    let (pages, footer) = body.split_at(body.len() - footer_bytes as usize);

    // Thrift's form of a 64-bit field that follows another: the double, seven bits at a time.
    let field = |count: usize| {
        let groups = (0..).map(|group| (2 * count) >> (7 * group)).take_while(|&rest| rest > 0);
        let digits = groups.map(|rest| rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7);
        [0x16].into_iter().chain(digits).collect::<Vec<_>>()
    };
    let (mut footer, honest) = (footer.to_vec(), field(ROWS));
    // The last such count is the row group's, and the one before it the column's.
    for cause in ["12345 of its 1000000000000000 rows", "expands past"] {
        let at = footer.windows(honest.len()).rposition(|bytes| bytes == honest).unwrap();
        footer.splice(at..at + honest.len(), field(HUGE));
        assert_refused(
            [pages, &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat(),
            cause,
        );
    }
}

#[test]
fn a_parquet_schema_that_nests_without_end() {
    let (group, leaf) = (b"\x35\x00\x18\x01a\x15\x02\x00", b"\x15\x02\x25\x00\x18\x01a\x00");
    let elements = [group.repeat((1 << 17) - 1), leaf.to_vec()].concat();
    assert_refused(
        parquet_footer(b"\x80\x80\x08", &elements, b"\x16\x00\x19\x0c\x00"),
        "64 levels",
    );
}

#[test]
fn gzip_bombs() {
    let bomb = |piece: &str, mebibytes| {
        let mut member = GzEncoder::new(Vec::new(), flate2::Compression::default());
        member.write_all(piece.repeat((1 << 20) / piece.len()).as_bytes()).unwrap();
        member.finish().unwrap().repeat(mebibytes)
    };
    assert_refused(bomb("0", 4096), "--max-expansion");
    let padded_row = format!("{:63}\n", 7);
    assert_refused(bomb(&padded_row, 4096), "--max-expansion");

    let folder = Folder::with("file", bomb(&padded_row, 64));
    folder.assert_fails("apply sum file", "--max-expansion");
    assert_eq!(folder.printed("apply sum file --max-expansion 2000 | uniq"), "7\n");
}

#[test]
fn a_zip_bomb() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    // Its bytes grow fourfold as they are read, which takes them past the limit sooner.
    for (key, len) in [("data", 0), ("shape", 64 << 20)] {
        zip.start_file(format!("{key}.npy"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&npy_header("|i1", &format!("{len},"))).unwrap();
        zip.write_all(&vec![0; len]).unwrap();
    }
    assert_refused(zip.finish().unwrap().into_inner(), "--max-expansion");
}

#[test]
fn arrow_bombs() {
    let packed = FixedSizeListArray::new(item(), 1 << 20, zeros(200 << 20), None);
    assert_refused(arrow_stream(packed), "--max-expansion");

    let (starts, sizes) = (vec![0; 1 << 12], vec![1 << 20; 1 << 12]);
    let overlapping = ListViewArray::new(item(), starts.into(), sizes.into(), zeros(1 << 20), None);
    let folder = Folder::with("file", arrow_stream(overlapping));
    folder.assert_fails(CAPPED, "--max-expansion");
    folder.assert_fails(&format!("{CAPPED} --max-expansion 999999999"), "not enough memory");
}

#[test]
fn damaged_files_never_crash() {
    let folder = Folder::with("rows.txt", "1 2 3\n4 5 6\n");
    for name in ["a.parquet", "a.arrow", "a.arrows", "a.npy"] {
        folder.printed(&format!("apply sort rows.txt -o {name}"));
        let whole = fs::read(folder.path(name)).unwrap();
        assert_refused(&whole[..whole.len() - 9], "file: ");
        for position in (0..whole.len()).step_by(7) {
            let mut bytes = whole.clone();
            bytes[position] ^= 0xff;
            fs::write(folder.path("file"), bytes).unwrap();
            let (status, _, err) = folder.run(CAPPED);
            let is_refusal = status == Some(1) && err.starts_with("error: file: ");
            assert!(status == Some(0) || is_refusal, "{name}, byte {position}: {status:?} {err}");
        }
    }
}
