//! How a launch is described: which kernel, how many threads, what arguments.
#![cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads these"))]

use std::ffi::c_void;
use std::ptr;

use bytemuck::NoUninit;

/// The constants of `kernels/common/tuning.cuh`.
#[allow(dead_code, reason = "some matter only to the kernels")]
pub mod tuning {
    include!(concat!(env!("OUT_DIR"), "/tuning.rs"));
}

/// The name and text of each file in `ptx/`.
static MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// A kernel in the committed PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    source: &'static str,
    name: &'static str,
    /// Follows the name, for the later kernels of an operation that takes several.
    step: &'static str,
    element: &'static str,
}

impl Kernel {
    /// The kernel `name` of `kernels/{source}.cu`.
    pub const fn new(source: &'static str, name: &'static str) -> Self {
        Self { source, name, step: "", element: "" }
    }

    /// As compiled for one element type.
    pub const fn of(self, element: &'static str) -> Self {
        Self { element, ..self }
    }

    /// As compiled for a word, if it only moves elements.
    pub const fn of_word(self, word: Word) -> Self {
        self.of(["u8", "u16", "u32", "u64", "u128"][word.bytes.ilog2() as usize])
    }

    pub const fn step(self, step: &'static str) -> Self {
        Self { step, ..self }
    }

    pub fn entry(&self) -> String {
        underscored(&[self.name, self.step, self.element])
    }

    /// Its module, without the other kernels.
    pub fn ptx(&self) -> Option<String> {
        const ENTRY: &str = ".visible .entry ";
        let (module, header) = (underscored(&[self.source, self.element]), self.entry() + "(");
        let mut parts = MODULES.iter().find(|(name, _)| *name == module)?.1.split(ENTRY);
        let mut ptx = parts.next()?.to_owned();
        for part in parts {
            if part.starts_with(&header) {
                ptx.extend([ENTRY, part]);
            } else {
                ptx += after_braces(part)?;
            }
        }
        Some(ptx)
    }
}

/// What follows the first pair of braces, which may hold others.
fn after_braces(text: &str) -> Option<&str> {
    let mut depth = 0;
    let (end, _) = text.match_indices(['{', '}']).find(|&(_, brace)| {
        depth += if brace == "{" { 1 } else { -1 };
        depth == 0
    })?;
    Some(&text[end + 1..])
}

fn underscored(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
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
        }
        arguments!($($rest)*);
    };
}
arguments!(A B C D E F G H I);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernels_ptx_has_the_modules_functions_and_no_other_kernel() {
        let kernel = Kernel::new("normalize", "softmax").step("join").of("f32");
        let (ptx, whole) = (kernel.ptx().unwrap(), MODULES.iter().find(|m| m.0 == "normalize_f32"));
        assert_eq!(ptx.matches(".entry").count(), 1);
        assert!(ptx.contains(".entry softmax_join_f32("));
        assert_eq!(ptx.matches(".func").count(), whole.unwrap().1.matches(".func").count());
        assert_eq!(ptx.matches('{').count(), ptx.matches('}').count());
    }
}
