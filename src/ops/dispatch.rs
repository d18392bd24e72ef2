//! From a type that is known at run time to generic code.

/// Evaluates an expression with a name standing for a `DType`'s type.
macro_rules! with_type {
    ([$dtype:expr, $name:ident => $body:expr] $($type:ident $variant:ident $class:tt $bits:literal,)*) => {
        match $dtype {
            $($crate::DType::$variant => { type $name = $type; $body })*
            #[allow(unreachable_patterns, reason = "without the `half` feature, halves are left")]
            _ => unreachable!("no array has this type"),
        }
    };
    ($($all:tt)*) => {{
        #[cfg(feature = "half")]
        use half::{bf16, f16};
        #[cfg(feature = "half")]
        let result = for_each_dtype!(with_type [$($all)*]);
        #[cfg(not(feature = "half"))]
        let result = for_each_dtype!(primitive: with_type [$($all)*]);
        result
    }};
}

/// The same for the unsigned type of its size, which is enough to move its values.
macro_rules! with_word {
    ([$dtype:expr, $name:ident => $body:expr] $($bytes:literal $word:ty),*) => {
        match $dtype.bytes() {
            $($bytes => { type $name = $word; $body })*
            _ => unreachable!("no type has this size"),
        }
    };
    ($($all:tt)*) => { with_word!([$($all)*] 1 u8, 2 u16, 4 u32, 8 u64) };
}

pub(crate) use {with_type, with_word};
