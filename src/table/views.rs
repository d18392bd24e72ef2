//! Typed views of an array whose type is known at run time.

use super::AnyArray;
use crate::{Inner, Nested, Number, PitchedView, Position, RaggedView, Result, VectorView};

/// What an [`AnyArray`] can be viewed as: a [`VectorView`], a [`RaggedView`], a [`PitchedView`], or
/// either of the last two in any number of [`Nested`]s.
pub trait TypedView<'a>: Sized {
    /// As [`AnyArray::type_name`].
    #[doc(hidden)]
    fn type_name() -> String;

    /// The array without so many outer levels, if it then has this type.
    #[doc(hidden)]
    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self>;
}

impl AnyArray {
    /// A typed view, which has all of the operations.
    ///
    /// # Errors
    /// [`ItemType`](crate::Error::ItemType) unless it has exactly that type and those levels.
    pub fn view<'a, V: TypedView<'a>>(&'a self) -> Result<V> {
        V::of(self, 0).ok_or_else(|| self.not_of_type(V::type_name()))
    }

    fn has<T: Number>(&self, levels: usize, is_pitched: bool) -> bool {
        (self.dtype(), self.levels.len(), self.values.is_pitched) == (T::DTYPE, levels, is_pitched)
    }
}

impl<'a, T: Number> TypedView<'a> for VectorView<'a, T> {
    fn type_name() -> String {
        T::DTYPE.to_string()
    }

    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self> {
        array.has::<T>(skipped, false).then(|| array.values.view())
    }
}

/// Of `i64`s, which are -1 where a position is missing.
impl<'a> TypedView<'a> for VectorView<'a, Position> {
    fn type_name() -> String {
        VectorView::<i64>::type_name()
    }

    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self> {
        // SAFETY: the array holds these rows, and any 64 bits make a `Position`.
        array
            .has::<i64>(skipped, false)
            .then(|| unsafe { Self::from_rows(array.values.rows.clone()) })
    }
}

impl<'a, T: Number> TypedView<'a> for PitchedView<'a, T> {
    fn type_name() -> String {
        format!("[{}; width]", T::DTYPE)
    }

    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self> {
        array.has::<T>(skipped, true).then(|| array.values.view())
    }
}

impl<'a, T: Number> TypedView<'a> for RaggedView<'a, T> {
    fn type_name() -> String {
        format!("[{}]", T::DTYPE)
    }

    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self> {
        array.has::<T>(skipped + 1, false).then(|| array.values.in_rows(&array.levels[skipped]))
    }
}

impl<'a, V: TypedView<'a> + Inner> TypedView<'a> for Nested<V> {
    fn type_name() -> String {
        format!("[{}]", V::type_name())
    }

    fn of(array: &'a AnyArray, skipped: usize) -> Option<Self> {
        Nested::from_lengths(V::of(array, skipped + 1)?, &array.levels[skipped]).ok()
    }
}
