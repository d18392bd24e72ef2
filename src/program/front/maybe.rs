//! An item that some rows lack.

use super::{Choice, Expr, IntoExpr, Value};

/// An item that may be missing, as an empty row's minimum is: a program's `Option`.
///
/// A histogram leaves the missing out, and so does [`eval`](crate::Program::eval). To keep a value for
/// every row, use [`unwrap_or`](Self::unwrap_or), and [`is_some`](Self::is_some) for a mask.
///
/// ```
/// # use serrate::*;
/// let rain = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![], vec![4]])?;
/// let p = Program::new(rain.device());
/// let wettest = p.zip(&rain).max();
/// let (found, filled) = p.eval((wettest, wettest.unwrap_or(-1)))?;
/// assert_eq!((found.to_vec()?, filled.to_vec()?), (vec![5, 4], vec![5, -1, 4]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a program works out only what is passed to `eval`"]
pub struct Maybe<I> {
    pub(in crate::program) present: Expr<bool>,
    pub(in crate::program) item: I,
}

impl Expr<bool> {
    /// The item where this holds, and nothing elsewhere.
    pub fn then<I>(self, item: I) -> Maybe<I> {
        Maybe { present: self, item }
    }
}

impl<T: Value> Expr<T> {
    /// This value where the condition holds, and nothing elsewhere.
    pub fn only_if(self, condition: Expr<bool>) -> Maybe<Self> {
        condition.then(self)
    }
}

impl<I> Maybe<I> {
    /// Whether the item is there.
    pub fn is_some(&self) -> Expr<bool> {
        self.present
    }

    /// Whether the item is missing.
    pub fn is_none(&self) -> Expr<bool> {
        !self.present
    }

    /// Whether the item is there, and passes a test.
    pub fn is_some_and(self, test: impl FnOnce(I) -> Expr<bool>) -> Expr<bool> {
        self.present & test(self.item)
    }

    /// Something made of the item, where that is there.
    pub fn map<J>(self, map: impl FnOnce(I) -> J) -> Maybe<J> {
        self.present.then(map(self.item))
    }

    /// As [`map`](Self::map), for something that may be missing too.
    pub fn and_then<J>(self, map: impl FnOnce(I) -> Maybe<J>) -> Maybe<J> {
        let next = map(self.item);
        (self.present & next.present).then(next.item)
    }

    /// Both items, where both are there.
    pub fn zip<J>(self, other: Maybe<J>) -> Maybe<(I, J)> {
        self.and_then(|item| other.map(|other| (item, other)))
    }

    /// The item, where the condition holds too. That is tested first.
    pub fn only_if(self, condition: Expr<bool>) -> Self {
        (condition & self.present).then(self.item)
    }

    /// The item, where it passes a test.
    pub fn filter(self, test: impl FnOnce(I) -> Expr<bool>) -> Self
    where
        I: Clone,
    {
        self.and_then(|item| test(item.clone()).then(item))
    }

    /// This item, or where it is missing the other.
    pub fn or(self, other: Self) -> Self
    where
        I: Choice,
    {
        (self.present | other.present).then(self.present.choose(self.item, other.item))
    }
}

impl<T: Value> Maybe<Expr<T>> {
    /// The value, or where it is missing the fill.
    #[track_caller]
    pub fn unwrap_or(self, fill: impl IntoExpr<T>) -> Expr<T> {
        self.present.select(self.item, fill)
    }
}

impl<I: Choice> Choice for Maybe<I> {
    fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self {
        let present = condition.choose(if_true.present, otherwise.present);
        present.then(condition.choose(if_true.item, otherwise.item))
    }
}
