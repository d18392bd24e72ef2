use serrate::*;

use crate::support::*;

#[test]
fn every_constructor_gives_the_same_rows() {
    let device = device();
    let rows = vec![vec![1, 2], vec![], vec![3]];
    let offsets = Offsets::new(&device, &[0, 2, 2, 3]).unwrap();
    let all = [
        RaggedDeviceArray::from_rows(&device, &rows),
        RaggedDeviceArray::from_rows(&device, rows.clone()),
        RaggedDeviceArray::from_rows(&device, [&[1, 2][..], &[], &[3]]),
        RaggedDeviceArray::from_rows(&device, [1..3, 3..3, 3..4]),
        RaggedDeviceArray::from_offsets(&device, &[1, 2, 3], &[0, 2, 2, 3]),
        RaggedDeviceArray::from_lengths(&device, &[1, 2, 3], &[2, 0, 1]),
        RaggedDeviceArray::from_parts(vector(&[1, 2, 3]), offsets),
    ];
    for array in all.map(Result::unwrap) {
        assert_eq!(array.to_rows().unwrap(), rows);
        assert_eq!(array.to_values_and_offsets().unwrap(), (vec![1, 2, 3], vec![0, 2, 2, 3]));
        let (values, offsets) = array.into_parts();
        assert_eq!((values.to_vec().unwrap(), offsets.rows()), (vec![1, 2, 3], 3));
    }
}

#[test]
fn zeros_and_fills() {
    drop(vector(&[7u32; 3]));
    assert_eq!(
        RaggedDeviceArray::<u32>::zeros(&device(), &[1, 0, 2]).unwrap().to_rows().unwrap(),
        [vec![0], vec![], vec![0, 0]]
    );
    assert_eq!(
        RaggedDeviceArray::full(&device(), &[2, 1], 7u8).unwrap().to_rows().unwrap(),
        [vec![7, 7], vec![7]]
    );
}

#[test]
fn values_must_match_the_lengths() {
    assert_eq!(
        message(RaggedDeviceArray::from_lengths(&device(), &[1, 2, 3], &[2, 2])),
        "expected 4 values, found 3"
    );
    assert_eq!(
        message(RaggedDeviceArray::from_offsets(&device(), &[1, 2, 3], &[0, 2])),
        "expected 2 values, found 3"
    );
}

#[test]
fn rows_and_elements_are_read_and_written_singly() {
    let mut array = ragged(&[&[1, 2], &[], &[3, 4, 5]]);
    array.upload_row(0, &[8, 9]).unwrap();
    array.upload_row(1, &[]).unwrap();
    array.set(2, 1, -4).unwrap();
    array.values_mut().set(4, 6).unwrap();
    assert_eq!(array.row(2).unwrap().to_vec().unwrap(), [3, -4, 6]);
    assert_eq!(array.get(0, 1).unwrap(), 9);
    assert_eq!(array.values().to_vec().unwrap(), [8, 9, 3, -4, 6]);
}

#[test]
fn access_out_of_range_is_named_and_changes_nothing() {
    let mut array = ragged(&[&[1, 2], &[], &[3]]);
    assert_eq!(message(array.row(3)), "there is no row 3: the array has 3");
    assert_eq!(message(array.get(0, 2)), "row 0 has no position 2: its length is 2");
    assert_eq!(
        message(array.set(1, usize::MAX, 9)),
        format!("row 1 has no position {}: its length is 0", usize::MAX)
    );
    assert_eq!(message(array.upload_row(0, &[7, 7, 7])), "expected 2 elements in row 0, found 3");
    assert_eq!(message(array.upload(&[7])), "expected 3 values, found 1");
    assert_eq!(
        message(array.assign(&ragged(&[&[7, 7], &[7], &[]]))),
        "expected 0 elements in row 1, found 1"
    );
    assert_eq!(message(array.assign(&ragged(&[&[7, 7, 7]]))), "expected 3 rows, found 1");
    assert_eq!(array.to_vec().unwrap(), [1, 2, 3]);
}

#[test]
fn the_table_points_at_each_row_of_the_pool() {
    let lengths: Vec<usize> = (0..3000).map(|row| row % 5).collect();
    let array = RaggedDeviceArray::<[u32; 3]>::zeros(&device(), &lengths).unwrap();
    let pool = array.values().as_device_ptr().address();
    let addresses = |view: &RaggedRef<[u32; 3]>| -> Vec<u64> {
        view.row_table().unwrap().to_vec().unwrap().into_iter().map(DevicePtr::address).collect()
    };
    let expected: Vec<u64> = array.offsets().to_vec().unwrap()[..3000]
        .iter()
        .map(|&start| pool + 12 * start as u64)
        .collect();
    assert_eq!(addresses(&array), expected);
    assert_eq!(addresses(&array.slice_rows(7..9).unwrap()), expected[7..9]);
    assert_eq!(
        addresses(&array.select_rows(&[9, 2, 9]).unwrap()),
        [expected[9], expected[2], expected[9]]
    );
}

#[test]
fn memory_stays_within_a_hundredth_of_the_values_and_twenty_bytes_a_row() {
    for lengths in [vec![1; 50_000], vec![0; 50_000], vec![300_000; 2]] {
        let array = RaggedDeviceArray::<u8>::zeros(&device(), &lengths).unwrap();
        array.row_table().unwrap();
        array.row_sum().unwrap();
        let (values, rows) = (array.elements(), array.rows());
        let plan = 2 * rows + 24 * (values.div_ceil(TILE).max(1) + 1);
        let expected = values + 16 * rows + 8 + if device().is_cuda() { plan } else { 0 };
        assert_eq!(array.memory_bytes(), expected);
        assert!(expected <= values + values / 100 + 20 * rows);
    }
}
