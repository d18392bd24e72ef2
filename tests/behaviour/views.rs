use serrate::*;

use crate::support::*;

#[test]
fn a_range_of_rows_has_offsets_from_zero() {
    let all = ragged(&[&[9, 8], &[5, 3, 4], &[2, 1]]);
    let view = all.slice_rows(1..3).unwrap();
    assert_eq!(view.to_values_and_offsets().unwrap(), (vec![5, 3, 4, 2, 1], vec![0, 3, 5]));
    assert_eq!(view.slice_rows(1..).unwrap().get(0, 1).unwrap(), 1);
    assert_eq!(all.slice_rows(3..).unwrap().rows(), 0);
    assert_eq!(message(all.slice_rows(2..4)), "the range 2..4 does not lie within 3 rows");
}

#[test]
fn gaps_are_never_read() {
    let pool = vector(&[1, 2, 50, 4]);
    assert_eq!(values(pool.spans(&[0, 3], &[2, 1]).unwrap().row_sum()), [3i64, 4]);
}

#[test]
fn overlapping_rows_are_copied_apart() {
    let pool = vector(&[1, 2, 3, 4]);
    let copy = pool.spans(&vector(&[2u32, 0, 1]), &[2i64, 3, 2]).unwrap().to_array().unwrap();
    assert_eq!(copy.to_rows().unwrap(), [vec![3, 4], vec![1, 2, 3], vec![2, 3]]);
}

#[test]
fn flattening_leaves_out_gaps_and_padding() {
    let rows = [vec![1, 2], vec![], vec![3]];
    in_every_placement(&rows, |array| assert_eq!(values(array.flatten()), [1, 2, 3]));
    let grid = PitchedDeviceArray::from_slice(&device(), &[1, 2, 3, 4], 2, 2).unwrap();
    assert_eq!(values(grid.flatten()), [1, 2, 3, 4]);
    assert_eq!(values(grid.slice(.., 2..).unwrap().flatten()), [0; 0]);
}

#[test]
fn views_of_views_compose() {
    let all = ragged(&[&[1, 2, 3, 4], &[], &[5, 6], &[7, 8, 9]]);
    let picked = all.select_rows(&vector(&[3, 3, 0, 1, 2])).unwrap();
    let later = picked.slice_rows(1..).unwrap();
    let trimmed = later.trim_rows(1, 0).unwrap();
    let cut = trimmed.truncate_rows(2).unwrap();
    assert_eq!(cut.to_rows().unwrap(), [vec![8, 9], vec![2, 3], vec![], vec![6]]);
    assert_eq!(cut.row(1).unwrap().to_vec().unwrap(), [2, 3]);
    assert_eq!(all.trim_rows(usize::MAX, usize::MAX).unwrap().elements(), 0);
    assert_eq!(all.select_rows(&[0usize; 0]).unwrap().to_rows().unwrap().len(), 0);
}

#[test]
fn a_pitched_arrays_rows_are_picked_too() {
    let grid = PitchedDeviceArray::from_slice(&device(), &[1, 2, 3, 4, 5, 6], 3, 2).unwrap();
    assert_eq!(grid.select_rows(&[2, 0]).unwrap().to_rows().unwrap(), [[5, 6], [1, 2]]);
    assert_eq!(grid.trim_rows(0, 1).unwrap().to_vec().unwrap(), [1, 3, 5]);
}

#[test]
fn writing_through_a_view_reaches_only_its_elements() {
    let mut all = ragged(&[&[1, 2, 3], &[4], &[5, 6, 7, 8]]);
    all.trim_rows_mut(1, 1).unwrap().fill(0).unwrap();
    all.truncate_rows_mut(1).unwrap().upload(&[-1, -4, -5]).unwrap();
    all.slice_rows_mut(1..2).unwrap().assign(&ragged(&[&[40]])).unwrap();
    assert_eq!(all.to_rows().unwrap(), [vec![-1, 0, 3], vec![40], vec![-5, 0, 0, 8]]);

    let mut flat = vector(&[1, 2, 3]);
    flat.with_lengths_mut(&[1, 2]).unwrap().upload_row(1, &[8, 9]).unwrap();
    assert_eq!(flat.with_lengths(&[2, 1]).unwrap().to_rows().unwrap(), [vec![1, 8], vec![9]]);
}

#[test]
fn a_view_that_would_reach_outside_is_named() {
    let (all, pool) = (ragged(&[&[1], &[2]]), vector(&[1, 2, 3, 4]));
    assert_eq!(message(all.select_rows(&[0, 2, 7])), "there is no row 2: the array has 2");
    assert_eq!(message(all.select_rows(&vector(&[-1]))), "there is no row -1: the array has 2");
    assert_eq!(
        message(pool.spans(&[0, 3], &[4, 2])),
        "row 1 would take 2 elements from position 3, where there are 4"
    );
    assert_eq!(
        message(pool.spans(&[-1], &[1])),
        "row 0 would take 1 elements from position -1, where there are 4"
    );
    assert_eq!(
        message(pool.spans(&[5], &[0])),
        "row 0 would take 0 elements from position 5, where there are 4"
    );
    assert!(matches!(pool.spans(&[2], &[u64::MAX]), Err(Error::SpanOutOfRange { row: 0, .. })));
    assert_eq!(message(pool.spans(&[0, 1], &[1])), "expected 2 rows, found 1");
    assert_eq!(message(pool.with_lengths(&[2, 3])), "expected 5 values, found 4");
}

#[test]
fn only_a_vector_with_no_values_is_empty() {
    let flat = vector(&[1, 2, 3]);
    assert!(!flat.is_empty() && flat.slice(3..3).unwrap().is_empty());
}

#[test]
fn views_share_what_they_can() {
    let rows = ragged(&[&[1, 2], &[3]]);
    let whole = rows.slice_rows(..).unwrap();
    assert_eq!(whole.offsets().as_device_ptr(), rows.offsets().as_device_ptr());
    let picked = rows.select_rows(&[1, 0]).unwrap();
    let table = |view: &RaggedRef<i32>| view.row_table().unwrap().as_device_ptr().address();
    assert_eq!(table(&picked.slice_rows(1..).unwrap()), table(&picked) + 8);
}
