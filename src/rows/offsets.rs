//! Checked row boundaries.

use std::fmt;
use std::ops::{Range, RangeBounds};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::plan::Plan;
use super::scan::{self, Unchecked};
use super::{FirstBad, Indices, Integers, Shape, checked_range, get_or_try_init};
use crate::device::{Buffer, Device, DevicePtr, Gpu};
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
    /// The part of the plan that was made with the bounds, until the plan takes it.
    ends: Mutex<Option<Buffer>>,
}

impl Checked {
    fn ends(&self) -> MutexGuard<'_, Option<Buffer>> {
        self.ends.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
        device.refuse_in_graph("lengths that are not yet `Offsets`")?;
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
    /// ```
    /// # use serrate::*;
    /// assert_eq!(Offsets::new(&Device::best()?, &[0, 2, 2, 5])?.to_lengths()?, [2, 0, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoOffsets`], [`Error::FirstOffset`] or [`Error::BackwardRow`].
    pub fn new(device: &Device, offsets: &(impl Indices + ?Sized)) -> Result<Self> {
        device.refuse_in_graph("`Offsets::new`")?;
        Self::from_bounds(&offsets.list().on(device)?, false)
    }

    /// As [`new`](Self::new), but counted from the first offset, which must not be negative.
    pub(crate) fn rebased(device: &Device, offsets: &(impl Indices + ?Sized)) -> Result<Self> {
        Self::from_bounds(&offsets.list().on(device)?, true)
    }

    fn from_bounds(offsets: &Integers, any_origin: bool) -> Result<Self> {
        let rows = offsets.len().checked_sub(1).ok_or(Error::NoOffsets)?;
        Self::check_rows(rows)?;
        let new = scan::from_bounds(offsets)?;
        if new.summary.origin != 0 && !any_origin {
            return Err(Error::FirstOffset { first: offsets.fetch(0)? });
        }
        let Some(row) = FirstBad::decode(new.summary.not_first_bad_row) else {
            return Self::checked(new);
        };
        let (start, end) = (offsets.fetch(row)?, offsets.fetch(row + 1)?);
        Err(if end < start { Error::BackwardRow { row, start, end } } else { Error::TooLarge })
    }

    /// The offsets of rows with these lengths. Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(Offsets::from_lengths(&Device::best()?, &[2, 1])?.to_vec()?, [0, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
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
    /// ```
    /// # use serrate::*;
    /// let offsets = Offsets::new(&Device::best()?, &[0, 2, 3])?;
    /// assert!(offsets.same_as(&Offsets::from_lengths(offsets.device(), &[2, 1])?)?);
    /// # Ok::<(), Error>(())
    /// ```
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

    /// The device memory that they take, with as much of the plan as is made.
    pub fn memory_bytes(&self) -> usize {
        let ends = self.0.ends().as_ref().map_or(0, Buffer::bytes);
        self.0.bounds.bytes() + ends + self.0.plan.get().map_or(0, Plan::bytes)
    }

