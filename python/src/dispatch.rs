//! From types and layouts that are known at run time to generic code. Each use compiles its body once
//! for every case, so an operation takes the narrowest macro that serves.

/// Evaluates a body with a name standing for the type, if that is one of those listed.
macro_rules! with_one_of {
    ([$dtype:expr, $name:ident => $body:expr, $expected:literal] $($type:ident $variant:ident $($class:ident $bits:literal)?,)*) => {{
        #[allow(unused_imports, reason = "not every list has halves")]
        use serrate::half::{bf16, f16};
        match $dtype {
            $(serrate::DType::$variant => { type $name = $type; $body })*
            other => return Err($crate::error::wrong_type($expected, other)),
        }
    }};
}

macro_rules! with_number {
    ($dtype:expr, $name:ident => $body:expr) => {
        serrate::for_each_dtype!(with_one_of [$dtype, $name => $body, "numbers"])
    };
}

macro_rules! with_float {
    ($dtype:expr, $name:ident => $body:expr) => {
        with_one_of!([$dtype, $name => $body, "floats"] f16 F16, bf16 Bf16, f32 F32, f64 F64,)
    };
}

/// For an array from [`as_words`](crate::array::as_words), whose values are only moved.
macro_rules! with_word {
    ($dtype:expr, $name:ident => $body:expr) => {
        with_one_of!([$dtype, $name => $body, "words"] u8 U8, u16 U16, u32 U32, u64 U64,)
    };
}

/// Evaluates a body with a name standing for a view of an array that has no outer levels.
macro_rules! with_view {
    ($array:expr, $view:ident: $type:ty => $body:expr) => {
        match ($array.depth(), $array.width()) {
            (0, _) => {
                let $view = $array.view::<serrate::VectorView<$type>>()?;
                $body
            }
            _ => with_rows!($array, $view: $type => $body),
        }
    };
}

/// The same for one that must be ragged or pitched.
macro_rules! with_rows {
    ($array:expr, $view:ident: $type:ty => $body:expr) => {
        if $array.width().is_some() {
            let $view = $array.view::<serrate::PitchedView<$type>>()?;
            $body
        } else {
            let $view = $array.view::<serrate::RaggedView<$type>>()?;
            $body
        }
    };
}

/// The array that an operation gives, for any layout and for the types of one of the macros above.
macro_rules! operation {
    ($types:ident, $array:expr, $view:ident => $result:expr) => {
        $types!($array.dtype(), T => with_view!($array, $view: T => serrate::AnyArray::from($result?)))
    };
}

/// Evaluates a body with a name standing for a reference to a [`Pattern`](crate::bags::Pattern)'s rows.
macro_rules! with_pattern {
    ($pattern:expr, $rows:ident => $body:expr) => {
        match &$pattern {
            $crate::bags::Pattern::Checked(checked) => {
                let $rows: &serrate::RaggedRef<u32> = checked;
                $body
            }
            $crate::bags::Pattern::Unchecked(indices) => {
                let indices = $crate::array::as_ragged(&$crate::array::as_indices(indices)?)?;
                let $rows = &*indices.view::<serrate::RaggedView<i64>>()?;
                $body
            }
        }
    };
}
