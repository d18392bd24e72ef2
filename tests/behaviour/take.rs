use proptest::prelude::*;
use serrate::*;

use crate::support::*;

fn check_takes(lengths: &[usize]) {
    let rows = rows_of(lengths, |bits| bits as u32);
    let pick = |row: usize, i: usize| hash(row + i) as usize % lengths[row];
    let count = |row: usize| lengths[row] * (row % 4) / 2;
    let positions: Vec<Vec<usize>> =
        (0..rows.len()).map(|row| (0..count(row)).map(|i| pick(row, i)).collect()).collect();
    let taken: Vec<Vec<u32>> =
        rows.iter().zip(&positions).map(|(row, at)| at.iter().map(|&i| row[i]).collect()).collect();
    let one_each: Vec<Position> = positions.iter().map(|at| at.first().copied().into()).collect();
    let firsts: Vec<Vec<u32>> = taken.iter().map(|row| row[..row.len().min(1)].to_vec()).collect();
    let filled: Vec<u32> = firsts.iter().map(|row| *row.first().unwrap_or(&7)).collect();

    let on_device = RaggedDeviceArray::<usize>::from_rows(&device(), &positions).unwrap();
    in_every_placement(&rows, |array| {
        assert_rows(array.row_take(&on_device), &taken);
        assert!(values(array.row_pick_or(&one_each, 7)) == filled);
    });
    let array = RaggedDeviceArray::<u32>::from_rows(&device(), &rows).unwrap();
    assert_rows(array.row_pick(&vector(&one_each)), &firsts);
}

#[test]
fn takes_match_plain_loops() {
    awkward_lengths().iter().for_each(|lengths| check_takes(lengths));
    proptest!(seeded(8), |(lengths in lengths())| check_takes(&lengths));
}

fn check_gather_and_scatter<T: Element + PartialEq, I: Index + TryFrom<u64>>(
    lengths: &[usize],
    value: fn(u64) -> T,
) {
    const LEN: usize = 3000;
    let slots = rows_of(lengths, |bits| bits as usize % LEN);
    let indices = rows_of(lengths, |bits| I::try_from(bits % LEN as u64).ok().unwrap());
    let (table, news) = (rows_of(&[LEN], value).concat(), rows_of(lengths, |bits| value(bits / 7)));
    let gathered: Vec<Vec<T>> =
        slots.iter().map(|row| row.iter().map(|&slot| table[slot]).collect()).collect();
    let (mut scattered, mut filled) = (table.clone(), table.clone());
    for (slot, new) in slots.concat().into_iter().zip(news.concat()) {
        (scattered[slot], filled[slot]) = (new, value(1));
    }

    let news = RaggedDeviceArray::<T>::from_rows(&device(), &news).unwrap();
    in_every_placement(&indices, |indices| {
        let mut target = vector(&table);
        assert_rows(target.gather(indices), &gathered);
        target.scatter(indices, &news).unwrap();
        assert!(target.to_vec().unwrap() == scattered);
        target.scatter_fill(indices, value(1)).unwrap();
        assert!(target.to_vec().unwrap() == filled);
    });
}

#[test]
fn gather_and_scatter_match_plain_loops() {
    let check = |lengths: &[usize]| check_gather_and_scatter::<_, u32>(lengths, |bits| bits as u32);
    awkward_lengths().iter().for_each(|lengths| check(lengths));
    proptest!(seeded(5), |(lengths in lengths())| check(&lengths));
}

#[test]
fn any_element_goes_by_any_index() {
    let lengths = [3, 0, TILE + 1, 50];
    check_gather_and_scatter::<_, i32>(&lengths, |bits| bits as u8);
    check_gather_and_scatter::<_, i64>(&lengths, |bits| [bits as u16, 1, (bits >> 16) as u16]);
    check_gather_and_scatter::<_, u64>(&lengths, |bits| [bits, !bits]);
}

#[test]
fn results_have_the_layout_of_the_indices() {
    let indices = PitchedDeviceArray::from_slice(&device(), &[1, 0, 0, 0], 2, 2).unwrap();
    let gathered: PitchedDeviceArray<u64> = vector(&[5, 6]).gather(&indices).unwrap();
    assert_eq!(gathered.to_rows().unwrap(), [[6, 5], [5, 5]]);
    assert_eq!(values(ragged(&[&[1u32, 2], &[3]]).row_take(&indices)), [2, 1, 3, 3]);
    assert_eq!(values(vector(&[5u32, 6]).row_take(&[1, 1, 0])), [6, 6, 5]);
}

#[test]
fn the_last_of_a_million_repeats_wins() {
    let entries = (1 << 20) + 2;
    let indices: Vec<u32> = (0..entries).map(|entry| entry % 3).collect();
    let mut target = vector(&[0u32; 4]);
    target.scatter(&indices, &DeviceVector::arange(&device(), 0..entries).unwrap()).unwrap();
    assert_eq!(target.to_vec().unwrap(), [entries - 3, entries - 2, entries - 1, 0]);
}

#[test]
fn the_first_bad_position_is_named() {
    let array = ragged(&[&[1u32, 2], &[], &[3], &[4]]);
    let take = |positions: &[&[i32]]| message(array.row_take(&ragged(positions)));
    assert_eq!(take(&[&[1], &[], &[0, 1], &[9]]), "row 2 has no position 1: its length is 1");
    assert_eq!(take(&[&[-1], &[0], &[], &[]]), "row 0 has no position -1: its length is 2");
    assert_eq!(take(&[&[0]]), "expected 4 rows, found 1");

    let positions = [Position::NONE, Position::new(0), Position::NONE, Position::new(5)];
    assert_eq!(message(array.row_pick(&positions)), "row 1 has no position 0: its length is 0");
    assert_eq!(message(array.row_pick_or(&positions[..1], 0)), "expected 4 rows, found 1");
}

#[test]
fn a_bad_index_changes_nothing() {
    let mut target = vector(&[1u32, 2, 3]);
    let (indices, expected) =
        (ragged(&[&[0i64], &[], &[2, -1, 3]]), "entry 2 is -1, which is not an index below 3");
    assert_eq!(message(target.gather(&indices)), expected);
    assert_eq!(message(target.scatter_fill(&indices, 9)), expected);
    assert_eq!(message(target.scatter(&[0, 1, -1], &[7, 8, 9])), expected);
    assert_eq!(message(target.scatter(&[0, 1], &[7])), "expected 2 elements in row 0, found 1");
    assert_eq!(target.to_vec().unwrap(), [1, 2, 3]);
    assert!(vector::<u32>(&[]).gather(&[0]).is_err());
}
