//! Sorting, ranking and searching within rows.

use pyo3::prelude::*;
use serrate::{AnyArray, Order, RaggedView, Side, VectorView};

use super::{Array, Object, as_ragged, laid_out_like, on_device, signed, typed_like};
use crate::dtype::{FLOAT64, common, is_float, name_of};
use crate::error::{Result, type_error, value_error};
use crate::python::work;
use crate::selection::sorted_by;

pub fn order_of(descending: bool) -> Order {
    if descending { Order::Descending } else { Order::Ascending }
}

fn side_of(side: &str) -> Result<Side> {
    match side {
        "left" => Ok(Side::Left),
        "right" => Ok(Side::Right),
        _ => Err(value_error(format!("a side is \"left\" or \"right\", not {side:?}"))),
    }
}

/// Some of an array's values, and a position or a count for each.
macro_rules! values_and_numbers {
    ($rows:ident, $view:ident => $result:expr) => {
        with_number!($rows.dtype(), T => with_view!($rows, $view: T => {
            let (values, numbers) = $result?;
            Ok([typed_like(values, $rows)?, signed(numbers)?])
        }))
    };
}

#[pymethods]
impl Array {
    /// Each row in order. NaN counts as greater than any number.
    #[pyo3(signature = (*, descending = false))]
    fn row_sort(&self, py: Python<'_>, descending: bool) -> Result<Self> {
        let order = order_of(descending);
        self.within(py, |rows| {
            typed_like(operation!(with_number, rows, view => view.row_sort(order)), rows)
        })
    }

    /// The positions that would sort each row. Equal values keep their order.
    #[pyo3(signature = (*, descending = false))]
    fn row_argsort(&self, py: Python<'_>, descending: bool) -> Result<Self> {
        let order = order_of(descending);
        self.within(py, |rows| {
            signed(operation!(with_number, rows, view => view.row_argsort(order)))
        })
    }

    /// Each row in the order of the same row of `keys`.
    #[pyo3(signature = (keys, *, descending = false))]
    fn row_sort_by_key(&self, py: Python<'_>, keys: &Object<'_>, descending: bool) -> Result<Self> {
        let keys = self.argument(keys)?;
        self.within(py, |rows| {
            let order = sorted_by(&as_ragged(&keys.within(self.outer())?)?, descending)?;
            laid_out_like(as_ragged(rows)?.select_within(&order)?, rows)
        })
    }

    /// The `k` greatest values of each row, from the greatest, and their positions.
    fn row_top_k(&self, py: Python<'_>, k: usize) -> Result<(Self, Self)> {
        self.within_both(py, |rows| values_and_numbers!(rows, view => view.row_top_k(k)))
    }

    /// The `k` least values of each row, from the least, and their positions.
    fn row_bottom_k(&self, py: Python<'_>, k: usize) -> Result<(Self, Self)> {
        self.within_both(py, |rows| values_and_numbers!(rows, view => view.row_bottom_k(k)))
    }

    /// Each row's distinct values in ascending order, and how often each occurs.
    fn row_unique(&self, py: Python<'_>) -> Result<(Self, Self)> {
        self.within_both(py, |rows| values_and_numbers!(rows, view => view.row_unique()))
    }

    /// A quantile of each row, from 0 to 1, interpolated linearly.
    fn row_quantile(&self, py: Python<'_>, quantile: f64) -> Result<Self> {
        self.within(py, |rows| {
            Ok(operation!(with_number, rows, view => view.row_quantile(quantile)))
        })
    }

    /// A column for each of several quantiles, from one sort.
    fn row_quantiles(&self, py: Python<'_>, quantiles: &Object<'_>) -> Result<Self> {
        let quantiles = floats_on_host(quantiles)?;
        self.within(py, |rows| {
            Ok(operation!(with_number, rows, view => view.row_quantiles(&quantiles)))
        })
    }

    /// For each needle, how many values of its ascending row are less, or on the right not greater.
    #[pyo3(signature = (needles, side = "left"))]
    fn row_search_sorted(&self, py: Python<'_>, needles: &Object<'_>, side: &str) -> Result<Self> {
        let (needles, side) = (self.argument(needles)?, side_of(side)?);
        self.within(py, |rows| {
            let needles = needles.within(self.outer())?;
            let [rows, sought] = as_one_type(&as_ragged(rows)?, &as_ragged(&needles)?)?;
            let found = with_number!(rows.dtype(), T => {
                rows.view::<RaggedView<T>>()?.row_search_sorted(&sought.view::<RaggedView<T>>()?, side)?
            });
            laid_out_like(signed(found)?, &needles)
        })
    }

    /// The same, with one needle for each row.
    #[pyo3(signature = (needles, side = "left"))]
    fn row_search_sorted_one(
        &self,
        py: Python<'_>,
        needles: &Object<'_>,
        side: &str,
    ) -> Result<Self> {
        let (needles, side) = (self.argument(needles)?, side_of(side)?);
        self.within(py, |rows| {
            let [rows, sought] = as_one_type(&as_ragged(rows)?, &needles.within(self.outer())?)?;
            signed(with_number!(rows.dtype(), T => {
                rows.view::<RaggedView<T>>()?.row_search_sorted_one(&sought.view::<VectorView<T>>()?, side)?
            }))
        })
    }
}

fn as_one_type(a: &AnyArray, b: &AnyArray) -> Result<[AnyArray; 2]> {
    let to = common(a.value_type(), b.value_type());
    if is_float(to) && !is_float(a.value_type()) && !is_float(b.value_type()) {
        let (a, b) = (name_of(a.value_type()), name_of(b.value_type()));
        return Err(type_error(format!(
            "no integer type holds both {a} and {b}: cast the needles"
        )));
    }
    Ok([a.cast(to)?, b.cast(to)?])
}

/// Any list of numbers.
pub fn floats_on_host(list: &Object<'_>) -> Result<Vec<f64>> {
    let numbers = on_device(list, &serrate::Device::cpu())?;
    Ok(work(list.py(), || numbers.cast(FLOAT64)?.view::<VectorView<f64>>()?.to_vec())?)
}
