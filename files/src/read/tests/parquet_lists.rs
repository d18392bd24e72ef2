//! Our reader of plain lists, against the same rows converted from memory.

use std::sync::Arc;

use parquet::arrow::ArrowWriter;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataWriter};
use parquet::file::properties::{WriterProperties, WriterVersion};
use serrate::arrow_60::arrow_array::types::*;
use serrate::arrow_60::arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, Int8Array, ListArray, PrimitiveArray, RecordBatch,
};
use serrate::arrow_60::arrow_buffer::{NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::Field;
use serrate::{Device, Table};

use super::*;

/// Rows of 0 to 4, and one so long that they are decoded in several batches.
fn lists<A: ArrowPrimitiveType>(
    [null_rows, null_items]: [bool; 2],
    value: fn(usize) -> A::Native,
) -> ArrayRef {
    let lengths = (0..200).map(|row| if row == 90 { 140_000 } else { row * 7 % 5 });
    let offsets = OffsetBuffer::<i32>::from_lengths(lengths);
    let all_but_every = |step, count| NullBuffer::from_iter((0..count).map(|it| it % step != 1));
    let count = offsets[200] as usize;
    let valid = null_items.then(|| all_but_every(11, count));
    let items = PrimitiveArray::<A>::new((0..count).map(value).collect(), valid);
    let item = Arc::new(Field::new_list_field(A::DATA_TYPE, null_items));
    let valid = null_rows.then(|| all_but_every(13, 200));
    Arc::new(ListArray::new(item, offsets, Arc::new(items), valid))
}

fn table_of(bytes: &[u8]) -> Result<Table> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Ok(Reader::new(&file).nulls(Nulls::Fill(77.0)).table(&Device::cpu(), &[])?.0)
}

#[test]
fn plain_lists_keep_their_rows_and_nulls_across_pages_and_groups() {
    for nulls in [[false, false], [true, false], [false, true], [true, true]] {
        let singles = (0..200).map(|row| Some([Some(row)]));
        let columns = [
            ("f32", lists::<Float32Type>(nulls, |it| it as f32 / 4.0)),
            ("flat", Arc::new(Int8Array::from_iter_values(-100..100))),
            ("f64", lists::<Float64Type>(nulls, |it| it as f64 / 3.0)),
            ("i32", lists::<Int32Type>(nulls, |it| it as i32 % 9 - 4)),
            ("other_lengths", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(singles))),
            ("u32", lists::<UInt32Type>(nulls, |it| !it as u32)),
            ("i64", lists::<Int64Type>(nulls, |it| -(it as i64) << 33)),
            ("u64", lists::<UInt64Type>(nulls, |it| !it as u64)),
        ];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let expected = Table::from_arrow(&Device::cpu(), &batch, &[], Nulls::Fill(77.0)).unwrap();
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            let properties = WriterProperties::builder()
                .set_writer_version(version)
                .set_max_row_group_row_count(Some(70))
                .set_data_page_row_count_limit(16)
                .set_write_batch_size(8)
                .build();
            let mut writer =
                ArrowWriter::try_new(vec![], batch.schema(), Some(properties)).unwrap();
            writer.write(&batch).unwrap();
            let found = table_of(&writer.into_inner().unwrap()).unwrap();
            assert!(found.to_arrow().unwrap() == expected.to_arrow().unwrap(), "{nulls:?}");
        }
    }
}

#[test]
fn a_null_in_plain_lists_is_named_by_its_row() {
    for (nulls, cause) in
        [([true, false], "row 1 is null"), ([false, true], "row 1 has a null at position 1")]
    {
        let batch = RecordBatch::try_from_iter([("x", lists::<Int32Type>(nulls, |_| 5))]).unwrap();
        let mut writer = ArrowWriter::try_new(vec![], batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        assert_refused(read_as(writer.into_inner().unwrap(), None), &[cause]);
    }
}

#[test]
fn plain_lists_must_have_the_rows_that_the_footer_states() {
    let column = lists::<Int32Type>([false; 2], |_| 5).slice(0, 50);
    let batch = RecordBatch::try_from_iter([("x", column)]).unwrap();
    for (stated, cause) in [(49, "more than its 49 rows"), (51, "50 of its 51 rows")] {
        let mut bytes = Vec::new();
        let mut writer = ArrowWriter::try_new(&mut bytes, batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        let metadata = writer.close().unwrap();
        let group = metadata.row_group(0).clone().into_builder().set_num_rows(stated);
        let groups = vec![group.build().unwrap()];
        let metadata = ParquetMetaData::new(metadata.file_metadata().clone(), groups);
        ParquetMetaDataWriter::new(&mut bytes, &metadata).finish().unwrap();
        assert_refused(read_as(bytes, None), &["damaged", cause]);
    }
}
