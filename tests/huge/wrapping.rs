//! Places where one size times another passes 32 bits.

use serrate::ndarray::{Array2, array, s};
use serrate::*;

use crate::device;

#[test]
#[ignore = "takes 4 GiB"]
fn offsets_do_not_wrap() {
    let length = (1usize << 31) + 8;
    let ones = RaggedDeviceArray::full(&device(), &[length; 2], 1u8).unwrap();
    assert_eq!(ones.row_sum().unwrap().to_vec().unwrap(), [2_147_483_656; 2]);
}

#[test]
#[ignore = "takes 5 GiB"]
fn padding_does_not_wrap() {
    let values: Vec<u8> = (0..70_000).map(|row| (row % 251) as u8).collect();
    let rows = RaggedDeviceArray::from_lengths(&device(), &values, &vec![1; 70_000]).unwrap();
    for width in [32_768, 65_536] {
        let sums = rows
            .to_pitched_with(2, width, Pitch::Driver)
            .unwrap()
            .row_sum()
            .unwrap()
            .to_vec()
            .unwrap();
        assert!(
            sums.into_iter()
                .eq(values.iter().map(|&first| u64::from(first) + 2 * (width as u64 - 1)))
        );
    }
}

#[test]
#[ignore = "takes 5 GiB"]
fn a_repeated_row_does_not_wrap() {
    let row =
        RaggedDeviceArray::from_rows(&device(), [(0..40_000).map(|i| (i % 200) as u8)]).unwrap();
    let repeated = row.select_rows(&vec![0; 110_000]).unwrap();
    let copy = repeated.to_array().unwrap();
    assert_eq!((copy.elements(), copy.get(109_999, 39_999).unwrap()), (4_400_000_000, 199));
    for sums in [repeated.row_sum(), copy.row_sum()] {
        assert!(sums.unwrap().to_vec().unwrap() == [3_980_000; 110_000]);
    }
}

#[test]
#[ignore = "takes 7 GiB"]
fn pitches_above_the_drivers_largest_round_trip() {
    let pitch = (1 << 31) + 64;
    let mut host = Array2::<u8>::zeros((2, pitch));
    host.slice_mut(s![.., ..2]).assign(&array![[1, 2], [3, 4]]);
    let mut flat = DeviceVector::<u8>::zeros(&device(), pitch + 2).unwrap();
    let mut view = flat.as_pitched_mut(2, 2, pitch).unwrap();
    view.upload_ndarray(&host.slice(s![.., ..2])).unwrap();
    view.download_ndarray(&mut host.slice_mut(s![.., 2..4])).unwrap();
    assert_eq!(host.slice(s![.., ..5]), array![[1, 2, 1, 2, 0], [3, 4, 3, 4, 0]]);
    assert_eq!(view.row_sum().unwrap().to_vec().unwrap(), [3, 7]);
}

#[test]
#[ignore = "takes 9 GiB"]
fn pairs_do_not_wrap() {
    let row =
        RaggedDeviceArray::from_rows(&device(), [(0..100_000).map(|i| (i % 2) as u8)]).unwrap();
    let (firsts, _) = row.row_pairs().unwrap();
    assert_eq!(firsts.elements(), 4_999_950_000);
    // Each odd position pairs with all that follow it.
    let expected: u64 = (1..100_000).step_by(2).map(|i| 99_999 - i).sum();
    assert_eq!(firsts.row_sum().unwrap().to_vec().unwrap(), [expected]);
}

#[test]
#[ignore = "takes 13 GiB"]
fn positions_in_one_row_do_not_wrap() {
    let (len, far) = ((1usize << 32) + 8, (1 << 32) + 5);
    let mut row = DeviceVector::full(&device(), len, 5u8).unwrap();
    row.scatter(&[3, far], &[1, 9]).unwrap();
    assert_eq!(row.row_argmax().unwrap().to_options().unwrap(), [Some(far)]);
    assert_eq!(
        row.row_cummax().unwrap().gather(&[far - 1, far]).unwrap().to_vec().unwrap(),
        [5, 9]
    );
    assert_eq!(row.row_reverse().unwrap().get(len - 1 - far).unwrap(), 9);
    assert_eq!(row.filter(&row).unwrap().get(far).unwrap(), 9);
    let sorted = row.row_sort(Order::Ascending).unwrap();
    assert_eq!(sorted.gather(&[0, 1, len - 2, len - 1]).unwrap().to_vec().unwrap(), [1, 5, 5, 9]);
}
