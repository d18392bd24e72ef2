//! Filling a histogram from a program.

use std::marker::PhantomData;
use std::rc::Rc;

use super::any::cells;
use super::weights::Format;
use super::{AnyHistogram, Bins, EXTRA_SLOTS, Histogram};
use crate::program::Results;
use crate::program::builder::{Builder, FOREIGN_VALUE};
use crate::program::dag::{Action, Domain, Id};
use crate::program::front::{Ask, Deferred};
use crate::program::request::Request;
use crate::{DType, Error, Expr, Maybe, Number, Result, Sequence};

/// The bins for a [`HistogramEntry`]: `&Bins` for one axis, and `(&Bins, &Bins)` for two.
#[diagnostic::on_unimplemented(
    message = "a histogram of {AXES} values takes as many `&Bins`, not `{Self}`"
)]
pub trait Axes<const AXES: usize>: sealed::Axes<AXES> {}

impl Axes<1> for &Bins {}
impl Axes<2> for (&Bins, &Bins) {}

/// What can go in a histogram: a value, a tuple of two, or either of those [`Weighted`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go in a histogram with {AXES} axes",
    note = "`map` to a value for one `&Bins`, or to a tuple of two for `(&Bins, &Bins)`"
)]
pub trait HistogramEntry<const AXES: usize>: sealed::HistogramEntry<AXES> + Sized {
    /// What the histogram holds: `u64`, or for weights the type of their mean.
    type Total: Number;

    /// A histogram with this entry for each row.
    fn histogram(self, axes: impl Axes<AXES>) -> Filling<Self::Total, AXES> {
        self.first().derive::<bool>(|builder, _| builder.dag.always()).then(self).histogram(axes)
    }
}

/// An entry, and the weight that it adds to its bin in place of one.
#[derive(Clone, Copy, Debug)]
pub struct Weighted<E, W: Number>(pub E, pub Expr<W>);

/// A histogram that [`eval`](crate::Program::eval) is to fill.
#[must_use = "a program works out only what is passed to `eval`"]
pub struct Filling<T, const AXES: usize = 1> {
    axes: [Bins; AXES],
    /// `None` if its program has been dropped.
    entries: Option<(Rc<Builder>, Entries)>,
    marker: PhantomData<T>,
}

pub struct Entries {
    domain: Domain,
    cell: Id,
    weight: Option<Id>,
}

mod sealed {
    use super::*;

    pub trait Axes<const AXES: usize> {
        fn to_bins(self) -> [Bins; AXES];
    }

    impl Axes<1> for &Bins {
        fn to_bins(self) -> [Bins; 1] {
            [self.clone()]
        }
    }

    impl Axes<2> for (&Bins, &Bins) {
        fn to_bins(self) -> [Bins; 2] {
            [self.0.clone(), self.1.clone()]
        }
    }

    pub trait HistogramEntry<const AXES: usize> {
        /// Any one of its values, through which to find its program.
        fn first(&self) -> Expr<f64>;
        fn coordinates(&self, builder: &Builder) -> [Id; AXES];
        fn weight(&self, _: &Builder) -> Option<Id> {
            None
        }
    }

    impl<T: Number> HistogramEntry<1> for Expr<T> {
        fn first(&self) -> Expr<f64> {
            self.cast()
        }

        fn coordinates(&self, builder: &Builder) -> [Id; 1] {
            [self.id(builder)]
        }
    }

    impl<T: Number, U: Number> HistogramEntry<2> for (Expr<T>, Expr<U>) {
        fn first(&self) -> Expr<f64> {
            self.0.cast()
        }

        fn coordinates(&self, builder: &Builder) -> [Id; 2] {
            [self.0.id(builder), self.1.id(builder)]
        }
    }

    impl<E: HistogramEntry<AXES>, W: Number, const AXES: usize> HistogramEntry<AXES>
        for Weighted<E, W>
    {
        fn first(&self) -> Expr<f64> {
            self.0.first()
        }

        fn coordinates(&self, builder: &Builder) -> [Id; AXES] {
            self.0.coordinates(builder)
        }

        fn weight(&self, builder: &Builder) -> Option<Id> {
            Some(self.1.cast::<W::Real>().id(builder))
        }
    }
}

impl<T: Number> HistogramEntry<1> for Expr<T> {
    type Total = u64;
}

