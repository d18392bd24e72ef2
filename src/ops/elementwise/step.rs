//! Elementwise operations on bare memory whose types are known only at run time.

use super::{Function, Input, Job, cpu, cuda, function};
use crate::device::{Buffer, host_slice_mut, kernels};
use crate::ops::with_type;
use crate::rows::{Rows, Shape, Starts};
use crate::{DType, Result};

#[derive(Clone, Copy)]
pub enum Step {
    Apply(Function, DType),
    Cast { from: DType, to: DType },
    Select(DType),
}

impl Step {
    /// The size of each input's values, and that of the results.
    pub fn bytes(self) -> ([usize; 3], usize) {
        match self {
            Self::Apply(function, dtype) => {
                ([dtype.bytes(); 3], if function.gives_mask() { 1 } else { dtype.bytes() })
            }
            Self::Cast { from, to } => ([from.bytes(); 3], to.bytes()),
            Self::Select(dtype) => ([1, dtype.bytes(), dtype.bytes()], dtype.bytes()),
        }
    }

    /// Works on the first `len` values of each. No integer divisor may be zero.
    ///
    /// # Safety
    /// Nothing else uses `out`, and all are on one device.
    pub unsafe fn run(self, inputs: [&Buffer; 3], out: &Buffer, len: usize) -> Result<()> {
        let (sizes, out_size) = self.bytes();
        assert!(
            (0..3).all(|k| len * sizes[k] <= inputs[k].bytes()) && len * out_size <= out.bytes()
        );
        let Some(gpu) = out.device().gpu().filter(|_| len > 0) else {
            if len > 0 {
                let inputs = std::array::from_fn(|k| &inputs[k].on_host()[..len * sizes[k]]);
                // SAFETY: the caller's promise, and it has these bytes.
                self.on_cpu(inputs, unsafe { host_slice_mut(out.address(), len * out_size) });
            }
            return Ok(());
        };
        let flat = |of: &Buffer, size| {
            Rows::new(of.device(), Shape::flat(len), Starts::Packed { base: of.address() }, size)
        };
        let job = self.job(std::array::from_fn(|k| Input::Array(flat(inputs[k], sizes[k]))));
        // SAFETY: the caller's promise, and all have `len` values.
        unsafe { cuda::map(gpu, &job, &Shape::flat(len), &flat(out, out_size), false) }
    }

    /// As an array's own method does it, with the same checks of shapes and divisors.
    ///
    /// # Safety
    /// The inputs and `out` have values of its [sizes](Self::bytes), and `out` is a whole new array.
    pub unsafe fn map(self, inputs: [Input; 3], out: &Rows) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.job(inputs).run(out, true) }
    }

    fn job(self, inputs: [Input; 3]) -> Job {
        self.job_with(inputs, Box::new(move |inputs, out| self.on_cpu(inputs, out)))
    }

    /// A caller that knows the types gives the CPU's loop, so that no other is compiled.
    pub(super) fn job_with(self, inputs: [Input; 3], on_cpu: Box<cpu::Apply>) -> Job {
        let ([kernel, by_packs], option) = match self {
            Self::Apply(function, dtype) => (function.kernel().of(dtype), function as u32),
            Self::Cast { from, to } => (kernels::elementwise::convert.of(from), to as u32),
            Self::Select(dtype) => (kernels::select::select.of_size(dtype.bytes()), 0),
        };
        let is_unary =
            matches!(inputs, [Input::Array(_), Input::Scalar { .. }, Input::Scalar { .. }]);
        let packs_take_any_operands = match self {
            Self::Apply(function, _) => !function.is_long(),
            Self::Cast { .. } => false,
            Self::Select(_) => true,
        };
        let by_packs = (is_unary || packs_take_any_operands).then_some(by_packs);
        let divides = matches!(self, Self::Apply(function, dtype) if function.divides(dtype));
        Job { inputs, kernel, by_packs, option, on_cpu, divides }
    }

    fn on_cpu(self, inputs: [&[u8]; 3], out: &mut [u8]) {
        match self {
            Self::Apply(function, dtype) => {
                with_type!(dtype, T => function::apply::<T>(function, inputs, out))
            }
            Self::Cast { from, to } => {
                with_type!(from, T => with_type!(to, U => function::convert::<T, U>(inputs, out)))
            }
            Self::Select(dtype) => with_type!(dtype, T => function::select::<T>(inputs, out)),
        }
    }
}
