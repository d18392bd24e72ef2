//! A program's inputs as terms, and the terms for values and records.

use super::{Kind, Op, Term};
use crate::program::builder::TOO_DEEP;
use crate::table::{MOST_LEVELS, expect_supported};
use crate::{AnyArray, AnyNumber, DType, Error, Function, Result, ValueType};

pub const U64: ValueType = ValueType::Number(DType::U64);

/// Each is what the [`Program`](crate::Program) or the [`Expr`](crate::Expr) of that name gives. An
/// operand of the wrong kind or type is [`Error::ItemType`].
impl Term {
    /// The same value in every row. Equal numbers are one argument of the kernel.
    pub fn number(number: AnyNumber) -> Self {
        Self::leaf(Op::Number(number), Kind::Value(number.value_type()))
    }

    /// Each row's number, as a `u64`.
    pub fn row_number() -> Self {
        Self::leaf(Op::RowNumber, Kind::Value(U64))
    }

    /// An `f32` or an `f64` for a position of each row, or with none for the row.
    pub fn random(seed: u64, position: Option<Self>, dtype: DType) -> Result<Self> {
        let kind = Kind::Value(ValueType::Number(dtype));
        if !matches!(dtype, DType::F32 | DType::F64) {
            return Err(kind.not("f32 or f64"));
        }
        let position = position.unwrap_or_else(|| Self::number(u64::MAX.into()));
        Self::new(Op::Random { seed }, vec![position.into_u64()?], kind)
    }

    /// Each row's item of an array: a vector's value, or a sequence for each level of rows.
    pub fn rows(array: AnyArray) -> Result<Self> {
        let kind = kind_within(&array, 0)?;
        Ok(Self::leaf(Op::Rows(array), kind))
    }

    /// Several arrays together: a sequence for each level that all have, and in those a record of what
    /// is left of each. Waits to compare row lengths, unless they share their offsets.
    ///
    /// # Errors
    /// [`Error::BadInput`] for one with other row lengths or another device.
    pub fn zipped(arrays: Vec<AnyArray>) -> Result<Self> {
        let none = Error::BadProgram { reason: "`zip` needs an array" };
        let shared = arrays.iter().map(AnyArray::depth).min().ok_or(none)?;
        for (number, array) in arrays.iter().enumerate().skip(1) {
            let (first, device) = (&arrays[0], arrays[0].device());
            let fits = device.expect_same(array.device()).and_then(|()| {
                (0..shared)
                    .try_for_each(|at| first.shape_at(at).expect_same(&array.shape_at(at), device))
            });
            fits.map_err(|cause| Error::BadInput {
                input: format!("array {number}, counting from 0, of a `zip`"),
                cause: cause.into(),
            })?;
        }
        let fields =
            arrays.iter().map(|array| kind_within(array, shared)).collect::<Result<_>>()?;
        Ok(Self::leaf(Op::Zipped(arrays), in_sequences(Kind::Record(fields), shared)))
    }

    /// A vector's value at an index. One out of range is an error when the program runs.
    pub fn lookup_at(values: AnyArray, index: Self) -> Result<Self> {
        let kind = kind_in_vector(&values)?;
        Self::new(Op::Lookup { values, is_checked: true }, vec![index.into_u64()?], kind)
    }

    /// The same, but missing if the index is out of range.
    pub fn lookup_get(values: AnyArray, index: Self) -> Result<Self> {
        let kind = Kind::Maybe(kind_in_vector(&values)?.into());
        Self::new(Op::Lookup { values, is_checked: false }, vec![index.into_u64()?], kind)
    }

    /// As [`AnyArray::apply`].
    pub fn apply(function: Function, operands: &[Self]) -> Result<Self> {
        let types = operands.iter().map(Self::value_type).collect::<Result<Vec<_>>>()?;
        let kind = Kind::Value(ValueType::given_by(function, &types)?);
        if let (Function::Clamp, [values, low, high]) = (function, operands) {
            let raised = Self::apply(Function::Maximum, &[values.clone(), low.clone()])?;
            return Self::apply(Function::Minimum, &[raised, high.clone()]);
        }
        Self::new(Op::Apply(function), operands.into(), kind)
    }

