//! Row programs, which [`Program`] teaches. The types that most of them name are also at the crate's root.

/// Calls a macro with the type parameters and field numbers of each tuple of 2 to 12.
macro_rules! for_each_tuple {
    ($call:ident) => { for_each_tuple!($call [A 0] B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 M 11); };
    ($call:ident [$($done:tt)*]) => {};
    ($call:ident [$($done:tt)*] $name:ident $field:tt $($rest:tt)*) => {
        $call!($($done)* $name $field);
        for_each_tuple!($call [$($done)* $name $field] $($rest)*);
    };
}

mod builder;
mod dag;
mod front;
mod fused;
mod histogram;
mod inputs;
mod pass;
mod plan;
mod request;
mod stepwise;
mod terms;
mod walk;

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use self::builder::Builder;
pub use self::front::{
    Choice, Columns, Expr, Input, IntoExpr, Lookup, Maybe, Results, Sequence, Value,
};
pub use self::histogram::{
    AnyHistogram, Axes, Binned, Bins, Filling, Histogram, HistogramEntry, Weighted,
};
pub use self::plan::Plan;
use self::request::Request;
pub use self::terms::{Each, Kind, Outcome, Summary, Term, Wanted};
use crate::{Device, Result};

#[doc = include_str!("../../docs/programs.md")]
pub struct Program<'a> {
    builder: Rc<Builder>,
    first_row: u64,
    may_fuse: bool,
    /// It borrows its inputs, and can be given more through `&self`.
    inputs: PhantomData<Cell<&'a ()>>,
}

impl Program<'_> {
    /// A program with no inputs yet. The first one fixes its number of rows.
    pub fn new(device: &Device) -> Self {
        Self { builder: Builder::new(device), first_row: 0, may_fuse: true, inputs: PhantomData }
    }

    /// Numbers its rows from here on, so that a batch draws the random numbers that the whole would.
    #[must_use]
    pub fn with_first_row(self, first_row: usize) -> Self {
        Self { first_row: first_row as u64, ..self }
    }

    /// Never fuses. That is far slower on a GPU, but has nothing to compile.
    #[must_use]
    pub fn step_by_step(self) -> Self {
        Self { may_fuse: false, ..self }
    }

    /// The same value in every row. Operators and functions take plain numbers as they are.
    #[track_caller]
    pub fn scalar<T: Value>(&self, value: T) -> Expr<T> {
        Expr::new(&self.builder, self.builder.scalar(T::Stored::from(value)))
    }

    /// Each row's number.
    pub fn row_number(&self) -> Expr<u64> {
        let dag = &self.builder.dag;
        Expr::new(&self.builder, dag.add(dag.row(), self.builder.scalar(self.first_row)))
    }

    /// Works some [`Results`] out together. [`Plan::waits`] says whether it waits.
    ///
    /// # Errors
    /// [`BadInput`](crate::Error::BadInput) or [`BadProgram`](crate::Error::BadProgram) for the first
    /// mistake in building it. Then, for the first row that has one,
    /// [`Overflow`](crate::Error::Overflow), [`DivisionByZero`](crate::Error::DivisionByZero) or
    /// [`OutOfRangeInProgram`](crate::Error::OutOfRangeInProgram).
    pub fn eval<R: Results>(&self, results: R) -> Result<R::Output> {
        let mut request = Request::new(&self.builder, self.may_fuse)?;
        let deferred = results.ask(&mut request)?;
        request.run()?;
        deferred(&mut request)
    }

    /// How [`eval`](Self::eval) would go about it. Nothing is compiled or run.
    ///
    /// ```
    /// # use serrate::*;
    /// let rain = RaggedDeviceArray::from_rows(&Device::cpu(), [[2.0f32, 5.0]])?;
    /// let p = Program::new(rain.device());
    /// let plan = p.plan(p.zip(&rain).mean())?;
    /// assert!(!plan.is_fused() && !plan.waits());
    /// assert!(plan.to_string().starts_with("Step by step, since the device is the CPU."));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn plan(&self, results: impl Results) -> Result<Plan> {
        let mut request = Request::new(&self.builder, self.may_fuse)?.without_rows();
        drop(results.ask(&mut request)?);
        request.plan()
    }
}

impl fmt::Debug for Program<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Builder { device, rows, .. } = &*self.builder;
        f.debug_struct("Program").field("device", device).field("rows", &rows.get()).finish()
    }
}
