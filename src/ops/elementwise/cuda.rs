//! The launch of `kernels/elementwise/map.cuh` and `map_packs.cuh`.

use bytemuck::{Pod, Zeroable};

use super::{Input, Job};
use crate::Result;
use crate::device::tuning::{THREADS, TILE};
use crate::device::{Address, Gpu, Grid, Word, kernels, twin};
use crate::rows::{FirstBad, Rows, Shape, Starts};

twin! {
    "elementwise/map.cuh", "Operand";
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
    let arrays = || job.inputs.iter().filter_map(Input::array).chain([out]);
    let pack = Word::WIDEST_BYTES / arrays().map(|array| array.element_bytes).fold(1, usize::max);
    // The usual traversal already has enough bytes of the widest types in flight.
    let is_packed = pack >= Word::WIDEST_BYTES / size_of::<u32>()
        && arrays().all(|array| has_packs(array, shape, pack));
    let (kernel, threads) = match (job.by_packs.filter(|_| is_packed), shape) {
        (Some(kernel), Shape::Uniform { .. }) => (kernel, (TILE / (2 * pack)).min(THREADS)),
        (by_packs, _) => (by_packs.unwrap_or(job.kernel), THREADS),
    };
    // SAFETY: the caller's promise. Every elementwise kernel takes these arguments, and reads each
    // place before the same thread writes it.
    unsafe { gpu.launch(kernel, Grid { blocks: shape.tiles(), threads }, arguments) }
}

/// Whether each `pack` elements of a traversal lie together in an array, on a multiple of their size.
fn has_packs(array: &Rows, traversal: &Shape, pack: usize) -> bool {
    let steps = match (array.contiguous(), &array.starts, traversal) {
        (Some(base), ..) => base as usize,
        (_, &Starts::Pitched { base, pitch_bytes }, Shape::Uniform { width, .. }) => {
            base as usize | pitch_bytes | (width * array.element_bytes)
        }
        _ => return false,
    };
    steps.is_multiple_of(pack * array.element_bytes)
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