    /// Where they start, for another library to read: one more `u64` than there are rows. They
    /// must never be written. Does not wait.
    ///
    /// ```
    /// # use serrate::*;
    /// let offsets = Offsets::from_lengths(&Device::best()?, &[2, 3])?;
    /// // SAFETY: `offsets` holds three values, and outlives the download.
    /// let lent = unsafe { VectorView::from_raw_parts(offsets.device(), offsets.as_device_ptr(), 3)? };
    /// assert_eq!(lent.to_vec()?, [0, 2, 5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn as_device_ptr(&self) -> DevicePtr<u64> {
        DevicePtr::new(self.0.bounds.address())
    }

    /// Hands this handle to a [sibling](Device::new_stream), whose later work then waits for all
    /// that the present stream has queued. Clones stay where they are, and share the memory with
    /// it. The host does not wait.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut offsets = Offsets::from_lengths(&Device::best()?, &[2, 1])?;
    /// let sibling = offsets.device().new_stream()?;
    /// offsets.move_to(&sibling)?;
    /// assert_eq!(RaggedDeviceArray::full(&sibling, &offsets, 7)?.to_rows()?, [vec![7, 7], vec![7]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotSiblings`].
    pub fn move_to(&mut self, sibling: &Device) -> Result<()> {
        if let Some(only) = Arc::get_mut(&mut self.0) {
            sibling.follow(only.bounds.device())?;
            // SAFETY: the sibling now follows, and there is no clone to queue more work.
            unsafe {
                only.bounds.move_to(sibling);
                only.ends().iter_mut().for_each(|ends| ends.move_to(sibling));
                only.plan.get_mut().into_iter().for_each(|plan| plan.move_to(sibling));
            }
        } else if self.device() != sibling {
            // Looked at first: a plan that another thread makes later might not be followed.
            let plan = self.0.plan.get();
            sibling.follow(self.device())?;
            // SAFETY: the sibling now follows the making of both.
            *self = unsafe { self.share_with(plan, sibling) };
        }
        Ok(())
    }

    /// The same offsets for a recorder of their stream. The plan is made first, or every replay
    /// would make it again.
    pub(super) fn for_recorder(&self, recorder: &Device) -> Result<Self> {
        let plan = self.device().gpu().map(|gpu| self.plan(gpu)).transpose()?;
        // SAFETY: a recorder queues on the same stream.
        Ok(unsafe { self.share_with(plan, recorder) })
    }

    /// # Safety
    /// `plan` is their own, and the sibling follows the making of both before it reads them.
    unsafe fn share_with(&self, plan: Option<&Plan>, sibling: &Device) -> Self {
        // SAFETY: the caller's promise, and neither ever changes.
        let (bounds, plan) = unsafe {
            (self.0.bounds.share_with(sibling), plan.map(|plan| plan.share_with(sibling)))
        };
        let plan = plan.map_or_else(OnceLock::new, OnceLock::from);
        Self(Arc::new(Checked { bounds, plan, ends: Mutex::default(), ..*self.0 }))
    }

    pub(crate) fn scan(lengths: &Integers) -> Result<Self> {
        Self::check_rows(lengths.len())?;
        let new = scan::from_lengths(lengths)?;
        match FirstBad::decode(new.summary.not_first_bad_row) {
            Some(row) => Err(Error::BadLength { row, length: lengths.fetch(row)? }),
            None => Self::checked(new),
        }
    }

    /// The offsets of some rows, from zero again, and the range of their elements. Waits.
    pub(crate) fn part(&self, rows: impl RangeBounds<usize>) -> Result<(Self, Range<usize>)> {
        let rows = checked_range(rows, self.rows(), "rows")?;
        let (Shape::Ragged(part), skipped) = Shape::Ragged(self.clone()).slice(rows)? else {
            unreachable!("a slice of ragged rows is ragged")
        };
        let elements = skipped..skipped + part.elements();
        Ok((part, elements))
    }

    /// The offsets of a valid range of rows, from zero again, and the elements before it.
    pub(super) fn slice(&self, rows: Range<usize>) -> Result<(Self, usize)> {
        let part = Integers::of_buffer(&self.0.bounds, rows.start, rows.len() + 1);
        let new = scan::from_bounds(&part)?;
        let origin = new.summary.origin as usize;
        Ok((Self::checked(new)?, origin))
    }

    /// # Safety
    /// Once the queued work is done, `bounds` holds valid offsets with this total and longest row.
    pub(crate) unsafe fn unchecked(bounds: Buffer, elements: usize, longest: usize) -> Self {
        let (plan, ends) = Default::default();
        Self(Arc::new(Checked { bounds, elements, longest, plan, ends }))
    }

    /// As [`unchecked`](Self::unchecked), but finds the total and the longest row. Waits.
    ///
    /// # Safety
    /// Once the queued work is done, `bounds` holds valid offsets.
    pub(crate) unsafe fn adopt(bounds: Buffer) -> Result<Self> {
        let device = bounds.device().clone();
        match device.gpu() {
            Some(gpu) => Self::checked(scan::in_place(gpu, bounds)?),
            None => Self::new(&device, bounds.on_host::<u64>()),
        }
    }

    fn checked(Unchecked { offsets: bounds, ends, summary }: Unchecked) -> Result<Self> {
        let elements = isize::try_from(summary.elements).map_err(|_| Error::TooLarge)? as usize;
        let (longest, plan) = (summary.longest as usize, OnceLock::new());
        Ok(Self(Arc::new(Checked { bounds, elements, longest, plan, ends: ends.into() })))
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

    /// Whether one is a clone of the other, even if they have moved between streams since.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.device() == other.device() && self.as_device_ptr() == other.as_device_ptr()
    }

    pub(crate) fn bounds(&self) -> &Buffer {
        &self.0.bounds
    }

    pub(crate) fn plan(&self, gpu: &Gpu) -> Result<&Plan> {
        get_or_try_init(&self.0.plan, || {
            let ends = self.0.ends().take();
            Plan::new(gpu, self, ends)
        })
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