    /// As [`AnyArray::cast`].
    pub fn cast(self, to: ValueType) -> Result<Self> {
        expect_supported(to.dtype())?;
        match (self.value_type()?, to) {
            (from, _) if from == to => Ok(self),
            (from, ValueType::Mask) => {
                Self::apply(Function::NotEqual, &[self, Self::number(AnyNumber::zero(from))])
            }
            _ => Self::new(Op::Cast, vec![self], Kind::Value(to)),
        }
    }

    /// One of two terms of one kind, which holds no sequence.
    pub fn select(condition: Self, if_true: Self, otherwise: Self) -> Result<Self> {
        ValueType::Mask.expect(condition.value_type()?)?;
        expect_choice(if_true.kind(), otherwise.kind())?;
        let kind = if_true.kind().clone();
        Self::new(Op::Select, vec![condition, if_true, otherwise], kind)
    }

    /// These terms as one. Only the fields that are used are worked out.
    pub fn record(fields: Vec<Self>) -> Result<Self> {
        let kind = Kind::Record(fields.iter().map(|field| field.kind().clone()).collect());
        Self::new(Op::Record, fields, kind)
    }

    /// The item where this condition holds, and nothing elsewhere.
    pub fn then(self, item: Self) -> Result<Self> {
        ValueType::Mask.expect(self.value_type()?)?;
        let kind = Kind::Maybe(item.kind().clone().into());
        Self::new(Op::Record, vec![self, item], kind)
    }

    /// A field of a record, or of something that may be missing.
    pub fn field(&self, number: usize) -> Result<Self> {
        let kind = match (self.kind(), number) {
            (Kind::Record(fields), _) if number < fields.len() => fields[number].clone(),
            (Kind::Maybe(_), 0) => Kind::Value(ValueType::Mask),
            (Kind::Maybe(item), 1) => Kind::clone(item),
            (other, _) => return Err(other.not(&format!("a record with a field {number}"))),
        };
        match self.0.op {
            Op::Record => Ok(self.0.operands[number].clone()),
            _ => Self::new(Op::Field(number), vec![self.clone()], kind),
        }
    }

    /// An integer as a `u64`, as positions are.
    pub(super) fn into_u64(self) -> Result<Self> {
        match self.value_type()? {
            ValueType::Number(dtype) if !dtype.is_float() => self.cast(U64),
            _ => Err(self.kind().not("an integer type")),
        }
    }

    fn leaf(op: Op, kind: Kind) -> Self {
        Self::new(op, Vec::new(), kind).expect("it ends no chain")
    }
}

/// Fails unless a program can take either of two such items.
pub fn expect_choice(first: &Kind, second: &Kind) -> Result<()> {
    match (first, second) {
        (Kind::Sequence(_), _) => Err(first.not("a kind that holds no sequence")),
        (Kind::Record(first), Kind::Record(second)) if first.len() == second.len() => {
            first.iter().zip(&**second).try_for_each(|(first, second)| expect_choice(first, second))
        }
        (Kind::Maybe(first), Kind::Maybe(second)) => expect_choice(first, second),
        _ if first == second => Ok(()),
        _ => Err(second.not(&first.to_string())),
    }
}

/// The kind of an array's items inside so many of its levels.
fn kind_within(array: &AnyArray, levels: usize) -> Result<Kind> {
    if array.depth() > MOST_LEVELS {
        return Err(Error::BadProgram { reason: TOO_DEEP });
    }
    Ok(in_sequences(Kind::Value(array.value_type()), array.depth() - levels))
}

fn in_sequences(item: Kind, levels: usize) -> Kind {
    (0..levels).fold(item, |item, _| Kind::Sequence(item.into()))
}

fn kind_in_vector(values: &AnyArray) -> Result<Kind> {
    let kind = Kind::Value(values.value_type());
    if values.depth() == 0 { Ok(kind) } else { Err(values.not_of_type(kind.to_string())) }
}
