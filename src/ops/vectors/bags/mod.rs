//! Weighted bags, which are a sparse matrix times a dense one.

mod cpu;
mod cuda;

use std::fmt;

use super::{TransposedPattern, gather, head_width};
use crate::error::expect_count;
use crate::ops::listed::{Gapless, Listed};
use crate::rows::{Integers, Rows, Shape, Starts};
use crate::{
    ArrayRef, DeviceVector, Float, Index, Layout, Offsets, PitchedDeviceArray, PitchedRef,
    PitchedView, Position, Result, TwoDimensional, VectorView,
};

/// The rows of a matrix that each row of a pattern names, before they are reduced to one. With
/// weights, their sum is the product of a sparse matrix and a dense one.
///
/// A result has a row for each bag, and the matrix's own type. Halves are computed in `f32`. Making
/// it waits once to check the pattern, unless that is [`CheckedIndices`](crate::CheckedIndices).
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let words = PitchedDeviceArray::from_slice(&device, &[1.0, 2.0, 30.0, 40.0], 2, 2)?;
/// let texts = RaggedDeviceArray::from_rows(&device, [vec![1, 0], vec![0, -1]])?;
/// let counts = RaggedDeviceArray::from_lengths(&device, &[2.0, 1.0, 3.0, 0.0], texts.offsets())?;
/// let bags = words.bags(&texts).weighted(&counts).skipping(-1);
/// assert_eq!(bags.sum()?.to_rows()?, [[61.0, 82.0], [3.0, 6.0]]);
/// assert_eq!(bags.mean()?.to_rows()?, [[30.5, 41.0], [3.0, 6.0]]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// Each reduction may give [`BagOutOfRange`](crate::Error::BagOutOfRange),
/// [`DeviceMismatch`](crate::Error::DeviceMismatch), or the errors of its weights.
#[derive(Clone, Copy)]
#[must_use = "bags do nothing until they are reduced"]
#[doc(alias = "spmm", alias = "embedding_bag")]
pub struct Bags<'a, T> {
    matrix: &'a PitchedRef<T>,
    members: Listed<'a>,
    /// Set if the members are its rows. Weights are then in the order of its original.
    transposed: Option<&'a TransposedPattern>,
    weights: Option<Weights<'a, T>>,
    padding: Option<u64>,
}

#[derive(Clone, Copy)]
enum Weights<'a, T> {
    /// Of `T`s, whose shape may have been compared with the pattern's already.
    ByEntry {
        rows: &'a Rows,
        is_compared: bool,
    },
    ByHead(&'a PitchedRef<T>),
}

impl<T: Float> PitchedRef<T> {
    /// A bag for each row of `pattern`, which holds numbers of this matrix's rows in any order and with
    /// repeats.
    pub fn bags<'a>(
        &'a self,
        pattern: &'a ArrayRef<impl Index, impl TwoDimensional>,
    ) -> Bags<'a, T> {
        Bags {
            matrix: self,
            members: Listed::new(pattern),
            transposed: None,
            weights: None,
            padding: None,
        }
    }

    /// A bag for each column of a pattern, of which this matrix has a row for each row, or else
    /// [`RowCount`](crate::Error::RowCount). Weights are given as for the pattern itself, and are copied into the new order.
    pub fn transposed_bags<'a>(&'a self, pattern: &'a TransposedPattern) -> Bags<'a, T> {
        Bags { transposed: Some(pattern), ..self.bags(pattern.rows()) }
    }
}

impl<'a, T: Float> Bags<'a, T> {
    /// Multiplies each entry's row by a weight. `weights` has the pattern's row lengths, which may
    /// have to be [compared](Offsets::same_as), or is a vector with a value for each entry.
    pub fn weighted(self, weights: &'a ArrayRef<T, impl Layout>) -> Self {
        Self {
            weights: Some(Weights::ByEntry { rows: weights.placement(), is_compared: false }),
            ..self
        }
    }

    /// The same, for weights that are known to have the pattern's row lengths.
    pub(in crate::ops) fn weighted_alike(self, weights: &'a ArrayRef<T, impl Layout>) -> Self {
        Self {
            weights: Some(Weights::ByEntry { rows: weights.placement(), is_compared: true }),
            ..self
        }
    }

