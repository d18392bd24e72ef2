//! Operations keep to the scratch memory that docs/operations.md states, as the driver counts it.

use serrate::cust::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH as USED;
use serrate::*;

use crate::support::device;
use crate::tour::{Output, skewed_lengths};
use crate::{alone, pool};

const LEAST_ALLOWANCE: usize = 8 << 20;

/// Random numbers from 0 to 1.
fn random_rows(lengths: &[usize]) -> RaggedDeviceArray<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..lengths.iter().sum()).map(|_| random.f32()).collect();
    RaggedDeviceArray::from_lengths(&device(), &values, lengths).unwrap()
}

/// The most that a call holds beyond its result.
fn scratch_bytes<R>(device: &Device, call: impl FnOnce() -> Result<R>) -> usize {
    let (mut result, probe) = (None, || drop(DeviceVector::<u8>::zeros(device, 1)));
    let peak = pool::measure(device, USED, || result = Some(call().unwrap()));
    peak.saturating_sub(pool::measure(device, USED, probe))
}

/// Checks calls on the rows of `x`. Each follows the bytes an element of the copy that it may take.
macro_rules! check {
    ($x:expr; $($copied:literal: $call:expr,)*) => {$(
        let (used, name) = (scratch_bytes($x.device(), || $call), stringify!($call));
        let small = ($x.elements() * size_of::<f32>() / 50).max(LEAST_ALLOWANCE) + 16 * $x.rows();
        println!("{name}: {used} bytes, for {} rows of {} elements", $x.rows(), $x.elements());
        let copied = (f64::from($copied) * $x.elements() as f64) as usize;
        assert!(used <= copied + small, "{name} took {used} bytes");
    )*};
}

/// The least size at which a second copy would show, once the sort's small buffers are added.
#[test]
fn a_median_takes_one_copy() {
    alone(|| {
        let x = random_rows(&[LEAST_ALLOWANCE / size_of::<f32>()]);
        check!(x; 4: x.row_median(),);
    });
}

fn check_every_family(lengths: &[usize]) -> Result<()> {
    const WIDTH: usize = 128;
    let x = random_rows(lengths);
    let (device, rows) = (x.device(), x.rows());
    let (mask, keys) = (x.greater(0.5)?, x.mul(999.0)?.cast::<u32>()?);
    let (ranks, values) = (x.row_argsort(Order::Ascending)?, x.values());
    let grid = values.as_pitched(values.len() / WIDTH, WIDTH, WIDTH)?;
    let (table, dense) = (grid.slice(..1000, ..)?, values.slice(..1000)?);
    let (matrix, per_row) = (SparseMatrix::new(&x, &keys, 1000)?, x.row_max()?);
    let reversed = keys.select_rows(&(0..rows).rev().collect::<Vec<_>>())?;
    let scatter = || dense.to_array().and_then(|mut to| to.scatter(&keys, &x).map(|()| to));
    check!(x;
        0: x.row_sum(),
        0: x.row_argmax(),
        0: x.row_var(0),
        0: x.row_dot(&x),
        0: x.row_cumsum(),
        0: x.row_softmax(),
        0: x.row_standardize(),
        0: x.sub(per_row.per_row()),
        0: x.filter(&mask),
        0: mask.row_nonzero(),
        0: x.row_take(&ranks),
        0: x.row_reverse(),
        0: x.row_ids(),
        0: RaggedDeviceArray::row_concat(device, &[&x, &x]),
        0: dense.gather(&keys),
        0: scatter(),
        0: matrix.dot(&dense),
        0: grid.column_var(0),
        0: grid.pool_sum(&[grid.rows() - 5, 5]),
        0: grid.transpose(),
        0: table.bag_max(&keys),
        0: table.bag_max(&reversed),
        1: table.bags(&keys).weighted(&x).sum(),
        0: grid.run_softmax(&[grid.rows() - 5, 5]),
        4: x.row_sort(Order::Ascending),
        4: x.row_median(),
        4: keys.row_unique(),
        8: x.row_argsort(Order::Ascending),
        8: x.row_sort_by_key(&keys, Order::Ascending),
        12.25: x.group_by(&keys, 1000),
        12.25: Grouping::new(device, &keys, 1000),
        8: keys.transpose_pattern(1000),
        4: x.row_top_k(8),
        12: x.row_top_k(9),
    );
    Ok(())
}

#[test]
#[ignore = "is meant for a real GPU"]
fn every_family_keeps_to_its_scratch_memory() {
    alone(|| {
        const ELEMENTS: usize = 1 << 27;
        for lengths in [vec![ELEMENTS], skewed_lengths(ELEMENTS), vec![1 << 15; ELEMENTS >> 15]] {
            check_every_family(&lengths).unwrap();
        }
    });
}

/// Each of these sorts a range of tiles at a time, to save memory.
#[test]
#[ignore = "is meant for a real GPU"]
fn saving_memory_changes_no_result() {
    let digests = |device: &Device, lengths: &[usize]| -> Result<Vec<u64>> {
        let x = random_rows(lengths).to_device(device)?;
        let (keys, wide) = (x.mul(99_999.0)?.cast::<u32>()?, x.cast::<f64>()?);
        let results: [&dyn Output; _] = [
            &x.row_quantiles(&[0.0, 0.5, 1.0])?,
            &x.row_unique()?,
            &keys.cast::<u8>()?.row_unique()?,
            &x.row_top_k(100)?,
            &wide.row_bottom_k(100)?,
            &x.row_sort_by_key(&wide, Order::Descending)?,
            &x.group_by(&keys, 100_000)?,
        ];
        results.iter().map(|result| result.digest()).collect()
    };
    for lengths in [vec![12_000_003], skewed_lengths(12_000_000), vec![50_257; 240]] {
        assert_eq!(
            digests(&device(), &lengths).unwrap(),
            digests(&Device::cpu(), &lengths).unwrap()
        );
    }
}
