//! Rows that share one capacity.

use super::arena::RawArena;
use super::restart::sealed::Restore;
use super::{Arena, CpuAppender, repeatable};
use crate::custom::argument::{LaunchDevice, sealed::Argument};
use crate::device::twin;
use crate::{Device, Element, Offsets, RaggedDeviceArray, Result};

/// Rows whose lengths nobody can foresee. Threads push a row and a value into one shared pool, and
/// freezing groups them. A kernel takes `&mut` of it as a `serrate::Appender<T>`.
///
/// ```
/// # use serrate::{custom::*, *};
/// let mut divisors = AppendedRows::new(&Device::cpu(), 5, 1)?;
/// grow_until_it_fits(&mut divisors, |divisors| {
///     let appender = divisors.on_cpu()?;
///     for divisor in 2..5 {
///         for multiple in (divisor..5).step_by(divisor) {
///             appender.push(multiple, divisor)?;
///         }
///     }
///     Ok(())
/// })?;
/// assert_eq!(divisors.freeze()?.to_rows()?, [vec![], vec![], vec![2], vec![3], vec![2, 4]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct AppendedRows<T: Element> {
    /// Each value is an allocation of its own, and its row is the owner.
    pool: Arena<T>,
    rows: usize,
}

impl<T: Element> AppendedRows<T> {
    /// Empty rows, with room for `capacity` values in all. Each takes 4 bytes besides, for its row.
    ///
    /// # Errors
    /// [`TooManyRows`](crate::Error::TooManyRows) or [`ArenaTooLarge`](crate::Error::ArenaTooLarge).
    pub fn new(device: &Device, rows: usize, capacity: usize) -> Result<Self> {
        Offsets::check_rows(rows)?;
        Ok(Self { pool: Arena::new(device, capacity)?, rows })
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.pool.device()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values that the pool has room for.
    pub fn capacity(&self) -> usize {
        self.pool.capacity()
    }

    /// The values that it holds. Waits.
    pub fn used(&self) -> Result<usize> {
        self.pool.used()
    }

    /// The pushes that it has refused. Waits.
    pub fn refused(&self) -> Result<usize> {
        self.pool.refused()
    }

    /// Accepts that the refused values are gone, so that the rest can be read. Waits.
    pub fn dismiss_refusals(&mut self) -> Result<()> {
        self.pool.dismiss_refusals()
    }

    /// Empties every row, and forgets the refusals. Does not wait.
    pub fn reset(&mut self) -> Result<()> {
        self.pool.reset()
    }

    /// A copy of the values in their rows, in the order that the pushes came. That order varies from
    /// run to run if several threads push to one row. Waits.
    ///
    /// # Errors
    /// [`Refused`](crate::Error::Refused), unless that has been dismissed, or
    /// [`RowOutOfRange`](crate::Error::RowOutOfRange) if a kernel pushed to no row.
    pub fn freeze(&self) -> Result<RaggedDeviceArray<T>> {
        self.pool.by_owner(self.rows)
    }

    /// As [`freeze`](Self::freeze), in the order of
    /// [`GrowableRows::freeze_repeatable`](super::GrowableRows::freeze_repeatable).
    pub fn freeze_repeatable(&self) -> Result<RaggedDeviceArray<T>> {
        repeatable::ordered_by_bits(self.freeze()?)
    }

    /// Lends the rows to Rust closures.
    ///
    /// # Errors
    /// [`NeedsCpu`](crate::Error::NeedsCpu).
    pub fn on_cpu(&mut self) -> Result<CpuAppender<'_, T>> {
        Ok(CpuAppender { pool: self.pool.on_cpu()?, rows: self.rows })
    }
}

twin! {
    "include/serrate.cuh", "Appender<int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawAppender {
        pool: RawArena,
        rows: usize,
    }
}

impl<T: Element> Argument for &mut AppendedRows<T> {
    type Raw = RawAppender;

    fn name() -> &'static str {
        "serrate::Appender<T>"
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<RawAppender> {
        Ok(RawAppender { pool: self.pool.handle(device)?, rows: self.rows })
    }
}

impl<T: Element> Restore for AppendedRows<T> {
    type Saved = <Arena<T> as Restore>::Saved;

    fn save(&self) -> Result<Self::Saved> {
        self.pool.save()
    }

    fn ran_out(&self) -> Result<bool> {
        self.pool.ran_out()
    }

    fn grow(&mut self) -> Result<()> {
        self.pool.grow()
    }

    fn restore(&mut self, saved: &Self::Saved) -> Result<()> {
        self.pool.restore(saved)
    }
}
