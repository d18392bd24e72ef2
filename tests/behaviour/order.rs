use std::cmp::Ordering;

use proptest::prelude::*;
use serrate::*;

use crate::support::*;

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

fn compare<T: Number>(a: &T, b: &T) -> Ordering {
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    a.partial_cmp(b).unwrap_or(is_nan(a).cmp(&is_nan(b)))
}

fn argsort<T: Number>(row: &[T], order: Order) -> Vec<u64> {
    let mut positions: Vec<u64> = (0..row.len() as u64).collect();
    positions.sort_by(|&a, &b| {
        let rising = compare(&row[a as usize], &row[b as usize]);
        if order == Order::Ascending { rising } else { rising.reverse() }
    });
    positions
}

fn taken<T: Copy>(row: &[T], positions: &[u64]) -> Vec<T> {
    positions.iter().map(|&at| row[at as usize]).collect()
}

fn bits<T: Element>(values: &[T]) -> Vec<u64> {
    let widen = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    values.iter().map(|value| widen(bytemuck::bytes_of(value))).collect()
}

/// Any bits at all, with plenty of ties, extremes, NaNs and zeros of both signs.
fn wild<T: Number>(hash: u64) -> T {
    let sign = 1 << (8 * size_of::<T>() - 1);
    let special = [0, sign, sign - 1, u64::MAX, 1, sign + 1];
    let word = special.get(hash as usize % 24).copied().unwrap_or(hash.wrapping_mul(0x9E37_79B9));
    bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<T>()])
}

fn check_sort<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>], order: Order) {
    let sorted = values(array.row_sort(order));
    let mut rest = &sorted[..];
    for (number, row) in rows.iter().enumerate() {
        let found = rest.split_off(..row.len()).unwrap();
        let expected = taken(row, &argsort(row, order));
        assert!(found.iter().zip(&expected).all(|(a, b)| compare(a, b).is_eq()), "row {number}");
        let (mut found, mut row) = (bits(found), bits(row));
        found.sort_unstable();
        row.sort_unstable();
        assert!(found == row, "row {number} is not a permutation");
    }
}

fn check_argsort<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>], order: Order) {
    let expected: Vec<u64> = rows.iter().flat_map(|row| argsort(row, order)).collect();
    assert!(values(array.row_argsort(order)) == expected);
}

fn check_top<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>], k: usize, order: Order) {
    let found = if order == Order::Descending { array.row_top_k(k) } else { array.row_bottom_k(k) };
    let (top, positions) = found.unwrap();
    let expected: Vec<Vec<u64>> =
        rows.iter().map(|row| argsort(row, order).into_iter().take(k).collect()).collect();
    assert!(positions.to_vec().unwrap() == expected.concat());
    let expected: Vec<T> =
        rows.iter().zip(&expected).flat_map(|(row, at)| taken(row, at)).collect();
    assert!(bits(&top.to_vec().unwrap()) == bits(&expected));
}

fn as_rows<T: Element>(array: &ArrayRef<T, impl Layout>) -> Vec<Vec<T>> {
    let (flat, lengths) = (array.flatten().unwrap(), array.row_lengths().unwrap());
    flat.with_lengths(&lengths).unwrap().to_rows().unwrap()
}

#[test]
fn the_unique_values_of_a_vector_are_a_vector() {
    let (unique, counts): (DeviceVector<i32>, _) = vector(&[7, 2, 7]).row_unique().unwrap();
    assert_eq!((unique.to_vec().unwrap(), counts.to_vec().unwrap()), (vec![2, 7], vec![1, 2]));
    assert!(vector::<f32>(&[]).row_unique().unwrap().0.is_empty());
}

fn check_unique<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>]) {
    let (unique, counts) = array.row_unique().unwrap();
    let (unique, counts) = (as_rows(&unique), as_rows(&counts));
    assert_eq!(unique.len(), rows.len());
    for ((row, unique), counts) in rows.iter().zip(unique).zip(counts) {
        let sorted = taken(row, &argsort(row, Order::Ascending));
        let repeats: Vec<&[T]> = sorted.chunk_by(|a, b| compare(a, b).is_eq()).collect();
        assert!(repeats.iter().map(|equal| equal.len() as u64).eq(counts));
        assert!(
            repeats.iter().zip(unique).all(|(equal, value)| compare(&equal[0], &value).is_eq())
        );
    }
}

