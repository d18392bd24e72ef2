use serrate::*;

use crate::support::*;

#[test]
fn each_kind_gives_what_the_plain_call_does() {
    for lengths in awkward_lengths() {
        let keys = RaggedDeviceArray::<i16>::from_rows(&device(), rows_of(&lengths, small::<i16>))
            .unwrap();
        let wide = keys.row_positions().unwrap().cast::<f64>().unwrap();
        let mask = keys.greater(0).unwrap();
        let positions = keys.row_argsort(Order::Ascending).unwrap();
        let positions = positions.truncate_rows(3).unwrap();

        let kept = Selection::filter(&mask).unwrap();
        let results = (kept.apply(&keys).unwrap(), kept.apply(&wide).unwrap());
        assert_eq!(results.0.offsets().as_device_ptr(), results.1.offsets().as_device_ptr());
        assert_eq!(results, (keys.filter(&mask).unwrap(), wide.filter(&mask).unwrap()));
        let sorted = Selection::sort(&keys, Order::Descending).unwrap();
        assert_eq!(sorted.apply(&wide), wide.row_sort_by_key(&keys, Order::Descending));
        let taken = Selection::take(keys.offsets(), &positions).unwrap();
        assert_eq!(taken.apply(&wide), wide.row_take(&positions));
    }
}

#[test]
fn it_outlives_its_mask_and_takes_rows_that_lie_anywhere() {
    let rows = rows_of(&[3, 0, 5000, 14, 1], small::<i32>);
    let positive: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().copied().filter(|&x| x > 0).collect()).collect();
    let mut mask =
        RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap().greater(0).unwrap();
    let kept = Selection::filter(&mask).unwrap();
    mask.fill(1).unwrap();
    drop(mask);
    in_every_placement(&rows, |array| assert_rows(kept.apply(array), &positive));
}

#[test]
fn other_row_lengths_and_bad_positions_are_refused() {
    let (x, other) = (ragged(&[&[1u8, 0], &[1]]), ragged(&[&[1u8], &[0, 1]]));
    for selection in [Selection::filter(&x), Selection::sort(&x, Order::Ascending)] {
        assert!(matches!(selection.unwrap().apply(&other), Err(Error::RowLength { row: 0, .. })));
    }
    let positions = PitchedDeviceArray::from_slice(&device(), &[1, 0], 2, 1).unwrap();
    assert_rows(Selection::take(x.offsets(), &positions).unwrap().apply(&x), &[vec![0], vec![1]]);
    let refused = Selection::take(other.offsets(), &positions);
    assert!(matches!(refused, Err(Error::PositionOutOfRange { row: 0, .. })));
}

#[test]
fn padding_goes_only_from_the_end_of_a_row() {
    let nan = f32::NAN;
    let padded = PitchedDeviceArray::from_slice(
        &device(),
        &[1.0, nan, 2.0, nan, nan, nan, -1.0, 0.0, nan],
        3,
        3,
    )
    .unwrap();
    assert_eq!(padded.trim_padding(nan).unwrap().to_string(), "[[1, NaN, 2],\n [],\n [-1, 0]]");
    let padded = PitchedDeviceArray::from_slice(&device(), &[4i8, -1, -1, -1], 2, 2).unwrap();
    assert_rows(padded.trim_padding(-1), &[vec![4], vec![]]);
    assert_rows(
        PitchedDeviceArray::<u8>::zeros(&device(), 2, 0).unwrap().trim_padding(0),
        &[vec![], vec![]],
    );
}
