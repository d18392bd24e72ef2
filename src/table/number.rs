//! A number whose type is known only at run time.

use super::any::expect_supported;
use crate::ops::{bits_of, cast, with_type};
use crate::{DType, Error, Function, Number, Result};

/// The type of the values of an [`AnyArray`](crate::AnyArray), an [`AnyNumber`] or a
/// [`Term`](crate::program::Term).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// `u8`s that stand for booleans.
    Mask,
    /// Numbers of this type.
    Number(DType),
}

impl ValueType {
    /// What its values are stored as.
    pub fn dtype(self) -> DType {
        match self {
            Self::Mask => DType::U8,
            Self::Number(dtype) => dtype,
        }
    }

    /// `bool`, or as Rust spells the number.
    pub fn name(self) -> &'static str {
        if self == Self::Mask { "bool" } else { self.dtype().name() }
    }

    pub(crate) fn expect(self, found: Self) -> Result<()> {
        if self == found {
            return Ok(());
        }
        Err(Error::ItemType { expected: self.name().into(), found: found.name().into() })
    }

    /// That of a function's results, if it takes operands of these types.
    pub(crate) fn given_by(function: Function, operands: &[Self]) -> Result<Self> {
        let refusal = || Error::BadOperands {
            function: format!("{function:?}"),
            operands: operands.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "),
        };
        let &[first, ..] = operands else { return Err(refusal()) };
        let is_logical = matches!(function, Function::And | Function::Or);
        if operands.len() != function.operands()
            || operands.iter().any(|&other| other != first)
            || !function.takes(first.dtype())
            || is_logical && first != Self::Mask
            || first == Self::Mask && !function.gives_mask()
        {
            return Err(refusal());
        }
        Ok(if function.gives_mask() { Self::Mask } else { first })
    }
}

/// A `bool` or any [`Number`].
///
/// ```
/// # use serrate::*;
/// let number = AnyNumber::from(-2.7).cast(ValueType::Number(DType::I8))?;
/// assert_eq!((number.value_type().name(), number.get::<i64>()), ("i8", -2));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct AnyNumber {
    value_type: ValueType,
    bits: u64,
}

impl AnyNumber {
    /// Its type.
    pub fn value_type(self) -> ValueType {
        self.value_type
    }

    /// Its own bytes, as the low ones of a word.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its value, as [`ArrayRef::cast`](crate::ArrayRef::cast) gives it.
    pub fn get<T: Number>(self) -> T {
        let bytes = &self.bits.to_le_bytes()[..self.value_type.dtype().bytes()];
        with_type!(self.value_type.dtype(), Own => cast(bytemuck::pod_read_unaligned::<Own>(bytes)))
    }

    /// As [`AnyArray::cast`](crate::AnyArray::cast).
    ///
    /// # Errors
    /// [`Error::ItemType`] for a half without that feature.
    pub fn cast(self, to: ValueType) -> Result<Self> {
        expect_supported(to.dtype())?;
        Ok(match to {
            ValueType::Mask => (self.get::<f64>() != 0.0).into(),
            ValueType::Number(dtype) => with_type!(dtype, T => self.get::<T>().into()),
        })
    }

    pub(crate) fn zero(value_type: ValueType) -> Self {
        Self { value_type, bits: 0 }
    }
}

impl<T: Number> From<T> for AnyNumber {
    fn from(value: T) -> Self {
        Self { value_type: ValueType::Number(T::DTYPE), bits: bits_of(value) }
    }
}

impl From<bool> for AnyNumber {
    fn from(value: bool) -> Self {
        Self { value_type: ValueType::Mask, bits: value.into() }
    }
}
