use std::fmt::Debug;

use proptest::prelude::*;
use serrate::*;

use crate::support::*;

/// Masks that keep about `sixteenths` in sixteen, with many different non-zero bytes.
fn flags(lengths: &[usize], sixteenths: u64) -> Vec<Vec<u8>> {
    rows_of(lengths, |bits| if bits % 16 < sixteenths { 1 << (bits / 16 % 8) } else { 0 })
}

fn kept<T: Copy>(rows: &[Vec<T>], mask: &[Vec<u8>]) -> Vec<Vec<T>> {
    let keep = |(row, flags): (&Vec<T>, &Vec<u8>)| {
        row.iter().zip(flags).filter(|(_, flag)| **flag != 0).map(|(value, _)| *value).collect()
    };
    rows.iter().zip(mask).map(keep).collect()
}

fn check_lengths(lengths: &[usize], sixteenths: u64) {
    let (rows, flags) = (rows_of(lengths, |bits| bits as u32), flags(lengths, sixteenths));
    let mask = RaggedDeviceArray::<u8>::from_rows(&device(), &flags).unwrap();
    in_every_placement(&rows, |array| assert_rows(array.filter(&mask), &kept(&rows, &flags)));
    let positions: Vec<Vec<u64>> = lengths.iter().map(|&n| (0..n as u64).collect()).collect();
    in_every_placement(&flags, |mask| assert_rows(mask.row_nonzero(), &kept(&positions, &flags)));
}

#[test]
fn ragged_rows_match_plain_loops() {
    awkward_lengths().iter().for_each(|lengths| check_lengths(lengths, 11));
    proptest!(seeded(12), |(lengths in lengths(), share in 0..=16u64)| check_lengths(&lengths, share));
}

#[test]
fn all_or_nothing_may_be_kept() {
    check_lengths(&[5, 3 * TILE, 0, 9], 0);
    check_lengths(&[5, 3 * TILE, 0, 9], 16);
    // Whole tiles are kept, and do not start on a line of the result.
    let (values, mut mask): (Vec<u32>, _) = ((0..3 * TILE as u32).collect(), vec![1; 3 * TILE]);
    mask[0] = 0;
    assert!(vector(&values).filter(&mask).unwrap().to_vec().unwrap() == values[1..]);
}

fn check_element<T: Element + PartialEq + Debug>(value: fn(u64) -> T) {
    let lengths = [3, TILE + 9, 0, TILE, 40];
    let (rows, flags) = (rows_of(&lengths, value), flags(&lengths, 8));
    let mask = RaggedDeviceArray::<u8>::from_rows(&device(), &flags).unwrap();
    in_every_placement(&rows, |array| assert_rows(array.filter(&mask), &kept(&rows, &flags)));
}

#[test]
fn any_element_is_filtered() {
    check_element(|bits| bits as u8);
    check_element(|bits| bits as u16);
    check_element(|bits| bits);
    check_element(|bits| [bits, !bits]);
    check_element(|bits| [bits as u8, 1, (bits >> 8) as u8]);
}

#[test]
fn pitched_rows_become_ragged() {
    for (rows, width) in [(0, 5), (40_000, 0), (5000, 1), (300, 48), (100, 100), (3, 9001)] {
        let lengths = vec![width; rows];
        let (cells, flags) = (rows_of(&lengths, |bits| bits as u32), flags(&lengths, 8));
        let array =
            PitchedDeviceArray::from_slice(&device(), &cells.concat(), rows, width).unwrap();
        let mask = PitchedDeviceArray::from_slice(&device(), &flags.concat(), rows, width).unwrap();
        assert_rows(array.filter(&mask), &kept(&cells, &flags));
        assert_rows(array.filter(&mask.to_ragged(&lengths).unwrap()), &kept(&cells, &flags));
    }
}

#[test]
fn a_row_may_span_groups_of_tiles() {
    let lengths = [7, 1030 * TILE, 5];
    let flags = flags(&lengths, 1);
    let mask = RaggedDeviceArray::<u8>::from_rows(&device(), &flags).unwrap();
    assert_rows(mask.filter(&mask), &kept(&flags, &flags));
}

#[test]
fn rows_are_kept_without_moving() {
    let array = ragged(&[&[1, 2], &[], &[3], &[4, 5]]);
    let view = array.filter_rows(&vector(&[0, 1, 0, 200])).unwrap();
    assert_eq!(view.to_rows().unwrap(), [vec![], vec![4, 5]]);
    assert_eq!(view.row_table().unwrap().get(1), array.row_table().unwrap().get(3));
    assert_eq!(array.filter_rows(&[0; 4]).unwrap().rows(), 0);
    assert_eq!(message(array.filter_rows(&[1, 1])), "expected 4 rows, found 2");
}

#[test]
fn a_mask_on_the_host_may_be_bools() {
    let mask = vec![true, false, true];
    assert_eq!(values(vector(&[7, 8, 9]).filter(&mask)), [7, 9]);
    let array = ragged(&[&[1, 2], &[3], &[4]]);
    assert_eq!(array.filter_rows(&mask[..]).unwrap().to_rows().unwrap(), [vec![1, 2], vec![4]]);
    assert_eq!(message(array.filter_rows(&[true])), "expected 3 rows, found 1");
}

#[test]
fn a_mask_must_have_the_same_shape() {
    let array = ragged(&[&[1, 2], &[3]]);
    let mask = ragged(&[&[1], &[1, 1]]);
    assert_eq!(message(array.filter(&mask)), "expected 2 elements in row 0, found 1");
    assert_eq!(message(array.filter(&[1, 1, 1])), "expected 2 rows, found 1");
    if device().is_cuda() {
        let elsewhere = mask.to_device(&Device::cpu()).unwrap();
        assert!(matches!(array.filter(&elsewhere), Err(Error::DeviceMismatch { .. })));
    }
}
