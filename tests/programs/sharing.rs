//! The ways in which a GPU shares rows out give the same results.

use serrate::*;

use crate::programs;
use crate::support::*;

/// Enough for a warp to take all that it can at a time.
fn many_rows() -> usize {
    let device = device();
    if device.is_cuda() && !device.name().contains("stand-in") { 1_200_003 } else { 33_003 }
}

#[test]
fn many_rows_are_assigned_by_their_sizes() {
    let length = |row: usize| match hash(row) % 2000 {
        0 if row > 30_000 => 2100,
        1 => 130,
        2..60 if row % 1000 < 500 => 13 + row % 40,
        draw => draw as usize % 4,
    };
    let rows = rows_of(&(0..many_rows()).map(length).collect::<Vec<_>>(), small::<i32>);
    let x = RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap();
    let rises = |row: &Vec<i32>| {
        (0..row.len()).map(|i| row[i..].iter().filter(|&&x| x > row[i]).count() as u64).sum()
    };
    let p = Program::new(&device());
    let row = p.zip(&x);
    let (sums, centred) = p.eval((row.sum(), row.map(|x| x - row.max().unwrap_or(0)))).unwrap();
    assert_eq!(sums, x.row_sum().unwrap());
    assert_eq!(centred, x.sub(x.row_max().unwrap().per_row()).unwrap());
    let found = values(p.eval(row.pairs().filter(|(a, b)| a.less(b)).count()));
    assert!(found == rows.iter().map(rises).collect::<Vec<u64>>());
}

#[test]
fn a_row_of_several_groups_of_pieces_is_merged_in_order() {
    let rows = rows_of(&[5, 2 * 128 * 4096 + 5000, 3000], small::<i32>);
    let x = RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap();
    let p = Program::new(&device());
    let row = p.zip(&x);
    let least = row.enumerate().min_by_key(|(_, x)| x).map(|(position, _)| position);
    let (kept, sums, least) = p.eval((row.filter(|x| x.greater(0)), row.sum(), least)).unwrap();
    assert_eq!(kept, x.filter(&x.greater(0).unwrap()).unwrap());
    assert_eq!(sums, x.row_sum().unwrap());
    let expected = x.row_argmin().unwrap().to_options().unwrap().into_iter().flatten();
    assert_eq!(values(Ok(least)), expected.map(|position| position as u64).collect::<Vec<_>>());
}

#[test]
fn more_ragged_results_than_windows_are_all_stored() {
    let x = RaggedDeviceArray::<u8>::from_rows(&device(), rows_of(&[3; 100], small::<u8>)).unwrap();
    for p in programs() {
        let row = p.zip(&x);
        let length = row.count();
        let shifted = |by| row.map(move |x| x.cast::<u64>() + length * by);
        let (narrow, wide) = p.eval((row.map(|x| x + x), [1, 2, 3, 4, 5].map(shifted))).unwrap();
        assert_eq!(narrow, x.add(&x).unwrap());
        for (found, by) in wide.into_iter().zip(1..) {
            assert_eq!(found, x.cast::<u64>().unwrap().add(3 * by).unwrap());
        }
    }
}
