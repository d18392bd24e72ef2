//! Elementwise operations on arrays whose types and depths are known at run time.

use super::any::{AnyArray, Values, expect_supported};
use super::{AnyNumber, ValueType};
use crate::ops::{Input, Step, with_word};
use crate::rows::{Shape, Starts};
use crate::{DeviceArray, Error, Flat, Function, Pitched, Result};

/// An operand of [`AnyArray::apply`] or [`AnyArray::select`]. The deepest array gives the result its
/// shape, and the others have the same row lengths as far as they go.
#[derive(Clone, Copy, Debug)]
pub enum AnyOperand<'a> {
    /// The same value everywhere.
    Number(AnyNumber),
    /// If it is less deep than the result, each value goes with all that lies within its row. So does
    /// the value in a pitched row of one. Among vectors, one of a single value is a scalar, and a
    /// rectangle of one row goes with every row of a pitched result.
    Array(&'a AnyArray),
}

impl<'a> AnyOperand<'a> {
    fn value_type(self) -> ValueType {
        match self {
            Self::Number(number) => number.value_type(),
            Self::Array(array) => array.value_type(),
        }
    }

    fn array(self) -> Option<&'a AnyArray> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// The operand as an input for computing `result`. Any copy that it reads is kept alive in
    /// `copies`.
    fn input(self, result: &AnyArray, copies: &mut Vec<AnyArray>) -> Result<Input> {
        let array = match self {
            Self::Array(array) => array,
            Self::Number(number) => {
                let size = number.value_type().dtype().bytes();
                return Ok(Input::Scalar { bytes: number.bits().to_le_bytes(), size });
            }
        };
        result.device().expect_same(array.device())?;
        let is_column = array.width() == Some(1) && result.width() != Some(1);
        let broadcast = array.broadcast_over(result);
        if is_column && let Some(column) = &broadcast {
            let repeated = array.flatten()?.repeated(column.values.items())?;
            return Ok(Input::PerRow(copies.push_mut(repeated).innermost_rows()));
        }
        let array = broadcast.as_ref().unwrap_or(array);
        let depth = array.depth() - usize::from(is_column);
        let outer = result.outer_levels();
        for level in 0..depth.min(outer.len()) {
            result.shape_at(level).expect_same(&array.shape_at(level), array.device())?;
        }
        if depth == result.depth() {
            let is_scalar = depth == 0 && array.rows() == 1;
            return Ok(if is_scalar { Input::PerRow } else { Input::Array }(
                array.innermost_rows(),
            ));
        }
        let mut values = array.flatten()?.values;
        for offsets in &outer[depth..] {
            values = with_word!(values.dtype, W => values.like(offsets.spread(&values.view::<W, Flat>())?));
        }
        Ok(Input::PerRow(copies.push_mut(values.into()).innermost_rows()))
    }
}

