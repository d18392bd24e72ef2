//! Rows with a capacity each.

use super::restart::sealed::Restore;
use super::{CpuStacks, expect_none_refused, repeatable};
use crate::custom::argument::{LaunchDevice, sealed::Argument};
use crate::device::{Address, twin};
use crate::{
    Device, DeviceVector, Element, Lengths, Offsets, RaggedDeviceArray, RaggedView, Result,
    VectorRef,
};

/// Rows that threads push to and pop from, each within its own capacity. A full row refuses a push
/// and counts it; it never overwrites.
///
/// A kernel takes `&mut` of it as one of three handles, and that settles what may be mixed:
///
/// | Handle | Any thread may, on any row | Cost of a call |
/// | --- | --- | --- |
/// | `serrate::Pusher<T>` | push | One atomic |
/// | `serrate::Popper<T>` | pop | One atomic |
/// | `serrate::Stacks<T>` | push and pop, in any mix | Locking the row |
///
/// Pushing and popping in one launch without the lock would be unsound. It would take two handles,
/// which does not compile:
///
/// ```compile_fail,E0499
/// # use serrate::{custom::*, *};
/// fn churn(kernel: &Kernel, mut rows: GrowableRows<u32>) -> Result<()> {
///     unsafe { kernel.launch(Grid::covering(1), (&mut rows, &mut rows)) }
/// }
/// ```
///
/// On the CPU device, closures take the place of kernels:
///
/// ```
/// # use serrate::{custom::*, *};
/// let mut by_parity = GrowableRows::new(&Device::cpu(), &[2, 2])?;
/// let stacks = by_parity.on_cpu()?;
/// let taken: Result<Vec<bool>> = (0..5).map(|n| stacks.push(n % 2, n as u8)).collect();
/// assert_eq!(taken?, [true, true, true, true, false]);
/// assert_eq!(by_parity.refused()?, 1);
/// by_parity.dismiss_refusals()?;
/// assert_eq!(by_parity.freeze()?.to_rows()?, [[0, 2], [1, 3]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct GrowableRows<T: Element> {
    /// Each row is as long as its capacity.
    pub(super) slots: RaggedDeviceArray<T>,
    pub(super) lengths: DeviceVector<u64>,
    pub(super) refusals: DeviceVector<u64>,
}

impl<T: Element> GrowableRows<T> {
    /// Empty rows with these capacities. It takes 24 bytes a row besides. Waits, unless given
    /// [`Offsets`].
    ///
    /// # Errors
    /// Those of [`Offsets::from_lengths`].
    pub fn new(device: &Device, capacities: &(impl Lengths + ?Sized)) -> Result<Self> {
        let slots = RaggedDeviceArray::zeros(device, capacities)?;
        let zeros = || DeviceVector::zeros(device, slots.rows());
        Ok(Self { lengths: zeros()?, refusals: zeros()?, slots })
    }

    /// As [`new`](Self::new), with one capacity for all.
    pub fn uniform(device: &Device, rows: usize, capacity: usize) -> Result<Self> {
        Offsets::check_rows(rows)?;
        Self::new(device, &DeviceVector::full(device, rows, capacity)?)
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.slots.device()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.slots.rows()
    }

    /// The room in each row, as the lengths of these offsets.
    pub fn capacities(&self) -> &Offsets {
        self.slots.offsets()
    }

    /// How many values each row holds.
    pub fn lengths(&self) -> &VectorRef<u64> {
        &self.lengths
    }

    /// How many pushes each row has refused.
    pub fn refusals(&self) -> &VectorRef<u64> {
        &self.refusals
    }

    /// How many pushes all rows have refused. Waits.
    pub fn refused(&self) -> Result<usize> {
        Ok(self.refusals.wrapping().row_sum()?.get(0)? as usize)
    }

    /// Accepts that the refused values are gone, so that the rest can be read.
    pub fn dismiss_refusals(&mut self) -> Result<()> {
        self.refusals.fill(0)
    }

    /// Empties every row, and forgets the refusals.
    pub fn reset(&mut self) -> Result<()> {
        self.lengths.fill(0)?;
        self.dismiss_refusals()
    }

