//! The library's operations as benchmark cases: their inputs, their traffic and their checks.

mod calls;
mod output;
mod pitched;
mod reference;
mod reshape;
mod sparse;

use std::ops::Range;

pub use calls::{Call, converted, of_floats, of_numbers};

use super::shapes::SPLITMIX_STEPS;
use super::{Dataset, Op, Pattern, Skipped, Stored, Trial, patterns};
use crate::{DType, DeviceVector, Offsets, RaggedDeviceArray, Result};

/// A case, or why it cannot run on this data.
type Case<'a> = Result<Result<Trial<'a>, Skipped>>;

/// Which rows of a result are checked.
#[derive(Clone, Copy)]
pub enum Coverage {
    Whole,
    /// Checking the whole takes fifty times as long as timing it.
    Sample,
}

impl Coverage {
    fn row_ranges(self, data: &Dataset) -> impl Iterator<Item = Range<usize>> {
        const ELEMENTS: usize = 1 << 14;
        let rows = data.rows();
        let (count, length) = match self {
            Self::Whole => (1, rows),
            Self::Sample => {
                (rows.div_ceil(8).min(3), (rows * ELEMENTS).div_ceil(data.values().len()))
            }
        };
        (1..=count)
            .map(move |part| (part * rows / count).saturating_sub(length)..part * rows / count)
    }
}

/// A case in `f32`. It is inlined, as are its callers, so that only programs that run cases compile
/// them.
#[inline]
pub fn trial<'a>(op: Op, pattern: Pattern, data: &'a Dataset, stored: &'a mut Stored) -> Case<'a> {
    let (device, rows) = (&stored.view.device().clone(), &mut *stored.view);
    let call = match op {
        Op::Sum => return Ok(Ok(patterns::sum(data, rows, pattern))),
        Op::Write => return patterns::write(data, rows, pattern).map(Ok),
        Op::ShuffledSum => return reshape::shuffled_sum(data, rows).map(Ok),
        Op::Spmv => return sparse::multiply(data, rows).map(Ok),
        Op::Pad => return reshape::pad(data, rows),
        Op::Unpad => return reshape::unpad(data, rows),
        Op::Pool => return pitched::pool(data, rows),
        Op::ColumnSum => return Ok(pitched::column_sum(data, rows)),
        Op::Transpose => return Ok(pitched::transpose(data, rows)),
        Op::Softmax if stored.storage.is_rectangle() => match pitched::rectangle(rows) {
            Ok(array) => Call::new(move || array.row_softmax()),
            Err(skipped) => return Ok(Err(skipped)),
        },
        _ => of_floats(op, rows)?,
    };
    call.trial::<f32>(op, data, device, Coverage::Whole).map(Ok)
}

/// The bytes of the values, and of a 32-bit offset for each row: the least that any peer reads.
fn input_bytes(data: &Dataset, dtype: DType) -> usize {
    dtype.bytes() * data.values().len() + 4 * data.rows()
}

/// Each element's number.
fn numbered(offsets: &Offsets) -> Result<RaggedDeviceArray<u64>> {
    let numbers =
        DeviceVector::<u8>::zeros(offsets.device(), offsets.elements())?.row_positions()?;
    RaggedDeviceArray::from_parts(numbers, offsets.clone())
}

/// The `splitmix64` of each element's number, modulo `limit`.
fn hashed(offsets: &Offsets, limit: usize) -> Result<RaggedDeviceArray<u64>> {
    let mut z = numbered(offsets)?.add(1)?;
    for (factor, shift) in SPLITMIX_STEPS {
        z.mul_in_place(factor)?;
        z = z.bitxor(&z.shr(shift)?)?;
    }
    z.rem(limit as u64)
}
