//! Arrays as users' kernels take them: the twins of the handles in `kernels/include/serrate.cuh`.

use super::argument::{LaunchDevice, sealed::Argument};
use crate::device::{Address, tuning, twin};
use crate::{ArrayRef, DeviceArray, Element, Flat, Pitched, Ragged, Result, View, ViewMut};

const _: () = assert!(tuning::TILE == 4096, "the header reads the plan in tiles of this size");

/// `&` or `&mut` an array or a view, as an [`Argument`](super::Argument).
pub trait ArrayArgument: super::Argument + sealed::ArrayArgument {}

impl<A: sealed::ArrayArgument> ArrayArgument for A {}

mod sealed {
    use super::{Argument, LaunchDevice};
    use crate::{ArrayRef, Element, Result};

    pub trait ArrayArgument: Argument {
        fn raw_from(&self, first: usize, device: &mut LaunchDevice) -> Result<Self::Raw>;
    }

    /// A layout's handle.
    pub trait HasHandle: Sized {
        type Raw: Copy;
        /// Its name in the header: read-only, and then writable.
        const NAMES: [&str; 2];

        fn raw<T: Element>(array: &ArrayRef<T, Self>, first: usize) -> Result<Self::Raw>;
    }
}

twin! {
    "include/serrate.cuh", "Flat<const int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawFlat {
        first: usize,
        values: Address,
        len: usize,
    }
}

twin! {
    "include/serrate.cuh", "Pitched<const int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawPitched {
        first: usize,
        table: Address,
        rows: usize,
        base: Address,
        pitch_bytes: usize,
        width: usize,
    }
}

twin! {
    "include/serrate.cuh", "Ragged<const int>", suffix "_";
    #[derive(Clone, Copy)]
    pub struct RawRagged {
        first: usize,
        table: Address,
        rows: usize,
        offsets: Address,
        elements: usize,
        packed: Address,
        first_rows: Address,
        ends: Address,
    }
}

/// A writable handle. It is a word longer, so that the check of arguments' sizes tells it from a
/// read-only one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Writable<Raw>(u64, Raw);

impl<Raw> Writable<Raw> {
    pub fn new(raw: Raw) -> Self {
        Self(0, raw)
    }
}

impl sealed::HasHandle for Flat {
    type Raw = RawFlat;
    const NAMES: [&str; 2] = ["serrate::Flat<const T>", "serrate::Flat<T>"];

    fn raw<T: Element>(array: &ArrayRef<T, Self>, first: usize) -> Result<RawFlat> {
        Ok(RawFlat { first, values: array.address(), len: array.len() })
    }
}

impl sealed::HasHandle for Pitched {
    type Raw = RawPitched;
    const NAMES: [&str; 2] = ["serrate::Pitched<const T>", "serrate::Pitched<T>"];

    fn raw<T: Element>(array: &ArrayRef<T, Self>, first: usize) -> Result<RawPitched> {
        Ok(RawPitched {
            first,
            table: array.placement().table()?,
            rows: array.rows(),
            base: array.as_device_ptr().address(),
            pitch_bytes: array.pitch_bytes(),
            width: array.width(),
        })
    }
}

impl sealed::HasHandle for Ragged {
    type Raw = RawRagged;
    const NAMES: [&str; 2] = ["serrate::Ragged<const T>", "serrate::Ragged<T>"];

    fn raw<T: Element>(array: &ArrayRef<T, Self>, first: usize) -> Result<RawRagged> {
        let plan = array.offsets().plan(array.device().expect_gpu()?)?;
        Ok(RawRagged {
            first,
            table: array.placement().table()?,
            rows: array.rows(),
            offsets: array.offsets().bounds().address(),
            elements: array.elements(),
            packed: array.placement().contiguous().unwrap_or(0),
            first_rows: plan.first_rows.address(),
            ends: plan.ends.address(),
        })
    }
}

macro_rules! array_arguments {
    ($raw:ty, $writable:literal, $wrap:expr; $($array:ty),*) => {$(
        impl<T: Element, L: crate::Layout + sealed::HasHandle> Argument for $array {
            type Raw = $raw;

            fn name() -> &'static str {
                L::NAMES[usize::from($writable)]
            }

            fn raw(&self, device: &mut LaunchDevice) -> Result<$raw> {
                sealed::ArrayArgument::raw_from(self, 0, device)
            }
        }

        impl<T: Element, L: crate::Layout + sealed::HasHandle> sealed::ArrayArgument for $array {
            fn raw_from(&self, first: usize, device: &mut LaunchDevice) -> Result<$raw> {
                device.expect_same(self.device())?;
                L::raw::<T>(self, first).map($wrap)
            }
        }
    )*};
}
array_arguments!(
    L::Raw, false, std::convert::identity;
    &ArrayRef<T, L>, &DeviceArray<T, L>, &View<'_, T, L>, &ViewMut<'_, T, L>
);
array_arguments!(
    Writable<L::Raw>, true, Writable::new;
    &mut ArrayRef<T, L>, &mut DeviceArray<T, L>, &mut ViewMut<'_, T, L>
);

/// An array whose rows a kernel numbers from some first one. See [`numbered_from`].
#[derive(Debug)]
pub struct Numbered<A> {
    first: usize,
    array: A,
}

/// Passes an array so that the kernel calls its first row `first`, the next `first + 1`, and so on.
/// In a vector it is the elements that are numbered so.
///
/// ```
/// # use serrate::{custom::*, *};
/// # #[cfg(feature = "nvrtc")] {
/// let device = Device::cuda(0)?;
/// let source = r#"
///     #include <serrate.cuh>
///     extern "C" __global__ void mark(serrate::Flat<int> nodes) { nodes[101] = 7; }
/// "#;
/// let mark = Module::compile(&device, source)?.kernel("mark")?;
/// let mut nodes = DeviceVector::<i32>::zeros(&device, 2)?;
/// let one_thread = Grid::new([1; 3], [1; 3]);
/// // SAFETY: the parameter matches, and the nodes are 100 and 101.
/// unsafe { mark.launch(one_thread, (numbered_from(100, &mut nodes),))? };
/// assert_eq!(nodes.to_vec()?, [0, 7]);
/// # }
/// # Ok::<(), Error>(())
/// ```
pub fn numbered_from<A: ArrayArgument>(first: usize, array: A) -> Numbered<A> {
    Numbered { first, array }
}

impl<A: ArrayArgument> Argument for Numbered<A> {
    type Raw = A::Raw;

    fn name() -> &'static str {
        A::name()
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<A::Raw> {
        self.array.raw_from(self.first, device)
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::device::Twin;

    #[test]
    fn a_writable_handle_has_its_extra_word_first() {
        fn check<Raw>(twin: &str) {
            Twin::of_size("include/serrate.cuh", twin, size_of::<Writable<Raw>>())
                .field("first_", offset_of!(Writable<Raw>, 1), size_of::<usize>())
                .assert_same();
        }
        check::<RawFlat>("Flat<int>");
        check::<RawPitched>("Pitched<int>");
        check::<RawRagged>("Ragged<int>");
    }
}
