//! Arguments that may be on the device or on the host.

use super::{ArrayRef, DeviceArray, DeviceVector, Flat, Layout, View, ViewMut};
use crate::{Device, Element, Result};

/// Values of type `T` in layout `L`: any array or view on the device, or a slice, an array or a `Vec`
/// on the host. Those on the host count as a vector and are uploaded, which waits. `bool`s there count as
/// a mask of `u8`s.
pub trait ArrayLike<T, L>: sealed::ArrayLike<T, L> {}

impl<T, L, A: sealed::ArrayLike<T, L> + ?Sized> ArrayLike<T, L> for A {}

pub(crate) mod sealed {
    use std::ops::Deref;

    use crate::{ArrayRef, Device, DeviceArray, Result};

    pub trait ArrayLike<T, L> {
        /// The values where `device` can read them.
        fn on(&self, device: &Device) -> Result<Held<'_, T, L>>;

        /// The values, if they are on a device already.
        fn array(&self) -> Option<&ArrayRef<T, L>> {
            None
        }
    }

    pub enum Held<'a, T, L> {
        Borrowed(&'a ArrayRef<T, L>),
        Uploaded(DeviceArray<T, L>),
    }

    impl<T, L> Deref for Held<'_, T, L> {
        type Target = ArrayRef<T, L>;

        fn deref(&self) -> &ArrayRef<T, L> {
            match self {
                Self::Borrowed(array) => array,
                Self::Uploaded(array) => array,
            }
        }
    }
}

macro_rules! on_device {
    ($($array:ty),*) => {$(
        impl<T: Element, L: Layout> sealed::ArrayLike<T, L> for $array {
            fn on(&self, device: &Device) -> Result<sealed::Held<'_, T, L>> {
                device.expect_same(self.device()).map(|()| sealed::Held::Borrowed(self))
            }

            fn array(&self) -> Option<&ArrayRef<T, L>> {
                Some(self)
            }
        }
    )*};
}
on_device!(ArrayRef<T, L>, DeviceArray<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);

macro_rules! on_host {
    ($($list:ty $(where $len:ident)?),*) => {$(
        impl<T: Element $(, const $len: usize)?> sealed::ArrayLike<T, Flat> for $list {
            fn on(&self, device: &Device) -> Result<sealed::Held<'_, T, Flat>> {
                DeviceVector::from_slice(device, self).map(sealed::Held::Uploaded)
            }
        }
    )*};
}
on_host!([T], Vec<T>, [T; N] where N);

macro_rules! masks {
    ($($list:ty $(where $len:ident)?),*) => {$(
        impl$(<const $len: usize>)? sealed::ArrayLike<u8, Flat> for $list {
            fn on(&self, device: &Device) -> Result<sealed::Held<'_, u8, Flat>> {
                let mask = bytemuck::cast_slice::<bool, u8>(self);
                DeviceVector::from_slice(device, mask).map(sealed::Held::Uploaded)
            }
        }
    )*};
}
masks!([bool], Vec<bool>, [bool; N] where N);
