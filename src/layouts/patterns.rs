//! Reading and writing rows in each access pattern, and checking what comes of it.

use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use super::expected::{Expected, check_each};
use super::trial::{Traffic, Trial};
use super::walk::Walk;
use super::{Dataset, Pattern};
use crate::device::{Address, Buffer, Gpu, Grid, kernels, tuning, twin};
use crate::rows::{RawRows, RawShape, Rows, Shape};
use crate::{DeviceVector, RaggedRef, Result};

/// What the library promises of its own sum: 1e-6 of the magnitudes. Block-wide sums stay within it.
const TREE_ROUNDINGS: usize = 16;

pub fn sum<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>, pattern: Pattern) -> Trial<'a> {
    let walk = Walk::new(pattern, data);
    let traffic =
        Traffic::Reads(bytes_visited(data, rows.shape(), walk) + walk.walkers() * size_of::<f32>());
    let run = move |(): &mut ()| {
        if pattern == Pattern::Balanced { rows.row_sum() } else { read(rows, pattern, walk) }
    };
    let expected = move |walker| {
        let cells = || walk.cells(walker, |row| data.row(row).len());
        let roundings = walk.steps(cells().count()).saturating_sub(1) + TREE_ROUNDINGS;
        Expected::sum(cells().map(|(row, position)| data.row(row)[position].into()), roundings)
    };
    Trial::new(rows.device(), traffic, (), run, move |(), sums| {
        check_each(&sums.to_vec()?, walk.walkers(), expected)
    })
}

/// Writes ones over zeros, so that a row's sum counts the cells that were reached.
pub fn write<'a>(
    data: &'a Dataset,
    rows: &'a mut RaggedRef<f32>,
    pattern: Pattern,
) -> Result<Trial<'a>> {
    let walk = Walk::new(pattern, data);
    let (device, traffic) =
        (rows.device().clone(), Traffic::Writes(bytes_visited(data, rows.shape(), walk)));
    rows.fill(0.0)?;
    Ok(Trial::new(
        &device,
        traffic,
        rows,
        move |rows| {
            if pattern == Pattern::Balanced {
                rows.fill(1.0)
            } else {
                write_ones(rows, pattern, walk)
            }
        },
        move |rows, ()| {
            let reached = cells_reached(data, walk);
            check_each(&rows.row_sum()?.to_vec()?, data.rows(), |row| {
                Expected::exactly(reached[row] as f32)
            })
        },
    ))
}

/// Four bytes for each cell, and four for each row's offset if it has one.
fn bytes_visited(data: &Dataset, shape: &Shape, walk: Walk) -> usize {
    let (cells, rows) = match walk {
        Walk::Random { walkers, draws, .. } => (walkers * draws, walkers * draws),
        _ => (data.values().len(), data.rows()),
    };
    4 * (cells + if matches!(shape, Shape::Ragged(_)) { rows } else { 0 })
}

/// How many distinct cells of each row the walk visits.
fn cells_reached(data: &Dataset, walk: Walk) -> Vec<usize> {
    let length_of = |row| data.row(row).len();
    let Walk::Random { walkers, .. } = walk else {
        return (0..data.rows()).into_par_iter().map(length_of).collect();
    };
    let mut cells: Vec<_> = (0..walkers)
        .into_par_iter()
        .flat_map_iter(|walker| walk.cells(walker, length_of))
        .collect();
    cells.par_sort_unstable();
    cells.dedup();
    let mut reached = vec![0; data.rows()];
    cells.into_iter().for_each(|(row, _)| reached[row] += 1);
    reached
}

fn read(rows: &RaggedRef<f32>, pattern: Pattern, walk: Walk) -> Result<DeviceVector<f32>> {
    let mut sums = Buffer::new::<f32>(rows.device(), walk.walkers())?;
    if let Some(gpu) = rows.device().gpu() {
        // SAFETY: there is a sum for each walker, and the rows are only read.
        unsafe { launch(gpu, rows.placement(), pattern, walk, sums.address())? };
    } else {
        let rows = rows.on_host();
        sums.on_host_mut::<f32>().par_iter_mut().enumerate().for_each(|(walker, sum)| {
            *sum = match walk {
                Walk::Rows { .. } => rows.row(walker).iter().sum(),
                _ => walk
                    .cells(walker, |row| rows.shape().length_of(row))
                    .map(|(i, j)| rows.row(i)[j])
                    .sum(),
            };
        });
    }
    Ok(DeviceVector::from_buffer(sums))
}

fn write_ones(rows: &mut RaggedRef<f32>, pattern: Pattern, walk: Walk) -> Result<()> {
    if let Some(gpu) = rows.device().gpu() {
        // SAFETY: the rows are borrowed exclusively.
        return unsafe { launch(gpu, rows.placement(), pattern, walk, 0) };
    }
    let rows = rows.on_host_mut();
    if let Walk::Rows { .. } = walk {
        rows.for_each_row(|_, values| values.fill(1.0));
        return Ok(());
    }
    (0..walk.walkers()).into_par_iter().for_each(|walker| {
        for (row, position) in walk.cells(walker, |row| rows.shape().length_of(row)) {
            // SAFETY: the cell is within its row. Two walkers may meet there, so the store is atomic.
            let cell = unsafe { AtomicU32::from_ptr(rows.start_of(row).add(position).cast()) };
            cell.store(1f32.to_bits(), Ordering::Relaxed);
        }
    });
    Ok(())
}

twin! {
    "layouts/patterns.cu", "Data";
    #[derive(Clone, Copy, bytemuck::NoUninit)]
    struct Data {
        shape: RawShape,
        rows: RawRows,
    }
}

/// # Safety
/// The rows hold `f32`s. Either `sums` has room for one per walker, or it is null and the rows may
/// be written.
unsafe fn launch(
    gpu: &Gpu,
    rows: &Rows,
    pattern: Pattern,
    walk: Walk,
    sums: Address,
) -> Result<()> {
    let kernel = match pattern {
        Pattern::ThreadPerRow => kernels::patterns::thread_per_row,
        Pattern::WarpPerRow => kernels::patterns::warp_per_row,
        Pattern::BlockPerRow => kernels::patterns::block_per_row,
        Pattern::ColumnWalk => kernels::patterns::column_walk,
        Pattern::Random => kernels::patterns::random_access,
        Pattern::Balanced => unreachable!("that is the library's own call"),
    };
    let data = Data { shape: rows.shape.raw(), rows: rows.raw() };
    let (walkers, grid) = (walk.walkers(), |threads| Grid::covering(threads, tuning::THREADS));
    // SAFETY: the caller's promise. Each kernel takes these arguments, and stays within the rows.
    unsafe {
        match walk {
            Walk::Rows { threads, .. } => gpu.launch(kernel, grid(walkers * threads), (data, sums)),
            Walk::Columns { width, rows_per_walker, .. } => {
                gpu.launch(kernel, grid(walkers), (data, sums, walkers, width, rows_per_walker))
            }
            Walk::Random { draws, .. } => {
                gpu.launch(kernel, grid(walkers), (data, sums, walkers, draws))
            }
        }
    }
}