    /// Multiplies each head's part of the row by its own weight. `weights` has a row for each entry, and a
    /// column for each head. The heads share the matrix's width equally, or else
    /// [`HeadCount`](crate::Error::HeadCount).
    ///
    /// ```
    /// # use serrate::*;
    /// let values = PitchedDeviceArray::from_slice(&Device::best()?, &[1.0, 2.0, 3.0, 4.0], 1, 4)?;
    /// let pattern = RaggedDeviceArray::from_rows(values.device(), [[0]])?;
    /// let attention = PitchedDeviceArray::from_slice(values.device(), &[1.0, 10.0], 1, 2)?;
    /// assert_eq!(values.bags(&pattern).weighted_by_head(&attention).sum()?.to_vec()?, [1.0, 2.0, 30.0, 40.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn weighted_by_head(self, weights: &'a PitchedRef<T>) -> Self {
        Self { weights: Some(Weights::ByHead(weights)), ..self }
    }

    /// Leaves out the entries that hold this index, whatever their weights. It need not be a row.
    pub fn skipping(self, padding: i64) -> Self {
        Self { padding: Some(padding as u64), ..self }
    }

    /// Adds up each bag. An empty one gives zeros.
    pub fn sum(self) -> Result<PitchedDeviceArray<T>> {
        self.reduce(Reduction::Sum, None)
    }

    /// The sum over the number of entries that are not skipped. With none, that is NaN.
    pub fn mean(self) -> Result<PitchedDeviceArray<T>> {
        self.reduce(Reduction::Mean, None)
    }

    /// The least of each column. An empty bag gives infinity.
    pub fn min(self) -> Result<PitchedDeviceArray<T>> {
        self.reduce(Reduction::Min, None)
    }

    /// The greatest of each column. An empty bag gives minus infinity.
    pub fn max(self) -> Result<PitchedDeviceArray<T>> {
        self.reduce(Reduction::Max, None)
    }

    /// [`min`](Self::min), and where in its bag each winner is: the first NaN, or else the first of equals.
    pub fn min_with_positions(
        self,
    ) -> Result<(PitchedDeviceArray<T>, PitchedDeviceArray<Position>)> {
        self.with_positions(Reduction::Min)
    }

    /// The same for [`max`](Self::max).
    ///
    /// ```
    /// # use serrate::*;
    /// let points = PitchedDeviceArray::from_slice(&Device::best()?, &[1.0, 40.0, 30.0, 2.0], 2, 2)?;
    /// let pattern = RaggedDeviceArray::from_rows(points.device(), [[0, 1]])?;
    /// let (corner, winners) = points.bags(&pattern).max_with_positions()?;
    /// assert_eq!((corner.to_vec()?, winners.to_options()?), (vec![30.0, 40.0], vec![Some(1), Some(0)]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn max_with_positions(
        self,
    ) -> Result<(PitchedDeviceArray<T>, PitchedDeviceArray<Position>)> {
        self.with_positions(Reduction::Max)
    }

    fn with_positions(
        self,
        reduction: Reduction,
    ) -> Result<(PitchedDeviceArray<T>, PitchedDeviceArray<Position>)> {
        let mut winners = PitchedDeviceArray::allocate(self.matrix.device(), self.result_shape())?;
        Ok((self.reduce(reduction, Some(&mut winners))?, winners))
    }

    fn result_shape(self) -> Shape {
        Shape::Uniform { rows: self.members.rows.shape.rows(), width: self.matrix.width() }
    }

    /// The shape that weights come in.
    fn pattern(self) -> &'a Shape {
        &self.transposed.map_or(self.members.rows, TransposedPattern::original).shape
    }

    fn check(self) -> Result<()> {
        let (device, pattern) = (self.matrix.device(), self.pattern());
        device.expect_same(&self.members.rows.device)?;
        if self.transposed.is_some() {
            expect_count!(RowCount, pattern.rows(), self.matrix.rows())?;
        }
        // The kernels number the matrix's rows in 32 bits.
        Offsets::check_rows(self.matrix.rows())?;
        self.members.expect_bags_of(self.matrix.rows(), self.padding, "`bags`")?;
        match self.weights {
            Some(Weights::ByEntry { rows, is_compared }) => {
                device.expect_same(&rows.device)?;
                if !is_compared && rows.shape.rows() != 1 {
                    pattern.expect_same(&rows.shape, device)?;
                }
                expect_count!(ValueCount, pattern.elements(), rows.shape.elements())
            }
            Some(Weights::ByHead(weights)) => {
                device.expect_same(weights.device())?;
                head_width(self.matrix.width(), weights.width())?;
                expect_count!(RowCount, pattern.elements(), weights.rows())
            }
            None => Ok(()),
        }
    }

    /// Calls `then` with the weights as a matrix that has a row for each of the members.
    fn with_weights<R>(self, then: impl FnOnce(Option<&PitchedRef<T>>) -> Result<R>) -> Result<R> {
        let order = self.transposed.map(TransposedPattern::entries);
        match (self.weights, order) {
            (None, _) => then(None),
            (Some(Weights::ByHead(weights)), None) => then(Some(weights)),
            (Some(Weights::ByHead(weights)), Some(order)) => {
                // SAFETY: `check` found a row for each entry, on this device.
                then(Some(&*unsafe { gather(weights, order.shape(), Some(Listed::new(order)))? }))
            }
            (Some(Weights::ByEntry { rows, .. }), _) => {
                let (values, count) = (Gapless::new(rows)?, rows.shape.elements());
                // SAFETY: these are the weights, or a copy that lives as long.
                let values =
                    unsafe { VectorView::<T>::from_rows(rows.flat(values.address(), count)) };
                let Some(order) = order else {
                    return then(Some(&*values.as_pitched(count, 1, 1)?));
                };
                then(Some(&*values.gather(order)?.values().as_pitched(count, 1, 1)?))
            }
        }
    }

    fn reduce(
        self,
        reduction: Reduction,
        winners: Option<&mut PitchedRef<Position>>,
    ) -> Result<PitchedDeviceArray<T>> {
        self.check()?;
        let mut out = PitchedDeviceArray::allocate(self.matrix.device(), self.result_shape())?;
        if out.elements() == 0 {
            return Ok(out);
        }
        let members = Gapless::new(self.members.rows)?;
        let members = &members.integers(self.members.index_type);
        self.with_weights(|weights| {
            let (matrix, runs) = (self.matrix, &self.members.rows.shape);
            let product = Product { matrix, runs, members, padding: self.padding, weights };
            product.reduce(reduction, &mut out, winners)
        })?;
        Ok(out)
    }
}

