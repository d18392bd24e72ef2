//! Checked row boundaries.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::plan::Plan;
use super::scan::{self, Summary, from_complement};
use super::{Indices, Integers, Shape, get_or_try_init};
use crate::device::{Buffer, Device, Gpu};
use crate::{Error, Result};

/// Row boundaries on a device: row `r` holds elements `offsets[r]..offsets[r + 1]`.
///
/// They start at zero, never decrease and never change. Cloning is cheap, and every result of the
/// same shape shares them, with the work plan that they cache.
///
/// ```
/// # use serrate::*;
/// let offsets = Offsets::from_lengths(&Device::cpu(), &[2, 0, 3])?;
/// assert_eq!(offsets.to_vec()?, [0, 2, 2, 5]);
/// assert_eq!((offsets.rows(), offsets.elements(), offsets.longest()), (3, 5, 3));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Offsets(Arc<Checked>);

struct Checked {
    /// One more `u64` than there are rows.
    bounds: Buffer,
    elements: usize,
    longest: usize,
    plan: OnceLock<Plan>,
}

/// The lengths of some rows: any [`Indices`], or [`Offsets`], which are then shared as they are.
pub trait Lengths: sealed::Lengths {}

mod sealed {
    pub trait Lengths {
        fn offsets_on(&self, device: &crate::Device) -> crate::Result<super::Offsets>;
    }
}

impl<L: sealed::Lengths + ?Sized> Lengths for L {}

impl<L: Indices + ?Sized> sealed::Lengths for L {
    fn offsets_on(&self, device: &Device) -> Result<Offsets> {
        Offsets::scan(&self.list().on(device)?)
    }
}

impl sealed::Lengths for Offsets {
    fn offsets_on(&self, device: &Device) -> Result<Offsets> {
        device.expect_same(self.device()).map(|()| self.clone())
    }
}

impl Offsets {
    /// The most rows that a ragged array can have.
    pub const MAX_ROWS: usize = 4_000_000_000;

    /// Checks and copies offsets, of which there is one more than rows. Waits.
    ///
    /// # Errors
    /// [`Error::NoOffsets`], [`Error::FirstOffset`] or [`Error::BackwardRow`].
    pub fn new(device: &Device, offsets: &(impl Indices + ?Sized)) -> Result<Self> {
        let offsets = offsets.list().on(device)?;
        let rows = offsets.len().checked_sub(1).ok_or(Error::NoOffsets)?;
        Self::check_rows(rows)?;
        let (bounds, summary) = scan::from_bounds(&offsets)?;
        if summary.origin != 0 {
            return Err(Error::FirstOffset { first: offsets.fetch(0)? });
        }
        let Some(row) = from_complement(summary.not_first_bad_row) else {
            return Self::checked(bounds, summary);
        };
        let (start, end) = (offsets.fetch(row)?, offsets.fetch(row + 1)?);
        Err(if end < start { Error::BackwardRow { row, start, end } } else { Error::TooLarge })
    }

    /// The offsets of rows with these lengths. Waits.
    ///
    /// # Errors
    /// [`Error::BadLength`] for a negative length, or [`Error::TooLarge`].
    pub fn from_lengths(device: &Device, lengths: &(impl Lengths + ?Sized)) -> Result<Self> {
        lengths.offsets_on(device)
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.0.bounds.device()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.bounds.bytes() / size_of::<u64>() - 1
    }

    /// The number of elements in all rows.
    pub fn elements(&self) -> usize {
        self.0.elements
    }

    /// The length of the longest row, or 0 if there are none.
    pub fn longest(&self) -> usize {
        self.0.longest
    }

    /// Downloads the offsets. Waits.
    pub fn to_vec(&self) -> Result<Vec<usize>> {
        let bounds: Vec<u64> = self.0.bounds.read(0, self.rows() + 1)?;
        Ok(bounds.into_iter().map(|bound| bound as usize).collect())
    }

    /// Downloads the length of each row. Waits.
    pub fn to_lengths(&self) -> Result<Vec<usize>> {
        let mut lengths = self.to_vec()?;
        for row in 0..self.rows() {
            lengths[row] = lengths[row + 1] - lengths[row];
        }
        lengths.pop();
        Ok(lengths)
    }

    /// Whether both describe the same rows. Waits, unless one is a clone of the other.
    ///
    /// # Errors
    /// [`Error::DeviceMismatch`].
    pub fn same_as(&self, other: &Self) -> Result<bool> {
        self.device().expect_same(other.device())?;
        match Shape::Ragged(self.clone()).expect_same(&Shape::Ragged(other.clone()), self.device())
        {
            Err(Error::RowCount { .. } | Error::RowLength { .. }) => Ok(false),
            compared => compared.map(|()| true),
        }
    }

    /// The device memory that they take, with the plan once that is made.
    pub fn memory_bytes(&self) -> usize {
        self.0.bounds.bytes() + self.0.plan.get().map_or(0, Plan::bytes)
    }

    pub(crate) fn scan(lengths: &Integers) -> Result<Self> {
        Self::check_rows(lengths.len())?;
        let (bounds, summary) = scan::from_lengths(lengths)?;
        match from_complement(summary.not_first_bad_row) {
            Some(row) => Err(Error::BadLength { row, length: lengths.fetch(row)? }),
            None => Self::checked(bounds, summary),
        }
    }

    /// The offsets of a valid range of rows, from zero again, and the elements before it.
    pub(super) fn slice(&self, rows: Range<usize>) -> Result<(Self, usize)> {
        let part = Integers::of_buffer(&self.0.bounds, rows.start, rows.len() + 1);
        let (bounds, summary) = scan::from_bounds(&part)?;
        Ok((Self::checked(bounds, summary)?, summary.origin as usize))
    }

    /// # Safety
    /// Once the queued work is done, `bounds` holds valid offsets with this total and longest row.
    pub(crate) unsafe fn unchecked(bounds: Buffer, elements: usize, longest: usize) -> Self {
        Self(Arc::new(Checked { bounds, elements, longest, plan: OnceLock::new() }))
    }

    fn checked(bounds: Buffer, summary: Summary) -> Result<Self> {
        let elements = isize::try_from(summary.elements).map_err(|_| Error::TooLarge)? as usize;
        let longest = summary.longest as usize;
        Ok(Self(Arc::new(Checked { bounds, elements, longest, plan: OnceLock::new() })))
    }

    pub(crate) fn check_rows(rows: usize) -> Result<()> {
        if rows > Self::MAX_ROWS {
            return Err(Error::TooManyRows { rows, limit: Self::MAX_ROWS });
        }
        Ok(())
    }

    /// Fails with the first row that is longer than `available`.
    pub(crate) fn expect_at_most(&self, available: usize) -> Result<()> {
        if self.longest() <= available {
            return Ok(());
        }
        let lengths = self.to_lengths()?;
        let row = lengths.iter().take_while(|&&length| length <= available).count();
        Err(Error::SpanOutOfRange { row, start: 0, length: lengths[row] as i128, available })
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn bounds(&self) -> &Buffer {
        &self.0.bounds
    }

    pub(crate) fn plan(&self, gpu: &Gpu) -> Result<&Plan> {
        get_or_try_init(&self.0.plan, || Plan::new(gpu, self))
    }
}

impl fmt::Debug for Offsets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offsets")
            .field("rows", &self.rows())
            .field("elements", &self.elements())
            .field("longest", &self.longest())
            .field("device", self.device())
            .finish()
    }
}
