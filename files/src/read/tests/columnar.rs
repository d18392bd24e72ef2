use std::sync::Arc;

use arrow_ipc::reader::read_footer_length;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_ipc::{CompressionType, root_as_footer};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use serrate::arrow_60::arrow_array::types::{Float32Type, Int16Type};
use serrate::arrow_60::arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, LargeListArray, ListArray, RecordBatch,
    StructArray, new_null_array,
};
use serrate::arrow_60::arrow_buffer::OffsetBuffer;
use serrate::arrow_60::arrow_schema::{DataType, Field};

use super::*;

/// `hits` is `[1, 2], [], [3]`, and `muons.pt` is `[0.1], [null, 2]` and then a null struct.
fn events() -> RecordBatch {
    let hits = [vec![Some(1), Some(2)], vec![], vec![Some(3)]].map(Some);
    let hits = LargeListArray::from_iter_primitive::<Int16Type, _, _>(hits);
    let pt = [vec![Some(0.1)], vec![None, Some(2.0)], vec![Some(9.0)]].map(Some);
    let pt = ListArray::from_iter_primitive::<Float32Type, _, _>(pt);
    let fields = vec![Field::new("pt", pt.data_type().clone(), true)];
    let muons =
        StructArray::new(fields.into(), vec![Arc::new(pt)], Some(vec![true, true, false].into()));
    let names = new_null_array(&DataType::new_list(DataType::Utf8, true), 3);
    let columns: [(_, ArrayRef); 3] =
        [("names", names), ("muons", Arc::new(muons)), ("hits", Arc::new(hits))];
    RecordBatch::try_from_iter(columns).unwrap()
}

/// A row group for each row.
fn as_parquet(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    for row in 0..batch.num_rows() {
        writer.write(&batch.slice(row, 1)).unwrap();
        writer.flush().unwrap();
    }
    writer.into_inner().unwrap()
}

/// A file and a stream, with a batch for each row.
fn as_arrow(batch: &RecordBatch, compression: Option<CompressionType>) -> [Vec<u8>; 2] {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut file =
        FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options.clone()).unwrap();
    let mut stream =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    for row in 0..batch.num_rows() {
        file.write(&batch.slice(row, 1)).unwrap();
        stream.write(&batch.slice(row, 1)).unwrap();
    }
    [file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

fn in_every_format(batch: &RecordBatch) -> Vec<Vec<u8>> {
    let (zstd, gzip) =
        (Compression::ZSTD(Default::default()), Compression::GZIP(Default::default()));
    let parquet = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::LZ4_RAW,
        zstd,
        gzip,
        Compression::BROTLI(Default::default()),
    ];
    let arrow = [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)];
    let arrow = arrow.into_iter().flat_map(|compression| as_arrow(batch, compression));
    parquet.into_iter().map(|compression| as_parquet(batch, compression)).chain(arrow).collect()
}

#[test]
fn a_column_is_gathered_from_all_batches() {
    for bytes in in_every_format(&events()) {
        assert_eq!(rows(piped(&bytes[..], &column("hits"))), "[[1, 2], [], [3]]");
        let floats = read_file("a", &bytes, Some(DType::F64), &column("hits"));
        assert_eq!(rows(floats), "[[1.0, 2.0], [], [3.0]]");
        let integers = read_file("a", &bytes, Some(DType::I32), &dropping(column("muons.pt")));
        assert_refused(integers, &["row 0: 0.1 does not fit i32"]);
    }
    for bytes in in_every_format(&events().slice(0, 0)) {
        assert_eq!(rows(piped(&bytes[..], &column("hits"))), "[]");
    }
}

#[test]
fn nulls_are_errors_unless_dropped() {
    for bytes in in_every_format(&events()) {
        let refused = piped(&bytes[..], &column("muons.pt"));
        assert_refused(refused, &["row 1 has a null at position 0", "--nulls drop"]);
        let table = piped(&bytes[..], &dropping(column("muons.pt"))).unwrap();
        assert_eq!(table.notes, ["null rows made empty: 1; null items left out: 1"]);
        assert_eq!(rows(Ok(table)), "[[0.1], [2.0], []]");
    }
}

#[test]
fn only_one_list_of_numbers_needs_no_name() {
    let with = |fields| as_parquet(&events().project(fields).unwrap(), Compression::SNAPPY);
    assert_eq!(rows(read_as(with(&[0, 2]), None)), "[[1, 2], [], [3]]");
    assert_refused(read_as(with(&[0]), None), &["no column that holds lists of numbers"]);
    let all = with(&[0, 1, 2]);
    assert_refused(read_as(&all, None), &["--column with one of: muons.pt, hits"]);
    assert_refused(piped(&all[..], &column("pt")), &["there are: muons.pt, hits"]);
    assert_refused(piped(&all[..], &column("names")), &["lists of Utf8"]);
}

#[test]
fn no_cut_goes_unnoticed() {
    let hits = events().project(&[2]).unwrap();
    let [file, stream] = as_arrow(&hits, None);
    let mut cuts_between_messages = 0;
    for bytes in [as_parquet(&hits, Compression::SNAPPY), file, stream.clone()] {
        for cut in 0..bytes.len() {
            if let Ok(table) = read_file("a.arrow", &bytes[..cut], None, &Options::default()) {
                assert!(table.notes[0].contains("no end marker"));
                cuts_between_messages += 1;
            }
        }
    }
    assert_eq!(cuts_between_messages, 4);
    assert_refused(read_as(stream.repeat(2), None), &["follow the end of the stream"]);
}

