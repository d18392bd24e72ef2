//! What a level of rows can be put around.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use super::{Nested, Wrap};
use crate::array::{write_list, write_or_error};
use crate::ops::Picks;
use crate::rows::Shape;
use crate::{
    ArrayRef, DeviceArray, Element, Pitched, Ragged, RaggedDeviceArray, Result, TwoDimensional,
    View,
};

/// What a [`Nested`] can hold: a ragged or pitched array, a view of one, or another `Nested`.
pub trait Inner: Sized {
    /// The type of its values.
    type Element: Element;
    /// That of its innermost array.
    type Layout: TwoDimensional;
    /// A row of it on the host: a `Vec` for each of its levels.
    type Row;
    /// A copy of it.
    type Owned: Inner;
    /// A view of it.
    type View<'a>: Inner<Element = Self::Element>
    where
        Self: 'a;
    /// Its levels around a `B`, in place of its innermost array.
    type Around<B: Wrap>: Wrap;

    #[doc(hidden)]
    fn innermost(&self) -> &ArrayRef<Self::Element, Self::Layout>;
    #[doc(hidden)]
    fn count(&self) -> usize;
    #[doc(hidden)]
    fn part(&self, rows: Range<usize>) -> Result<Self::View<'_>>;
    #[doc(hidden)]
    fn picked(&self, picks: &Picks) -> Result<Self::Owned>;
    #[doc(hidden)]
    fn around<B: Wrap>(&self, innermost: B) -> Result<Self::Around<B>>;
    #[doc(hidden)]
    fn downloaded(&self) -> Result<Vec<Self::Row>>;
    /// Writes one row on a line. With an `edge`, a long list shows only that many items at each
    /// end.
    #[doc(hidden)]
    fn write_row(&self, row: usize, f: &mut Formatter<'_>, edge: Option<usize>) -> fmt::Result
    where
        Self::Element: Display;
}

macro_rules! arrays {
    ($layout:ty, |$array:ident, $picks:ident| $picked:expr) => {
        arrays!(@one DeviceArray<T, $layout>, $layout, |$array, $picks| $picked);
        arrays!(@one View<'_, T, $layout>, $layout, |$array, $picks| $picked);
    };
    (@one $type:ty, $layout:ty, |$array:ident, $picks:ident| $picked:expr) => {
        impl<T: Element> Inner for $type {
            type Element = T;
            type Layout = $layout;
            type Row = Vec<T>;
            type Owned = DeviceArray<T, $layout>;
            type View<'a> = View<'a, T, $layout> where Self: 'a;
            type Around<B: Wrap> = B;

            fn innermost(&self) -> &ArrayRef<T, $layout> {
                self
            }

            fn count(&self) -> usize {
                self.rows()
            }

            fn part(&self, rows: Range<usize>) -> Result<Self::View<'_>> {
                self.slice_rows(rows)
            }

            fn picked(&self, $picks: &Picks) -> Result<Self::Owned> {
                let $array = self;
                $picked
            }

            fn around<B: Wrap>(&self, innermost: B) -> Result<B> {
                Ok(innermost)
            }

            fn downloaded(&self) -> Result<Vec<Vec<T>>> {
                self.to_rows()
            }

            fn write_row(&self, row: usize, f: &mut Formatter<'_>, edge: Option<usize>) -> fmt::Result
            where
                T: Display,
            {
                self.write_values(f, row, .., edge)
            }
        }
    };
}
arrays!(Pitched, |vectors, picks| picks.of_vectors(vectors));
arrays!(Ragged, |rows, picks| {
    let (offsets, elements) = picks.of_rows(rows.offsets())?;
    RaggedDeviceArray::from_parts(elements.of_elements(rows)?, offsets)
});

impl<A: Inner> Inner for Nested<A> {
    type Element = A::Element;
    type Layout = A::Layout;
    type Row = Vec<A::Row>;
    type Owned = Nested<A::Owned>;
    type View<'a>
        = Nested<A::View<'a>>
    where
        Self: 'a;
    type Around<B: Wrap> = <A::Around<B> as Wrap>::Wrapped;

    fn innermost(&self) -> &ArrayRef<A::Element, A::Layout> {
        self.inner.innermost()
    }

    fn count(&self) -> usize {
        self.rows()
    }

    fn part(&self, rows: Range<usize>) -> Result<Self::View<'_>> {
        self.slice_rows(rows)
    }

    fn picked(&self, picks: &Picks) -> Result<Self::Owned> {
        let (offsets, inner_rows) = picks.of_rows(&self.offsets)?;
        Ok(Nested { offsets, inner: self.inner.picked(&inner_rows)? })
    }

    fn around<B: Wrap>(&self, innermost: B) -> Result<Self::Around<B>> {
        self.inner.around(innermost)?.wrap(&self.offsets)
    }

    fn downloaded(&self) -> Result<Vec<Self::Row>> {
        self.to_rows()
    }

    fn write_row(&self, row: usize, f: &mut Formatter<'_>, edge: Option<usize>) -> fmt::Result
    where
        A::Element: Display,
    {
        let span = Shape::Ragged(self.offsets.clone()).span_of(row);
        write_or_error(f, span, |f, rows| {
            write_list(f, rows, edge, ", ", |f, row| self.inner.write_row(row, f, edge))
        })
    }
}
