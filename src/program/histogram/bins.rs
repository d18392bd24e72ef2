//! The bins along one axis, and finding a value's.

use std::ops::Range;
use std::sync::Arc;

use crate::device::{Buffer, host_collect};
use crate::ops::Function;
use crate::program::builder::Builder;
use crate::program::dag::Id;
use crate::{DType, Error, Result};

/// The bins of a histogram along one axis.
///
/// A bin holds its lower edge and not its upper one, as in NumPy. That goes for the last bin too, as in
/// ROOT, so a value on the last edge overflows.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins(Edges);

#[derive(Clone, Debug, PartialEq)]
enum Edges {
    Uniform { count: usize, low: f64, high: f64 },
    Given(Arc<[f64]>),
}

/// Underflow comes before the bins, and overflow and NaN after them.
pub const EXTRA_SLOTS: usize = 3;

impl Bins {
    /// The most along one axis.
    pub const MAX: usize = 1 << 24;

    /// Bins of one width. As in NumPy, values of `f32` meet the edges rounded to `f32`.
    ///
    /// # Errors
    /// [`Error::BadBins`] for no bins or too many, or a range that is empty, infinite or too narrow.
    pub fn uniform(count: usize, range: Range<f64>) -> Result<Self> {
        let Range { start: low, end: high } = range;
        expect((1..=Self::MAX).contains(&count), "there must be from 1 to 2^24 of them")?;
        expect(low < high && (high - low).is_finite(), "their range must be finite, and ascend")?;
        expect(
            resolves::<48>(count, low, high) && (high - low) / count as f64 > 1e-300,
            "they are too narrow to tell apart",
        )?;
        Ok(Self(Edges::Uniform { count, low, high }))
    }

    /// Bins between these edges, which may be infinite. A program uploads them, and so waits.
    ///
    /// # Errors
    /// [`Error::BadBins`] for too few edges or too many, or unless each is greater than the one before.
    pub fn from_edges(edges: &[f64]) -> Result<Self> {
        expect((2..=Self::MAX + 1).contains(&edges.len()), "there must be from 1 to 2^24 of them")?;
        expect(edges.is_sorted_by(|a, b| a < b), "each edge must be greater than the one before")?;
        Ok(Self(Edges::Given(edges.into())))
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        match &self.0 {
            Edges::Uniform { count, .. } => *count,
            Edges::Given(edges) => edges.len() - 1,
        }
    }

    /// The range that [`uniform`](Self::uniform) was given, if that made them.
    pub fn uniform_range(&self) -> Option<Range<f64>> {
        match self.0 {
            Edges::Uniform { low, high, .. } => Some(low..high),
            Edges::Given(_) => None,
        }
    }

    /// Their edges, which are one more.
    pub fn edges(&self) -> Result<Vec<f64>> {
        let edge = |number: usize| match self.0 {
            Edges::Uniform { count, high, .. } if number == count => high,
            Edges::Uniform { count, low, high } => {
                number as f64 * ((high - low) / count as f64) + low
            }
            Edges::Given(ref edges) => edges[number],
        };
        host_collect((0..self.count() + 1).map(|number| Ok(edge(number))))
    }

    /// A value's slot, as a `u64`: zero for underflow, then the bins, overflow and NaN.
    pub(super) fn slot(&self, builder: &Builder, value: Id) -> Id {
        let dag = &builder.dag;
        let number = |dtype, value: f64| match dtype {
            DType::F32 => builder.new_argument(value as f32),
            DType::F64 => builder.new_argument(value),
            _ => builder.new_argument(value as u32),
        };
        let edges_passed = match self.0 {
            Edges::Uniform { count, low, high } => {
                let is_single = dag.dtype(value).is_float()
                    && dag.dtype(value) != DType::F64
                    && low.abs().max(high.abs()) < 1e37
                    && (high - low) / count as f64 > 1e-37;
                let single_if = |fine| if is_single && fine { DType::F32 } else { DType::F64 };
                let rough = single_if(resolves::<18>(count, low, high));
                let exact = single_if(resolves::<22>(count, low, high));

                // Rounding cannot move a value by half a bin, so only the nearest edge is in doubt.
                let bins = dag.mul(
                    dag.sub(dag.cast(value, rough), number(rough, low)),
                    number(rough, count as f64 / (high - low)),
                );
                let bins = dag.add(bins, number(rough, 0.5));
                let last = number(DType::U32, count as f64);
                let nearest = dag.minimum(dag.cast(bins, DType::U32), last);
                let from_low = dag.mul(
                    dag.cast(nearest, DType::F64),
                    number(DType::F64, (high - low) / count as f64),
                );
                let edge = dag.cast(dag.add(from_low, number(DType::F64, low)), exact);
                let edge = dag.select(dag.equal(nearest, last), number(exact, high), edge);
                dag.add(nearest, dag.cast(dag.less_equal(edge, dag.cast(value, exact)), DType::U32))
            }
            Edges::Given(ref edges) => {
                // No value passes a NaN, so a binary search of these needs no bounds.
                let padded = (edges.len() + 1).next_power_of_two();
                let table =
                    upload(builder, (0..padded).map(|at| *edges.get(at).unwrap_or(&f64::NAN)));
                let passed =
                    (0..padded.ilog2().into()).rev().fold(dag.u64(0), |passed, bit: u64| {
                        let at = dag.add(passed, dag.u64((1 << bit) - 1));
                        let edge = dag.load(DType::F64, table, at, dag.always());
                        let is_passed = dag.less_equal(edge, dag.cast(value, DType::F64));
                        dag.add(passed, dag.shl(dag.cast(is_passed, DType::U64), dag.u64(bit)))
                    });
                dag.cast(passed, DType::U32)
            }
        };
        let slot = match dag.dtype(value).is_float() {
            true => dag.select(
                dag.unary(Function::IsNan, value),
                number(DType::U32, (self.count() + 2) as f64),
                edges_passed,
            ),
            false => edges_passed,
        };
        dag.cast(slot, DType::U64)
    }
}

fn expect(holds: bool, reason: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::BadBins { reason })
}

/// Whether this many significant bits tell the edges apart.
fn resolves<const BITS: i32>(count: usize, low: f64, high: f64) -> bool {
    (high - low) / count as f64 > low.abs().max(high.abs()) * 2f64.powi(-BITS)
}

/// Uploads the edges, and gives the argument with their address. A failure is recorded, so the
/// program does not run.
fn upload(builder: &Builder, edges: impl ExactSizeIterator<Item = f64>) -> Id {
    let allowed = builder.device.refuse_in_graph("a histogram with given edges");
    let edges = allowed.and_then(|()| host_collect(edges.map(Ok)));
    let table =
        builder.record_error(edges.and_then(|edges| Buffer::from_slice(&builder.device, &edges)));
    let address = builder.new_argument(table.as_ref().map_or(0, Buffer::address));
    builder.held.borrow_mut().extend(table);
    address
}