    /// What the rows hold, where it lies. Waits.
    ///
    /// # Errors
    /// [`Refused`](crate::Error::Refused), unless that has been dismissed.
    pub fn view(&self) -> Result<RaggedView<'_, T>> {
        expect_none_refused(self.refused()?)?;
        // SAFETY: each is the start of one of the rows, and is checked to be no longer.
        Ok(unsafe { self.slots.lend(self.slots.placement().shortened_to(&self.lengths)?) })
    }

    /// A copy of what the rows hold, in the order that the pushes came. That order varies from run
    /// to run if several threads push to one row. Waits.
    ///
    /// # Errors
    /// As for [`view`](Self::view).
    pub fn freeze(&self) -> Result<RaggedDeviceArray<T>> {
        self.view()?.to_array()
    }

    /// As [`freeze`](Self::freeze), with each row in an order that depends only on its values: that of
    /// their bits. `u8`, `u32` and `u64` ascend; for other numbers to, use `row_sort`.
    ///
    /// ```
    /// # use serrate::{custom::*, *};
    /// let mut rows = GrowableRows::new(&Device::cpu(), &[2])?;
    /// let stacks = rows.on_cpu()?;
    /// assert!(stacks.push(0, 9u32)? && stacks.push(0, 4)?);
    /// assert_eq!(rows.freeze_repeatable()?.to_rows()?, [[4, 9]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn freeze_repeatable(&self) -> Result<RaggedDeviceArray<T>> {
        repeatable::ordered_by_bits(self.freeze()?)
    }

    /// Lends the rows to Rust closures.
    ///
    /// # Errors
    /// [`NeedsCpu`](crate::Error::NeedsCpu).
    pub fn on_cpu(&mut self) -> Result<CpuStacks<'_, T>> {
        CpuStacks::new(self)
    }
}

twin! {
    "include/serrate.cuh", "GrowableRows<int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawGrowableRows {
        values: Address,
        offsets: Address,
        lengths: Address,
        refusals: Address,
        rows: usize,
    }
}

impl<T: Element> Argument for &mut GrowableRows<T> {
    type Raw = RawGrowableRows;

    fn name() -> &'static str {
        "serrate::Pusher<T>, Popper<T> or Stacks<T>"
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<RawGrowableRows> {
        device.expect_same(self.device())?;
        Ok(RawGrowableRows {
            values: self.slots.values().address(),
            offsets: self.capacities().bounds().address(),
            lengths: self.lengths.address(),
            refusals: self.refusals.address(),
            rows: self.rows(),
        })
    }
}

impl<T: Element> Restore for GrowableRows<T> {
    type Saved = Self;

    fn save(&self) -> Result<Self> {
        expect_none_refused(self.refused()?)?;
        let (lengths, refusals) = (self.lengths.to_array()?, self.refusals.to_array()?);
        Ok(Self { slots: self.slots.to_array()?, lengths, refusals })
    }

    fn ran_out(&self) -> Result<bool> {
        Ok(self.refused()? > 0)
    }

    /// A row that refused any push at least doubles.
    fn grow(&mut self) -> Result<()> {
        let capacities = self.slots.row_lengths()?;
        let more = self.refusals.greater(0)?.select(&self.refusals.maximum(&capacities)?, 0)?;
        self.slots = RaggedDeviceArray::zeros(self.device(), &capacities.add(&more)?)?;
        Ok(())
    }

    fn restore(&mut self, saved: &Self) -> Result<()> {
        // This checks the lengths, which kernels trust to be within the capacities.
        let held = self.slots.placement().shortened_to(&saved.lengths)?;
        // SAFETY: each is the start of one of the rows.
        unsafe { self.slots.lend_mut::<crate::Ragged>(held) }.assign(&*saved.view()?)?;
        self.lengths.assign(&saved.lengths)?;
        self.dismiss_refusals()
    }

    fn revert(&mut self, saved: Self) -> Result<()> {
        *self = saved;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_restore_leaves_no_length_above_its_capacity() {
        let mut saved = GrowableRows::new(&Device::cpu(), &[3]).unwrap();
        (0..3u8).for_each(|n| assert_eq!(saved.on_cpu().unwrap().push(0, n), Ok(true)));
        let mut smaller = GrowableRows::new(&Device::cpu(), &[1]).unwrap();
        assert!(matches!(smaller.restore(&saved), Err(crate::Error::SpanOutOfRange { .. })));
        assert_eq!(smaller.lengths().to_vec().unwrap(), [0]);
    }
}