#[test]
fn a_big_endian_stream_is_refused() {
    // A FlatBuffer, which no writer here can make: where the root is, and then the layout and the
    // fields of a `Message` and of its `Schema`, whose only field says big-endian.
    let message: [&[u16]; 5] = [
        &[16, 0],
        &[10, 12, 0, 8, 4, 0],
        &[12, 0, 16, 0, 1, 0],
        &[6, 8, 4, 0],
        &[8, 0, 1, 0, 0, 0],
    ];
    let mut stream = b"\xff\xff\xff\xff\x30\0\0\0".to_vec();
    stream.extend(message.concat().into_iter().flat_map(u16::to_le_bytes));
    assert_refused(read_as(stream, None), &["byte order"]);
}

#[test]
fn a_footer_may_not_list_the_same_data_many_times() {
    let long = ListArray::from_iter_primitive::<Int16Type, _, _>([Some((0..9999).map(Some))]);
    let batch = RecordBatch::try_from_iter([("x", Arc::new(long) as _)]).unwrap();

    let mut writer = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    writer.write(&batch.slice(0, 0)).unwrap();
    let mut arrow = writer.into_inner().unwrap();
    let (rest, tail) = arrow.split_last_chunk().unwrap();
    let footer = &rest[rest.len() - read_footer_length(*tail).unwrap()..];
    let blocks = root_as_footer(footer).unwrap().recordBatches().unwrap().bytes();
    let (first, block_bytes) = (blocks.as_ptr().addr() - arrow.as_ptr().addr(), blocks.len() / 2);
    arrow.copy_within(first..first + block_bytes, first + block_bytes);
    assert_refused(read_as(arrow, None), &["its footer lists"]);

    let mut parquet = Vec::new();
    let mut writer = ArrowWriter::try_new(&mut parquet, batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let metadata = writer.close().unwrap();
    let group = metadata.row_group(0).clone();
    let twice = ParquetMetaData::new(metadata.file_metadata().clone(), vec![group.clone(), group]);
    ParquetMetaDataWriter::new(&mut parquet, &twice).finish().unwrap();
    assert_refused(read_as(parquet, None), &["its footer lists"]);
}

#[test]
fn a_struct_may_not_have_a_long_name() {
    let batch = RecordBatch::try_from_iter([("k".repeat(1025), events().column(1).clone())]);
    for bytes in in_every_format(&batch.unwrap()) {
        assert_refused(read_as(bytes, None), &["limit of 1024 bytes"]);
    }
}

#[test]
fn a_reader_that_panics_gives_an_error() {
    let result = contain::run(&(), u64::MAX, || panic!("no page {}", 7));
    assert_refused(result, &["the file is damaged: no page 7"]);
}

#[test]
fn a_range_of_row_groups_keeps_the_files_row_numbers() {
    for bytes in in_every_format(&events()) {
        let within =
            |groups, name| piped(&bytes[..], &Options { row_groups: Some(groups), ..column(name) });
        assert_eq!(rows(within(0..1, "hits")), "[[1, 2]]");
        assert_eq!(rows(within(1..3, "hits")), "[[], [3]]");
        assert_eq!(rows(within(3..3, "hits")), "[]");
        assert_refused(within(2..3, "muons.pt"), &["row 2 is null"]);
        assert_refused(within(2..4, "hits"), &["2..4 are not among its 3"]);
    }
    let options = Options { row_groups: Some(0..1), ..Options::default() };
    assert_refused(with("1\n", &options), &["only Parquet and Arrow"]);
}

#[test]
fn a_tables_null_has_the_files_row_number() {
    for bytes in in_every_format(&events()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let table =
            |name| Reader::new(&file).row_groups(2..3).table(&serrate::Device::cpu(), &[name]);
        let message = |name| table(name).err().unwrap().to_string();
        assert!(message("muons").contains("column \"muons.pt\": row 2 is null"));
        assert!(message("names").contains("Utf8"));
        assert_eq!(
            table("hits").unwrap().0.ragged::<i16>("hits").unwrap().to_rows().unwrap(),
            [[3]]
        );
    }
}

#[test]
fn lists_of_booleans_decimals_or_nothing_are_rows() {
    let decimals = Decimal128Array::from(vec![15, 20]).with_precision_and_scale(2, 1).unwrap();
    let samples: [(ArrayRef, _, _); 3] = [
        (Arc::new(BooleanArray::from(vec![true, false])), [2, 0], "[[1, 0], []]"),
        (Arc::new(decimals), [2, 0], "[[1.5, 2.0], []]"),
        (new_null_array(&DataType::Null, 0), [0, 0], "[[], []]"),
    ];
    for (items, lengths, expected) in samples {
        let item = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        let lists = ListArray::new(item, OffsetBuffer::from_lengths(lengths), items, None);
        for bytes in
            in_every_format(&RecordBatch::try_from_iter([("x", Arc::new(lists) as _)]).unwrap())
        {
            assert_eq!(rows(read_as(bytes, None)), expected);
        }
    }
}

#[test]
fn the_only_list_of_numbers_is_read_before_one_of_flags() {
    let flags = new_null_array(&DataType::new_list(DataType::Boolean, true), 3);
    let batch = RecordBatch::try_from_iter([("flags", flags), ("hits", events()["hits"].clone())]);
    for bytes in in_every_format(&batch.unwrap()) {
        assert_eq!(rows(read_as(bytes, None)), "[[1, 2], [], [3]]");
    }
}
