//! Copying chosen rows of a matrix. The twin of `kernels/vectors/gather.cu`.

use bytemuck::{Pod, Zeroable};

use super::Matrix;
use crate::device::tuning::{GATHERED_ROWS, SECTOR_BYTES, THREADS};
use crate::device::{Gpu, Grid, Word, kernels, twin};
use crate::error::{checked_size, expect_count};
use crate::ops::listed::{Gapless, Listed, RawListed, refuse_unchecked};
use crate::rows::{Rows, Shape};
use crate::{
    ArrayLike, Element, Index, Layout, Lengths, Offsets, PitchedDeviceArray, PitchedRef, Result,
};

impl<T: Element> PitchedRef<T> {
    /// A matrix with a row for each of `indices`, which may repeat and are taken row after row. Checks
    /// them, and so waits, unless they are [`CheckedIndices`](crate::CheckedIndices).
    ///
    /// ```
    /// # use serrate::*;
    /// let words = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 30, 40], 2, 2)?;
    /// assert_eq!(words.gather_rows(&[1, 1, 0])?.to_rows()?, [[30, 40], [30, 40], [1, 2]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn gather_rows<I: Index, M: Layout>(
        &self,
        indices: &(impl ArrayLike<I, M> + ?Sized),
    ) -> Result<PitchedDeviceArray<T>> {
        refuse_unchecked(
            self.device(),
            indices,
            |rows| rows.known_below(self.rows()),
            "`gather_rows`",
        )?;
        let indices = indices.on(self.device())?;
        let listed = Listed::new(&indices);
        listed.expect_below(self.rows(), "`gather_rows`")?;
        // SAFETY: they have been checked, on this device.
        unsafe { gather(self, &listed.flattened(listed.rows), Some(listed)) }
    }

    /// Each row as many times as its length. That spreads a vector for each run over the run's rows,
    /// and so undoes the shape of [`pool_sum`](Self::pool_sum). Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// let topics = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4, 5, 6], 3, 2)?;
    /// assert_eq!(topics.repeat_rows(&[2, 0, 1])?.to_rows()?, [[1, 2], [1, 2], [5, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), or those of [`Offsets::from_lengths`].
    pub fn repeat_rows(&self, lengths: &(impl Lengths + ?Sized)) -> Result<PitchedDeviceArray<T>> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(RowCount, offsets.rows(), self.rows())?;
        // SAFETY: there is a row for each run, on this device.
        unsafe { gather(self, &Shape::Ragged(offsets), None) }
    }
}

/// A row for each element of `entries`: the one that `members` names, or else that of its own row.
///
/// # Safety
/// All are on one device, and each of those is a row of `from`. `members` has that shape, or no gaps.
pub unsafe fn gather<T: Element>(
    from: &PitchedRef<T>,
    entries: &Shape,
    members: Option<Listed>,
) -> Result<PitchedDeviceArray<T>> {
    let shape = Shape::Uniform { rows: entries.elements(), width: from.width() };
    let mut out = PitchedDeviceArray::allocate(from.device(), shape)?;
    if out.elements() == 0 {
        return Ok(out);
    }
    if let Some(gpu) = from.device().gpu() {
        // SAFETY: the caller's promise, and `out` is new.
        return unsafe { on_gpu(gpu, from.placement(), entries, members, out.placement()) }
            .map(|()| out);
    }
    let gapless = members.map(|members| Gapless::new(members.rows)).transpose()?;
    let members =
        gapless.as_ref().zip(members).map(|(all, members)| all.integers(members.index_type));
    let (from, entries) = (from.on_host(), entries.on_host());
    out.on_host_mut().for_each_row(|entry, to| {
        let row = members
            .as_ref()
            .map_or_else(|| entries.row_holding(entry), |members| members.on_host(entry) as usize);
        to.copy_from_slice(from.row(row));
    });
    Ok(out)
}

twin! {
    "vectors/gather.cu", "Gathering";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Gathering {
        from: Matrix,
        members: RawListed,
        to: Matrix,
        words: usize,
        packs: usize,
        lanes: u32,
        panels: u32,
    }
}

/// # Safety
/// As for [`gather`], whose new result `out` is.
unsafe fn on_gpu(
    gpu: &Gpu,
    rows: &Rows,
    entries: &Shape,
    members: Option<Listed>,
    out: &Rows,
) -> Result<()> {
    let (from, to) = (Matrix::of(rows), Matrix::of(out));
    let row_bytes = rows.shape.longest() * rows.element_bytes;
    let word =
        Word::dividing(from.base as usize | from.pitch_bytes | row_bytes, Word::WIDEST_BYTES).bytes;
    let packs = row_bytes.next_multiple_of(SECTOR_BYTES).min(to.pitch_bytes) / Word::WIDEST_BYTES;
    let lanes = packs.next_power_of_two().min(THREADS);
    let panels = packs.div_ceil(lanes);
    let blocks =
        checked_size(entries.elements().div_ceil(GATHERED_ROWS * THREADS / lanes), panels)?;
    let members = members.map(Listed::raw).unwrap_or_default();
    let job = Gathering {
        from,
        members,
        to,
        words: row_bytes / word,
        packs,
        lanes: lanes as u32,
        panels: panels as u32,
    };
    // SAFETY: the caller's promise. The word divides every address that is read. The rows of `out` start on
    // whole packs, and their padding is its own.
    unsafe {
        gpu.launch(
            kernels::gather::gather_rows.of_size(word),
            Grid::of(blocks),
            (entries.planned(gpu)?, job),
        )
    }
}
