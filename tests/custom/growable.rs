//! Rows that threads push to and pop from.

use serrate::bytemuck::{Pod, Zeroable};
use serrate::custom::*;
use serrate::*;

use crate::support::{assert_rows, hash, message};
use crate::threads::*;

/// Distinct values, for rows drawn below `rows`.
fn scattered(count: u32, rows: u64) -> Vec<Entry> {
    (0..count).map(|i| ((hash(i as usize) % rows) as u32, i)).collect()
}

#[test]
fn a_full_row_refuses_and_counts() {
    for threads in [64, 100_000] {
        let mut rows = GrowableRows::new(&device(), &[2, 10, 2]).unwrap();
        let neighbours = [(0, 7), (0, 8), (2, 9), (2, 10)];
        push(&mut rows, &neighbours);
        let crowd: Vec<Entry> = (0..threads).map(|i| (1, 100 + i)).collect();
        let kept = taken(&crowd, push(&mut rows, &crowd));

        let refused = threads as usize - 10;
        assert_eq!((kept.len(), rows.refused().unwrap()), (10, refused));
        assert_eq!(rows.refusals().to_vec().unwrap(), [0, refused as u64, 0]);
        assert_eq!(rows.lengths().to_vec().unwrap(), [2, 10, 2]);
        assert!(message(rows.freeze()).starts_with(&format!("{refused} elements were refused")));
        rows.dismiss_refusals().unwrap();
        assert_rows(rows.freeze_repeatable(), &by_row(3, kept.into_iter().chain(neighbours)));
    }
}

#[test]
fn each_value_is_popped_once_and_an_empty_row_stays_usable() {
    let mut rows = GrowableRows::new(&device(), &[3000, 0, 5]).unwrap();
    push(&mut rows, &(0..3000).map(|i| (0, i)).chain([(2, 77)]).collect::<Vec<_>>());
    let mut popped = pop(&mut rows, &[[(0, 0), (1, 0)]; 20_000].concat());
    popped.retain(|&value| value != NONE);
    popped.sort_unstable();
    assert!(popped.into_iter().eq(0..3000));

    for value in [5, 6] {
        push(&mut rows, &[(0, value)]);
    }
    assert_rows(rows.freeze(), &[vec![5, 6], vec![], vec![77]]);
    assert_eq!(pop(&mut rows, &[(0, 0)]), [6]);
    rows.reset().unwrap();
    assert_rows(rows.freeze(), &[vec![], vec![], vec![]]);
}

#[test]
fn pushes_and_pops_that_meet_at_a_row_lose_and_repeat_nothing() {
    for (row_count, capacity) in [(1, 4), (1, 5000), (50, 3)] {
        let mut rows = GrowableRows::uniform(&device(), row_count, capacity).unwrap();
        let mut entries = scattered(4000, row_count as u64);
        entries.iter_mut().filter(|entry| entry.1 % 5 < 2).for_each(|entry| entry.1 = NONE);
        let moved = churn(&mut rows, &entries);

        let moves = |pops: bool| {
            let done = entries.iter().zip(&moved).filter(|(_, value)| **value != NONE);
            done.filter(move |(entry, _)| (entry.1 == NONE) == pops)
                .map(|(entry, &value)| (entry.0, value))
        };
        assert!(moves(true).count() > 0);
        assert_eq!(rows.refused().unwrap(), 2400 - moves(false).count());
        rows.dismiss_refusals().unwrap();
        let left = (0..).zip(rows.freeze().unwrap().to_rows().unwrap());
        let left = left.flat_map(|(row, values)| values.into_iter().map(move |value| (row, value)));
        assert_eq!(by_row(row_count, moves(true).chain(left)), by_row(row_count, moves(false)));
    }
}

#[test]
fn growing_restarts_from_what_was_there() {
    let mut rows = GrowableRows::new(&device(), &[1, 0, 3, 2]).unwrap();
    let mut attempts = DeviceVector::from_slice(&device(), &[10]).unwrap();
    push(&mut rows, &[(0, 9000), (3, 9001)]);
    let entries = scattered(5000, 3);
    let mut runs = 0;
    let popped = grow_until_it_fits((&mut rows, &mut attempts), |(rows, attempts)| {
        runs += 1;
        attempts.add_in_place(1)?;
        let popped = pop(rows, &[(3, 0)]);
        push(rows, &[&entries[..], &[(3, 9002)]].concat());
        Ok(popped)
    });
    assert_eq!((popped.unwrap(), runs, attempts.get(0).unwrap()), (vec![9001], 2, 11));
    assert_rows(
        rows.freeze_repeatable(),
        &by_row(4, entries.into_iter().chain([(0, 9000), (3, 9002)])),
    );
    assert_eq!(rows.capacities().to_lengths().unwrap()[3], 2);
}

