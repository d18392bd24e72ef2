//! Memory that kernels allocate from.

use super::restart::sealed::Restore;
use super::{CpuArena, expect_none_refused};
use crate::custom::argument::{LaunchDevice, sealed::Argument};
use crate::device::{Address, twin};
use crate::{
    Device, DevicePtr, DeviceVector, Element, Error, RaggedDeviceArray, Result, VectorView,
};

/// The index of no element of an [`Arena`]: the end of a list, say. It is `serrate::none` in a kernel.
pub const NONE: u32 = u32::MAX;

/// Memory that a kernel takes as it needs it, in place of `malloc`, and that the host can read. A
/// kernel takes `&mut` of it as a `serrate::Arena<T>`.
///
/// An allocation is some neighbouring elements, which start as zeros. It is known by a pointer or a
/// 32-bit index. Indices stay valid when the arena grows or is downloaded, so lists and trees should
/// link by those. Once one request is refused, so are all later ones.
///
/// ```
/// # use serrate::{custom::*, *};
/// let mut arena = Arena::new(&Device::cpu(), 10)?;
/// let closure_side = arena.on_cpu()?;
/// for (owner, count) in [(1, 2), (0, 1), (1, 1)] {
///     let first = closure_side.allocate_index(count, owner).expect("there is room");
///     closure_side.set(first, 7 + first)?;
/// }
/// assert_eq!(arena.values()?.to_vec()?, [7, 0, 9, 10]);
/// assert_eq!(arena.by_owner(2)?.to_rows()?, [vec![9], vec![7, 0, 10]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Arena<T: Element> {
    /// One longer than the capacity, so that not even an empty allocation is null.
    pub(super) slots: DeviceVector<T>,
    /// One more than the owner where an allocation starts, and 0 elsewhere.
    pub(super) owners: DeviceVector<u32>,
    /// The elements asked for, and those given before the first refusal.
    pub(super) counts: DeviceVector<u64>,
}

impl<T: Element> Arena<T> {
    /// The most elements that 32-bit indices reach.
    pub const MAX_CAPACITY: usize = NONE as usize - 1;

    /// Room for `capacity` elements. Each takes 4 bytes besides, for its owner.
    ///
    /// # Errors
    /// [`Error::ArenaTooLarge`].
    pub fn new(device: &Device, capacity: usize) -> Result<Self> {
        if capacity > Self::MAX_CAPACITY {
            return Err(Error::ArenaTooLarge { capacity, limit: Self::MAX_CAPACITY });
        }
        Ok(Self {
            slots: DeviceVector::zeros(device, capacity + 1)?,
            owners: DeviceVector::zeros(device, capacity)?,
            counts: DeviceVector::zeros(device, 2)?,
        })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.slots.device()
    }

    /// The elements that it has room for.
    pub fn capacity(&self) -> usize {
        self.owners.len()
    }

    /// The elements that have been given out. Waits.
    pub fn used(&self) -> Result<usize> {
        Ok(self.tally()?.0)
    }

    /// The elements that were asked for and not given. Waits.
    pub fn refused(&self) -> Result<usize> {
        Ok(self.tally()?.1)
    }

    /// Accepts the refusals, so that the rest can be read and later requests are tried. Waits.
    pub fn dismiss_refusals(&mut self) -> Result<()> {
        let used = self.used()?;
        self.counts.upload(&[used as u64, 0])
    }

    /// Frees every allocation, and forgets the refusals. Does not wait.
    pub fn reset(&mut self) -> Result<()> {
        // As bytes, since filling with some sizes of element would allocate and wait.
        self.slots.bytes_mut().fill(0)?;
        self.owners.fill(0)?;
        self.counts.fill(0)
    }

