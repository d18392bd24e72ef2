//! Showing rows of any depth on one line.

use std::fmt::{self, Display, Formatter};

use super::{Inner, Nested};
use crate::array::write_list;

/// A shortened list shows this many items at each end.
pub const EDGE: usize = 2;
/// An array with this many values or rows is shortened.
const MANY: usize = 100;

/// Downloads only the values that it shows. `{:#}` shows them all.
impl<A: Inner<Element: Display>> Display for Nested<A> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sizes =
            [self.rows(), self.inner.count(), self.innermost().rows(), self.innermost().elements()];
        let is_shortened = !f.alternate() && sizes.iter().any(|&size| size >= MANY);
        let edge = is_shortened.then_some(EDGE);
        write_list(f, 0..self.rows(), edge, ", ", |f, row| self.write_row(row, f, edge))
    }
}
