//! Counting and finding a sequence's items.

use std::panic::Location;

use super::{Expr, IntoExpr, Maybe, Sequence};
use crate::program::builder::Cause;
use crate::program::dag::{Id, Reduction};
use crate::program::walk::Found;
use crate::{Integer, Number};

impl<'f, I: 'f> Sequence<'f, I> {
    /// The number of items. Before any filter, that is the row's length.
    pub fn count(&self) -> Expr<u64> {
        Expr::new(self.builder(), self.walk.count())
    }

    /// Whether some item passes a test. None of no items does.
    pub fn any(&self, test: impl Fn(I) -> Expr<bool>) -> Expr<bool> {
        let passing = self.walk.filtered(|position| test((self.item)(position)).id(self.builder()));
        Expr::new(self.builder(), passing.has_any())
    }

    /// Whether every item passes a test. All of no items do.
    pub fn all(&self, test: impl Fn(I) -> Expr<bool>) -> Expr<bool> {
        !self.any(|item| !test(item))
    }

    /// The item with the least key: the first whose key is NaN, or else the first of equals.
    pub fn min_by_key<K: Number>(&self, key: impl Fn(I) -> Expr<K>) -> Maybe<I> {
        self.found(self.walk.best(Reduction::Least, |at| key((self.item)(at)).id(self.builder())))
    }

    /// The item with the greatest key, by the same rules.
    pub fn max_by_key<K: Number>(&self, key: impl Fn(I) -> Expr<K>) -> Maybe<I> {
        self.found(
            self.walk.best(Reduction::Greatest, |at| key((self.item)(at)).id(self.builder())),
        )
    }

    /// The first item, if there is any.
    pub fn first(&self) -> Maybe<I> {
        self.found(self.walk.first())
    }

    /// The last item, if there is any.
    pub fn last(&self) -> Maybe<I> {
        self.found(self.walk.last())
    }

    /// The item after this many others, if there are so many.
    ///
    /// ```
    /// # use serrate::*;
    /// let neighbours = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1u32, 2], vec![], vec![0]])?;
    /// let p = Program::new(neighbours.device());
    /// let of_node = p.zip(&neighbours);
    /// let sampled = of_node.nth((p.random::<f64>(7) * of_node.count().cast::<f64>()).cast::<u64>());
    /// let next = p.eval(sampled.unwrap_or(p.row_number().cast::<u32>()))?.to_vec()?;
    /// assert!(next == [1, 1, 0] || next == [2, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn nth(&self, position: impl IntoExpr<u64>) -> Maybe<I> {
        self.found(self.walk.nth(self.scalar(position).id(self.builder())))
    }

    /// The item at a position that should exist, unless it is -1, as a missing
    /// [`Position`](crate::Position) is. Any other is an error, so the program waits once to check.
    #[track_caller]
    pub fn at(&self, position: Expr<impl Integer>) -> Maybe<I> {
        self.checked_nth(position.cast(), Some(Location::caller()))
    }

    pub(in crate::program) fn checked_nth(
        &self,
        position: Expr<u64>,
        at: Option<&'static Location<'static>>,
    ) -> Maybe<I> {
        let (builder, dag) = (self.builder(), &self.builder().dag);
        let position = position.id(builder);
        let found = self.walk.nth(position);
        let is_missing = dag.equal(position, dag.u64(u64::MAX));
        let cause = Cause::OutOfRange { call: "at", at };
        let present = builder.checked(found.present, dag.bitor(is_missing, found.present), cause);
        self.found(Found { present, ..found })
    }

    pub(in crate::program) fn found(&self, Found { position, present }: Found) -> Maybe<I> {
        Expr::new(self.builder(), present).then((self.item)(&position))
    }
}

impl<'f, T: Number> Sequence<'f, Expr<T>> {
    /// The least value, or NaN if there is one.
    pub fn min(&self) -> Maybe<Expr<T>> {
        self.extreme(Reduction::Minimum)
    }

    /// The greatest value, or NaN if there is one.
    pub fn max(&self) -> Maybe<Expr<T>> {
        self.extreme(Reduction::Maximum)
    }

    fn extreme(&self, reduction: Reduction) -> Maybe<Expr<T>> {
        let extreme = Expr::new(self.builder(), self.fold(reduction, |value| value));
        Expr::new(self.builder(), self.walk.has_any()).then(extreme)
    }

    pub(super) fn fold(&self, reduction: Reduction, map: impl FnOnce(Id) -> Id) -> Id {
        self.walk.fold(reduction, |position| map((self.item)(position).id(self.builder())))
    }
}
