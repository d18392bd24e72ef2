//! Giving a program its inputs.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::columns::{Columns, Input};
use super::{Expr, Sequence};
use crate::error::expect_count;
use crate::program::builder::{Builder, Cause, Extent};
use crate::program::dag::Id;
use crate::program::inputs::RowAt;
use crate::program::walk::Walk;
use crate::rows::{Rows, Shape};
use crate::{DType, Error, Integer, Number, Offsets, Program, Result, VectorRef};

/// A vector that a program reads by index, from [`Program::lookup`].
#[derive(Clone, Copy, Debug)]
pub struct Lookup<T: Number> {
    base: Expr<u64>,
    length: Expr<u64>,
    made_at: &'static Location<'static>,
    marker: PhantomData<T>,
}

impl<T: Number> Lookup<T> {
    /// The value at an index. One out of range is an error, so the program waits once to check.
    pub fn at(self, index: Expr<impl Integer>) -> Expr<T> {
        index.cast::<u64>().derive(|builder, index| {
            let valid = builder.dag.less(index, self.length.id(builder));
            let value = builder.dag.load(T::DTYPE, self.base.id(builder), index, valid);
            builder.checked(
                value,
                valid,
                Cause::OutOfRange { call: "lookup", at: Some(self.made_at) },
            )
        })
    }

    /// The same, but missing if the index is out of range, which needs no wait.
    pub fn get(self, index: Expr<impl Integer>) -> super::Maybe<Expr<T>> {
        let index = index.cast::<u64>();
        let valid = index.less(self.length);
        valid.then(index.derive(|builder, index| {
            builder.dag.load(T::DTYPE, self.base.id(builder), index, valid.id(builder))
        }))
    }
}

impl<'a> Program<'a> {
    /// The elements of each row of an array. For a tuple or an array of arrays, each item has an
    /// element of each, and it waits to compare their row lengths unless they share their offsets.
    #[track_caller]
    pub fn zip<C: Columns<'a>>(&self, columns: C) -> Sequence<'static, C::Item> {
        let builder = &self.builder;
        let arrays = self.admit_all("zip", &columns, |array| self.expect_rows(array));
        let Extent { begin, length, .. } = builder.extent_of(&arrays[0].0.shape);
        let walk = Walk::line(builder, length, length);
        elements(walk, &arrays, builder.own_row(), [begin, length], C::item)
    }

    /// For [`Nested`](crate::Nested) rows: in each row, the inner rows that `outer` gives it, each a
    /// sequence of its elements. `inner` is as for [`zip`](Self::zip).
    #[track_caller]
    pub fn zip_nested<C: Columns<'a>>(
        &self,
        outer: &'a Offsets,
        inner: C,
    ) -> Sequence<'static, Sequence<'static, C::Item>> {
        let builder = self.builder.clone();
        let arrays = self.admit_all("zip_nested", &inner, |array| {
            builder.device.expect_same(outer.device())?;
            builder.expect_to_fit(array, Some(outer.rows()))?;
            expect_count!(RowCount, outer.elements(), array.shape.rows())
        });
        let outer = builder.extent_of(&Shape::Ragged(outer.clone()));
        let bound = builder.elements_within(&outer, &arrays[0].0.shape).length;
        let (walk, item): (_, MakeItem<C::Item>) =
            (Walk::line(&builder, outer.length, outer.length), C::item);
        let inner_row = move |position: &[Id]| {
            let (dag, position) = (&builder.dag, position[0]);
            let row = RowAt {
                number: dag.add(outer.begin, position),
                exists: dag.less(position, outer.length),
            };
            let span @ [_, length] = builder.span_of(&arrays[0].0.shape, row);
            elements(Walk::line(&builder, length, bound), &arrays, row, span, item)
        };
        Sequence::new(walk, Rc::new(inner_row))
    }

    /// Each row's own value, from a vector that has one for each.
    #[track_caller]
    pub fn per_row<T: Input>(&self, values: &'a VectorRef<T>) -> Expr<T::Value> {
        let (builder, dag) = (&self.builder, &self.builder.dag);
        self.admit("per_row", None, builder.expect_to_fit(values.placement(), Some(values.len())));
        let base = builder.scalar(values.address());
        Expr::new(builder, dag.load(T::Value::DTYPE, base, dag.row(), dag.always()))
    }

    /// A vector of any length, in which every row can look values up.
    #[track_caller]
    pub fn lookup<T: Input>(&self, values: &'a VectorRef<T>) -> Lookup<T::Value> {
        self.admit("lookup", None, self.builder.expect_to_fit(values.placement(), None));
        let (base, length) = (self.scalar(values.address()), self.scalar(values.len() as u64));
        Lookup { base, length, made_at: Location::caller(), marker: PhantomData }
    }

    /// Lists the arrays of `columns`. Records an error unless each `fits` and all have the same row
    /// lengths.
    #[track_caller]
    fn admit_all(
        &self,
        call: &str,
        columns: &impl Columns<'a>,
        fits: impl Fn(&Rows) -> Result<()>,
    ) -> Vec<(Rows, DType)> {
        let mut arrays = Vec::new();
        columns.list(&mut arrays);
        for (number, (array, _)) in arrays.iter().enumerate() {
            let fits = fits(array)
                .and_then(|()| arrays[0].0.shape.expect_same(&array.shape, &self.builder.device));
            self.admit(call, (arrays.len() > 1).then_some(number), fits);
        }
        arrays
    }

    fn expect_rows(&self, array: &Rows) -> Result<()> {
        if let Some(rows) = self.builder.rows.get() {
            let advice = "to use a vector's values one to a row, pass it to `per_row`";
            Shape::Uniform { rows, width: 0 }.refuse_one_per_row(&array.shape, advice)?;
        }
        self.builder.expect_to_fit(array, Some(array.shape.rows()))
    }

    /// Records an error, with the name of the input that caused it.
    #[track_caller]
    fn admit(&self, call: &str, number: Option<usize>, fits: Result<()>) {
        let at = Location::caller();
        self.builder.record_error(fits.map_err(|cause| {
            let array = number
                .map_or("the array".into(), |number| format!("array {number}, counting from 0,"));
            Error::BadInput {
                input: format!("{array} of the `{call}` at {at}"),
                cause: cause.into(),
            }
        }));
    }
}

/// Makes an item of a value from each array.
type MakeItem<I> = fn(&Builder, &mut dyn Iterator<Item = Id>) -> I;

/// The sequence of a row's elements in some arrays. The row has this span in each.
fn elements<I: 'static>(
    walk: Walk<'static>,
    arrays: &[(Rows, DType)],
    row: RowAt,
    span: [Id; 2],
    item: MakeItem<I>,
) -> Sequence<'static, I> {
    let builder = walk.builder.clone();
    let readers: Vec<_> =
        arrays.iter().map(|(array, dtype)| builder.reader(array, *dtype, row, span)).collect();
    // A program asks for the same item many times, and the graph is rebuilt at each run, so the
    // loads are memoised.
    let known = RefCell::new(FxHashMap::<Id, Vec<Id>>::default());
    let at = move |position: &[Id]| {
        let load = || readers.iter().map(|reader| reader.at(&builder.dag, position[0])).collect();
        let mut known = known.borrow_mut();
        item(&builder, &mut known.entry(position[0]).or_insert_with(load).iter().copied())
    };
    Sequence::new(walk, Rc::new(at))
}
