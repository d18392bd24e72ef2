//! Elementwise operations: each result depends only on the values at its own place.

/// Declares a method and its twin that works in place, with an example made from `values => results`.
macro_rules! unary {
    ($(
        $(#[$doc:meta])*
        $name:ident, $in_place:ident = $function:ident: $values:expr => $results:expr;
    )*) => {$(
        $(#[$doc])*
        #[doc = example!($values, concat!(stringify!($name), "()"), $results)]
        pub fn $name(&self) -> Result<DeviceArray<T, L>> {
            self.mapped(Job::of::<T>(Function::$function, [self.input()]))
        }

        #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), in place.")]
        #[doc = example!(in place $values, concat!(stringify!($in_place), "()"), $results)]
        pub fn $in_place(&mut self) -> Result<()> {
            self.overwrite(Job::of::<T>(Function::$function, [self.input()]))
        }
    )*};
}

/// As `unary`, with an operand. `$order` puts this array and the operand in the function's order.
macro_rules! binary {
    ($(
        $(#[$doc:meta])*
        $name:ident, $in_place:ident = $function:ident, $order:ident:
        $values:expr, $operand:expr => $results:expr;
    )*) => {$(
        $(#[$doc])*
        #[doc = example!($values, concat!(stringify!($name), "(", stringify!($operand), ")"), $results)]
        pub fn $name(&self, other: impl Operand<T>) -> Result<DeviceArray<T, L>> {
            self.mapped(Job::of::<T>(Function::$function, $order(self.input(), other.input_for(self.rows()))))
        }

        #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), in place.")]
        #[doc = example!(in place $values, concat!(stringify!($in_place), "(", stringify!($operand), ")"), $results)]
        pub fn $in_place(&mut self, other: impl Operand<T>) -> Result<()> {
            self.overwrite(Job::of::<T>(Function::$function, $order(self.input(), other.input_for(self.rows()))))
        }
    )*};
}

macro_rules! example {
    (in place $values:expr, $call:expr, $results:expr) => {
        example!(@"mut ", $values, concat!("values.", $call, "?;\nlet results = values"), $results)
    };
    ($values:expr, $call:expr, $results:expr) => {
        example!(@"", $values, concat!("let results = values.", $call, "?"), $results)
    };
    (@$mutable:literal, $values:expr, $statements:expr, $results:expr) => {
        concat!(
            "\n```\n# use serrate::*;\nlet ",
            $mutable,
            "values = DeviceVector::from_slice(&Device::best()?, &",
            stringify!($values),
            ")?;\n",
            $statements,
            ".to_vec()?;\napprox::assert_abs_diff_eq!(results[..], ",
            stringify!($results),
            ", epsilon = 1e-3 as _);\n# Ok::<(), Error>(())\n```"
        )
    };
}

mod arithmetic;
mod bits;
mod cpu;
mod cuda;
mod divisor;
mod function;
mod masks;
mod maths;
mod operand;
mod operators;
mod series;
mod step;

pub use function::Function;
pub use operand::sealed::Input;
pub use operand::{Operand, PerColumn, PerRow};
pub use step::Step;

use crate::device::Kernel;
use crate::rows::{Rows, Shape};
use crate::{ArrayRef, DeviceArray, Element, Layout, Number, Result};

/// A function and its inputs, with their types erased so that each traversal is compiled once.
///
/// It does not borrow its inputs, so that one can also be the output. It must be run before the
/// public method that made it returns.
struct Job {
    /// Those that it does not take are scalars.
    inputs: [Input; 3],
    kernel: Kernel,
    /// A quicker one, for results that allow the widest stores.
    by_packs: Option<Kernel>,
    /// Tells the kernel what to do.
    option: u32,
    on_cpu: Box<cpu::Apply>,
    /// Whether the second input is an integer that must not be zero.
    divides: bool,
}

impl Job {
    /// A function of `T`s that gives a `T` or a mask.
    fn of<T: Number>(function: Function, inputs: impl IntoIterator<Item = Input>) -> Self {
        Step::Apply(function, T::DTYPE).job_with(
            padded::<T>(inputs),
            Box::new(move |inputs, out| function::apply::<T>(function, inputs, out)),
        )
    }

    fn cast<T: Number, U: Number>(input: Input) -> Self {
        Step::Cast { from: T::DTYPE, to: U::DTYPE }
            .job_with(padded::<T>([input]), Box::new(function::convert::<T, U>))
    }

    /// The inputs are a mask, and the `T`s for where it is set and where it is not.
    fn select<T: Number>(inputs: [Input; 3]) -> Self {
        Step::Select(T::DTYPE).job_with(inputs, Box::new(function::select::<T>))
    }

    /// # Safety
    /// `out` holds the function's type of result, and may be written. An input that shares memory
    /// with it is `out` itself. If it `is_new`, so may its padding be written.
    unsafe fn run(&self, out: &Rows, is_new: bool) -> Result<()> {
        self.inputs.iter().try_for_each(|input| input.expect_to_fit(out))?;
        if out.shape.elements() == 0 {
            return Ok(());
        }
        let shape = self.traversal(out);
        if self.divides {
            // SAFETY: it fits this shape.
            unsafe { divisor::refuse_zero(&self.inputs[1], &shape, out)? };
        }
        // SAFETY: the caller's promise, and every input fits this shape.
        unsafe {
            match out.device.gpu() {
                Some(gpu) => cuda::map(gpu, self, &shape, out, is_new)?,
                None => cpu::map(self, &shape, out),
            }
        }
        Ok(())
    }

    /// The shape to work through: one row if rows do not matter, and ragged if any array is.
    fn traversal(&self, out: &Rows) -> Shape {
        let arrays = || self.inputs.iter().filter_map(Input::array).chain([out]);
        let per_row = self.inputs.iter().any(|input| matches!(input, Input::PerRow(_)));
        if !per_row && arrays().all(|array| array.contiguous().is_some()) {
            return Shape::flat(out.shape.elements());
        }
        arrays().find(|array| matches!(array.shape, Shape::Ragged(_))).unwrap_or(out).shape.clone()
    }
}

fn padded<T: Number>(inputs: impl IntoIterator<Item = Input>) -> [Input; 3] {
    let mut inputs = inputs.into_iter();
    std::array::from_fn(|_| inputs.next().unwrap_or(Input::scalar(T::zero())))
}

fn in_order(array: Input, operand: Input) -> [Input; 2] {
    [array, operand]
}

fn swapped(array: Input, operand: Input) -> [Input; 2] {
    [operand, array]
}

impl<T: Element, L: Layout> ArrayRef<T, L> {
    fn input(&self) -> Input {
        Input::Array(self.placement().clone())
    }

    /// The job's results, which must be `U`s, in a new array of this shape.
    fn mapped<U: Element>(&self, job: Job) -> Result<DeviceArray<U, L>> {
        let out = self.allocate_like()?;
        // SAFETY: `out` is new, and holds `U`s.
        unsafe { job.run(out.placement(), true)? };
        Ok(out)
    }

    /// Replaces the values with the job's results, which must be `T`s.
    fn overwrite(&mut self, job: Job) -> Result<()> {
        // SAFETY: `self` is borrowed exclusively, so no operand can share its memory.
        unsafe { job.run(self.placement(), false) }
    }
}
