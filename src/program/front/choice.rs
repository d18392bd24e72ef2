//! Choosing between two items.

use super::{Expr, Value};

/// An item of which a program can take one of two, as [`Sequence::chain`](crate::Sequence::chain)
/// does: a value, or tuples and arrays of those. For your own struct, choose each field.
#[diagnostic::on_unimplemented(
    message = "a program cannot choose between two `{Self}`s",
    note = "chain tuples of values and `map` afterwards, or implement `Choice`"
)]
pub trait Choice {
    /// The first where the condition holds, and elsewhere the second.
    fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self;
}

impl Expr<bool> {
    /// As [`select`](Self::select), for whole items.
    pub fn choose<I: Choice>(self, if_true: I, otherwise: I) -> I {
        I::choose(self, if_true, otherwise)
    }
}

impl<T: Value> Choice for Expr<T> {
    fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self {
        condition.select(if_true, otherwise)
    }
}

impl<I: Choice, const N: usize> Choice for [I; N] {
    fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self {
        let mut otherwise = otherwise.into_iter();
        if_true.map(|item| condition.choose(item, otherwise.next().expect("they are as long")))
    }
}

macro_rules! tuples {
    ($($item:ident $field:tt)*) => {
        impl<$($item: Choice),*> Choice for ($($item,)*) {
            fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self {
                ($(condition.choose(if_true.$field, otherwise.$field),)*)
            }
        }
    };
}
for_each_tuple!(tuples);