#[test]
fn a_failed_attempt_is_undone_and_an_earlier_refusal_is_not_hidden() {
    let mut rows = GrowableRows::uniform(&device(), 1, 2).unwrap();
    push(&mut rows, &[(0, 1)]);
    let failed = grow_until_it_fits(&mut rows, |rows| -> Result<()> {
        push(rows, &[(0, 2)]);
        Err(Error::TooLarge)
    });
    assert_eq!(failed, Err(Error::TooLarge));
    assert_rows(rows.freeze(), &[vec![1]]);

    push(&mut rows, &[(0, 2), (0, 3)]);
    assert!(matches!(
        grow_until_it_fits(&mut rows, |_| Ok(())),
        Err(Error::Refused { refused: 1, .. })
    ));
}

#[test]
fn appended_rows_share_their_room() {
    let entries = scattered(30_000, 700);
    let mut rows = AppendedRows::new(&device(), 702, 1000).unwrap();
    let kept = taken(&entries, append(&mut rows, &entries));
    assert_eq!((kept.len(), rows.used().unwrap(), rows.refused().unwrap()), (1000, 1000, 29_000));
    assert!(matches!(rows.freeze(), Err(Error::Refused { .. })));
    rows.dismiss_refusals().unwrap();
    assert_rows(rows.freeze_repeatable(), &by_row(702, kept.clone()));

    grow_until_it_fits(&mut rows, |rows| Ok(append(rows, &entries))).unwrap();
    assert_eq!(rows.capacity(), 31_000);
    assert_rows(rows.freeze_repeatable(), &by_row(702, kept.into_iter().chain(entries)));
    rows.reset().unwrap();
    assert_rows(rows.freeze(), &vec![vec![]; 702]);
}

#[test]
fn containers_with_no_rows_or_no_room_work() {
    assert_rows(GrowableRows::<u8>::uniform(&device(), 0, 5).unwrap().freeze_repeatable(), &[]);
    assert_rows(AppendedRows::<u8>::new(&device(), 0, 0).unwrap().freeze_repeatable(), &[]);
    assert_eq!(append(&mut AppendedRows::new(&device(), 1, 0).unwrap(), &[(0, 1)]), [0]);
    assert_eq!(push(&mut GrowableRows::uniform(&device(), 1, 0).unwrap(), &[(0, 1)]), [0]);
}

#[test]
fn any_plain_data_freezes_in_a_repeatable_order() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Hit(u32, u32, f32);

    fn check<T: Element + PartialEq>(ascending: &[T]) {
        let mut rows = GrowableRows::uniform(&Device::cpu(), 2, 8).unwrap();
        let stacks = rows.on_cpu().unwrap();
        for i in 0..ascending.len() {
            assert!(stacks.push(0, ascending[ascending.len() - 1 - i]).unwrap());
            assert!(stacks.push(1, ascending[(i + 2) % ascending.len()]).unwrap());
        }
        assert_rows(rows.freeze_repeatable(), &[ascending.to_vec(), ascending.to_vec()]);
    }
    check(&[Hit(1, 2, 0.5), Hit(1, 2, 1.5), Hit(1, 300, 0.0), Hit(256, 0, 0.0)]);
    check(&[[0u8, 9, 9], [1, 0, 8], [1, 0, 9], [1, 1, 0]]);
    check(&[[1u64, 1 << 40], [1 << 33, 0], [1 << 33, 5]]);
}

#[test]
fn closures_get_errors_for_rows_that_do_not_exist() {
    let missing = "there is no row 2: the array has 2";
    let mut rows = GrowableRows::<u8>::uniform(&Device::cpu(), 2, 1).unwrap();
    assert_eq!(message(rows.on_cpu().unwrap().push(2, 0)), missing);
    assert_eq!(message(rows.on_cpu().unwrap().pop(2)), missing);
    let mut appended = AppendedRows::<u8>::new(&Device::cpu(), 2, 1).unwrap();
    assert_eq!(message(appended.on_cpu().unwrap().push(2, 0)), missing);

    let mut anywhere = GrowableRows::<u8>::uniform(&device(), 2, 1).unwrap();
    assert_eq!(matches!(anywhere.on_cpu(), Err(Error::NeedsCpu { .. })), device().is_cuda());
}
