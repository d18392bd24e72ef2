//! The launch of `kernels/elementwise/map.cuh` and `map_packs.cuh`.

use bytemuck::{Pod, Zeroable};

use super::{Input, Job};
use crate::Result;
use crate::device::tuning::{SECTOR_BYTES, THREADS, TILE};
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

twin! {
    "elementwise/map.cuh", "Packing";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Packing {
        padding: u32,
        is_plain: u32,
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

    /// For a traversal whose rows are longer by `padding`.
    fn padded(self, padding: usize) -> Self {
        Self { row_bytes: self.row_bytes.wrapping_sub(padding * self.element_bytes), ..self }
    }

    /// Whether it is no array, or each `pack` of its elements starts on a multiple of their size.
    fn is_aligned(self, pack: usize) -> bool {
        self.element_bytes == 0
            || (self.base as usize | self.row_bytes).is_multiple_of(pack * self.element_bytes)
    }
}

/// # Safety
/// As for [`Job::run`]. The inputs fit `shape`, which is ragged if any array with gaps is.
pub unsafe fn map(gpu: &Gpu, job: &Job, shape: &Shape, out: &Rows, is_new: bool) -> Result<()> {
    let [a, b, c] = job.inputs.each_ref().map(RawOperand::of_input);
    let (inputs, to) = ([a?, b?, c?], RawOperand::of_array(out)?);
    let padding = if is_new { padding_to_sector(shape, out) } else { 0 };
    let widest = inputs.iter().map(|input| input.element_bytes).fold(to.element_bytes, usize::max);
    let pack = Word::WIDEST_BYTES / widest;
    // The usual traversal already has enough bytes of the widest types in flight.
    let is_narrow = widest <= size_of::<u32>();
    let by_packs = job
        .by_packs
        .filter(|_| (is_narrow || padding > 0) && has_packs(shape, padding, &inputs, to, pack));
    let (kernel, shape, padding, threads) = match (by_packs, shape) {
        (Some(kernel), &Shape::Uniform { rows, width }) => {
            let padded = Shape::Uniform { rows, width: width + padding };
            (kernel, padded, padding, (TILE / (2 * pack)).min(THREADS))
        }
        _ => (by_packs.unwrap_or(job.kernel), shape.clone(), 0, THREADS),
    };
    let (inputs, to) = (inputs.map(|input| input.padded(padding)), to.padded(padding));
    let is_plain = padding == 0 && inputs.iter().all(|input| input.is_aligned(pack));
    let packing = Packing { padding: padding as u32, is_plain: is_plain.into() };
    let arguments = (shape.planned(gpu)?, job.option, inputs, to, packing);
    // SAFETY: the caller's promise. Every elementwise kernel takes these arguments, and reads each
    // place before the same thread writes it. Only a new result's own padding is touched.
    unsafe { gpu.launch(kernel, Grid { blocks: shape.tiles(), threads }, arguments) }
}

/// How much of a new array's padding completes the last sector of each row.
fn padding_to_sector(traversal: &Shape, out: &Rows) -> usize {
    match (out.contiguous(), &out.starts, traversal) {
        (None, &Starts::Pitched { pitch_bytes, .. }, Shape::Uniform { width, .. }) => {
            let bytes = (width * out.element_bytes).next_multiple_of(SECTOR_BYTES);
            bytes.min(pitch_bytes) / out.element_bytes - width
        }
        _ => 0,
    }
}

/// Whether each `pack` elements of a traversal lie together in every array, and in the result on a
/// multiple of their size.
fn has_packs(
    shape: &Shape,
    padding: usize,
    inputs: &[RawOperand],
    to: RawOperand,
    pack: usize,
) -> bool {
    let are_rows_whole =
        matches!(shape, Shape::Uniform { width, .. } if (width + padding).is_multiple_of(pack));
    let lie_together = |array: &RawOperand| {
        array.table == 0 && (array.element_bytes == 0 || array.row_bytes == 0 || are_rows_whole)
    };
    inputs.iter().chain([&to]).all(lie_together) && to.padded(padding).is_aligned(pack)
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
