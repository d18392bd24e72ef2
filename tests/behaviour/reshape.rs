use proptest::prelude::*;
use serrate::*;

use crate::support::*;

fn map_rows<T, U>(rows: &[Vec<T>], each: impl Fn(usize, &[T]) -> Vec<U>) -> Vec<Vec<U>> {
    rows.iter().enumerate().map(|(row, values)| each(row, values)).collect()
}

fn check_lengths(lengths: &[usize]) {
    let (device, rows) = (device(), rows_of(lengths, |bits| bits as u32));
    let others = rows_of(&lengths.iter().rev().copied().collect::<Vec<_>>(), |bits| !bits as u32);
    let other = RaggedDeviceArray::<u32>::from_rows(&device, &others).unwrap();
    let reversed = map_rows(&rows, |_, row| row.iter().rev().copied().collect());
    let joined = map_rows(&rows, |i, row| [row, &others[i], row].concat());
    in_every_placement(&rows, |array| {
        assert_rows(array.row_reverse(), &reversed);
        assert_rows(DeviceArray::concat(&device, &[&other, array]), &[&others[..], &rows].concat());
        assert_rows(DeviceArray::row_concat(&device, &[array, &other, array]), &joined);
    });

    let array = RaggedDeviceArray::<u32>::from_rows(&device, &rows).unwrap();
    assert_rows(array.row_ids(), &map_rows(&rows, |i, row| vec![i as u64; row.len()]));
    assert_rows(array.row_positions(), &map_rows(&rows, |_, row| (0..row.len() as u64).collect()));
    assert!(values(array.row_lengths()).iter().map(|&n| n as usize).eq(lengths.iter().copied()));
    let ids = array.row_ids().unwrap();
    let offsets = Offsets::from_row_ids(&device, &ids.values(), rows.len()).unwrap();
    assert!(offsets.to_lengths().unwrap() == lengths);
}

fn narrow_values_move_in_segments_or_by_rows<T: Number>() {
    // Long on the whole, with every short length and many empty rows among them.
    let mixed: Vec<_> = (0..40).chain([0; 50]).chain([TILE + 5, 1, 1, 0, 2, 2 * TILE, 0]).collect();
    // Short enough for a thread to copy each, with some of the longest across the tiles' edges.
    let short: Vec<_> = (0..3300).map(|row| row % 9).collect();
    let at_edges = [vec![15; 273], vec![50], vec![15; 269], vec![29, 0, 0]].concat();
    for lengths in [&mixed[..], &[12], &[0, 35], &[16; 300], &[TILE, TILE], &short, &at_edges] {
        let backwards: Vec<_> = lengths.iter().rev().copied().collect();
        let (rows, others) =
            (rows_of(lengths, small::<T>), rows_of(&backwards, |bits| small(!bits)));
        let other = RaggedDeviceArray::<T>::from_rows(&device(), &others).unwrap();
        for skipped in 0..3 {
            let flat = vector(&[vec![T::zero(); skipped], rows.concat()].concat());
            let flat = flat.slice(skipped..).unwrap();
            let array = flat.with_lengths(lengths).unwrap();
            assert_rows(
                array.row_reverse(),
                &map_rows(&rows, |_, row| row.iter().rev().copied().collect()),
            );
            let joined = DeviceArray::row_concat(&device(), &[&array, &other]);
            assert_rows(joined, &map_rows(&rows, |i, row| [row, &others[i]].concat()));
        }
    }
}
for_types!([u8 i16 f32] narrow_values_move_in_segments_or_by_rows);

#[test]
fn ragged_rows_match_plain_loops() {
    awkward_lengths().iter().for_each(|lengths| check_lengths(lengths));
    proptest!(seeded(6), |(lengths in lengths())| check_lengths(&lengths));
}

#[test]
fn pitched_arrays_stay_pitched() {
    let device = device();
    let grid = PitchedDeviceArray::from_slice(&device, &[1u32, 2, 3, 4, 5, 6], 2, 3).unwrap();
    let (right, bottom) = (grid.slice(.., 1..).unwrap(), grid.slice_rows(1..).unwrap());
    assert_eq!(values(right.row_reverse()), [3, 2, 6, 5]);
    assert_eq!(values(right.row_ids()), [0, 0, 1, 1]);
    assert_eq!(values(right.row_lengths()), [2, 2]);
    assert_eq!(
        values(DeviceArray::concat(&device, &[&bottom, &grid])),
        [4, 5, 6, 1, 2, 3, 4, 5, 6]
    );
    let wide = DeviceArray::row_concat(&device, &[&right, &grid]).unwrap();
    assert_eq!(wide.to_rows().unwrap(), [[2, 3, 1, 2, 3], [5, 6, 4, 5, 6]]);

    let unequal = DeviceArray::concat(&device, &[&grid, &right]);
    assert_eq!(message(unequal), "expected 3 elements in row 2, found 2");
    let unequal = DeviceArray::row_concat(&device, &[&grid, &bottom]);
    assert_eq!(message(unequal), "expected 2 rows, found 1");
}

#[test]
fn vectors_join_end_to_end() {
    let (a, b) = (vector(&[[1u8, 2, 3], [4, 5, 6]]), vector(&[[7, 8, 9]]));
    let joined = DeviceVector::concat(&device(), &[&a, &vector(&[]), &b]).unwrap();
    assert_eq!(values(joined.row_reverse()), [[7, 8, 9], [4, 5, 6], [1, 2, 3]]);
}

