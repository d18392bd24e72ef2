//! Integers are not divided by zero. The divisor is looked through first, so that an array that was
//! to be overwritten stays as it was.

use super::{Input, cuda};
use crate::ops::locate::locate;
use crate::rows::{FirstBadOnHost, HostRows, Rows, Shape};
use crate::{Error, Number, Result};

/// Waits, unless the divisor is a scalar. A value for an empty row divides nothing.
///
/// # Safety
/// The divisor fits `shape`, which is the job's traversal of `out` and has elements.
pub unsafe fn refuse_zero(divisor: &Input, shape: &Shape, out: &Rows) -> Result<()> {
    let first_zero = match divisor {
        Input::Scalar { bytes, .. } => (*bytes == [0; 8]).then_some(0),
        Input::PerRow(values) | Input::Array(values) => {
            out.device.refuse_in_graph("`div` or `rem` by an array of integers")?;
            // SAFETY: the caller's promise. On the CPU, the values are borrowed and have that size.
            unsafe {
                match (out.device.gpu(), values.element_bytes) {
                    (Some(gpu), _) => cuda::find_zero(gpu, divisor, values, shape)?,
                    (None, 1) => find_zero::<u8>(divisor, HostRows::new(values), shape),
                    (None, 2) => find_zero::<u16>(divisor, HostRows::new(values), shape),
                    (None, 4) => find_zero::<u32>(divisor, HostRows::new(values), shape),
                    (None, 8) => find_zero::<u64>(divisor, HostRows::new(values), shape),
                    (None, _) => unreachable!("no integer has this size"),
                }
            }
        }
    };
    let Some(element) = first_zero else { return Ok(()) };
    let (row, position) = locate(&out.shape, element)?;
    Err(Error::DivisionByZero { row, position: Some(position) })
}

/// The first element that it would divide.
fn find_zero<T: Number>(divisor: &Input, values: HostRows<T>, shape: &Shape) -> Option<usize> {
    if let Input::PerRow(_) = divisor {
        let (shape, mut values) = (shape.on_host(), values.row(0).iter().enumerate());
        let zero = values.find(|&(row, value)| value.is_zero() && shape.length_of(row) > 0);
        return zero.map(|(row, _)| shape.begin_of(row));
    }
    let first = FirstBadOnHost::default();
    values.shape().for_each_row(|row| {
        // With no early way out, this loop is vectorised.
        if values.row(row).iter().fold(false, |any, value| any | value.is_zero()) {
            let position = values.row(row).iter().take_while(|value| !value.is_zero()).count();
            first.report(values.shape().begin_of(row) + position);
        }
    });
    first.read()
}
