//! Small files that claim or unpack to a great deal. The command's tests use them too.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_ipc::CompressionType;
use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};
use flate2::write::GzEncoder;
use serrate::arrow_60::arrow_array::{
    Array, ArrayRef, FixedSizeListArray, ListViewArray, RecordBatch, UInt8Array,
};
use serrate::arrow_60::arrow_schema::{DataType, Field, FieldRef};
use serrate_files::{Results, Shape, Writer};
use zip::write::SimpleFileOptions;

const HUGE: usize = 1_000_000_000_000_000;

/// Takes a file, and a part of the message that must refuse it.
pub type Check = fn(&[u8], &str);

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
pub fn parquet_schema(groups: &[&str], leaves: usize) -> Vec<u8> {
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
pub fn parquet_footer(version: &[u8], schema: &[u8]) -> Vec<u8> {
    let length = (version.len() + schema.len()) as u32;
    [b"PAR1", version, schema, &length.to_le_bytes(), b"PAR1"].concat()
}

pub fn headers_that_claim_too_much(check: Check) {
    let matrix = |size| format!("%%MatrixMarket matrix coordinate real general\n{size}\n");
    check(matrix(format!("{HUGE} 1 0")).as_bytes(), "rows are more than the limit");
    check(matrix(format!("1 1 {HUGE}")).as_bytes(), "entries are more than the limit");
    check(&npy_header("<f8", &format!("{HUGE}, 1")), "do not fit the shape");
    check(&npy_header("<f8", &format!("{HUGE}, 0")), "expands past");

    let inflate = |mut stream: Vec<u8>| {
        while let Some(at) = stream.windows(8).position(|word| word == 0x7777u64.to_le_bytes()) {
            stream[at..at + 8].copy_from_slice(&HUGE.to_le_bytes());
        }
        stream
    };
    let empty_rows = FixedSizeListArray::try_new_with_length(item(), 0, zeros(0), None, 0x7777);
    check(&inflate(arrow_stream(empty_rows.unwrap())), "expands past");
    // Here the size that a compressed buffer claims grows too.
    check(
        &inflate(arrow_stream(FixedSizeListArray::new(item(), 1, zeros(0x7777), None))),
        "expands past",
    );
}

pub fn parquet_files_that_claim_too_many_rows(check: Check) {
    const ROWS: usize = 12_345;
    let bytes = written("a.parquet", vec![1; ROWS], (0..=ROWS).collect());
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
        check(&[pages, &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat(), cause);
    }
}

pub fn parquet_schemas_that_nest_without_end(check: Check) {
    let deep = parquet_schema(&["a"; 1 << 15], 1);
    check(&parquet_footer(b"\x15\x02", &deep), "64 levels");

    // A version that claims to be a string hides the deep schema, unless it is read as a number.
    let version = [b"\x18", &varint(deep.len())[..], &deep].concat();
    check(&parquet_footer(&version, &parquet_schema(&["a"], 1)), "no column that holds");
}

pub fn bombs(check: Check) {
    check(&gzip_bomb("0", 4096), "--max-expansion");
    check(&gzip_bomb(&format!("{:63}\n", 7), 4096), "--max-expansion");
    check(&arrow_stream(packed_lists()), "--max-expansion");
    check(&overlapping_views(), "--max-expansion");

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    // Its bytes grow fourfold as they are read, which takes them past the limit sooner.
    for (key, len) in [("data", 0), ("shape", 64 << 20)] {
        zip.start_file(format!("{key}.npy"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&npy_header("|i1", &format!("{len},"))).unwrap();
        zip.write_all(&vec![0; len]).unwrap();
    }
    check(&zip.finish().unwrap().into_inner(), "--max-expansion");
}

pub fn gzip_bomb(piece: &str, mebibytes: usize) -> Vec<u8> {
    let mut member = GzEncoder::new(Vec::new(), flate2::Compression::default());
    member.write_all(piece.repeat((1 << 20) / piece.len()).as_bytes()).unwrap();
    member.finish().unwrap().repeat(mebibytes)
}

fn packed_lists() -> FixedSizeListArray {
    FixedSizeListArray::new(item(), 1 << 20, zeros(200 << 20), None)
}

/// The column `packed` is past the limit, and `small` has 200 rows of a zero.
pub fn bomb_beside_small_column() -> Vec<u8> {
    let small = FixedSizeListArray::new(item(), 1, zeros(200), None);
    stream_of([("packed", Arc::new(packed_lists())), ("small", Arc::new(small))])
}

/// 4 GiB of rows that all view the same values.
pub fn overlapping_views() -> Vec<u8> {
    let (starts, sizes) = (vec![0; 1 << 12], vec![1 << 20; 1 << 12]);
    arrow_stream(ListViewArray::new(item(), starts.into(), sizes.into(), zeros(1 << 20), None))
}

/// A sound file of lists, in the format that `name` gives.
pub fn written(name: &str, values: Vec<i64>, offsets: Vec<usize>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let lists = Results { values: values.into(), shape: Shape::Lists(offsets) };
    let writer = Writer::new(folder.path().join(name)).unwrap();
    writer.results::<serrate_files::Error>("x", [Ok(lists)]).unwrap();
    std::fs::read(writer.path()).unwrap()
}