fn check_all<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>], order: Order) {
    check_sort(array, rows, order);
    check_argsort(array, rows, order);
    check_top(array, rows, 8, order);
    check_top(array, rows, 20, order);
    check_unique(array, rows);
}

fn upload<T: Element>(rows: &[Vec<T>]) -> RaggedDeviceArray<T> {
    RaggedDeviceArray::from_rows(&device(), rows).unwrap()
}

fn every_type_matches_plain_loops<T: Number>() {
    let rows = rows_of(&[0, 1, 5, 17, 130, 0, TILE + 70, 3], wild::<T>);
    let array = upload(&rows);
    check_all(&array, &rows, Order::Ascending);
    check_sort(&array, &rows, Order::Descending);
    check_top(&array, &rows, 3, Order::Descending);

    let rows = rows_of(&[1, 2, 5, 40], small::<T>);
    let median = |row: &Vec<T>| {
        let sorted = taken(row, &argsort(row, Order::Ascending));
        let middle = [(row.len() - 1) / 2, row.len() / 2].map(|at| sorted[at].to_f64().unwrap());
        num_traits::cast((middle[0] + middle[1]) / 2.0).unwrap()
    };
    assert_eq!(
        values(upload(&rows).row_median()),
        rows.iter().map(median).collect::<Vec<T::Real>>()
    );
}
for_numbers!(every_type_matches_plain_loops);

#[test]
fn every_shape_matches_plain_loops() {
    let check = |lengths: &[usize]| {
        let rows = rows_of(lengths, wild::<f32>);
        let array = upload(&rows);
        check_sort(&array, &rows, Order::Ascending);
        check_top(&array, &rows, 8, Order::Descending);
        check_unique(&array, &rows);
    };
    awkward_lengths().iter().for_each(|lengths| check(lengths));
    proptest!(seeded(10), |(lengths in lengths())| check(&lengths));
}

#[test]
fn rows_on_each_side_of_every_team_size() {
    let lengths = (3..=12).flat_map(|bits| [1 << bits, (1 << bits) + 1]);
    let repeats = [17, 33, 513, 2049].map(|length| vec![length; TILE / length + 2]);
    let rows = rows_of(&lengths.chain(repeats.concat()).collect::<Vec<_>>(), wild::<i32>);
    check_sort(&upload(&rows), &rows, Order::Descending);
}

#[test]
fn rows_on_each_side_of_every_hand_size() {
    fn check<T: Number>(lengths: &[usize]) {
        let rows = rows_of(lengths, wild::<T>);
        check_sort(&upload(&rows), &rows, Order::Ascending);
    }
    let edges = (0..8).flat_map(|bits| [16, 20, 24].map(|keys| keys << bits));
    let lengths: Vec<usize> = edges.chain([8]).flat_map(|edge| [edge, edge + 1]).collect();
    // A warp's longest run sets how many keys all its threads hold, so each length also goes alone.
    for &length in &lengths {
        check::<u32>(&[length; 3]);
    }
    check::<f32>(&lengths);
    check::<u8>(&lengths);
    check::<f64>(&lengths);
    // Teams of several warps, whose threads hold different numbers of keys, in one block.
    check::<u32>(&[769, 1536, 1025, 766, 1537, 2559]);
}

#[test]
fn top_k_on_each_side_of_a_batch_a_leaf_and_a_node() {
    fn check<T: Number>() {
        let lengths = [8, 16, 128, 512, 1024, TILE].map(|edge| [edge - 1, edge, edge + 1]).concat();
        let mut rows = rows_of(&lengths, wild::<T>);
        check_top(&upload(&rows), &rows, 8, Order::Descending);
        // In one order every value is queued, and in the other none.
        rows.iter_mut().for_each(|row| row.sort_by(compare));
        for order in [Order::Ascending, Order::Descending] {
            check_top(&upload(&rows), &rows, 8, order);
        }
    }
    check::<u8>();
    check::<f32>();
    check::<i64>();
}

