//! The element types that a file can be read as.

use anyhow::{Context, Result};

use super::memory;
use super::number::Element;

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
    pub fn empty(dtype: Dtype) -> Self {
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

    pub fn dtype(&self) -> Dtype {
        match self {
            Self::F32(_) => Dtype::F32,
            Self::F64(_) => Dtype::F64,
            Self::I32(_) => Dtype::I32,
            Self::I64(_) => Dtype::I64,
            Self::U32(_) => Dtype::U32,
            Self::U64(_) => Dtype::U64,
            Self::U8(_) => Dtype::U8,
        }
    }

    /// The same numbers as `dtype`, if one is asked for. `place` says where the n-th value stands.
    pub(super) fn into_dtype(
        self,
        dtype: Option<Dtype>,
        place: &dyn Fn(usize) -> String,
    ) -> Result<Self> {
        let Some(dtype) = dtype.filter(|&dtype| dtype != self.dtype()) else { return Ok(self) };
        let mut converted = Self::empty(dtype);
        with_vec!(&self, from => with_vec!(&mut converted, to => convert(from, to, place)))?;
        Ok(converted)
    }
}

fn convert<T: Element, U: Element>(
    from: &[T],
    to: &mut Vec<U>,
    place: &dyn Fn(usize) -> String,
) -> Result<()> {
    memory::reserve(to, from.len())?;
    for (index, &value) in from.iter().enumerate() {
        let misfit = || format!("{}: {value:?} does not fit {}", place(index), U::TYPE_NAME);
        to.push(U::from_number(value).with_context(misfit)?);
    }
    Ok(())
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
