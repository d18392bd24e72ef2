//! The arrays, their views, and the reference type that carries their methods.

mod access;
mod format;
mod layout;
mod like;
mod moves;
mod pinned;
mod pipeline;
mod pitched;
mod ragged;
mod streams;
mod transfer;
mod vector;
mod views;
mod whole;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

pub(crate) use format::{write_list, write_or_error};
pub use layout::{Flat, Layout, Pitched, Ragged, TwoDimensional};
pub use like::ArrayLike;
pub(crate) use like::sealed;
pub use pinned::PinnedArray;
pub use pipeline::{BatchOutput, Pipeline};
pub use pitched::Pitch;
pub(crate) use pitched::{common_length, padded_width};
pub use ragged::RowItem;

use crate::Result;
use crate::device::{Buffer, Device, Element};
use crate::error::checked_size;
use crate::rows::{HostRows, HostRowsMut, Rows, Shape, Starts};

/// Rows of unequal length in one pool, with their [`Offsets`](crate::Offsets) and a row-pointer
/// table. Most of its methods are on [`ArrayRef`].
///
/// ```
/// # use serrate::*;
/// let hits = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![], vec![4]])?;
/// assert_eq!(hits.get(0, 1)?, 5);
/// # Ok::<(), Error>(())
/// ```
pub type RaggedDeviceArray<T> = DeviceArray<T, Ragged>;
/// A rectangle whose rows are padded to start on aligned addresses. Most of its methods are on
/// [`ArrayRef`].
///
/// ```
/// # use serrate::*;
/// let image = PitchedDeviceArray::full(&Device::best()?, 3, 20, 0.5f32)?;
/// assert_eq!((image.width(), image.padded_width()), (20, 32));
/// # Ok::<(), Error>(())
/// ```
pub type PitchedDeviceArray<T> = DeviceArray<T, Pitched>;
/// Flat data, such as a value per row. To an operation on rows it is a single row. Most of its
/// methods are on [`ArrayRef`].
pub type DeviceVector<T> = DeviceArray<T, Flat>;

/// Borrowed ragged rows, which may lie anywhere and overlap.
pub type RaggedView<'a, T> = View<'a, T, Ragged>;
/// Borrowed ragged rows that may be written.
pub type RaggedViewMut<'a, T> = ViewMut<'a, T, Ragged>;
/// Any ragged array or view, as a function's parameter.
pub type RaggedRef<T> = ArrayRef<T, Ragged>;
/// A borrowed rectangle.
pub type PitchedView<'a, T> = View<'a, T, Pitched>;
/// A borrowed rectangle that may be written.
pub type PitchedViewMut<'a, T> = ViewMut<'a, T, Pitched>;
/// Any pitched array or view, as a function's parameter.
pub type PitchedRef<T> = ArrayRef<T, Pitched>;
/// Borrowed flat data.
pub type VectorView<'a, T> = View<'a, T, Flat>;
/// Borrowed flat data that may be written.
pub type VectorViewMut<'a, T> = ViewMut<'a, T, Flat>;
/// Any vector or view of one, as a function's parameter.
pub type VectorRef<T> = ArrayRef<T, Flat>;

/// What every array and view dereferences to, as `Vec<T>` does to `[T]`. Operations are written once,
/// here.
///
/// Any method may also fail with [`Error::OutOfMemory`](crate::Error::OutOfMemory) or
/// [`Error::Driver`](crate::Error::Driver). On a GPU it returns without waiting unless it says so.
///
/// Like `[T]` it has no size, so that one array's memory cannot be swapped into another:
///
/// ```compile_fail,E0277
/// fn steal(a: &mut serrate::VectorRef<u8>, b: &mut serrate::VectorRef<u8>) {
///     std::mem::swap(a, b);
/// }
/// ```
#[repr(transparent)]
pub struct ArrayRef<T, L> {
    marker: PhantomData<(T, L)>,
    /// Always one. Behind `&mut`, its rows do not overlap and nothing else can reach them.
    rows: [Rows],
}

/// An array that owns its memory: [`RaggedDeviceArray`], [`PitchedDeviceArray`] or [`DeviceVector`].
pub struct DeviceArray<T, L> {
    rows: Rows,
    memory: Buffer,
    marker: PhantomData<(T, L)>,
}

/// Part of an array, or its rows in another arrangement. It holds no values of its own.
pub struct View<'a, T, L> {
    rows: Rows,
    marker: PhantomData<(&'a T, L)>,
}

/// A [`View`] that may be written. Its rows never overlap.
pub struct ViewMut<'a, T, L> {
    rows: Rows,
    marker: PhantomData<(&'a mut T, L)>,
}

