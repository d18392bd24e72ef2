//! How a launch is described: how many threads, and what arguments.
#![cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads these"))]

use std::any::type_name;
use std::ffi::c_void;
use std::ptr;

use bytemuck::NoUninit;

/// The constants of `kernels/common/tuning.cuh`.
#[allow(dead_code, reason = "some matter only to the kernels")]
pub mod tuning {
    include!(concat!(env!("OUT_DIR"), "/tuning.rs"));
}

/// The unsigned integer in which a kernel moves an element, whatever the element's type.
#[derive(Clone, Copy)]
pub struct Word {
    pub bytes: usize,
    pub per_element: usize,
}

impl Word {
    /// No kernel moves more at once.
    pub const WIDEST_BYTES: usize = 16;

    /// The widest that divides an element, up to a power of two that the kernel was compiled for.
    pub fn dividing(element_bytes: usize, widest_bytes: usize) -> Self {
        let bytes = 1 << (element_bytes | widest_bytes).trailing_zeros();
        Self { bytes, per_element: element_bytes / bytes }
    }
}

/// The blocks of a launch, and the threads in each. A grid with no blocks does nothing.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: usize,
    pub threads: usize,
}

impl Grid {
    /// Blocks of the size that works on a tile.
    pub fn of(blocks: usize) -> Self {
        Self { blocks, threads: tuning::THREADS }
    }

    /// A thread for each of `items`.
    pub fn covering(items: usize, threads: usize) -> Self {
        Self { blocks: items.div_ceil(threads), threads }
    }

    /// For a kernel whose threads stride over `items`: enough blocks to fill any GPU, and at least one.
    pub fn striding(items: usize, threads: usize) -> Self {
        const MOST_THREADS: usize = tuning::WIDE_THREADS * tuning::WIDE_THREADS;
        Self::covering(items.clamp(1, MOST_THREADS), threads)
    }
}

/// A tuple of a kernel's arguments.
pub trait Arguments {
    fn pointers(&self) -> impl AsMut<[*mut c_void]>;
    /// The bytes of each, and its type's name.
    fn sizes(&self) -> impl ExactSizeIterator<Item = (usize, &'static str)>;
}

macro_rules! arguments {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: NoUninit, $($rest: NoUninit),*> Arguments for ($first, $($rest,)*) {
            #[allow(non_snake_case)]
            fn pointers(&self) -> impl AsMut<[*mut c_void]> {
                let ($first, $($rest,)*) = self;
                [ptr::from_ref($first).cast_mut().cast(), $(ptr::from_ref($rest).cast_mut().cast()),*]
            }

            fn sizes(&self) -> impl ExactSizeIterator<Item = (usize, &'static str)> {
                [(size_of::<$first>(), type_name::<$first>()), $((size_of::<$rest>(), type_name::<$rest>())),*].into_iter()
            }
        }
        arguments!($($rest)*);
    };
}
arguments!(A B C D E F G H I);
