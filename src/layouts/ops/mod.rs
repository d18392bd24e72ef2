//! The library's operations as benchmark cases: their inputs, their traffic and their checks.

mod elementwise;
mod order;
mod pitched;
mod reduce;
mod reshape;
mod running;
mod sparse;

use super::trial::{Expected, check_each};
use super::{Dataset, Op, Pattern, Skipped, Stored, Trial, patterns};
use crate::Result;

/// A case, or why it cannot run on this data.
type Case<'a> = Result<Result<Trial<'a>, Skipped>>;

pub fn trial<'a>(op: Op, pattern: Pattern, data: &'a Dataset, stored: &'a mut Stored) -> Case<'a> {
    let rows = &mut *stored.view;
    Ok(Ok(match op {
        Op::Sum => patterns::sum(data, rows, pattern),
        Op::Write => patterns::write(data, rows, pattern)?,
        Op::Max => reduce::max(data, rows),
        Op::Mean => reduce::mean(data, rows),
        Op::Argmax => reduce::argmax(data, rows),
        Op::Var => reduce::var(data, rows),
        Op::ShuffledSum => reduce::shuffled_sum(data, rows)?,
        Op::Scan => running::scan(data, rows),
        Op::Softmax if stored.storage.is_rectangle() => {
            return Ok(pitched::rectangle(rows).map(|array| running::softmax(data, array)));
        }
        Op::Softmax => running::softmax(data, &*rows),
        Op::Spmv => sparse::multiply(data, rows)?,
        Op::Sort => order::sort(data, rows),
        Op::TopK => order::top_k(data, rows),
        Op::Filter => reshape::filter(data, rows)?,
        Op::Pad => return reshape::pad(data, rows),
        Op::Unpad => return reshape::unpad(data, rows),
        Op::Broadcast => elementwise::broadcast(data, rows)?,
        Op::Pool => return pitched::pool(data, rows),
        Op::ColumnSum => return Ok(pitched::column_sum(data, rows)),
        Op::Transpose => return Ok(pitched::transpose(data, rows)),
    }))
}

/// The bytes of the values, and of a 32-bit offset for each row: the least that any peer reads.
fn input_bytes(data: &Dataset) -> usize {
    4 * (data.values().len() + data.rows())
}

/// Checks one result per row against `expected` of the row's values.
fn check_rows<T: Copy + Sync + Into<f64>>(
    data: &Dataset,
    found: &[T],
    expected: impl Fn(&[f32]) -> Expected + Sync,
) -> Result<()> {
    check_each(found, data.rows(), |row| expected(data.row(row)))
}
