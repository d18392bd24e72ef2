//! Streams of batches, within a budget. `tests/budget.rs` measures the peak.

use std::cell::Cell;
use std::iter;
use std::panic;

use serrate::*;

use crate::support::*;

type Batch = (Vec<i32>, Vec<i64>);

/// With values before and after the rows, as a sliced Arrow array has.
fn batch(rows: &[Vec<i32>]) -> Batch {
    let mut offsets = vec![2];
    for row in rows {
        offsets.push(offsets[offsets.len() - 1] + row.len() as i64);
    }
    ([vec![-1; 2], rows.concat(), vec![-1]].concat(), offsets)
}

fn sums_of(rows: &[Vec<i32>]) -> Vec<i64> {
    rows.iter().map(|row| row.iter().copied().map(i64::from).sum()).collect()
}

/// The sums that were delivered, and how the run ended.
fn stream_sums(budget_bytes: usize, batches: Vec<Result<Batch>>) -> (Vec<i64>, Result<()>) {
    let mut sums = Vec::new();
    let outcome = Pipeline::new(&device(), budget_bytes).run(
        batches,
        |rows| rows.row_sum(),
        |output| {
            assert_eq!(output.input_rows(), sums.len()..sums.len() + output.values().len());
            assert_eq!(output.offsets(), [0, output.values().len()]);
            sums.extend(output.values());
            Ok(())
        },
    );
    (sums, outcome)
}

#[test]
fn batches_of_any_size_come_back_in_order() {
    let lengths: Vec<_> = (0..900).map(|row| hash(row) as usize % 60).collect();
    let rows = rows_of(&[lengths, vec![0; 3000], vec![9000, 1, 9000]].concat(), small::<i32>);
    let cuts = [0, 0, 1, 700, 700, 705, rows.len()];
    for budget_bytes in [50_000, 200_000, 1 << 30] {
        let batches = cuts.windows(2).map(|cut| Ok(batch(&rows[cut[0]..cut[1]]))).collect();
        assert_eq!(stream_sums(budget_bytes, batches), (sums_of(&rows), Ok(())));
    }
    assert_eq!(stream_sums(0, vec![]), (vec![], Ok(())));
}

#[test]
fn results_may_be_ragged_or_pitched_and_use_resident_arrays() {
    let rows = rows_of(&[5, 0, 300, 2, 70, 70, 1, 400], |bits| (bits % 10) as u32);
    let offsets = RaggedDeviceArray::<u32>::from_rows(&Device::cpu(), &rows).unwrap();
    let (ids, offsets) = offsets.to_values_and_offsets().unwrap();
    let pipeline = Pipeline::new(&device(), 1 << 20).with_batch_bytes(700);
    let collect = |found: &mut Vec<Vec<u32>>, output: BatchOutput<u32>| {
        found.extend(
            output.offsets().windows(2).map(|row| output.values()[row[0]..row[1]].to_vec()),
        );
        Ok(())
    };

    let squares = vector(&[0, 1, 4, 9, 16, 25, 36, 49, 64, 81u32]);
    let look_up = |ids: RaggedDeviceArray<u32>| {
        let found = squares.gather(&ids.values())?;
        let found = RaggedDeviceArray::from_parts(found, ids.offsets().clone())?;
        found.filter(&found.greater(20)?)
    };
    let mut found = Vec::new();
    pipeline.run([Ok((&ids, &offsets))], look_up, |output| collect(&mut found, output)).unwrap();
    let large = |row: &Vec<u32>| row.iter().map(|id| id * id).filter(|&n| n > 20).collect();
    assert_eq!(found, rows.iter().map(large).collect::<Vec<Vec<_>>>());

    let pad = |ids: RaggedDeviceArray<u32>| ids.to_pitched_with(99, 3, Pitch::Tight);
    let mut found = Vec::new();
    pipeline.run([Ok((&ids, &offsets))], pad, |output| collect(&mut found, output)).unwrap();
    let padded = |row: &Vec<u32>| row.iter().copied().chain([99; 3]).take(3).collect();
    assert_eq!(found, rows.iter().map(padded).collect::<Vec<Vec<_>>>());
}

