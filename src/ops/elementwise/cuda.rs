//! The launch of `kernels/common/map.cuh`.

use bytemuck::{Pod, Zeroable};

use super::{Input, Job};
use crate::Result;
use crate::device::{Address, Gpu, Grid, kernels, twin};
use crate::rows::{FirstBad, Rows, Shape, Starts};

twin! {
    "common/map.cuh", "Operand";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    struct RawOperand {
        base: Address,
        table: Address,
        scalar: [u8; 8],
        row_bytes: usize,
        element_bytes: usize,
    }
}

impl RawOperand {
    fn of_input(input: &Input) -> Result<Self> {
        Ok(match input {
            Input::Scalar { bytes, .. } => Self { scalar: *bytes, ..Self::default() },
            Input::PerRow(vector) => Self {
                row_bytes: vector.element_bytes,
                element_bytes: 0,
                ..Self::of_array(vector)?
            },
            Input::Array(array) => Self::of_array(array)?,
        })
    }

    fn of_array(array: &Rows) -> Result<Self> {
        let sized = Self { element_bytes: array.element_bytes, ..Self::default() };
        Ok(match (array.contiguous(), &array.starts, &array.shape) {
            (Some(base), ..) => Self { base, ..sized },
            (_, &Starts::Pitched { base, pitch_bytes }, Shape::Uniform { width, .. }) => Self {
                base,
                row_bytes: pitch_bytes.wrapping_sub(width * array.element_bytes),
                ..sized
            },
            _ => Self { table: array.table()?, ..sized },
        })
    }
}

/// # Safety
/// As for [`Job::run`]. The inputs fit `shape`, which is ragged if any array with gaps is.
pub unsafe fn map(gpu: &Gpu, job: &Job, shape: &Shape, out: &Rows) -> Result<()> {
    let [a, b, c] = job.inputs.each_ref().map(RawOperand::of_input);
    let arguments = (shape.planned(gpu)?, job.option, [a?, b?, c?], RawOperand::of_array(out)?);
    // SAFETY: the caller's promise. Every elementwise kernel takes these arguments, and reads each
    // place before the same thread writes it.
    unsafe { gpu.launch(job.kernel, Grid::of(shape.tiles()), arguments) }
}

/// The first element of `shape` for which an input is zero. Waits.
///
/// # Safety
/// As for [`map`]. `values` are the input's own, and integers.
pub unsafe fn find_zero(
    gpu: &Gpu,
    input: &Input,
    values: &Rows,
    shape: &Shape,
) -> Result<Option<usize>> {
    let (kernel, first) =
        (kernels::zeros::find_zero.of_size(values.element_bytes), FirstBad::new(&values.device)?);
    let arguments = (shape.planned(gpu)?, RawOperand::of_input(input)?, first.address());
    // SAFETY: the caller's promise. The kernel takes these arguments, and only reads the input.
    unsafe { gpu.launch(kernel, Grid::of(shape.tiles()), arguments)? };
    first.read()
}
