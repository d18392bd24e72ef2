//! Each file here must be refused within 1 GiB of memory, with status 1 and one message.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_ipc::CompressionType;
use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};
use flate2::write::GzEncoder;
use serrate::arrow_60::arrow_array::{
    Array, ArrayRef, FixedSizeListArray, ListViewArray, RecordBatch, UInt8Array,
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
    stream_of([("x", Arc::new(list))])
}

fn stream_of<const N: usize>(columns: [(&str, ArrayRef); N]) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD));
    let mut stream =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options.unwrap()).unwrap();
    stream.write(&batch).unwrap();
    stream.into_inner().unwrap()
}

/// Thrift's form of a length: seven bits at a time.
fn varint(number: usize) -> Vec<u8> {
    let groups = (0..).map(|group| number >> (7 * group)).take_while(|&rest| rest > 0);
    groups.map(|rest| rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7).collect()
}

/// The fields of a Parquet footer from its schema on: groups inside each other, leaves, and no rows.
fn parquet_schema(groups: &[&str], leaves: usize) -> Vec<u8> {
    let mut fields = [b"\x19\xfc", &varint(groups.len() + leaves)[..]].concat();
    for (depth, name) in (1..).zip(groups) {
        let children = if depth == groups.len() { leaves } else { 1 };
        let name = [&varint(name.len()), name.as_bytes()].concat();
        fields.extend([b"\x35\x00\x18", &name[..], b"\x15", &varint(2 * children), b"\0"].concat());
    }
    fields.extend(b"\x15\x02\x25\x00\x18\x01a\x00".repeat(leaves));
    [&fields[..], b"\x16\x00\x19\x0c\x00"].concat()
}

/// A Parquet file of nothing but its footer.
fn parquet_footer(version: &[u8], schema: &[u8]) -> Vec<u8> {
    let length = (version.len() + schema.len()) as u32;
    [b"PAR1", version, schema, &length.to_le_bytes(), b"PAR1"].concat()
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

    // Thrift's form of a 64-bit field that follows another.
    let field = |count: usize| [vec![0x16], varint(2 * count)].concat();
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
    let deep = parquet_schema(&["a"; 1 << 15], 1);
    assert_refused(parquet_footer(b"\x15\x02", &deep), "64 levels");

    // A version that claims to be a string hides the deep schema, unless it is read as a number.
    let version = [b"\x18", &varint(deep.len())[..], &deep].concat();
    assert_refused(parquet_footer(&version, &parquet_schema(&["a"], 1)), "no column that holds");
}

#[test]
fn a_parquet_schema_that_lends_a_long_name_to_many_leaves() {
    let schema = parquet_schema(&["root", &"a".repeat(100_000)], 10_000);
    assert_refused(parquet_footer(b"\x15\x02", &schema), "expands past");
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
    let small = FixedSizeListArray::new(item(), 1, zeros(200), None);
    let stream = stream_of([("packed", Arc::new(packed)), ("small", Arc::new(small))]);
    let folder = Folder::with("file", stream);
    folder.assert_fails(&format!("{CAPPED} --column packed"), "--max-expansion");
    assert_eq!(folder.printed(&format!("{CAPPED} --column small")), "0\n".repeat(200));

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
