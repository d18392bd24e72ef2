//! Showing rows of any depth on one line.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use super::{Inner, Nested};
use crate::{Element, Result, VectorView};

/// A shortened list shows this many items at each end.
const EDGE: usize = 2;
/// An array with as many values or rows is shortened.
const MANY: usize = 100;

/// Downloads only the values that it shows. `{:#}` shows them all.
impl<A: Inner<Element: Display>> Display for Nested<A> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sizes =
            [self.rows(), self.inner.count(), self.innermost().rows(), self.innermost().elements()];
        let is_short = !f.alternate() && sizes.iter().any(|&size| size >= MANY);
        write_span(f, Ok(0..self.rows()), is_short, |f, row| self.write_row(row, f, is_short))
    }
}

/// Writes a list of the items that have these numbers.
pub fn write_span(
    f: &mut Formatter<'_>,
    span: Result<Range<usize>>,
    is_short: bool,
    write_item: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    let span = match span {
        Ok(span) => span,
        Err(error) => return write!(f, "<{error}>"),
    };
    let (mut item, skips) = (span.start, is_short && span.len() > 2 * EDGE + 1);
    f.write_str("[")?;
    while item < span.end {
        f.write_str(if item > span.start { ", " } else { "" })?;
        if skips && item == span.start + EDGE {
            f.write_str("..., ")?;
            item = span.end - EDGE;
        }
        write_item(f, item)?;
        item += 1;
    }
    f.write_str("]")
}

pub fn write_values<T: Element + Display>(
    f: &mut Formatter<'_>,
    values: Result<VectorView<'_, T>>,
    is_short: bool,
) -> fmt::Result {
    let span = values.as_ref().map(|values| 0..values.len()).map_err(Clone::clone);
    write_span(f, span, is_short, |f, position| {
        match values.as_ref().map_err(Clone::clone).and_then(|values| values.get(position)) {
            Ok(value) => value.fmt(f),
            Err(error) => write!(f, "<{error}>"),
        }
    })
}