    /// All that has been given out, where it lies: to download, or to pass to a kernel that only
    /// reads. An element's position here is its index. Waits.
    ///
    /// # Errors
    /// [`Error::Refused`], unless that has been dismissed.
    pub fn values(&self) -> Result<VectorView<'_, T>> {
        let (used, refused) = self.tally()?;
        expect_none_refused(refused)?;
        self.slots.slice(..used)
    }

    /// A copy with a row for each of `owners`, which holds that owner's allocations one after
    /// another, in the order that they were made. Waits.
    ///
    /// # Errors
    /// [`Error::RowOutOfRange`] if an allocation names an owner that there is no row for, or
    /// [`Error::Refused`].
    pub fn by_owner(&self, owners: usize) -> Result<RaggedDeviceArray<T>> {
        let values = self.values()?;
        let marks = self.owners.slice(..values.len())?;
        let starts = marks.not_equal(0)?;
        let allocations = starts.row_cumsum()?.sub(1)?;
        let owner_of_each = marks.filter(&starts)?.sub(1)?.gather(&allocations)?;
        values.group_by(&owner_of_each, owners).map_err(|error| match error {
            Error::IndexOutOfRange { index, len, .. } => {
                Error::RowOutOfRange { row: index, rows: len }
            }
            other => other,
        })
    }

    /// The index of the element that a kernel's pointer points to, or `None` if it is null or points
    /// elsewhere.
    ///
    /// ```
    /// # use serrate::{custom::*, *};
    /// let mut arena = Arena::<u32>::new(&Device::cpu(), 10)?;
    /// assert_eq!(arena.on_cpu()?.allocate_index(3, 0), Some(0));
    /// let third = arena.values()?.slice(2..)?.as_device_ptr();
    /// assert_eq!(arena.index_of(third), Some(2));
    /// assert_eq!(arena.index_of(DevicePtr::default()), None);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn index_of(&self, pointer: DevicePtr<T>) -> Option<u32> {
        let bytes = pointer.address().checked_sub(self.slots.address())? as usize;
        let index = bytes / size_of::<T>();
        (bytes.is_multiple_of(size_of::<T>()) && index <= self.capacity()).then_some(index as u32)
    }

    /// Lends the arena to Rust closures.
    ///
    /// # Errors
    /// [`Error::NeedsCpu`].
    pub fn on_cpu(&mut self) -> Result<CpuArena<'_, T>> {
        CpuArena::new(self)
    }

    /// The elements given, and those refused.
    fn tally(&self) -> Result<(usize, usize)> {
        let counts = self.counts.to_vec()?;
        let asked = counts[0] as usize;
        let used = if asked <= self.capacity() { asked } else { counts[1] as usize };
        Ok((used, asked - used))
    }

    pub(super) fn handle(&self, device: &mut LaunchDevice) -> Result<RawArena> {
        device.expect_same(self.device())?;
        Ok(RawArena {
            values: self.slots.address(),
            capacity: self.capacity(),
            owners: self.owners.address(),
            counts: self.counts.address(),
            own_size: [0; 6],
        })
    }
}

twin! {
    "include/serrate.cuh", "Arena<int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawArena {
        values: Address,
        capacity: usize,
        owners: Address,
        counts: Address,
        own_size: [u64; 6],
    }
}

impl<T: Element> Argument for &mut Arena<T> {
    type Raw = RawArena;

    fn name() -> &'static str {
        "serrate::Arena<T>"
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<RawArena> {
        self.handle(device)
    }
}

impl<T: Element> Restore for Arena<T> {
    type Saved = (DeviceVector<T>, DeviceVector<u32>);

    fn save(&self) -> Result<Self::Saved> {
        let values = self.values()?;
        Ok((values.to_array()?, self.owners.slice(..values.len())?.to_array()?))
    }

    fn ran_out(&self) -> Result<bool> {
        Ok(self.refused()? > 0)
    }

    /// The capacity at least doubles, since a kernel that is refused may have asked for only part
    /// of what it needs.
    fn grow(&mut self) -> Result<()> {
        let (used, refused) = self.tally()?;
        let doubled = (2 * self.capacity()).min(Self::MAX_CAPACITY);
        *self = Self::new(self.device(), doubled.max(used + refused))?;
        Ok(())
    }

    fn restore(&mut self, (values, owners): &Self::Saved) -> Result<()> {
        self.reset()?;
        self.slots.slice_mut(..values.len())?.assign(values)?;
        self.owners.slice_mut(..values.len())?.assign(owners)?;
        self.counts.set(0, values.len() as u64)
    }
}