impl<T: Float> fmt::Debug for Bags<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bags").field("matrix", &self.matrix).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
}

/// Bags that have been checked.
struct Product<'a, T> {
    matrix: &'a PitchedRef<T>,
    runs: &'a Shape,
    /// For each element of the runs: a row of the matrix, or the padding.
    members: &'a Integers<'a>,
    padding: Option<u64>,
    /// A row for each member. Its width divides the matrix's.
    weights: Option<&'a PitchedRef<T>>,
}

impl<T: Float> Product<'_, T> {
    /// The results have a row for each run and the matrix's width, which is not zero. They are new.
    fn reduce(
        &self,
        reduction: Reduction,
        out: &mut PitchedRef<T>,
        winners: Option<&mut PitchedRef<Position>>,
    ) -> Result<()> {
        let counts = (reduction == Reduction::Mean && self.padding.is_some())
            .then(|| self.counts())
            .transpose()?;
        match self.matrix.device().gpu() {
            Some(gpu) => {
                return cuda::reduce(gpu, self, reduction, counts.as_deref(), out, winners);
            }
            None => cpu::reduce(self, reduction, counts.as_deref(), out, winners),
        }
        Ok(())
    }

    /// How many of each bag's entries are not padding: its sum over a matrix of ones.
    fn counts(&self) -> Result<DeviceVector<f64>> {
        let (device, bags) = (self.matrix.device(), self.runs.rows());
        let (one, mut counts) = (
            DeviceVector::full(device, 1, 1.0)?,
            DeviceVector::allocate(device, Shape::flat(bags))?,
        );
        let shape = Shape::Uniform { rows: self.matrix.rows(), width: 1 };
        let starts = Starts::Pitched { base: one.address(), pitch_bytes: 0 };
        // SAFETY: every row is that one value.
        let ones: PitchedView<f64> = unsafe { one.lend(one.placement().rearranged(shape, starts)) };
        let Self { runs, members, padding, .. } = *self;
        let product = Product { matrix: &ones, runs, members, padding, weights: None };
        product.reduce(Reduction::Sum, &mut counts.as_pitched_mut(bags, 1, 1)?, None)?;
        Ok(counts)
    }
}
