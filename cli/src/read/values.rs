//! The element types that a file can be read as.

/// The type of a file's values.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Dtype {
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    U8,
}

/// The values of all rows, end to end.
#[derive(Debug, PartialEq)]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    U32(Vec<u32>),
    U64(Vec<u64>),
    U8(Vec<u8>),
}

impl Values {
    pub(super) fn empty(dtype: Dtype) -> Self {
        match dtype {
            Dtype::F32 => Self::F32(Vec::new()),
            Dtype::F64 => Self::F64(Vec::new()),
            Dtype::I32 => Self::I32(Vec::new()),
            Dtype::I64 => Self::I64(Vec::new()),
            Dtype::U32 => Self::U32(Vec::new()),
            Dtype::U64 => Self::U64(Vec::new()),
            Dtype::U8 => Self::U8(Vec::new()),
        }
    }
}

/// Evaluates `$body` with `$vec` bound to the vector inside `$values`, whatever its type.
macro_rules! with_vec {
    ($values:expr, $vec:ident => $body:expr) => {
        match $values {
            $crate::read::Values::F32($vec) => $body,
            $crate::read::Values::F64($vec) => $body,
            $crate::read::Values::I32($vec) => $body,
            $crate::read::Values::I64($vec) => $body,
            $crate::read::Values::U32($vec) => $body,
            $crate::read::Values::U64($vec) => $body,
            $crate::read::Values::U8($vec) => $body,
        }
    };
}
pub(super) use with_vec;