#[test]
fn top_k_of_long_rows_up_to_a_block_of_them() {
    fn check<T: Number>(k: usize) {
        // The longest has sections, of which the last is shorter than `k`.
        let mut rows = rows_of(&[3, 8 * TILE + 7, 0, 40, 3 * TILE + 1, TILE], wild::<T>);
        check_top(&upload(&rows), &rows, k, Order::Descending);
        // In one order every value beats the bound, and in the other none.
        rows.iter_mut().for_each(|row| row.sort_by(compare));
        for order in [Order::Ascending, Order::Descending] {
            check_top(&upload(&rows), &rows, k, order);
        }
    }
    check::<u8>(50);
    check::<i16>(256);
    check::<f32>(1);
    check::<f32>(255);
    check::<f64>(9);
    let rows = rows_of(&[700, 2 * TILE, 10], wild::<f32>);
    in_every_placement(&rows, |array| check_top(array, &rows, 33, Order::Ascending));
    let equal = [vec![7u32; 5 * TILE]];
    check_top(&upload(&equal), &equal, 200, Order::Descending);
}

#[test]
fn top_k_keeps_the_bits_of_zeros_and_nans() {
    let tied = |pair: [f32; 2]| rows_of(&[5, 40, 1100], |hash| pair[hash as usize % 2]);
    let rows = [tied([0.0, -0.0]), tied([NAN, -NAN])].concat();
    for order in [Order::Ascending, Order::Descending] {
        check_top(&upload(&rows), &rows, 8, order);
    }
}

#[test]
fn long_rows_take_different_numbers_of_merges() {
    let lengths = [5, 8 * TILE + 1, 9, 2 * TILE + 9, 19 * TILE + 77, 64 * TILE + 5];
    let mut rows = rows_of(&lengths, wild::<u32>);
    rows[1].sort_unstable();
    let array = upload(&rows);
    check_sort(&array, &rows, Order::Descending);
    check_top(&array, &rows, 8, Order::Ascending);
}

#[test]
fn long_rows_of_bytes_are_counted_whole_or_in_sections() {
    let lengths = [70, 0, 4 * TILE, 1, 4 * TILE + 1, 9 * TILE + 3, 31];
    let mut rows = rows_of(&lengths, wild::<i8>);
    rows[4].fill(i8::MAX);
    in_every_placement(&rows, |array| check_sort(array, &rows, Order::Ascending));
    let rows = rows_of(&[100; 9], wild::<u8>);
    let array = PitchedDeviceArray::from_slice(&device(), &rows.concat(), 9, 100).unwrap();
    check_sort(&array, &rows, Order::Descending);
}

#[test]
fn long_rows_of_bytes_are_counted_among_short_ones() {
    let lengths =
        [vec![TILE + 1], vec![3; 900], vec![TILE, 0, 3 * TILE + 7], vec![40; 20]].concat();
    let rows = rows_of(&lengths, wild::<i8>);
    in_every_placement(&rows, |array| check_sort(array, &rows, Order::Descending));
}

#[test]
fn a_narrow_key_and_its_position_may_just_fill_32_bits_or_just_not() {
    for longest in [1 << 16, (1 << 16) + 1] {
        let rows = rows_of(&[3, longest], wild::<i16>);
        check_argsort(&upload(&rows), &rows, Order::Descending);
    }
}

#[test]
fn every_placement_and_layout_matches_plain_loops() {
    let rows = rows_of(&[3, 0, 200, TILE + 1, 40], wild::<f64>);
    in_every_placement(&rows, |array| check_all(array, &rows, Order::Descending));

    for (count, width) in [(0, 5), (40, 0), (300, 15), (2, TILE + 3)] {
        let rows = rows_of(&vec![width; count], wild::<f32>);
        let array =
            PitchedDeviceArray::from_slice(&device(), &rows.concat(), count, width).unwrap();
        check_all(&array, &rows, Order::Descending);
    }
    for len in [0, 1, 700] {
        let rows = rows_of(&[len], wild::<f32>);
        check_all(&vector(&rows[0]), &rows, Order::Ascending);
    }
}