#[test]
fn no_parts_join_into_nothing() {
    assert!(DeviceVector::<u32>::concat(&device(), &[]).unwrap().is_empty());
    assert_eq!(PitchedDeviceArray::<u32>::concat(&device(), &[]).unwrap().rows(), 0);
    assert_rows(RaggedDeviceArray::<u32>::concat(&device(), &[]), &[]);
    assert_rows(RaggedDeviceArray::<u32>::row_concat(&device(), &[]), &[]);
}

#[test]
fn a_ragged_view_is_assigned_to_and_from_a_rectangle() {
    let rows = rows_of(&[100; 100], |bits| bits as u32);
    let mut grid = PitchedDeviceArray::zeros(&device(), 100, 100).unwrap();
    in_every_placement(&rows, |array| {
        grid.fill(0).unwrap();
        grid.assign(array).unwrap();
        let mut wider = RaggedDeviceArray::zeros(&device(), &[101; 100]).unwrap();
        let mut view = wider.trim_rows_mut(1, 0).unwrap();
        view.assign(&grid).unwrap();
        assert_rows(view.to_array(), &rows);
    });
}

fn check_pairs(lengths: &[usize], other_lengths: &[usize]) {
    let (rows, others) =
        (rows_of(lengths, |bits| bits as u32), rows_of(other_lengths, |bits| bits));
    let other = RaggedDeviceArray::<u64>::from_rows(&device(), &others).unwrap();
    let grid = |n: usize, m: usize| (0..n).flat_map(move |i| (0..m).map(move |j| (i, j)));
    let within = map_rows(&rows, |_, r| grid(r.len(), r.len()).filter(|(i, j)| i < j).collect());
    let across = map_rows(&rows, |row, r| grid(r.len(), others[row].len()).collect());
    fn half<T>(
        pairs: &[Vec<(usize, usize)>],
        of: impl Fn(usize, (usize, usize)) -> T,
    ) -> Vec<Vec<T>> {
        map_rows(pairs, |row, pairs| pairs.iter().map(|&pair| of(row, pair)).collect())
    }

    in_every_placement(&rows, |array| {
        let (first, second) = array.row_pairs().unwrap();
        assert_rows(Ok(first), &half(&within, |row, (i, _)| rows[row][i]));
        assert_rows(Ok(second), &half(&within, |row, (_, j)| rows[row][j]));
        let (first, second) = array.row_cross_pairs(&other).unwrap();
        assert_rows(Ok(first), &half(&across, |row, (i, _)| rows[row][i]));
        assert_rows(Ok(second), &half(&across, |row, (_, j)| others[row][j]));
    });
    let array = RaggedDeviceArray::<u32>::from_rows(&device(), &rows).unwrap();
    for (found, pairs) in
        [(array.row_pair_positions(), within), (array.row_cross_pair_positions(&other), across)]
    {
        let (first, second) = found.unwrap();
        assert_rows(Ok(first), &half(&pairs, |_, (i, _)| i as u64));
        assert_rows(Ok(second), &half(&pairs, |_, (_, j)| j as u64));
    }
}

#[test]
fn pairs_match_plain_loops() {
    check_pairs(&[], &[]);
    check_pairs(&[0, 1, 300, 2, 0], &[4, 0, 30, TILE, 0]);
    let rows = prop::collection::vec((0..12usize, 0..9usize), 0..500);
    proptest!(seeded(5), |(rows in rows)| {
        let (lengths, other_lengths): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        check_pairs(&lengths, &other_lengths);
    });
}

#[test]
fn too_many_pairs_are_refused() {
    // Rows that overlap are long without taking memory.
    let bytes = DeviceVector::<u8>::zeros(&device(), 1 << 24).unwrap();
    let windows = |rows| bytes.spans(&vec![0; rows], &vec![1 << 24; rows]).unwrap();
    let (many, few) = (windows(140_000), windows(1000));
    assert_eq!(many.row_pairs().unwrap_err(), Error::TooLarge);
    assert_eq!(many.row_cross_pair_positions(&many).unwrap_err(), Error::TooLarge);
    assert!(matches!(few.row_pairs(), Err(Error::OutOfMemory { .. })));
    assert_eq!(message(few.row_cross_pairs(&bytes)), "expected 1000 rows, found 1");
}

#[test]
fn row_ids_are_checked() {
    let offsets = |ids: &[i32], rows| Offsets::from_row_ids(&device(), ids, rows);
    assert_eq!(offsets(&[], 2).unwrap().to_vec().unwrap(), [0, 0, 0]);
    assert_eq!(message(offsets(&[0, 3, 1], 3)), "entry 1 is 3, which is not an index below 3");
    assert_eq!(message(offsets(&[-1, 0], 3)), "entry 0 is -1, which is not an index below 3");
    assert_eq!(message(offsets(&[0], 0)), "entry 0 is 0, which is not an index below 0");
    let unsorted = "row ids must not decrease, but entry 2 is 1 after 2";
    assert_eq!(message(offsets(&[0, 2, 1, 7], 3)), unsorted);
    assert!(matches!(offsets(&[], usize::MAX), Err(Error::TooManyRows { .. })));
}

#[test]
fn ranges_are_counted() {
    let device = device();
    assert!(values(DeviceVector::arange(&device, -9..9000)).into_iter().eq(-9..9000));
    let top = u64::MAX - 2..u64::MAX;
    assert!(values(DeviceVector::arange(&device, top.clone())).into_iter().eq(top));
    assert!(values(DeviceVector::arange(&device, std::ops::Range { start: 3, end: 1 })).is_empty());
    assert_eq!(DeviceVector::arange(&device, i64::MIN..i64::MAX).unwrap_err(), Error::TooLarge);
}