impl AnyArray {
    /// A function of operands that have one type, with the errors and the waits of its method.
    ///
    /// ```
    /// # use serrate::{AnyOperand::*, *};
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![4]])?;
    /// let (greatest, rows) = (rows.row_max()?.into(), rows.into());
    /// let is_less = AnyArray::apply(Function::Less, &[Array(&rows), Array(&greatest)])?;
    /// let chosen = AnyArray::select(Array(&is_less), Array(&rows), Number(0.into()))?;
    /// assert_eq!(chosen.to_string(), "[[2, 0], [0]]");
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadOperands`] unless it takes so many of that type: masks take only the functions that
    /// give masks. [`Error::ItemType`] unless one is an array.
    pub fn apply(function: Function, operands: &[AnyOperand]) -> Result<Self> {
        let types: Vec<_> = operands.iter().map(|operand| operand.value_type()).collect();
        let given = ValueType::given_by(function, &types)?;
        if let (Function::Clamp, &[values, low, high @ AnyOperand::Array(_)]) = (function, operands)
        {
            let raised = Self::apply(Function::Maximum, &[values, low])?;
            return Self::apply(Function::Minimum, &[AnyOperand::Array(&raised), high]);
        }
        // SAFETY: the types are as just checked.
        unsafe { Self::mapped(Step::Apply(function, types[0].dtype()), operands, given) }
    }

    /// The value of `if_set` where the mask is set, and of `otherwise` elsewhere.
    ///
    /// # Errors
    /// [`Error::ItemType`] unless it is a mask and the two have one type, or as for [`apply`](Self::apply).
    pub fn select(mask: AnyOperand, if_set: AnyOperand, otherwise: AnyOperand) -> Result<Self> {
        let given = if_set.value_type();
        ValueType::Mask.expect(mask.value_type())?;
        given.expect(otherwise.value_type())?;
        // SAFETY: the types are as just checked.
        unsafe { Self::mapped(Step::Select(given.dtype()), &[mask, if_set, otherwise], given) }
    }

    /// As [`ArrayRef::cast`](crate::ArrayRef::cast). A mask is set where a value is not zero. To its
    /// own type, it is a clone.
    ///
    /// # Errors
    /// [`Error::ItemType`] for a half without that feature.
    pub fn cast(&self, to: ValueType) -> Result<Self> {
        expect_supported(to.dtype())?;
        let (values, zero) = (AnyOperand::Array(self), AnyNumber::zero(self.value_type()));
        match to {
            _ if to == self.value_type() => Ok(self.clone()),
            ValueType::Mask => Self::apply(Function::NotEqual, &[values, AnyOperand::Number(zero)]),
            // SAFETY: those are the two types.
            ValueType::Number(dtype) => unsafe {
                Self::mapped(Step::Cast { from: self.dtype(), to: dtype }, &[values], to)
            },
        }
    }

    /// An array of its shape, with one value everywhere.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn full_like(&self, value: AnyNumber) -> Result<Self> {
        let (result, dtype) = (self.allocate_like(value.value_type())?, value.value_type().dtype());
        // SAFETY: the value and the result, which is new, have that type.
        unsafe {
            result.written(Step::Cast { from: dtype, to: dtype }, &[AnyOperand::Number(value)])
        }
    }

    /// # Safety
    /// The step takes the operands' types, and gives that type.
    unsafe fn mapped(step: Step, operands: &[AnyOperand], given: ValueType) -> Result<Self> {
        let fullness = |array: &&Self| {
            (array.depth(), array.width() != Some(1), array.rows() != 1, array.levels.len())
        };
        let arrays = operands.iter().rev().filter_map(|operand| operand.array());
        let no_array = || Error::ItemType { expected: "an array".into(), found: "numbers".into() };
        let fullest = arrays.clone().max_by_key(fullness).ok_or_else(no_array)?;
        // A row and a column make a whole rectangle.
        let column = arrays.filter(|array| array.width() == Some(1)).max_by_key(fullness);
        let broadcast = column.and_then(|column| fullest.broadcast_over(column));
        let result = broadcast.as_ref().unwrap_or(fullest).allocate_like(given)?;
        // SAFETY: the caller's promise, and the result is new.
        unsafe { result.written(step, operands) }
    }

    /// # Safety
    /// The step takes the operands' types and gives the array's, and nothing shares the array.
    unsafe fn written(self, step: Step, operands: &[AnyOperand]) -> Result<Self> {
        let mut inputs = step.bytes().0.map(|size| Input::Scalar { bytes: [0; 8], size });
        let mut copies = Vec::new();
        for (input, operand) in inputs.iter_mut().zip(operands) {
            *input = operand.input(&self, &mut copies)?;
        }
        // SAFETY: the caller's promise.
        unsafe { step.map(inputs, &self.innermost_rows())? };
        Ok(self)
    }

    /// Broadcasts a rectangle of one row over the rows of a pitched `other`. The result has a pitch
    /// of zero, so only an elementwise operand may use it.
    fn broadcast_over(&self, other: &Self) -> Option<Self> {
        let width = self.width().filter(|_| self.depth() == 1 && self.rows() == 1)?;
        let shape = Shape::Uniform { rows: other.width().map(|_| other.values.items())?, width };
        let starts = Starts::Pitched { base: self.raw_parts().address, pitch_bytes: 0 };
        let values =
            Values { rows: self.values.rows.rearranged(shape, starts), ..self.values.clone() };
        Some(Self { levels: other.levels.clone(), values })
    }

    /// A vector's one value, so many times.
    fn repeated(&self, count: usize) -> Result<Self> {
        let (dtype, shape) = (self.dtype(), Shape::flat(count));
        let values = with_word!(dtype, W => self.values.like(DeviceArray::<W, Flat>::allocate(self.device(), shape)?));
        // SAFETY: both have that type, and the result is new.
        unsafe {
            Self::from(values)
                .written(Step::Cast { from: dtype, to: dtype }, &[AnyOperand::Array(self)])
        }
    }

    fn allocate_like(&self, value_type: ValueType) -> Result<Self> {
        let (dtype, shape) = (value_type.dtype(), self.values.rows.shape.clone());
        let values = with_word!(dtype, W => match self.values.is_pitched {
            true => Values::new(DeviceArray::<W, Pitched>::allocate(self.device(), shape)?, dtype),
            false => Values::new(DeviceArray::<W, Flat>::allocate(self.device(), shape)?, dtype),
        });
        let values = Values { is_mask: value_type == ValueType::Mask, ..values };
        Ok(Self { levels: self.levels.clone(), values })
    }
}
