//! The arrays that a program can read, and the items that it sees of them.

use std::ops::Deref;

use super::Expr;
use crate::program::builder::Builder;
use crate::program::dag::Id;
use crate::rows::Rows;
use crate::{ArrayRef, DType, Element, Number, Position};

/// An element that a program can read: a [`Number`], or a [`Position`], which it sees as an `i64` that
/// is -1 if missing.
#[diagnostic::on_unimplemented(message = "a program reads numbers and positions, not `{Self}`")]
pub trait Input: Element + sealed::Input {
    /// What the program sees.
    type Value: Number;
}

impl<T: Number> Input for T {
    type Value = T;
}

impl Input for Position {
    type Value = i64;
}

/// A borrowed array or view, or tuples and arrays of those. All have the same row lengths.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array that a program can read",
    note = "pass a reference such as `&pt`, or several as `(&pt, &eta)`"
)]
pub trait Columns<'a>: sealed::Columns<<Self as Columns<'a>>::Item> {
    /// The values at one place, arranged as the arrays are.
    type Item: 'static;
}

mod sealed {
    use super::*;

    pub trait Input {}
    impl<T: Number> Input for T {}
    impl Input for Position {}

    #[allow(private_interfaces, reason = "no other crate can name this trait")]
    pub trait Columns<Item> {
        fn list(&self, arrays: &mut Vec<(Rows, DType)>);
        fn item(builder: &Builder, values: &mut dyn Iterator<Item = Id>) -> Item;
    }
}

macro_rules! one_array {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        impl<'a, T: Input, L, $($generics)*> Columns<'a> for &'a $array {
            type Item = Expr<T::Value>;
        }

        #[allow(private_interfaces)]
        impl<T: Input, L, $($generics)*> sealed::Columns<Expr<T::Value>> for &$array {
            fn list(&self, arrays: &mut Vec<(Rows, DType)>) {
                let array: &ArrayRef<T, L> = self;
                arrays.push((array.placement().clone(), T::Value::DTYPE));
            }

            fn item(builder: &Builder, values: &mut dyn Iterator<Item = Id>) -> Expr<T::Value> {
                Expr::new(builder, values.next().expect("each array has one"))
            }
        }
    )*};
}
one_array!([] ArrayRef<T, L>, [A: Deref<Target = ArrayRef<T, L>>] A);

impl<'a, C: Columns<'a>, const N: usize> Columns<'a> for [C; N] {
    type Item = [C::Item; N];
}

#[allow(private_interfaces)]
impl<I, C: sealed::Columns<I>, const N: usize> sealed::Columns<[I; N]> for [C; N] {
    fn list(&self, arrays: &mut Vec<(Rows, DType)>) {
        const { assert!(N > 0, "`zip` needs an array") };
        self.iter().for_each(|columns| columns.list(arrays));
    }

    fn item(builder: &Builder, values: &mut dyn Iterator<Item = Id>) -> [I; N] {
        std::array::from_fn(|_| C::item(builder, values))
    }
}

macro_rules! tuples {
    ($($columns:ident $field:tt)*) => {
        impl<'a, $($columns: Columns<'a>),*> Columns<'a> for ($($columns,)*) {
            type Item = ($($columns::Item,)*);
        }

        #[allow(private_interfaces)]
        impl<'a, $($columns: Columns<'a>),*> sealed::Columns<($($columns::Item,)*)> for ($($columns,)*) {
            fn list(&self, arrays: &mut Vec<(Rows, DType)>) {
                $(self.$field.list(arrays);)*
            }

            fn item(builder: &Builder, values: &mut dyn Iterator<Item = Id>) -> ($($columns::Item,)*) {
                ($($columns::item(builder, values),)*)
            }
        }
    };
}
for_each_tuple!(tuples);
