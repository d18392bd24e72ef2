//! `Debug` shows an array's shape and device, and `Display` its values.

use std::any::type_name;
use std::fmt::{self, Debug, Display, Formatter};
use std::ops::Range;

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
        let abbreviate = !f.alternate() && self.elements().max(self.rows()) >= MANY;
        let write_row = |f: &mut Formatter, row| match self.shown_values(row, abbreviate) {
            Ok(parts) => write_list(f, parts, ", ", |f, value| Display::fmt(&value, f)),
            Err(error) => write!(f, "<{error}>"),
        };
        if L::FLAT {
            return write_row(f, 0);
        }
        write_list(f, shown(self.rows(), abbreviate), ",\n ", write_row)
    }
}

impl<T: Element, L: Layout> ArrayRef<T, L> {
    fn shown_values(&self, row: usize, abbreviate: bool) -> Result<Vec<Vec<T>>> {
        let row = self.part_of_row(row, ..)?;
        shown(row.len(), abbreviate).into_iter().map(|part| row.slice(part)?.to_vec()).collect()
    }
}

/// The whole of an axis, or its two edges.
fn shown(len: usize, abbreviate: bool) -> Vec<Range<usize>> {
    if abbreviate && len > 2 * EDGE + 1 {
        vec![0..EDGE, len - EDGE..len]
    } else {
        std::iter::once(0..len).collect()
    }
}

/// Writes items in brackets, with an ellipsis between one part and the next.
fn write_list<I>(
    f: &mut Formatter,
    parts: Vec<impl IntoIterator<Item = I>>,
    separator: &str,
    write_item: impl Fn(&mut Formatter, I) -> fmt::Result,
) -> fmt::Result {
    f.write_str("[")?;
    for (part_number, part) in parts.into_iter().enumerate() {
        if part_number > 0 {
            write!(f, "{separator}...")?;
        }
        for (item_number, item) in part.into_iter().enumerate() {
            if part_number + item_number > 0 {
                f.write_str(separator)?;
            }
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
