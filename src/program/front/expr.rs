//! A value inside a program.

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use crate::Number;
use crate::ops::Function;
use crate::program::builder::Builder;
use crate::program::dag::Id;

/// What an [`Expr`] can hold: a [`Number`], or `bool` for a condition.
#[diagnostic::on_unimplemented(
    message = "a program's values are numbers and `bool`s, not `{Self}`"
)]
pub trait Value: Copy + sealed::Value {
    /// Its type in an array. A condition leaves a program as a mask.
    type Stored: Number + From<Self>;
}

impl<T: Number> Value for T {
    type Stored = T;
}

impl Value for bool {
    type Stored = u8;
}

/// A value that a [`Program`](crate::Program) works out, once for each row or for each item.
///
/// It is `Copy`, and has Rust's operators, with a number allowed on either side. Its functions give
/// what the arrays' methods of the same names do. Rust's `<` and `==` must give a `bool` at once, so
/// compare with [`less`](Self::less) and its kin, and combine conditions with `&`, `|` and `!`.
///
/// ```
/// # use serrate::*;
/// let sides = DeviceVector::from_slice(&Device::best()?, &[3.0f32, 0.5])?;
/// let p = Program::new(sides.device());
/// let x = p.per_row(&sides);
/// assert_eq!(p.eval(x.less(1.0).select(0.0, (x * x + 16.0).sqrt()))?.to_vec()?, [5.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "a program works out only what is passed to `eval`"]
pub struct Expr<T> {
    builder: u64,
    id: Id,
    /// Not `Send`, since its builder is found through a thread-local.
    marker: PhantomData<*const T>,
}

/// An [`Expr<T>`], or a `T`. The number is an argument of the kernel, so changing it compiles nothing.
#[diagnostic::on_unimplemented(
    message = "expected an `Expr<{T}>` or a `{T}`, found `{Self}`",
    note = "types never change by themselves in a program: use `.cast::<{T}>()`",
    note = "a `Maybe` gives its value through `unwrap_or` or `map`, and a sequence through a reduction"
)]
pub trait IntoExpr<T>: Copy + sealed::IntoExpr<T> {}

impl<T: Value> IntoExpr<T> for T {}
impl<T: Value> IntoExpr<T> for Expr<T> {}

pub(in crate::program) mod sealed {
    use super::*;

    pub trait Value {}
    impl<T: Number> Value for T {}
    impl Value for bool {}

    pub trait IntoExpr<T> {
        #[track_caller]
        fn node(self, builder: &Builder) -> Id;
    }

    impl<T: super::Value> IntoExpr<T> for T {
        fn node(self, builder: &Builder) -> Id {
            builder.scalar(T::Stored::from(self))
        }
    }

    impl<T: super::Value> IntoExpr<T> for Expr<T> {
        fn node(self, builder: &Builder) -> Id {
            self.id(builder)
        }
    }
}

impl<T: Value> Expr<T> {
    pub(in crate::program) fn new(builder: &Builder, id: Id) -> Self {
        debug_assert_eq!(builder.dag.dtype(id), T::Stored::DTYPE);
        Self { builder: builder.number, id, marker: PhantomData }
    }

    pub(in crate::program) fn id(self, builder: &Builder) -> Id {
        builder.admit(self.builder, self.id, T::Stored::DTYPE)
    }

    /// `None` if its program has been dropped.
    pub(in crate::program) fn builder(self) -> Option<Rc<Builder>> {
        Builder::numbered(self.builder)
    }

    /// Makes another value of the same program from this one's node. If the program has been
    /// dropped, the result is a dummy that no other program accepts.
    pub(in crate::program) fn derive<U: Value>(
        self,
        make: impl FnOnce(&Builder, Id) -> Id,
    ) -> Expr<U> {
        match self.builder() {
            Some(builder) => Expr::new(&builder, make(&builder, self.id(&builder))),
            None => Expr { builder: self.builder, id: self.id, marker: PhantomData },
        }
    }

    /// An operand as a value of the same program.
    #[track_caller]
    pub(in crate::program) fn operand<U: Value>(self, operand: impl IntoExpr<U>) -> Expr<U> {
        match self.builder() {
            Some(builder) => Expr::new(&builder, operand.node(&builder)),
            None => self.derive(|_, id| id),
        }
    }

    pub(super) fn unary<U: Value>(self, function: Function) -> Expr<U> {
        self.derive(|builder, a| builder.apply(function, [a; 3]))
    }

    pub(super) fn binary<U: Value>(self, function: Function, other: Self) -> Expr<U> {
        self.derive(|builder, a| builder.apply(function, [a, other.id(builder), a]))
    }

    pub(super) fn ternary(self, function: Function, b: Self, c: Self) -> Self {
        self.derive(|builder, a| builder.apply(function, [a, b.id(builder), c.id(builder)]))
    }

    /// As Rust's `as`. A condition gives 1 or 0.
    pub fn cast<U: Number>(self) -> Expr<U> {
        self.derive(|builder, value| builder.dag.cast(value, U::DTYPE))
    }
}

impl Expr<bool> {
    /// One of two values. Only the chosen one can give an error. [`choose`](Self::choose) takes tuples.
    #[track_caller]
    pub fn select<T: Value>(
        self,
        if_true: impl IntoExpr<T>,
        otherwise: impl IntoExpr<T>,
    ) -> Expr<T> {
        let (if_true, otherwise) = (self.operand(if_true), self.operand(otherwise));
        self.derive(|builder, condition| {
            builder.dag.select(condition, if_true.id(builder), otherwise.id(builder))
        })
    }
}

impl<T: Value> fmt::Debug for Expr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr<{}>({})", std::any::type_name::<T>(), self.id.number())
    }
}
