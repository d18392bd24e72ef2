//! Arrow's kinds of values as plain numbers.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType,
};
use arrow_array::{Array, PrimitiveArray};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer, i256};
use arrow_schema::DataType;
use bytemuck::bytes_of;

use crate::device::{host_collect, host_vec};
use crate::ops::{cast, with_type, with_word};
use crate::{DType, Error, Number, Result};

/// What values of this type are read as.
pub fn dtype_of(data_type: &DataType) -> Option<DType> {
    use DataType as Arrow;
    Some(match data_type {
        Arrow::Int8 => DType::I8,
        Arrow::Int16 => DType::I16,
        Arrow::Int32 | Arrow::Date32 | Arrow::Time32(_) => DType::I32,
        Arrow::Int64
        | Arrow::Date64
        | Arrow::Time64(_)
        | Arrow::Timestamp(..)
        | Arrow::Duration(_) => DType::I64,
        Arrow::UInt8 | Arrow::Boolean => DType::U8,
        Arrow::UInt16 => DType::U16,
        Arrow::UInt32 => DType::U32,
        Arrow::UInt64 => DType::U64,
        Arrow::Float16 if cfg!(feature = "half") => DType::F16,
        Arrow::Float32 => DType::F32,
        Arrow::Float64 | Arrow::Null => DType::F64,
        Arrow::Decimal32(..)
        | Arrow::Decimal64(..)
        | Arrow::Decimal128(..)
        | Arrow::Decimal256(..) => DType::F64,
        Arrow::Dictionary(_, values) => dtype_of(values)?,
        _ => return None,
    })
}

pub fn is_boolean(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_boolean(values),
        other => *other == DataType::Boolean,
    }
}

/// The bytes of an array's values as `dtype`, which is [`dtype_of`] its type. They are Arrow's own
/// if it stores them so. Those under nulls may be anything.
pub fn plain_bytes(array: &dyn Array, dtype: DType) -> Result<Buffer> {
    Ok(match *array.data_type() {
        DataType::Null => host_vec::<f64>(array.len())?.into(),
        DataType::Boolean => {
            host_collect(array.as_boolean().values().iter().map(|bit| Ok(u8::from(bit))))?.into()
        }
        DataType::Decimal32(_, scale) => {
            decimals::<Decimal32Type>(array.as_primitive(), scale, |it| i256::from_i128(it.into()))?
        }
        DataType::Decimal64(_, scale) => {
            decimals::<Decimal64Type>(array.as_primitive(), scale, |it| i256::from_i128(it.into()))?
        }
        DataType::Decimal128(_, scale) => {
            decimals::<Decimal128Type>(array.as_primitive(), scale, i256::from_i128)?
        }
        DataType::Decimal256(_, scale) => {
            decimals::<Decimal256Type>(array.as_primitive(), scale, |it| it)?
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let entries = plain_bytes(dictionary.values(), dtype)?;
            with_word!(dtype, W => match entries.typed_data::<W>() {
                [] => host_vec::<W>(array.len())?.into(),
                entries => host_collect(dictionary.normalized_keys().into_iter().map(|key| Ok(entries[key])))?.into(),
            })
        }
        _ => {
            let data = array.to_data();
            data.buffers()[0]
                .slice_with_length(data.offset() * dtype.bytes(), data.len() * dtype.bytes())
        }
    })
}

/// Converts each decimal to the nearest `f64`.
fn decimals<D: DecimalType>(
    array: &PrimitiveArray<D>,
    scale: i8,
    widen: fn(D::Native) -> i256,
) -> Result<Buffer> {
    // These powers of ten are exact, so one division rounds only once.
    let divisor = (0..=22).contains(&scale).then(|| 10i128.pow(scale as u32) as f64);
    let nearest =
        |digits: i256| match digits.to_i128().filter(|it| it.unsigned_abs() < 1 << 53).zip(divisor)
        {
            Some((digits, divisor)) => digits as f64 / divisor,
            None => format!("{digits}e{}", -i32::from(scale)).parse().expect("it is a number"),
        };
    Ok(host_collect(array.values().iter().map(|&digits| Ok(nearest(widen(digits)))))?.into())
}

/// A copy with `fill` for each value that is not valid.
pub fn filled(values: Buffer, valid: &NullBuffer, dtype: DType, fill: f64) -> Result<Buffer> {
    let bytes = with_type!(dtype, T => bytes_of(&exactly::<T>(fill)?).to_vec());
    with_word!(dtype, W => {
        let (values, fill) = (ScalarBuffer::<W>::from(values), bytemuck::pod_read_unaligned::<W>(&bytes));
        let each = values.iter().zip(valid).map(|(&value, is_valid)| Ok(if is_valid { value } else { fill }));
        Ok(host_collect(each)?.into())
    })
}

/// The fill as a `T`. A float may round, as any number in a file would, but not to an infinity.
fn exactly<T: Number>(fill: f64) -> Result<T> {
    let value: T = cast(fill);
    let kept = cast::<T, f64>(value);
    let fits =
        if T::DTYPE.is_float() { kept.is_finite() == fill.is_finite() } else { kept == fill };
    fits.then_some(value)
        .ok_or_else(|| Error::BadFill { fill: format!("{fill:?}"), dtype: T::DTYPE.name() })
}