macro_rules! deref {
    ($($holder:ty),*) => {$(
        impl<T, L> Deref for $holder {
            type Target = ArrayRef<T, L>;

            fn deref(&self) -> &ArrayRef<T, L> {
                // SAFETY: `ArrayRef` is a transparent `[Rows]`.
                unsafe { &*(ptr::from_ref(slice::from_ref(&self.rows)) as *const ArrayRef<T, L>) }
            }
        }
    )*};
}
deref!(DeviceArray<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);

macro_rules! deref_mut {
    ($($holder:ty),*) => {$(
        impl<T, L> DerefMut for $holder {
            fn deref_mut(&mut self) -> &mut ArrayRef<T, L> {
                // SAFETY: `ArrayRef` is a transparent `[Rows]`.
                unsafe { &mut *(ptr::from_mut(slice::from_mut(&mut self.rows)) as *mut ArrayRef<T, L>) }
            }
        }
    )*};
}
deref_mut!(DeviceArray<T, L>, ViewMut<'_, T, L>);

impl<T, L> Clone for View<'_, T, L> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), marker: PhantomData }
    }
}

impl<T, L> View<'_, T, L> {
    /// # Safety
    /// The rows hold `T`s, and outlive the view with nothing writing them.
    pub(crate) unsafe fn from_rows(rows: Rows) -> Self {
        Self { rows, marker: PhantomData }
    }
}

impl<'a, T, L> ViewMut<'a, T, L> {
    /// Gives up writing, for the same lifetime.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rain = DeviceVector::from_slice(&Device::best()?, &[2, 5, 4])?;
    /// let mut tail = rain.slice_mut(1..)?;
    /// tail.fill(0)?;
    /// assert_eq!(tail.into_view().to_vec()?, [0, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn into_view(self) -> View<'a, T, L> {
        View { rows: self.rows, marker: PhantomData }
    }

    /// # Safety
    /// The rows hold `T`s, do not overlap, and outlive the view with nothing else using them.
    pub(crate) unsafe fn from_rows(rows: Rows) -> Self {
        Self { rows, marker: PhantomData }
    }
}

impl<T: Element, L: Layout> DeviceArray<T, L> {
    /// An array from the pool, for an operation to fill.
    pub(crate) fn allocate(device: &Device, shape: Shape) -> Result<Self> {
        if !L::PADDED {
            let memory = Buffer::new::<T>(device, shape.elements())?;
            // SAFETY: the memory is new, and holds all the elements.
            return Ok(unsafe {
                Self::own(shape, Starts::Packed { base: memory.address() }, memory)
            });
        }
        let padded_width = pitched::padded_width(shape.longest())?;
        let memory = Buffer::new::<T>(device, checked_size(shape.rows(), padded_width)?)?;
        let pitch_bytes = checked_size(padded_width, size_of::<T>())?;
        // SAFETY: the memory is new, and has these rows at this pitch.
        Ok(unsafe {
            Self::own(shape, Starts::Pitched { base: memory.address(), pitch_bytes }, memory)
        })
    }

    /// # Safety
    /// The rows suit `L`, lie within `memory`, are aligned for `T` and do not overlap.
    unsafe fn own(shape: Shape, starts: Starts, memory: Buffer) -> Self {
        let rows = Rows::new(memory.device(), shape, starts, size_of::<T>());
        Self { rows, memory, marker: PhantomData }
    }

    fn zeroed(self) -> Result<Self> {
        Ok(Self { memory: self.memory.zeroed()?, ..self })
    }

    fn filled(mut self, value: T) -> Result<Self> {
        self.fill(value)?;
        Ok(self)
    }

    /// The device memory that it holds: values, padding, offsets, and as much of the table and the
    /// plan as is made.
    pub fn memory_bytes(&self) -> usize {
        self.memory.bytes() + self.rows.shape.memory_bytes() + self.rows.table_bytes()
    }
}

impl<T: Element, L> ArrayRef<T, L> {
    pub(crate) fn placement(&self) -> &Rows {
        &self.rows[0]
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.placement().shape
    }

    /// # Safety
    /// The rows hold `U`s, have a shape and starts that suit `M`, and lie within this array's rows
    /// or in other memory that it keeps alive and unwritten.
    pub(crate) unsafe fn lend<U, M>(&self, rows: Rows) -> View<'_, U, M> {
        View { rows, marker: PhantomData }
    }

    /// # Safety
    /// The rows suit `M`, lie within this array's rows, and do not overlap.
    pub(crate) unsafe fn lend_mut<M>(&mut self, rows: Rows) -> ViewMut<'_, T, M> {
        ViewMut { rows, marker: PhantomData }
    }

    /// The rows of an array on the CPU.
    pub(crate) fn on_host(&self) -> HostRows<'_, T> {
        // SAFETY: the values are borrowed for as long as the result.
        unsafe { HostRows::new(self.placement()) }
    }

    pub(crate) fn on_host_mut(&mut self) -> HostRowsMut<'_, T> {
        // SAFETY: likewise, and rows behind `&mut` do not overlap.
        unsafe { HostRowsMut::new(self.placement()) }
    }
}
