//! New arrays, and several as one.

use pyo3::prelude::*;
use serrate::{AnyArray, DeviceArray, DeviceVector, PitchedView, RaggedView, VectorView};

use super::{Array, Object, as_ragged, as_words, on_device, typed_like};
use crate::device::named_or_best;
use crate::dtype::{self, common};
use crate::elementwise::number;
use crate::error::{Result, value_error};
use crate::python::work;

/// A vector.
#[pyfunction]
pub fn full(
    py: Python<'_>,
    len: usize,
    value: &Object<'_>,
    dtype: &Object<'_>,
    device: Option<&Object<'_>>,
) -> Result<Array> {
    let (value, device) = (number(value, dtype::from_python(dtype)?)?, named_or_best(py, device)?);
    let dtype = value.value_type().dtype();
    work(py, || {
        let vector = with_number!(dtype, T => AnyArray::from(DeviceVector::full(&device, len, value.get::<T>())?));
        Ok(Array(vector.cast(value.value_type())?))
    })
}

/// The whole numbers from `start` up to `stop`, or with one argument from 0 up to that.
#[pyfunction]
#[pyo3(signature = (start, stop = None, *, device = None))]
pub fn arange(
    py: Python<'_>,
    start: i64,
    stop: Option<i64>,
    device: Option<&Object<'_>>,
) -> Result<Array> {
    let (range, device) = (stop.map_or(0..start, |stop| start..stop), named_or_best(py, device)?);
    Ok(Array(work(py, || DeviceVector::arange(&device, range))?.into()))
}

/// The outermost rows of each part in turn, on the first one's device.
#[pyfunction]
pub fn concat(parts: &Object<'_>) -> Result<Array> {
    joined(parts, |parts| Ok(parts[0].concat(&parts[1..].iter().collect::<Vec<_>>())?))
}

/// Each innermost row of every part, end to end.
#[pyfunction]
pub fn row_concat(parts: &Object<'_>) -> Result<Array> {
    joined(parts, |parts| {
        let (first, outer) = (&parts[0], parts[0].outer_levels());
        let mut words =
            parts.iter().map(|part| as_words(&part.within(outer)?)).collect::<Result<Vec<_>>>()?;
        macro_rules! joined_as {
            ($view:ident) => {
                with_word!(words[0].dtype(), W => {
                    let views = words.iter().map(AnyArray::view::<$view<W>>).collect::<serrate::Result<Vec<_>>>()?;
                    let views: Vec<_> = views.iter().map(|view| &**view).collect();
                    typed_like(DeviceArray::row_concat(first.device(), &views)?, first)?
                })
            };
        }
        let rows = if words.iter().all(|part| part.depth() == 0) {
            joined_as!(VectorView)
        } else if words.iter().all(|part| part.width().is_some()) {
            joined_as!(PitchedView)
        } else {
            words = words.iter().map(as_ragged).collect::<Result<_>>()?;
            joined_as!(RaggedView)
        };
        Ok(rows.nested_in(outer)?)
    })
}

/// `join` is given at least one array, and all of one type.
fn joined(parts: &Object<'_>, join: fn(&[AnyArray]) -> Result<AnyArray>) -> Result<Array> {
    let objects = parts.try_iter()?.collect::<PyResult<Vec<_>>>()?;
    let device = match objects.iter().find_map(|part| part.cast_exact::<Array>().ok()) {
        Some(array) => array.get().0.device().clone(),
        None => named_or_best(parts.py(), None)?,
    };
    let arrays = objects.iter().map(|part| on_device(part, &device)).collect::<Result<Vec<_>>>()?;
    let to = arrays.iter().map(AnyArray::value_type).reduce(common);
    let to = to.ok_or_else(|| value_error("there must be an array to join"))?;
    work(parts.py(), || {
        join(&arrays.iter().map(|part| part.cast(to)).collect::<serrate::Result<Vec<_>>>()?)
            .map(Array)
    })
}