#[test]
fn nans_sort_last_and_ties_keep_their_order() {
    let mixed = vector(&[4.0, NAN, -INF, 2.0, -NAN, INF]);
    assert_eq!(values(mixed.row_argsort(Order::Ascending)), [2, 3, 0, 5, 1, 4]);
    assert_eq!(values(mixed.row_argsort(Order::Descending)), [1, 4, 5, 0, 3, 2]);
    let sorted = values(mixed.row_sort(Order::Ascending));
    assert_eq!(bits(&sorted), bits(&[-INF, 2.0, 4.0, INF, NAN, -NAN]));
    assert_eq!(values(vector(&[2, 7, 2, 7, 1]).row_argsort(Order::Descending)), [1, 3, 0, 2, 4]);
    for order in [Order::Ascending, Order::Descending] {
        assert_eq!(values(vector(&[0.0f32, -0.0, 0.0]).row_argsort(order)), [0, 1, 2]);
    }
    let (_, positions) = vector(&[0u32; 5000]).row_top_k(3).unwrap();
    assert_eq!(positions.to_vec().unwrap(), [0, 1, 2]);
}

#[test]
fn a_slice_sorts_into_offsets_from_zero() {
    let array = ragged(&[&[9, 8], &[5, 3, 4], &[2, 1]]);
    let sorted = array.slice_rows(1..3).unwrap().row_sort(Order::Ascending).unwrap();
    assert_eq!(sorted.to_rows().unwrap(), [vec![3, 4, 5], vec![1, 2]]);
    assert_eq!(sorted.offsets().to_vec().unwrap(), [0, 3, 5]);
}

#[test]
fn more_rows_than_a_grid_has_in_y() {
    let sorted = values(upload(&vec![vec![2, 1]; 70_000]).row_sort(Order::Ascending));
    assert!(sorted == [1, 2].repeat(70_000));
}

#[test]
fn top_k_takes_any_k() {
    let rows = rows_of(&[0, 3, 12, 0], small::<i32>);
    for k in [0, 1, 9, 12, usize::MAX] {
        let lengths = upload(&rows).row_top_k(k).unwrap().0.offsets().to_lengths().unwrap();
        assert_eq!(lengths, [0, k.min(3), k.min(12), 0]);
        check_top(&upload(&rows), &rows, k, Order::Descending);
    }
}

#[test]
fn values_of_any_size_follow_their_keys() {
    fn check<V: Element + PartialEq>(value: fn(u64) -> V) {
        let lengths = [4, 0, TILE + 5, 30];
        let (keys, rows) = (rows_of(&lengths, small::<u8>), rows_of(&lengths, value));
        let arrange =
            |(row, keys): (&Vec<V>, &Vec<u8>)| taken(row, &argsort(keys, Order::Descending));
        let expected: Vec<V> = rows.iter().zip(&keys).flat_map(arrange).collect();
        assert!(
            values(upload(&rows).row_sort_by_key(&upload(&keys), Order::Descending)) == expected
        );
    }
    check(|hash| [hash as u8, (hash >> 8) as u8, 3]);
    check(|hash| [hash, !hash]);

    let mismatched =
        ragged(&[&[1], &[2]]).row_sort_by_key(&ragged(&[&[1, 2], &[]]), Order::Ascending);
    assert_eq!(message(mismatched), "expected 1 elements in row 0, found 2");
}

