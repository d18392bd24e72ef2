//! `Debug` shows an array's shape and device, and `Display` its values.

use std::any::type_name;
use std::fmt::{self, Debug, Display, Formatter};
use std::ops::{Range, RangeBounds};

use super::{ArrayRef, DeviceArray, Layout, View, ViewMut};
use crate::rows::{Shape, Starts};
use crate::{Element, Result};

// As in ndarray: from this many elements on, each axis that is longer than 11 shows only its edges.
const MANY: usize = 500;
const EDGE: usize = 5;

impl<T: Element, L: Layout> Debug for ArrayRef<T, L> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(&format!("{}<{}>", L::NAME, type_name::<T>()));
        match (self.shape(), &self.placement().starts) {
            (Shape::Uniform { rows, width }, Starts::Pitched { pitch_bytes, .. }) => {
                fields.field("rows", rows).field("width", width).field("pitch_bytes", pitch_bytes)
            }
            (Shape::Uniform { width, .. }, _) => fields.field("len", width),
            (ragged, _) => fields
                .field("rows", &ragged.rows())
                .field("elements", &ragged.elements())
                .field("longest", &ragged.longest()),
        };
        fields.field("device", self.device()).finish()
    }
}

/// Downloads only the values that it shows. `{:#}` shows them all.
impl<T: Element + Display, L: Layout> Display for ArrayRef<T, L> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_shortened = !f.alternate() && self.elements().max(self.rows()) >= MANY;
        let edge = is_shortened.then_some(EDGE);
        if L::FLAT {
            return self.write_values(f, 0, .., edge);
        }
        write_list(f, 0..self.rows(), edge, ",\n ", |f, row| self.write_values(f, row, .., edge))
    }
}

impl<T: Element + Display, L: Layout> ArrayRef<T, L> {
    /// Writes some positions of a row as [`write_list`] does. It downloads only those that it shows.
    pub(crate) fn write_values(
        &self,
        f: &mut Formatter,
        row: usize,
        positions: impl RangeBounds<usize>,
        edge: Option<usize>,
    ) -> fmt::Result {
        let shown = self.part_of_row(row, positions).and_then(|values| {
            let (head, tail) = ends(0..values.len(), edge);
            let tail = tail.map(|tail| values.slice(tail)?.to_vec()).transpose()?;
            Ok((values.slice(head)?.to_vec()?, tail))
        });
        write_or_error(f, shown, |f, ends| {
            write_ends(f, ends, ", ", |f, value| Display::fmt(&value, f))
        })
    }
}

/// Writes the items that have these numbers, in brackets. With an `edge`, a long list shows only that
/// many at each end.
pub fn write_list(
    f: &mut Formatter,
    items: Range<usize>,
    edge: Option<usize>,
    separator: &str,
    write_item: impl Fn(&mut Formatter, usize) -> fmt::Result,
) -> fmt::Result {
    write_ends(f, ends(items, edge), separator, write_item)
}

/// Writes a download, or else its error, since `to_string` would panic on a `fmt::Error`.
pub fn write_or_error<T>(
    f: &mut Formatter,
    downloaded: Result<T>,
    write: impl FnOnce(&mut Formatter, T) -> fmt::Result,
) -> fmt::Result {
    match downloaded {
        Ok(downloaded) => write(f, downloaded),
        Err(error) => write!(f, "<{error}>"),
    }
}

/// The items to show before an ellipsis, and those after it if there is one.
fn ends(items: Range<usize>, edge: Option<usize>) -> (Range<usize>, Option<Range<usize>>) {
    match edge.filter(|edge| items.len() > 2 * edge + 1) {
        Some(edge) => (items.start..items.start + edge, Some(items.end - edge..items.end)),
        None => (items, None),
    }
}

fn write_ends<Items: IntoIterator>(
    f: &mut Formatter,
    (head, tail): (Items, Option<Items>),
    separator: &str,
    write_item: impl Fn(&mut Formatter, Items::Item) -> fmt::Result,
) -> fmt::Result {
    f.write_str("[")?;
    for (number, item) in head.into_iter().enumerate() {
        f.write_str(if number > 0 { separator } else { "" })?;
        write_item(f, item)?;
    }
    if let Some(tail) = tail {
        write!(f, "{separator}...")?;
        for item in tail {
            f.write_str(separator)?;
            write_item(f, item)?;
        }
    }
    f.write_str("]")
}

macro_rules! forward {
    ($($holder:ty),*) => {$(
        impl<T: Element, L: Layout> Debug for $holder {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Debug::fmt(&**self, f)
            }
        }

        impl<T: Element + Display, L: Layout> Display for $holder {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(&**self, f)
            }
        }
    )*};
}
forward!(DeviceArray<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);
