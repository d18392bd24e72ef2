//! Reductions, scans and normalisations.

use pyo3::prelude::*;
use serrate::{AnyArray, PitchedView, RaggedView};

use super::{Array, Object, as_ragged, signed, typed_like};
use crate::dtype::common;
use crate::error::Result;
use crate::histogram::Bins;

/// Declares methods with no arguments. Each names its types, and what finishes its result.
macro_rules! methods {
    ($class:ident $(.$through:ident())?: $($(#[$doc:meta])* $name:ident: $types:ident, $finish:ident;)*) => {
        methods!(@ $class [$(.$through())?] $($(#[$doc])* $name: $types, $finish;)*);
    };
    (@ $class:ident $through:tt $($(#[$doc:meta])* $name:ident: $types:ident, $finish:ident;)*) => {
        #[pymethods]
        impl $class {$(
            $(#[$doc])*
            fn $name(&self, py: Python<'_>) -> Result<Array> {
                self.within(py, |rows| {
                    let rows = &methods!(@operand $types rows);
                    $finish(operation!($types, rows, view => methods!(@call view $through $name)), rows)
                })
            }
        )*}
    };
    (@call $view:ident [$($through:tt)*] $name:ident) => { $view$($through)*.$name() };
    (@operand with_float $rows:ident) => { $rows.cast(float_type($rows))? };
    (@operand with_number $rows:ident) => { $rows };
}

/// Integers become `float64`, as their means are.
fn float_type(rows: &AnyArray) -> serrate::ValueType {
    if rows.dtype().is_float() { rows.value_type() } else { crate::dtype::FLOAT64 }
}

pub fn plain(result: AnyArray, _: &AnyArray) -> Result<AnyArray> {
    Ok(result)
}

fn own_type(result: AnyArray, rows: &AnyArray) -> Result<AnyArray> {
    typed_like(result, rows)
}

/// The minimum of no bytes is 255, and `True` is 1.
pub fn extreme(result: AnyArray, rows: &AnyArray) -> Result<AnyArray> {
    Ok(result.cast(rows.value_type())?)
}

pub fn total(result: AnyArray, rows: &AnyArray) -> Result<AnyArray> {
    if rows.is_mask() { signed(result) } else { Ok(result) }
}

fn count(result: AnyArray, _: &AnyArray) -> Result<AnyArray> {
    signed(result)
}

fn mask(result: AnyArray, _: &AnyArray) -> Result<AnyArray> {
    Ok(result.into_mask()?)
}

methods! {
    Array:
    /// Each row's sum, which is 0 if it is empty. Integers widen to 64 bits, and past those raise.
    row_sum: with_number, total;
    /// Each row's product, which is 1 if it is empty. Integers widen as for a sum.
    row_product: with_number, total;
    /// Each row's least value. An empty row gives the type's greatest.
    row_min: with_number, extreme;
    /// Each row's greatest value. An empty row gives the type's least.
    row_max: with_number, extreme;
    /// The position of each row's first least value, or -1 if it is empty.
    row_argmin: with_number, plain;
    /// The position of each row's first greatest value, or -1 if it is empty.
    row_argmax: with_number, plain;
    /// Each row's mean, which is NaN if it is empty.
    row_mean: with_number, plain;
    /// Each row's median, which is NaN if it is empty or holds a NaN.
    row_median: with_number, plain;
    /// The sum of each row's magnitudes.
    row_norm_l1: with_number, plain;
    /// Each row's Euclidean norm.
    row_norm_l2: with_number, plain;
    /// The logarithm of the sum of each row's exponentials.
    row_log_sum_exp: with_float, plain;
    /// How many of each row's values are not zero.
    row_count_nonzero: with_number, count;
    /// Whether some value of each row is not zero.
    row_any: with_number, mask;
    /// Whether every value of each row is not zero.
    row_all: with_number, mask;
    /// The sum so far within each row.
    row_cumsum: with_number, total;
    /// The sum before each value, so that each row starts with 0.
    row_cumsum_exclusive: with_number, total;
    /// The product so far within each row.
    row_cumprod: with_number, total;
    /// The least value so far within each row.
    row_cummin: with_number, own_type;
    /// The greatest value so far within each row.
    row_cummax: with_number, own_type;
    /// Exponentials that add up to 1 in each row.
    row_softmax: with_float, plain;
    /// The logarithm of `row_softmax`, which stays finite where that underflows.
    row_log_softmax: with_float, plain;
    /// Each row over the sum of its magnitudes.
    row_normalize_l1: with_float, plain;
    /// Each row over its Euclidean norm.
    row_normalize_l2: with_float, plain;
    /// Each row less its mean, over its standard deviation.
    row_standardize: with_float, plain;
}

#[pymethods]
impl Array {
    /// Each row's variance, over its length less `ddof`.
    #[pyo3(signature = (ddof = 0))]
    fn row_var(&self, py: Python<'_>, ddof: u32) -> Result<Self> {
        self.within(py, |rows| Ok(operation!(with_number, rows, view => view.row_var(ddof))))
    }

    /// The square root of `row_var`.
    #[pyo3(signature = (ddof = 0))]
    fn row_std(&self, py: Python<'_>, ddof: u32) -> Result<Self> {
        self.within(py, |rows| Ok(operation!(with_number, rows, view => view.row_std(ddof))))
    }

    /// The sum of each row's products with the same row of `other`.
    fn row_dot(&self, other: &Object<'_>) -> Result<Self> {
        self.dot(other, false)
    }

    /// A row of counts for each row, with a column for each bin.
    fn row_histogram(&self, py: Python<'_>, bins: &Bins) -> Result<Self> {
        self.within(py, |rows| {
            let rows = as_ragged(rows)?;
            signed(with_number!(rows.dtype(), T => rows.view::<RaggedView<T>>()?.row_histogram(&bins.0)?))
        })
    }

    /// The same array, with totals that wrap at 64 bits and never wait.
    fn wrapping(&self) -> WrappingTotals {
        WrappingTotals(Self(self.0.clone()))
    }
}

impl Array {
    fn dot(&self, other: &Object<'_>, wraps: bool) -> Result<Self> {
        let (py, other) = (other.py(), self.argument(other)?);
        self.within(py, |rows| {
            let to = common(rows.value_type(), other.value_type());
            let (a, b) = (rows.cast(to)?, other.within(self.outer())?.cast(to)?);
            macro_rules! dot {
                ($view:ident, $a:expr, $b:expr) => {{
                    let (a, b) = ($a, $b);
                    with_number!(a.dtype(), T => {
                        let (a, b) = (a.view::<$view<T>>()?, b.view::<$view<T>>()?);
                        if wraps { a.wrapping().row_dot(&b) } else { a.row_dot(&b) }?.into()
                    })
                }};
            }
            let dots = match (a.depth() == 0 && b.depth() == 0, a.width().and(b.width())) {
                (true, _) => dot!(PitchedView, a.reshaped(1, a.rows())?, b.reshaped(1, b.rows())?),
                (_, Some(_)) => dot!(PitchedView, &a, &b),
                _ => dot!(RaggedView, as_ragged(&a)?, as_ragged(&b)?),
            };
            total(dots, &a)
        })
    }
}

/// An array's totals with no check for overflow, from `Array.wrapping`.
#[pyclass(frozen, module = "serrate")]
pub struct WrappingTotals(pub(super) Array);

impl WrappingTotals {
    fn within(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&AnyArray) -> Result<AnyArray> + Send,
    ) -> Result<Array> {
        self.0.within(py, operation)
    }
}

methods! {
    WrappingTotals.wrapping():
    row_sum: with_number, total;
    row_product: with_number, total;
    row_cumsum: with_number, total;
    row_cumsum_exclusive: with_number, total;
    row_cumprod: with_number, total;
}

#[pymethods]
impl WrappingTotals {
    fn row_dot(&self, other: &Object<'_>) -> Result<Array> {
        self.0.dot(other, true)
    }
}
