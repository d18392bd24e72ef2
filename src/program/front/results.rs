//! What a program can be asked for.

use self::sealed::{Ask, Deferred};
use super::{Expr, Maybe, Sequence, Value};
use crate::program::request::Request;
use crate::{DeviceVector, Number, RaggedDeviceArray, Result};

/// What [`Program::eval`](crate::Program::eval) takes.
///
/// | Asked for | Gives |
/// | --- | --- |
/// | An [`Expr`] | A vector with its value in each row |
/// | A [`Maybe`] of one | A vector of those that are there. It waits to learn their number |
/// | A [`Sequence`] of them, or a reference to one | A ragged array. It waits to learn the row lengths, unless they are a ragged input's |
/// | A [`Filling`](crate::program::Filling) | A [`Histogram`](crate::Histogram) |
/// | A tuple or an array of these | All of them, from one pass |
#[diagnostic::on_unimplemented(
    message = "a program cannot give `{Self}` as a result",
    note = "a result has one number for each item: `map` to it, and pass several results as a tuple"
)]
pub trait Results: Ask<<Self as Results>::Output> {
    /// What it gives.
    type Output;
}

pub(in crate::program) mod sealed {
    use super::*;

    /// Takes a result out of its request, once that has run.
    pub type Deferred<T> = Box<dyn FnOnce(&mut Request) -> Result<T>>;

    pub trait Ask<Output> {
        fn ask(self, request: &mut Request) -> Result<Deferred<Output>>;
    }
}

impl<T: Value> Results for Expr<T> {
    type Output = DeviceVector<T::Stored>;
}

impl<T: Value> Ask<DeviceVector<T::Stored>> for Expr<T> {
    fn ask(self, request: &mut Request) -> Result<Deferred<DeviceVector<T::Stored>>> {
        let values = request.per_row(self.id(&request.builder), request.builder.dag.always())?;
        Ok(Box::new(|_| Ok(DeviceVector::from_buffer(values))))
    }
}

impl<T: Value> Results for Maybe<Expr<T>> {
    type Output = DeviceVector<T::Stored>;
}

impl<T: Value> Ask<DeviceVector<T::Stored>> for Maybe<Expr<T>> {
    fn ask(self, request: &mut Request) -> Result<Deferred<DeviceVector<T::Stored>>> {
        let (present, value) = (self.present.id(&request.builder), self.item.id(&request.builder));
        let (mask, values) = request.where_present(present, value)?;
        Ok(Box::new(move |_| DeviceVector::from_buffer(values).filter(&mask)))
    }
}

impl<T: Value> Results for &Sequence<'_, Expr<T>> {
    type Output = RaggedDeviceArray<T::Stored>;
}

impl<T: Value> Ask<RaggedDeviceArray<T::Stored>> for &Sequence<'_, Expr<T>> {
    fn ask(self, request: &mut Request) -> Result<Deferred<RaggedDeviceArray<T::Stored>>> {
        let builder = &self.walk.builder;
        request.expect_own(builder)?;
        let (items, value) = self.walk.items(|position| (self.item)(position).id(builder));
        debug_assert_eq!(builder.dag.dtype(value), T::Stored::DTYPE);
        let number = request.ragged(items, value)?;
        Ok(Box::new(move |request| {
            let (values, offsets) = request.take_ragged(number);
            RaggedDeviceArray::from_parts(DeviceVector::from_buffer(values), offsets)
        }))
    }
}

impl<T: Value> Results for Sequence<'_, Expr<T>> {
    type Output = RaggedDeviceArray<T::Stored>;
}

impl<T: Value> Ask<RaggedDeviceArray<T::Stored>> for Sequence<'_, Expr<T>> {
    fn ask(self, request: &mut Request) -> Result<Deferred<RaggedDeviceArray<T::Stored>>> {
        (&self).ask(request)
    }
}

impl<R: Results<Output: 'static>, const N: usize> Results for [R; N] {
    type Output = [R::Output; N];
}

impl<R: Results<Output: 'static>, const N: usize> Ask<[R::Output; N]> for [R; N] {
    fn ask(self, request: &mut Request) -> Result<Deferred<[R::Output; N]>> {
        let all = self.into_iter().map(|result| result.ask(request)).collect::<Result<Vec<_>>>()?;
        Ok(Box::new(|request| {
            let all =
                all.into_iter().map(|deferred| deferred(request)).collect::<Result<Vec<_>>>()?;
            Ok(all.try_into().ok().expect("there are as many"))
        }))
    }
}

macro_rules! tuples {
    ($($result:ident $field:tt)*) => {
        impl<$($result: Results<Output: 'static>),*> Results for ($($result,)*) {
            type Output = ($($result::Output,)*);
        }

        impl<$($result: Results<Output: 'static>),*> Ask<($($result::Output,)*)> for ($($result,)*) {
            fn ask(self, request: &mut Request) -> Result<Deferred<($($result::Output,)*)>> {
                let all = ($(self.$field.ask(request)?,)*);
                Ok(Box::new(|request| Ok(($((all.$field)(request)?,)*))))
            }
        }
    };
}
for_each_tuple!(tuples);