impl<T: Number, U: Number> HistogramEntry<2> for (Expr<T>, Expr<U>) {
    type Total = u64;
}

impl<E: HistogramEntry<AXES, Total = u64>, W: Number, const AXES: usize> HistogramEntry<AXES>
    for Weighted<E, W>
{
    type Total = W::Real;
}

impl<I> Maybe<I> {
    /// A histogram of the entries that are there.
    pub fn histogram<const AXES: usize>(self, axes: impl Axes<AXES>) -> Filling<I::Total, AXES>
    where
        I: HistogramEntry<AXES>,
    {
        let axes = axes.to_bins();
        let entries = self.present.builder().map(|builder| {
            let domain = Domain { nest: None, condition: self.present.id(&builder) };
            let entries = Entries::of(&builder, domain, &self.item, &axes);
            (builder, entries)
        });
        Filling { axes, entries, marker: PhantomData }
    }
}

impl<I> Sequence<'_, I> {
    /// A histogram of every item of every row.
    pub fn histogram<const AXES: usize>(&self, axes: impl Axes<AXES>) -> Filling<I::Total, AXES>
    where
        I: HistogramEntry<AXES>,
    {
        let (builder, axes) = (self.walk.builder.clone(), axes.to_bins());
        let entries =
            self.walk.visit(|at, domain| Entries::of(&builder, domain, &(self.item)(at), &axes));
        Filling { axes, entries: Some((builder, entries)), marker: PhantomData }
    }
}

impl Entries {
    pub fn new(
        builder: &Builder,
        domain: Domain,
        coordinates: &[Id],
        weight: Option<Id>,
        axes: &[Bins],
    ) -> Self {
        let dag = &builder.dag;
        let cell = (1..axes.len()).fold(axes[0].slot(builder, coordinates[0]), |cell, axis| {
            let line =
                dag.mul(cell, builder.new_argument((axes[axis].count() + EXTRA_SLOTS) as u64));
            dag.add(line, axes[axis].slot(builder, coordinates[axis]))
        });
        Self { domain, cell, weight }
    }

    fn of<const AXES: usize>(
        builder: &Builder,
        domain: Domain,
        entry: &impl HistogramEntry<AXES>,
        axes: &[Bins; AXES],
    ) -> Self {
        Self::new(builder, domain, &entry.coordinates(builder), entry.weight(builder), axes)
    }

    /// A histogram with the entries' own axes, which the request fills. Keep it until the run.
    pub fn fill(
        self,
        request: &mut Request,
        axes: Vec<Bins>,
        total: DType,
    ) -> Result<AnyHistogram> {
        let (Self { domain, cell, weight }, builder) = (self, request.builder.clone());
        let (dag, histogram) = (&builder.dag, AnyHistogram::new(&builder.device, axes, total)?);
        let base = request.output(histogram.tallies.address());
        let mut add = |domain, at, amount| {
            // SAFETY: the histogram is new, and has every word of every cell. It lasts as long as its request.
            unsafe { request.write(Action::Tally, domain, [base, at], amount) };
        };
        if let Some((format, weight)) = Format::of(total).zip(weight) {
            let cells = builder.new_argument(cells(histogram.axes()) as u64);
            for addend in format.addends(dag, weight) {
                let domain =
                    Domain { condition: dag.and(domain.condition, addend.condition), ..domain };
                add(domain, dag.add(dag.mul(addend.word, cells), cell), addend.amount);
            }
        } else {
            add(domain, cell, dag.u64(1));
        }
        Ok(histogram)
    }
}

impl<T: Number, const AXES: usize> Results for Filling<T, AXES> {
    type Output = Histogram<T, AXES>;
}

impl<T: Number, const AXES: usize> Ask<Histogram<T, AXES>> for Filling<T, AXES> {
    fn ask(self, request: &mut Request) -> Result<Deferred<Histogram<T, AXES>>> {
        let gone = Error::BadProgram { reason: FOREIGN_VALUE };
        let (builder, entries) = self.entries.ok_or(gone)?;
        request.expect_own(&builder)?;
        let any = entries.fill(request, self.axes.into(), T::DTYPE)?;
        Ok(Box::new(|_| Ok(Histogram { any, marker: PhantomData })))
    }
}

impl<T, const AXES: usize> std::fmt::Debug for Filling<T, AXES> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Filling").field(&self.axes).finish()
    }
}
