//! Joining arrays: lay out the result, and copy each part into a view of it.

use std::sync::Arc;

use super::{Measure, suits_segments};
use crate::device::{Buffer, Grid, kernels};
use crate::error::expect_count;
use crate::rows::{Integers, Rows, Shape, Starts};
use crate::{ArrayRef, Device, DeviceArray, Element, Error, Layout, Offsets, Result, ViewMut};

impl<T: Element, L: Layout> DeviceArray<T, L> {
    /// The rows of each part, one part after another. Vectors are joined end to end. No parts give
    /// no rows, or an empty vector.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let monday = RaggedDeviceArray::from_rows(&device, [vec![1, 2], vec![]])?;
    /// let tuesday = RaggedDeviceArray::from_rows(&device, [vec![3]])?;
    /// let both = RaggedDeviceArray::concat(&device, &[&monday, &tuesday])?;
    /// assert_eq!(both.to_rows()?, [vec![1, 2], vec![], vec![3]]);
    ///
    /// let week = vec![monday, tuesday];
    /// let days: Vec<&RaggedRef<i32>> = week.iter().map(|day| &**day).collect();
    /// assert_eq!(RaggedDeviceArray::concat(&device, &days)?, both);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowLength`] if pitched parts differ in width, or [`Error::DeviceMismatch`].
    pub fn concat(device: &Device, parts: &[&ArrayRef<T, L>]) -> Result<Self> {
        if L::FLAT {
            return Self::row_concat(device, parts);
        }
        let shapes = shapes_on(device, parts)?;
        let shape = if L::PADDED {
            stack_uniform(&shapes)?
        } else {
            Shape::Ragged(stack_ragged(device, &shapes)?)
        };
        let mut joined = Self::allocate(device, shape)?;
        let mut starts = joined.placement().starts.clone();
        for part in parts {
            // SAFETY: these are the next rows of `joined`, which have the part's lengths.
            unsafe { joined.place(part, starts.clone())? };
            match &mut starts {
                Starts::Pitched { base, pitch_bytes } => {
                    *base += (part.rows() * *pitch_bytes) as u64
                }
                Starts::Packed { base } => *base = part.placement().advance(*base, part.elements()),
                Starts::Table { .. } => unreachable!("an owner has a pool"),
            }
        }
        Ok(joined)
    }

    /// Each row of the first part, followed by the same row of each later one. No parts give no
    /// rows, or an empty vector. Waits once if the parts are ragged.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let electrons = RaggedDeviceArray::from_rows(&device, [vec![1, 2], vec![]])?;
    /// let muons = RaggedDeviceArray::from_rows(&device, [vec![3], vec![4]])?;
    /// let leptons = RaggedDeviceArray::row_concat(&device, &[&electrons, &muons])?;
    /// assert_eq!(leptons.to_rows()?, [vec![1, 2, 3], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`] or [`Error::DeviceMismatch`].
    pub fn row_concat(device: &Device, parts: &[&ArrayRef<T, L>]) -> Result<Self> {
        let shapes = shapes_on(device, parts)?;
        let rows = shapes.first().map_or(usize::from(L::FLAT), |shape| shape.rows());
        shapes.iter().try_for_each(|shape| expect_count!(RowCount, rows, shape.rows()))?;
        let shape = if L::FLAT || L::PADDED {
            Shape::Uniform { rows, width: total(&shapes, Shape::longest)? }
        } else {
            widen_ragged(device, rows, &shapes)?
        };
        let mut joined = Self::allocate(device, shape)?;
        if let [first, second] = parts
            && join_gapless(first.placement(), second.placement(), joined.placement())?
        {
            return Ok(joined);
        }
        let mut starts = match joined.shape() {
            Shape::Ragged(_) => joined.placement().through_table()?.starts,
            Shape::Uniform { .. } => joined.placement().starts.clone(),
        };
        for (i, part) in parts.iter().enumerate() {
            if i > 0 {
                skip(&mut starts, parts[i - 1].placement())?;
            }
            // SAFETY: each row of `joined` has room for the part's after those of the earlier parts.
            unsafe { joined.place(part, starts.clone())? };
        }
        Ok(joined)
    }

    /// # Safety
    /// Rows with the shape of `part` at `starts` lie within this array, and do not overlap.
    unsafe fn place(&mut self, part: &ArrayRef<T, L>, starts: Starts) -> Result<()> {
        let rows = self.placement().rearranged(part.shape().clone(), starts);
        // SAFETY: the caller's promise, and `self` is borrowed exclusively.
        unsafe { ViewMut::<T, L>::from_rows(rows) }.assign(part)
    }
}

fn shapes_on<'a, T: Element, L: Layout>(
    device: &Device,
    parts: &[&'a ArrayRef<T, L>],
) -> Result<Vec<&'a Shape>> {
    parts.iter().map(|part| device.expect_same(part.device()).map(|()| part.shape())).collect()
}

