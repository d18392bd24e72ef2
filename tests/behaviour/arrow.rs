use std::sync::Arc;

use serrate::arrow_60::arrow_array::types::{Int32Type, UInt16Type};
use serrate::arrow_60::arrow_array::{
    Array, ArrayRef as Column, FixedSizeListArray, Int32Array, Int64Array, LargeListArray,
    LargeListViewArray, ListArray, ListViewArray, RecordBatch, StructArray,
};
use serrate::arrow_60::arrow_buffer::{NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::{DataType, Field, FieldRef};
use serrate::arrow_60::{ArrowElement, ArrowRows, Nulls, list_columns};
use serrate::*;

use crate::support::*;

/// What lies under every null.
const JUNK: i32 = -999;

fn item() -> FieldRef {
    Arc::new(Field::new_list_field(DataType::Int32, true))
}

fn items(values: &[i32]) -> Column {
    let valid = values.iter().map(|&value| value != JUNK).collect();
    Arc::new(Int32Array::new(values.to_vec().into(), Some(valid)))
}

fn list(rows: &[&[i32]]) -> Column {
    let offsets = OffsetBuffer::from_lengths(rows.iter().map(|row| row.len()));
    Arc::new(ListArray::new(item(), offsets, items(&rows.concat()), None))
}

/// `[1, 2], null, [null, 5], [6, 7]` in each kind of list. The null row spans a valid and a null item.
fn every_kind() -> [Column; 5] {
    let items = || items(&[1, 2, 3, JUNK, JUNK, 5, 6, 7]);
    let valid = || Some(NullBuffer::from(vec![true, false, true, true]));
    [
        Arc::new(ListArray::new(item(), OffsetBuffer::from_lengths([2; 4]), items(), valid())),
        Arc::new(LargeListArray::new(item(), OffsetBuffer::from_lengths([2; 4]), items(), valid())),
        Arc::new(ListViewArray::new(
            item(),
            vec![0, 2, 4, 6].into(),
            vec![2; 4].into(),
            items(),
            valid(),
        )),
        Arc::new(LargeListViewArray::new(
            item(),
            vec![0, 2, 4, 6].into(),
            vec![2; 4].into(),
            items(),
            valid(),
        )),
        Arc::new(FixedSizeListArray::new(item(), 2, items(), valid())),
    ]
}

fn upload(list: &dyn Array, nulls: Nulls) -> Result<RaggedDeviceArray<i32>> {
    RaggedDeviceArray::from_arrow(&device(), list, nulls)
}

#[test]
fn every_slice_of_every_kind_drops_its_nulls() {
    let kept = [vec![1, 2], vec![], vec![5], vec![6, 7]];
    for list in every_kind() {
        for (start, end) in (0..=4).flat_map(|start| (start..=4).map(move |end| (start, end))) {
            assert_rows(upload(&list.slice(start, end - start), Nulls::Drop), &kept[start..end]);
        }
        let rows = ArrowRows::<i32>::new(&list, Nulls::Drop).unwrap();
        assert_eq!((rows.null_rows(), rows.null_items()), (1, 1));
    }
}

#[test]
fn only_a_null_within_the_slice_is_an_error() {
    for list in every_kind() {
        let upload = |start, len| upload(&list.slice(start, len), Nulls::Error);
        assert!(matches!(upload(0, 4), Err(Error::NullRow { row: 1, .. })));
        assert!(matches!(upload(2, 2), Err(Error::NullItem { row: 0, position: 0, .. })));
        assert_rows(upload(0, 1), &[vec![1, 2]]);
        assert_rows(upload(3, 1), &[vec![6, 7]]);
    }
    let late = list(&[&[1], &[2, 3, JUNK]]);
    assert_eq!(message(upload(&late, Nulls::Error)), "row 1 has a null at position 2");
}

#[test]
fn views_may_overlap_run_backwards_and_leave_gaps() {
    let (starts, sizes) = (vec![3, 0, 5, 1, 3], vec![2, 2, 0, 1, 1]);
    let views =
        ListViewArray::new(item(), starts.into(), sizes.into(), items(&[1, 2, JUNK, 4, 5]), None);
    assert_rows(upload(&views, Nulls::Error), &[vec![4, 5], vec![1, 2], vec![], vec![2], vec![4]]);
}

#[test]
fn every_view_of_items_with_nulls_keeps_its_own() {
    // The views start past the first item, and the last ends on a whole word of the null mask.
    let values: Vec<i32> = (0..140).map(|item| if item % 7 < 3 { JUNK } else { item }).collect();
    let spans = || (3..=131).flat_map(|start| (start..=131).map(move |end| start..end));
    let starts = spans().map(|span| span.start as i32).collect();
    let sizes = spans().map(|span| span.len() as i32).collect();
    let views = ListViewArray::new(item(), starts, sizes, items(&values), None);
    let kept = spans().map(|span| values[span].iter().copied().filter(|&v| v != JUNK).collect());
    assert_rows(upload(&views, Nulls::Drop), &kept.collect::<Vec<Vec<_>>>());
}

#[test]
fn views_of_the_same_nulls_do_not_each_go_through_them() {
    const LEN: usize = 1 << 20;
    let mut values = vec![JUNK; LEN];
    values[LEN - 1] = 7;
    let (starts, sizes) = (vec![0; LEN / 4], vec![LEN as i32; LEN / 4]);
    let views = ListViewArray::new(item(), starts.into(), sizes.into(), items(&values), None);
    let rows = ArrowRows::<i32>::new(&views, Nulls::Drop).unwrap();
    assert!(rows.values() == vec![7; LEN / 4]);
    assert_eq!(rows.null_items(), LEN / 4 * (LEN - 1));
}

#[test]
fn unbroken_rows_are_not_copied() {
    let rows = [Some(vec![Some(1)]), Some(vec![Some(2)]), None, Some(vec![Some(3)])];
    let list = ListArray::from_iter_primitive::<UInt16Type, _, _>(rows);
    let rows = ArrowRows::<u16>::new(&list.slice(1, 3), Nulls::Drop).unwrap();
    assert_eq!(rows.values(), [2, 3]);
    assert_eq!(rows.values().as_ptr(), list.values().to_data().buffer::<u16>(0)[1..].as_ptr());
}

#[test]
fn other_types_are_refused_by_name() {
    let floats = RaggedDeviceArray::<f32>::from_arrow(&device(), &list(&[&[1]]), Nulls::Error);
    assert_eq!(message(floats), "expected a list of Float32, found List(Int32)");
    assert_eq!(
        message(upload(&items(&[1]), Nulls::Error)),
        "expected a list of Int32, found Int32"
    );
}

fn comes_back<T: Number + ArrowElement>() {
    let rows = rows_of(&[3, 0, 40, 1], small::<T>);
    in_every_placement(&rows, |array| {
        let lists: [Column; 4] = [
            Arc::new(array.to_arrow::<ListArray>().unwrap()),
            Arc::new(array.to_arrow::<LargeListArray>().unwrap()),
            Arc::new(array.to_arrow::<ListViewArray>().unwrap()),
            Arc::new(array.to_arrow::<LargeListViewArray>().unwrap()),
        ];
        for list in lists {
            list.to_data().validate_full().unwrap();
            assert_rows(RaggedDeviceArray::from_arrow(&device(), &list, Nulls::Error), &rows);
        }
    });
}
for_types!([f32 u8 i64] comes_back);

#[test]
fn results_equal_what_arrow_builds() {
    let array = ragged(&[&[2, 5], &[], &[4]]);
    let rows = [Some(vec![Some(2), Some(5)]), Some(vec![]), Some(vec![Some(4)])];
    assert_eq!(array.to_arrow(), Ok(ListArray::from_iter_primitive::<Int32Type, _, _>(rows)));
    assert_eq!(array.row_sum().unwrap().to_arrow(), Ok(Int64Array::from(vec![7, 0, 4])));
}

#[test]
fn rectangles_keep_their_shape_even_when_empty() {
    for (rows, width) in [(2, 3), (0, 3), (2, 0)] {
        let cells: Vec<i32> = (0..).take(rows * width).collect();
        let pitched = PitchedDeviceArray::from_slice(&device(), &cells, rows, width).unwrap();
        let fixed: FixedSizeListArray = pitched.to_arrow().unwrap();
        let back = PitchedDeviceArray::<i32>::from_arrow(&device(), &fixed).unwrap();
        assert_eq!((back.rows(), back.width(), back.to_vec().unwrap()), (rows, width, cells));
    }
    let uneven = "expected 1 elements in row 1, found 2";
    let pitched = PitchedDeviceArray::<i32>::from_arrow(&device(), &list(&[&[1], &[2, 3]]));
    assert_eq!(message(pitched), uneven);
    assert_eq!(message(ragged(&[&[1], &[2, 3]]).to_arrow::<FixedSizeListArray>()), uneven);
}

#[test]
fn too_many_values_for_32_bit_offsets_are_refused() {
    let values = DeviceVector::<u8>::zeros(&device(), 1 << 20).unwrap();
    let repeated = values.spans(&[0; 1 << 11], &[1 << 20; 1 << 11]).unwrap();
    let too_long =
        "2147483648 elements are more than the 2147483647 that this kind of list can count";
    assert_eq!(message(repeated.to_arrow::<ListArray>()), too_long);
    assert_eq!(message(repeated.to_arrow::<ListViewArray>()), too_long);
}

#[test]
fn a_null_struct_hides_its_lists() {
    let pt = list(&[&[1], &[2, 3], &[4]]);
    let fields = vec![Field::new("pt", pt.data_type().clone(), true)];
    let muons =
        StructArray::new(fields.into(), vec![pt.clone()], Some(vec![true, false, true].into()));
    let columns = [("muons", Arc::new(muons) as Column), ("a.b", pt.clone()), ("a.b", pt)];
    let batch = RecordBatch::try_from_iter(columns).unwrap().slice(1, 2);
    let read = |name, nulls| ArrowRows::<i32>::from_batch(&batch, name, nulls);

    assert_eq!(list_columns(&batch.schema())[0], ("muons.pt".to_owned(), DataType::Int32));
    assert_rows(read("muons.pt", Nulls::Drop).unwrap().to_device(&device()), &[vec![], vec![4]]);
    assert_eq!(message(read("muons.pt", Nulls::Error)), "row 0 is null");
    assert_eq!(message(read("pt", Nulls::Drop)), "expected one column named \"pt\", found 0");
    assert_eq!(message(read("a.b", Nulls::Drop)), "expected one column named \"a.b\", found 2");
}

#[test]
fn a_stream_counts_rows_from_its_start_and_ends_at_an_error() {
    let batch = |rows| Ok(RecordBatch::try_from_iter([("x", list(rows))]).unwrap());
    let read = |batches: Vec<Result<RecordBatch, &str>>| -> Vec<_> {
        ArrowRows::<i32>::from_batches(batches, "x", Nulls::Error)
            .map(|rows| rows.map(|rows| rows.values().to_vec()).map_err(|error| error.to_string()))
            .collect()
    };
    assert_eq!(
        read(vec![batch(&[&[1], &[2]]), batch(&[]), batch(&[&[], &[JUNK]]), batch(&[&[3]])]),
        [Ok(vec![1, 2]), Ok(vec![]), Err("row 3 has a null at position 0".into())]
    );
    assert_eq!(
        read(vec![batch(&[&[1]]), Err("no disk"), batch(&[&[3]])]),
        [Ok(vec![1]), Err("batch 1 could not be read: no disk".into())]
    );
}
