//! The containers as Rust closures use them. They are for trying logic, so one lock guards each.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Arena, GrowableRows, NONE};
use crate::device::host_slice_mut;
use crate::{Device, Element, Error, Result, VectorRef};

/// [`GrowableRows`] on the CPU device. Any threads may share it, and push and pop in any mix.
pub struct CpuStacks<'a, T> {
    offsets: &'a [u64],
    rows: Mutex<HostRows<'a, T>>,
}

struct HostRows<'a, T> {
    slots: &'a mut [T],
    lengths: &'a mut [u64],
    refusals: &'a mut [u64],
}

impl<'a, T: Element> CpuStacks<'a, T> {
    pub(super) fn new(rows: &'a mut GrowableRows<T>) -> Result<Self> {
        expect_cpu(rows.device())?;
        let pool = rows.slots.values();
        // SAFETY: it is host memory, which `rows` owns and lends to no one else.
        let slots = unsafe { host_slice_mut(pool.address(), pool.len()) };
        let (lengths, refusals) = (on_host(&mut rows.lengths), on_host(&mut rows.refusals));
        let offsets = rows.slots.offsets().bounds().on_host();
        Ok(Self { offsets, rows: Mutex::new(HostRows { slots, lengths, refusals }) })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Adds a value at the end of a row. If the row is full, it counts that and gives `false`.
    ///
    /// # Errors
    /// [`Error::RowOutOfRange`].
    pub fn push(&self, row: usize, value: T) -> Result<bool> {
        expect_row(row, self.rows())?;
        let mut rows = lock(&self.rows);
        let slot = self.offsets[row] + rows.lengths[row];
        let fits = slot < self.offsets[row + 1];
        if fits {
            rows.slots[slot as usize] = value;
            rows.lengths[row] += 1;
        } else {
            rows.refusals[row] += 1;
        }
        Ok(fits)
    }

    /// Takes a row's last value, if it has any.
    ///
    /// ```
    /// # use serrate::{custom::*, *};
    /// let mut rows = GrowableRows::new(&Device::cpu(), &[2])?;
    /// let stacks = rows.on_cpu()?;
    /// assert!(stacks.push(0, 9)?);
    /// assert_eq!((stacks.pop(0)?, stacks.pop(0)?), (Some(9), None));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowOutOfRange`].
    pub fn pop(&self, row: usize) -> Result<Option<T>> {
        expect_row(row, self.rows())?;
        let mut rows = lock(&self.rows);
        Ok(rows.lengths[row].checked_sub(1).map(|length| {
            rows.lengths[row] = length;
            rows.slots[(self.offsets[row] + length) as usize]
        }))
    }
}

/// An [`Arena`] on the CPU device. Any threads may share it.
pub struct CpuArena<'a, T>(Mutex<HostArena<'a, T>>);

struct HostArena<'a, T> {
    slots: &'a mut [T],
    owners: &'a mut [u32],
    counts: &'a mut [u64],
}

impl<'a, T: Element> CpuArena<'a, T> {
    pub(super) fn new(arena: &'a mut Arena<T>) -> Result<Self> {
        expect_cpu(arena.device())?;
        let (owners, counts) = (on_host(&mut arena.owners), on_host(&mut arena.counts));
        let slots = &mut on_host(&mut arena.slots)[..owners.len()];
        Ok(Self(Mutex::new(HostArena { slots, owners, counts })))
    }

    /// The first of `n` neighbouring elements, which go to row `owner` of [`Arena::by_owner`]. If
    /// there is no room, it counts that and gives `None`.
    pub fn allocate_index(&self, n: usize, owner: usize) -> Option<u32> {
        let mut arena = lock(&self.0);
        let (first, capacity) = (arena.counts[0], arena.slots.len() as u64);
        arena.counts[0] = first.saturating_add(n.min(NONE as usize) as u64);
        if arena.counts[0] > capacity {
            if first <= capacity {
                arena.counts[1] = first;
            }
            return None;
        }
        if n > 0 {
            arena.owners[first as usize] = owner.min(NONE as usize - 1) as u32 + 1;
        }
        Some(first as u32)
    }

    /// One element.
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn get(&self, index: u32) -> Result<T> {
        self.with(index, |element| *element)
    }

    /// Overwrites one element, and gives what it was, as an atomic exchange does.
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn set(&self, index: u32, value: T) -> Result<T> {
        self.with(index, |element| std::mem::replace(element, value))
    }

    fn with<R>(&self, index: u32, access: impl FnOnce(&mut T) -> R) -> Result<R> {
        let slots = &mut lock(&self.0).slots;
        let missing =
            Error::PositionOutOfRange { row: 0, position: index.into(), length: slots.len() };
        slots.get_mut(index as usize).map(access).ok_or(missing)
    }
}

/// [`AppendedRows`](super::AppendedRows) on the CPU device. Any threads may share it.
pub struct CpuAppender<'a, T> {
    pub(super) pool: CpuArena<'a, T>,
    pub(super) rows: usize,
}

impl<T: Element> CpuAppender<'_, T> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Adds a value to a row. If the pool is full, it counts that and gives `false`.
    ///
    /// # Errors
    /// [`Error::RowOutOfRange`].
    pub fn push(&self, row: usize, value: T) -> Result<bool> {
        expect_row(row, self.rows)?;
        let Some(index) = self.pool.allocate_index(1, row) else { return Ok(false) };
        self.pool.set(index, value).map(|_| true)
    }
}

macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl<T> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
opaque_debug!(CpuStacks, CpuArena, CpuAppender);

fn expect_cpu(device: &Device) -> Result<()> {
    if device.is_cuda() { Err(Error::NeedsCpu { device: device.to_string() }) } else { Ok(()) }
}

fn expect_row(row: usize, rows: usize) -> Result<()> {
    if row < rows { Ok(()) } else { Err(Error::RowOutOfRange { row: row as i128, rows }) }
}

fn on_host<T: Element>(vector: &mut VectorRef<T>) -> &mut [T] {
    assert!(!vector.device().is_cuda());
    // SAFETY: these are the vector's own values, on the host and borrowed exclusively.
    unsafe { host_slice_mut(vector.address(), vector.len()) }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
