use std::fmt::Debug;

use proptest::prelude::*;
use serrate::*;

use crate::support::*;

fn check<T: Element + PartialEq + Debug>(rows: usize, width: usize, value: fn(u64) -> T) {
    let framed = rows_of(&vec![width + 1; rows], value);
    let array = PitchedDeviceArray::from_slice_with_pitch(
        &device(),
        &framed.concat(),
        rows,
        width + 1,
        Pitch::Tight,
    )
    .unwrap();
    let columns: Vec<Vec<T>> =
        (1..=width).map(|column| framed.iter().map(|row| row[column]).collect()).collect();
    let transposed = array.slice(.., 1..).unwrap().transpose().unwrap();
    assert_eq!((transposed.rows(), transposed.width()), (width, rows));
    assert_eq!(transposed.to_rows().unwrap(), columns);
}

#[test]
fn any_shape_is_transposed() {
    for (rows, width) in
        [(0, 0), (0, 3), (3, 0), (1, 1), (70_000, 1), (2, 9000), (64, 64), (300, 300)]
    {
        check(rows, width, |bits| bits as u32);
    }
    let side = || prop_oneof![1..70usize, 127..130usize, 255..258usize];
    proptest!(seeded(40), |(rows in side(), width in side())| check(rows, width, |bits| bits as u32));
}

#[test]
fn any_element_is_transposed() {
    for (rows, width) in [(65, 130), (300, 7)] {
        check(rows, width, |bits| bits as u8);
        check(rows, width, |bits| bits as u16);
        check(rows, width, |bits| bits);
        check(rows, width, |bits| [0, 8, 16].map(|shift| (bits >> shift) as u8));
        check(rows, width, |bits| [0, 8, 16].map(|shift| (bits >> shift) as u32));
        check(rows, width, |bits| [bits, !bits]);
    }
}
