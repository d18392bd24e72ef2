//! A dot product for each entry of a pattern. The twin of `kernels/vectors/dots.cu`.

use std::iter::zip;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::matrix::by_access;
use super::{Matrix, head_width};
use crate::device::tuning::{DOT_ENTRIES, THREADS, WARP};
use crate::device::{Gpu, Grid, kernels, twin};
use crate::error::expect_count;
use crate::ops::listed::{Gapless, Listed, RawListed};
use crate::ops::number::{cast, is_double};
use crate::ops::reduce::cpu::fold_positions;
use crate::ops::scaled::Scaled;
use crate::rows::Shape;
use crate::{
    DeviceVector, Float, Index, Offsets, PitchedDeviceArray, PitchedRef, RaggedDeviceArray,
    RaggedRef, Result,
};

/// The pattern has a row for each row of this matrix, and holds numbers of rows of `right`. Each waits
/// to check those, unless they are [`CheckedIndices`](crate::CheckedIndices), and fails with
/// [`ColumnOutOfRange`](crate::Error::ColumnOutOfRange), [`RowCount`](crate::Error::RowCount), [`DeviceMismatch`](crate::Error::DeviceMismatch), or
/// [`RowLength`](crate::Error::RowLength) unless the matrices have one width.
impl<T: Float> PitchedRef<T> {
    /// For each entry `j` in row `i` of the pattern, the dot product of row `i` with row `j` of `right`.
    /// The result shares the pattern's offsets.
    ///
    /// ```
    /// # use serrate::*;
    /// let queries = PitchedDeviceArray::from_slice(&Device::best()?, &[1.0, 0.0, 1.0, 1.0], 2, 2)?;
    /// let keys = PitchedDeviceArray::from_slice(queries.device(), &[2.0, 3.0, 40.0, 50.0], 2, 2)?;
    /// let pattern = RaggedDeviceArray::from_rows(queries.device(), [vec![1], vec![0, 1]])?;
    /// assert_eq!(queries.entry_dots(&keys, &pattern)?.to_rows()?, [vec![40.0], vec![5.0, 90.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "sddmm")]
    pub fn entry_dots(
        &self,
        right: &Self,
        pattern: &RaggedRef<impl Index>,
    ) -> Result<RaggedDeviceArray<T>> {
        let dots = Dots::new(self, right, Listed::new(pattern), 1, "`entry_dots`")?;
        let mut out = DeviceVector::allocate(self.device(), Shape::flat(pattern.elements()))?;
        dots.run(&mut out.as_pitched_mut(pattern.elements(), 1, 1)?)?;
        RaggedDeviceArray::from_parts(out, pattern.offsets().clone())
    }

    /// The same for each of `heads` equal parts of the width: a matrix with a row for each entry, and a
    /// column for each head. [`HeadCount`](crate::Error::HeadCount) unless they divide the width.
    ///
    /// ```
    /// # use serrate::*;
    /// let vectors = PitchedDeviceArray::from_slice(&Device::best()?, &[1.0, 2.0, 3.0, 4.0], 1, 4)?;
    /// let pattern = RaggedDeviceArray::from_rows(vectors.device(), [[0]])?;
    /// assert_eq!(vectors.head_dots(&vectors, &pattern, 2)?.to_rows()?, [[5.0, 25.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn head_dots(
        &self,
        right: &Self,
        pattern: &RaggedRef<impl Index>,
        heads: usize,
    ) -> Result<PitchedDeviceArray<T>> {
        let dots = Dots::new(self, right, Listed::new(pattern), heads, "`head_dots`")?;
        let mut out = PitchedDeviceArray::allocate(
            self.device(),
            Shape::Uniform { rows: pattern.elements(), width: heads },
        )?;
        dots.run(&mut out).map(|()| out)
    }
}

/// Matrices and a pattern that fit each other.
struct Dots<'a, T> {
    left: &'a PitchedRef<T>,
    right: &'a PitchedRef<T>,
    columns: Listed<'a>,
    head_width: usize,
}

twin! {
    "vectors/dots.cu for f32", "Dotting";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Dotting {
        left: Matrix,
        right: Matrix,
        columns: RawListed,
        out: Matrix,
        head_width: u32,
        heads: u32,
        lanes: u32,
        block_entries: u32,
    }
}