fn total(shapes: &[&Shape], size: fn(&Shape) -> usize) -> Result<usize> {
    let sum: u128 = shapes.iter().map(|shape| size(shape) as u128).sum();
    isize::try_from(sum).map(|sum| sum as usize).map_err(|_| Error::TooLarge)
}

fn stack_uniform(shapes: &[&Shape]) -> Result<Shape> {
    let width = shapes.first().map_or(0, |shape| shape.longest());
    let Some(odd) = shapes.iter().position(|shape| shape.longest() != width) else {
        return Ok(Shape::Uniform { rows: total(shapes, Shape::rows)?, width });
    };
    let row = total(&shapes[..odd], Shape::rows)?;
    Err(Error::RowLength { row, expected: width, found: shapes[odd].longest() })
}

/// The host knows the total and the longest row already, so this does not wait.
fn stack_ragged(device: &Device, shapes: &[&Shape]) -> Result<Offsets> {
    let (rows, elements) = (total(shapes, Shape::rows)?, total(shapes, Shape::elements)?);
    Offsets::check_rows(rows)?;
    let mut bounds = Buffer::new::<u64>(device, rows + 1)?.zeroed()?;
    let (mut row, mut begin) = (0, 0);
    for shape in shapes {
        let start = Integers::repeating(device, begin, shape.rows() + 1);
        Measure::Begin.write(&start, shape, 1, &mut bounds, row)?;
        (row, begin) = (row + shape.rows(), begin + shape.elements());
    }
    let longest = shapes.iter().map(|shape| shape.longest()).max().unwrap_or(0);
    // SAFETY: they are valid offsets laid end to end, each raised by the elements before it.
    Ok(unsafe { Offsets::unchecked(bounds, elements, longest) })
}

/// Adds up the offsets of each row. Waits.
fn widen_ragged(device: &Device, rows: usize, shapes: &[&Shape]) -> Result<Shape> {
    device.refuse_in_graph("`row_concat` of ragged rows")?;
    // If this fits, then so does each offset.
    total(shapes, Shape::elements)?;
    let Some((first, rest)) = shapes.split_first() else {
        return Offsets::new(device, &[0]).map(Shape::Ragged);
    };
    let first = match first {
        Shape::Ragged(offsets) => Integers::of_buffer(offsets.bounds(), 0, rows + 1),
        Shape::Uniform { width, .. } => Integers::stepping(device, *width, rows + 1),
    };
    let mut bounds = None;
    for shape in rest {
        let before = bounds.as_ref().map(|bounds| Integers::of_buffer(bounds, 0, rows + 1));
        bounds = Some(Measure::Begin.added_to(before.as_ref().unwrap_or(&first), shape, 1)?);
    }
    let Some(bounds) = bounds else { return Ok(shapes[0].clone()) };
    // SAFETY: a sum of valid offsets is valid.
    unsafe { Offsets::adopt(bounds) }.map(Shape::Ragged)
}

/// Fills the result of two parts in one pass, if all are on a GPU and have no gaps. Says whether it did.
fn join_gapless(first: &Rows, second: &Rows, joined: &Rows) -> Result<bool> {
    let (Some(gpu), [Some(a), Some(b), Some(to)]) =
        (joined.device.gpu(), [first, second, joined].map(Rows::contiguous_words))
    else {
        return Ok(false);
    };
    let kernel = if suits_segments(joined) {
        kernels::segments::join_segments
    } else {
        kernels::take::join_gapless
    };
    let (kernel, shape) = (kernel.of_size(joined.element_bytes), &joined.shape);
    let arguments = (shape.planned(gpu)?, first.shape.raw(), a, second.shape.raw(), b, to);
    // SAFETY: the kernel takes these arguments. Each row of `joined`, which is new, is as long as both parts'.
    unsafe { gpu.launch(kernel, Grid::of(shape.tiles()), arguments) }.map(|()| true)
}

/// Moves the start of each row on, past that row of `part`.
fn skip(starts: &mut Starts, part: &Rows) -> Result<()> {
    match starts {
        Starts::Packed { base } | Starts::Pitched { base, .. } => {
            *base = part.advance(*base, part.shape.longest());
        }
        Starts::Table { table, first } => {
            let pointers = Integers::of_buffer(table, *first, part.shape.rows());
            let moved = Measure::Length.added_to(&pointers, &part.shape, part.element_bytes)?;
            *starts = Starts::Table { table: Arc::new(moved), first: 0 };
        }
    }
    Ok(())
}

impl Offsets {
    /// The rows of each part in turn.
    pub(crate) fn concat(device: &Device, parts: &[&Self]) -> Result<Self> {
        parts.iter().try_for_each(|part| device.expect_same(part.device()))?;
        let shapes: Vec<_> = parts.iter().map(|&part| Shape::Ragged(part.clone())).collect();
        stack_ragged(device, &shapes.iter().collect::<Vec<_>>())
    }
}
