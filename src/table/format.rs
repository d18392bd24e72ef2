//! `Debug` and `Display` for tables and their columns.

use std::fmt::{self, Debug, Display, Formatter};
use std::ops::Range;

use super::{AnyArray, Table};
use crate::array::{write_list, write_or_error};
use crate::nested::EDGE;
use crate::ops::with_type;
use crate::rows::Shape;
use crate::{Flat, Pitched};

/// Names and types are padded to at most this width, so that a long one widens only its own line.
const WIDEST_LABEL: usize = 60;

/// Downloads the ends of each level. `{:#}` shows all of it.
impl Display for AnyArray {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_items(f, 0, 0..self.rows())
    }
}

impl AnyArray {
    /// Writes a list of some of the items that lie inside `level` levels.
    fn write_items(&self, f: &mut Formatter<'_>, level: usize, items: Range<usize>) -> fmt::Result {
        let (values, edge) = (&self.values, (!f.alternate()).then_some(EDGE));
        if let Some(offsets) = self.levels.get(level) {
            let shape = Shape::Ragged(offsets.clone());
            return write_list(f, items, edge, ", ", |f, item| {
                write_or_error(f, shape.span_of(item), |f, inner| {
                    self.write_items(f, level + 1, inner)
                })
            });
        }
        with_type!(self.dtype(), T => if values.is_pitched {
            let rows = values.view::<T, Pitched>();
            write_list(f, items, edge, ", ", |f, row| rows.write_values(f, row, .., edge))
        } else {
            values.view::<T, Flat>().write_values(f, 0, items, edge)
        })
    }
}

impl Debug for AnyArray {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = format!("AnyArray<{}>", self.type_name());
        f.debug_struct(&name).field("rows", &self.rows()).field("device", self.device()).finish()
    }
}

/// A line for each column, with its type and the ends of its values. `{:#}` shows them all.
impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let describe =
            |(name, array): (&str, &AnyArray)| [name.escape_debug().to_string(), array.type_name()];
        let labels: Vec<_> = self.iter().map(describe).collect();
        let [names, types] =
            [0, 1].map(|k| labels.iter().map(|label| label[k].chars().count()).max().unwrap_or(0));
        write!(f, "A table of {} rows on {}", self.rows(), self.device)?;
        for ([name, type_name], column) in labels.iter().zip(&self.columns) {
            write!(
                f,
                "\n{name:names$}  {type_name:types$}  ",
                names = names.min(WIDEST_LABEL),
                types = types.min(WIDEST_LABEL)
            )?;
            Display::fmt(&column.array, f)?;
        }
        Ok(())
    }
}

impl Debug for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