impl<'a, T: Float> Dots<'a, T> {
    fn new(
        left: &'a PitchedRef<T>,
        right: &'a PitchedRef<T>,
        columns: Listed<'a>,
        heads: usize,
        call: &'static str,
    ) -> Result<Self> {
        left.device().expect_same(right.device())?;
        left.device().expect_same(&columns.rows.device)?;
        expect_count!(RowCount, left.rows(), columns.rows.shape.rows())?;
        expect_count!(RowLength { row: 0 }, left.width(), right.width())?;
        let head_width = head_width(left.width(), heads)?;
        columns.expect_columns(right.rows(), call)?;
        Ok(Self { left, right, columns, head_width })
    }

    /// `out` has a row for each entry, and a column for each head.
    fn run(&self, out: &mut PitchedRef<T>) -> Result<()> {
        match out.device().gpu() {
            Some(gpu) => self.on_gpu(gpu, out),
            None => self.on_cpu(out),
        }
    }

    fn on_gpu(&self, gpu: &Gpu, out: &PitchedRef<T>) -> Result<()> {
        /// Enough blocks to fill any GPU several times.
        const BLOCKS: usize = 4096;
        /// The entries that a team takes at once.
        const DEPTH: usize = 4;
        /// What it reads of each at once, unless that takes many steps. Half as much is 7% slower from memory.
        const TEAM_BYTES: usize = 256;
        let (left, right) = (Matrix::of(self.left.placement()), Matrix::of(self.right.placement()));
        let to = Matrix::of(out.placement());
        [left, right, to].into_iter().try_for_each(Matrix::expect_near_rows)?;
        Offsets::check_rows(self.right.rows())?;
        let columns =
            left.pack_columns::<T>(self.head_width).min(right.pack_columns::<T>(self.head_width));
        let kernel = by_access::<T>(kernels::dots::entry_dots.of(T::DTYPE), columns);
        let accesses = self.head_width / columns;
        let lanes = accesses
            .min(TEAM_BYTES / (columns * size_of::<T>()))
            .max(accesses / 8)
            .next_power_of_two()
            .min(WARP);
        let least_entries = DEPTH * (THREADS / lanes).div_ceil(out.width());
        let block_entries =
            (out.rows() / BLOCKS).max(least_entries).next_power_of_two().min(DOT_ENTRIES);
        let job = Dotting {
            left,
            right,
            columns: self.columns.raw(),
            out: to,
            head_width: self.head_width as u32,
            heads: out.width() as u32,
            lanes: lanes as u32,
            block_entries: block_entries as u32,
        };
        let (pattern, grid) =
            (self.columns.rows.shape.planned(gpu)?, Grid::of(out.rows().div_ceil(block_entries)));
        // SAFETY: the kernel takes these arguments. `new` checked the sizes and the columns, and
        // `out` is borrowed exclusively by the caller.
        unsafe { gpu.launch(kernel, grid, (pattern, job)) }
    }

    fn on_cpu(&self, out: &mut PitchedRef<T>) -> Result<()> {
        let (columns, heads) = (Gapless::new(self.columns.rows)?, out.width());
        let (columns, pattern) =
            (columns.integers(self.columns.index_type), self.columns.rows.shape.on_host());
        let (left, right, out) = (self.left.on_host(), self.right.on_host(), out.on_host_mut());
        pattern.for_each_row(|row| {
            let dot_entries = |positions: Range<usize>| {
                for entry in positions.map(|position| pattern.begin_of(row) + position) {
                    let (left, right) = (left.row(row), right.row(columns.on_host(entry) as usize));
                    for head in 0..heads {
                        let part = head * self.head_width..(head + 1) * self.head_width;
                        // SAFETY: `out` has this cell, and no other task has this entry.
                        unsafe {
                            *out.start_of(entry).add(head) = dot(&left[part.clone()], &right[part])
                        };
                    }
                }
            };
            fold_positions(pattern.length_of(row), dot_entries, |(), ()| ());
        });
        Ok(())
    }
}

fn dot<T: Float>(left: &[T], right: &[T]) -> T {
    let add_up = |scale: f64| {
        let term = |(&a, &b)| cast::<T, f64>(a) * cast::<T, f64>(b) * scale;
        let sum = |part: Range<usize>| {
            zip(&left[part.clone()], &right[part]).map(term).fold(0.0, |a, b| a + b)
        };
        fold_positions(left.len(), sum, |a, b| a + b)
    };
    cast(if is_double::<T>() { Scaled::sum(add_up).to_f64() } else { add_up(1.0) })
}