#[test]
fn quantiles_interpolate() {
    let array = ragged(&[
        &[4.0, 1.0, 2.0],
        &[],
        &[1.0, -NAN],
        &[INF, INF],
        &[-INF, 0.0],
        &[f32::MAX, f32::MIN],
    ]);
    let found = format!("{:?}", values(array.row_median()));
    assert_eq!(found, "[2.0, NaN, NaN, inf, -inf, 0.0]");
    let spread = array.row_quantiles(&[0.0, 0.75, 1.0]).unwrap().to_rows().unwrap();
    assert_eq!([&spread[0], &spread[4]], [&[1.0, 3.0, 4.0], &[-INF, -INF, 0.0]]);
    assert_eq!(array.row_quantiles(&[]).unwrap().width(), 0);
    assert_eq!(values(ragged::<i32>(&[]).row_median()), []);
    assert_eq!(values(vector(&[i32::MAX, i32::MAX - 1]).row_median()), [2_147_483_646.5]);
    assert_eq!(message(array.row_quantile(1.5)), "a quantile must be from 0 to 1, not 1.5");
    assert!(array.row_quantiles(&[0.5, f64::NAN]).is_err());
}

#[test]
fn quantiles_of_long_rows_are_those_of_a_sort() {
    fn check<T: Number>(value: fn(u64) -> T) {
        let rows = rows_of(&[1, 5 * TILE + 2, 0, 2, TILE + 1, 900], value);
        let array = upload(&rows);
        // So many are always read from a sorted copy.
        let quantiles = [0.0, 0.37, 0.5, 1.0];
        let expected =
            array.row_quantiles(&quantiles).unwrap().transpose().unwrap().to_rows().unwrap();
        for (quantile, expected) in quantiles.into_iter().zip(expected) {
            assert_eq!(
                format!("{:?}", values(array.row_quantile(quantile))),
                format!("{expected:?}")
            );
        }
    }
    check(wild::<u8>);
    check(wild::<i16>);
    check(wild::<i64>);
    check(wild::<f32>);
    check(small::<f32>);
    check(|hash| (hash as i64) as f64);
    // The two middle values differ in their first digit.
    let apart = vector(&[[-3.0f32; 3 * TILE], [5.0; 3 * TILE]].concat());
    assert_eq!(values(apart.row_median()), [1.0]);
}

#[test]
fn searches_match_counting() {
    let rows = rows_of(&[0, 1, 9, 300, 0, 40], wild::<f32>);
    let rows: Vec<_> = rows.iter().map(|row| taken(row, &argsort(row, Order::Ascending))).collect();
    let needles = rows_of(&[2, 7, 0, TILE + 9, 1, 50], wild::<f32>);
    let firsts: Vec<f32> = needles[3][..rows.len()].to_vec();
    for (side, limit) in [(Side::Left, Ordering::Less), (Side::Right, Ordering::Equal)] {
        let count = |row: &[f32], needle| {
            row.iter().filter(|v| compare(*v, needle) <= limit).count() as u64
        };
        let all: Vec<u64> = (rows.iter().zip(&needles))
            .flat_map(|(row, needles)| needles.iter().map(|needle| count(row, needle)))
            .collect();
        let one: Vec<u64> =
            rows.iter().zip(&firsts).map(|(row, needle)| count(row, needle)).collect();
        in_every_placement(&rows, |sorted| {
            assert!(values(sorted.row_search_sorted(&upload(&needles), side)) == all);
            assert_eq!(values(sorted.row_search_sorted_one(&vector(&firsts), side)), one);
        });
    }
    let (sorted, few) = (upload(&rows), vector(&[1.0, 2.0]));
    assert_eq!(message(sorted.row_search_sorted(&few, Side::Left)), "expected 6 rows, found 1");
    assert_eq!(message(sorted.row_search_sorted_one(&few, Side::Left)), "expected 6 rows, found 2");
}

#[cfg(feature = "cuda")]
#[test]
fn a_second_array_must_be_on_the_same_device() {
    let (here, there) = (vector(&[1]), DeviceVector::from_slice(&Device::cpu(), &[1]).unwrap());
    for error in [
        here.row_sort_by_key(&there, Order::Ascending).err(),
        here.row_search_sorted(&there, Side::Left).err(),
        here.group_by(&there, 2).err(),
        Grouping::new(&device(), &[0], 1).unwrap().apply(&there).err(),
    ] {
        assert!(matches!(error, Some(Error::DeviceMismatch { .. })));
    }
}