#[test]
fn the_source_is_read_a_few_batches_ahead_and_no_more() {
    let (read, mut ahead) = (Cell::new(0), Vec::new());
    let ones = iter::repeat_with(|| Ok(([1], [0, 1]))).inspect(|_| read.set(read.get() + 1));
    let stopped = Pipeline::new(&device(), 1 << 20).run(ones, Ok, |output| {
        ahead.push(read.get() - output.input_rows().end);
        if ahead.len() < 10 { Ok(()) } else { Err(Error::TooLarge) }
    });
    assert_eq!((stopped, ahead), (Err(Error::TooLarge), vec![5; 10]));
}

#[test]
fn a_bad_batch_is_named_after_the_good_ones_are_delivered() {
    let good = rows_of(&[2, 0, 3, 1, 1], small::<i32>);
    let refusal = |bad: Result<Batch>| {
        let before = good.chunks(1).map(|row| Ok(batch(row)));
        let (sums, outcome) = stream_sums(10_000, before.chain([bad, Ok(batch(&good))]).collect());
        assert_eq!(sums, sums_of(&good));
        message(outcome)
    };
    let with_offsets = |offsets: &[i64]| refusal(Ok((vec![0; 9], offsets.to_vec())));
    assert_eq!(refusal(Err(Error::CudaDisabled)), Error::CudaDisabled.to_string());
    assert_eq!(with_offsets(&[]), Error::NoOffsets.to_string());
    assert_eq!(with_offsets(&[1, 5, 3, 9]), "row 6 would run backwards, from offset 5 to 3");
    assert_eq!(with_offsets(&[4, 5, -3]), "row 6 would run backwards, from offset 5 to -3");
    assert_eq!(
        with_offsets(&[0, 4, 10]),
        "row 6 would take 6 elements from position 4, where there are 9"
    );
    assert_eq!(
        with_offsets(&[-1, 4]),
        "row 5 would take 5 elements from position -1, where there are 9"
    );
    assert_eq!(
        refusal(Ok(batch(&[vec![0; 2500]]))),
        "row 5 alone takes 10096 bytes, for which a budget of 10000 has no room"
    );
}

#[test]
fn work_that_outgrows_the_budget_is_refused_until_batches_are_smaller() {
    let (bytes, offsets) =
        (vec![1u8; 40_000], (0..=400).map(|row| row * 100).collect::<Vec<u32>>());
    let last_totals = |pipeline: Pipeline| {
        let mut totals = Vec::new();
        let keep = |output: BatchOutput<u64>| {
            totals.extend(output.offsets()[1..].iter().map(|&end| output.values()[end - 1]));
            Ok(())
        };
        pipeline.run([Ok((&bytes, &offsets))], |rows| rows.row_cumsum(), keep).map(|()| totals)
    };
    let pipeline = Pipeline::new(&device(), 120_000);
    let refused = last_totals(pipeline.clone());
    assert!(matches!(refused, Err(Error::OverBudget { budget_bytes: 120_000, .. })));
    assert_eq!(last_totals(pipeline.with_batch_bytes(4000)).unwrap(), [100; 400]);
}

#[test]
fn kept_arrays_count_during_the_run_and_are_free_after_it() {
    let mut kept = Vec::new();
    let outcome = Pipeline::new(&device(), 24_000).run(
        iter::repeat_n(Ok(([1; 200], [0, 200])), 100),
        |rows| {
            kept.push(rows);
            DeviceVector::<u8>::zeros(&device(), 0)
        },
        |_| Ok(()),
    );
    assert!(matches!(outcome, Err(Error::OverBudget { .. })));
    assert_eq!(kept.len(), 18_000 / kept[0].memory_bytes());
    assert_eq!(values(kept[0].select_rows(&[0; 50]).unwrap().to_array()), [1; 10_000]);
}

#[test]
fn a_panic_in_a_closure_ends_the_run() {
    let panicked = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let ones = iter::repeat(Ok::<_, Error>(([1], [0, 1])));
        Pipeline::new(&device(), 1 << 20).run(ones, Ok, |_| panic::resume_unwind(Box::new(7u8)))
    }));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&7u8));
    assert_eq!(stream_sums(1000, vec![Ok(batch(&[vec![1, 2]]))]), (vec![3], Ok(())));
}
