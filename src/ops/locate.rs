//! From an element's number to its row, for error messages.

use crate::Result;
use crate::rows::Shape;

/// The row and the position of an element of `shape`. Waits many times if that is ragged.
pub fn locate(shape: &Shape, element: usize) -> Result<(usize, usize)> {
    let (mut row, mut last) = (0, shape.rows() - 1);
    while row < last {
        let middle = row.midpoint(last);
        if shape.span_of(middle)?.end <= element { row = middle + 1 } else { last = middle }
    }
    Ok((row, element - shape.span_of(row)?.start))
}
