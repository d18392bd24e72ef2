use proptest::prelude::*;
use serrate::*;

use crate::support::*;

fn grouped<T: Clone>(pairs: impl Iterator<Item = (usize, T)>, groups: usize) -> Vec<Vec<T>> {
    let mut rows = vec![Vec::new(); groups];
    pairs.for_each(|(key, value)| rows[key].push(value));
    rows
}

#[test]
fn groups_keep_their_values_in_order() {
    for (count, groups) in [(0, 0), (0, 3), (500, 1), (TILE + 1, 7), (2 * TILE + 9, 30_000)] {
        let keys: Vec<usize> = (0..count).map(|i| hash(i) as usize % groups).collect();
        let items: Vec<[u16; 3]> = (0..count).map(|i| [i as u16, 1, !i as u16]).collect();
        let expected = grouped(keys.iter().copied().zip(items.iter().copied()), groups);
        let found = vector(&items).group_by(&vector(&keys), groups).unwrap();
        assert!(found.to_rows().unwrap() == expected);
    }
}

#[test]
fn values_of_each_size_move_with_keys_of_one_to_three_digits() {
    fn check<T: Number, K: Number + Index>(groups: usize) {
        let keys: Vec<usize> = (0..2 * TILE + 9).map(|i| hash(i) as usize % groups).collect();
        let items: Vec<T> = (0..keys.len()).map(|i| num_traits::cast(i % 251).unwrap()).collect();
        let expected = grouped(keys.iter().copied().zip(items.iter().copied()), groups);
        let keys: Vec<K> = keys.iter().map(|&key| num_traits::cast(key).unwrap()).collect();
        assert!(vector(&items).group_by(&keys, groups).unwrap().to_rows().unwrap() == expected);
    }
    check::<u8, u16>(256);
    check::<i16, i16>(257);
    check::<f32, u32>(70_000);
    check::<f64, i64>(1);
    assert_eq!(vector::<f32>(&[]).group_by(&[0u32; 0], 2).unwrap().to_rows().unwrap(), [[], []]);
}

#[test]
fn bad_keys_are_named() {
    let items = vector(&[1.0, 2.0, 3.0]);
    assert_eq!(
        message(items.group_by(&[0, 4, 9], 4)),
        "entry 1 is 4, which is not an index below 4"
    );
    assert_eq!(
        message(items.group_by(&[0, 1, -1], 4)),
        "entry 2 is -1, which is not an index below 4"
    );
    assert!(items.group_by(&[0, 1u64 << 32, 0], 4).is_err());
    assert_eq!(message(items.group_by(&[0, 1], 4)), "expected 2 values, found 3");
    assert!(matches!(items.group_by(&[0, 0, 0], usize::MAX), Err(Error::TooManyRows { .. })));
}

fn check_transpose(pattern: &ArrayRef<u32, impl Layout>, rows: &[Vec<u32>], columns: usize) {
    let entries =
        (0u64..).zip(rows).flat_map(|(row, keys)| keys.iter().map(move |&key| (key, row)));
    let (transposed, by_column) = pattern.transpose_pattern(columns).unwrap();
    let expected = grouped(entries.clone().map(|(key, row)| (key as usize, row)), columns);
    assert!(transposed.to_rows().unwrap() == expected);
    let counts: Vec<_> = expected.iter().map(|rows| rows.len() as u64).collect();
    assert_eq!(pattern.bincount(columns).unwrap().to_vec().unwrap(), counts);
    let expected = grouped(entries.map(|(key, _)| (key as usize, key)), columns);
    assert!(by_column.apply(pattern).unwrap().to_rows().unwrap() == expected);
}

#[test]
fn transposes_match_plain_loops() {
    let pattern_of = |lengths: &[usize]| rows_of(lengths, |hash| (hash % 90) as u32);
    proptest!(seeded(4), |(lengths in lengths())| {
        let rows = pattern_of(&lengths);
        check_transpose(&RaggedDeviceArray::from_rows(&device(), &rows).unwrap(), &rows, 100);
    });
    for rows in [pattern_of(&[]), pattern_of(&[0, 0]), pattern_of(&[0, 5, 0, 300, 1, 0])] {
        in_every_placement(&rows, |pattern| check_transpose(pattern, &rows, 100));
    }
    let rows = pattern_of(&[7; 50]);
    let pitched = PitchedDeviceArray::from_slice(&device(), &rows.concat(), 50, 7).unwrap();
    check_transpose(&pitched, &rows, 90);
}

#[test]
fn a_transpose_checks_columns_and_values() {
    let pattern = ragged(&[&[0, 1], &[], &[3, -2]]);
    assert_eq!(message(pattern.transpose_pattern(3)), "row 2 names column 3, but there are 3");
    assert_eq!(message(pattern.transpose_pattern(4)), "row 2 names column -2, but there are 4");
    assert!(matches!(pattern.bincount(4), Err(Error::IndexOutOfRange { entry: 3, .. })));

    let (_, by_column) = ragged(&[&[1, 0], &[0]]).transpose_pattern(2).unwrap();
    assert_eq!(values(by_column.apply(&vector(&[5, 6, 7]))), [6, 7, 5]);
    let other_shape = ragged(&[&[5], &[6, 7]]);
    assert_eq!(message(by_column.apply(&other_shape)), "expected 2 elements in row 0, found 1");
}
