//! The one class of array, whatever its type, layout and depth.

mod create;
mod order;
mod rearrange;
mod reduce;
mod vectors;

use std::collections::HashSet;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use serrate::{AnyArray, DType, Offsets, ValueType};

pub use self::create::{arange, concat, full, row_concat};
pub use self::order::{floats_on_host, order_of};
pub use self::reduce::WrappingTotals;
use crate::device::Device;
use crate::elementwise::Elementwise;
use crate::error::{Result, type_error, value_error};
use crate::offsets::{self, uniform};
use crate::python::work;

/// A vector, or ragged, pitched or nested rows of numbers, on a device. It never changes.
///
/// Methods whose names start with `row_` work within the innermost rows. To them a vector is one row.
#[pyclass(extends = Elementwise, frozen, weakref, module = "serrate")]
pub struct Array(pub AnyArray);

type Object<'py> = Bound<'py, PyAny>;

impl<'py> IntoPyObject<'py> for Array {
    type Target = Self;
    type Output = Bound<'py, Self>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Bound::new(py, PyClassInitializer::from(Elementwise).add_subclass(self))
    }
}

/// An array as it is, or whatever else can make one on this device.
pub fn on_device(object: &Object<'_>, device: &serrate::Device) -> Result<AnyArray> {
    if let Ok(array) = object.cast_exact::<Array>() {
        return Ok(array.get().0.clone());
    }
    let asarray = imported!(object.py(), "serrate._convert", "asarray");
    let array = asarray.call1((object, None::<()>, Device(device.clone())))?;
    Ok(array.cast_exact::<Array>().map_err(PyErr::from)?.get().0.clone())
}

/// The same bits as unsigned integers, which is all that moving them needs.
pub fn as_words(array: &AnyArray) -> Result<AnyArray> {
    let word =
        [DType::U8, DType::U16, DType::U32, DType::U64][array.dtype().bytes().ilog2() as usize];
    Ok(array.clone().reinterpreted(word)?)
}

/// The same bits as the type of `model`.
pub fn typed_like(array: impl Into<AnyArray>, model: &AnyArray) -> Result<AnyArray> {
    let array = array.into().reinterpreted(model.dtype())?;
    Ok(if model.is_mask() { array.into_mask()? } else { array })
}

/// Positions and counts are signed here, since NumPy turns a `uint64` and an `int64` into floats.
pub fn signed(counts: impl Into<AnyArray>) -> Result<AnyArray> {
    Ok(counts.into().reinterpreted(DType::I64)?)
}

/// Integers of any type as `i64`s. A `u64` that is no index becomes a negative one, which is none either.
pub fn as_indices(array: &AnyArray) -> Result<AnyArray> {
    match array.value_type() {
        ValueType::Number(DType::U64) => signed(array.clone()),
        ValueType::Number(dtype) if !dtype.is_float() || is_empty(array) => {
            Ok(array.cast(crate::dtype::INT64)?)
        }
        other => Err(type_error(format!(
            "indices must be integers, not {}",
            crate::dtype::name_of(other)
        ))),
    }
}

/// Booleans, or else numbers that are set where they are not zero, as plain bytes.
pub fn as_mask(array: &AnyArray) -> Result<AnyArray> {
    as_words(&array.cast(ValueType::Mask)?)
}

/// What some arrays take on their device, with padding, and with shared offsets counted once.
pub fn memory_bytes<'a>(arrays: impl IntoIterator<Item = &'a AnyArray>) -> usize {
    let (mut seen, mut bytes) = (HashSet::new(), 0);
    for array in arrays {
        let is_new = |level: &&Offsets| seen.insert(level.as_device_ptr().address());
        bytes += array.levels().iter().filter(is_new).map(Offsets::memory_bytes).sum::<usize>();
        bytes += array.raw_parts().rows * array.raw_parts().pitch_bytes;
    }
    bytes
}

pub fn is_empty(array: &AnyArray) -> bool {
    array.raw_parts().rows == 0 || array.width() == Some(0)
}

/// An array with no outer levels as ragged rows, for the rarer operations, which are compiled for only
/// those. Unless it is ragged already, that waits.
pub fn as_ragged(array: &AnyArray) -> Result<AnyArray> {
    let (rows, width) = match (array.levels(), array.width()) {
        ([], None) => (1, array.rows()),
        ([], Some(width)) => (array.rows(), width),
        _ => return Ok(array.clone()),
    };
    Ok(array.flatten()?.nested_in(&[uniform(array.device(), rows, width)?])?)
}

/// Ragged rows that have the lengths of `model`'s, in its layout.
pub fn laid_out_like(rows: AnyArray, model: &AnyArray) -> Result<AnyArray> {
    Ok(match (model.levels(), model.width()) {
        ([], None) => rows.flatten()?,
        ([], Some(width)) => rows.reshaped(model.rows(), width)?,
        _ => rows,
    })
}

impl Array {
    fn argument(&self, object: &Object<'_>) -> Result<AnyArray> {
        on_device(object, self.0.device())
    }

    fn outer(&self) -> &[Offsets] {
        self.0.outer_levels()
    }

    /// What an operation makes of the whole array.
    fn whole(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&AnyArray) -> Result<AnyArray> + Send,
    ) -> Result<Self> {
        work(py, || operation(&self.0).map(Self))
    }

    /// What it makes of the innermost rows, inside the outer levels.
    fn within(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&AnyArray) -> Result<AnyArray> + Send,
    ) -> Result<Self> {
        self.whole(
            py,
            |array| Ok(operation(&array.within(self.outer())?)?.nested_in(self.outer())?),
        )
    }

    /// The same for an operation that gives two arrays.
    fn within_both(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&AnyArray) -> Result<[AnyArray; 2]> + Send,
    ) -> Result<(Self, Self)> {
        work(py, || {
            let [first, second] = operation(&self.0.within(self.outer())?)?;
            Ok((Self(first.nested_in(self.outer())?), Self(second.nested_in(self.outer())?)))
        })
    }

    /// The same for one that only moves values, and so is given them as words.
    fn moved(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&AnyArray) -> Result<AnyArray> + Send,
    ) -> Result<Self> {
        self.within(py, |rows| typed_like(operation(&as_words(rows)?)?, rows))
    }
}

#[pymethods]
impl Array {
    /// The device that holds it.
    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    /// The size along each axis, which is `None` for a ragged one.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let ragged = self.0.levels().iter().map(|_| None);
        let sizes = [Some(self.0.rows())].into_iter().chain(ragged).chain(self.0.width().map(Some));
        PyTuple::new(py, sizes.collect::<Vec<_>>())
    }

    /// The number of axes.
    #[getter]
    fn ndim(&self) -> usize {
        self.0.depth() + 1
    }

    /// The number of values in all rows.
    #[getter]
    fn size(&self) -> usize {
        self.0.raw_parts().rows * self.0.width().unwrap_or(1)
    }

    /// Where its first value lies on its device.
    #[getter]
    fn address(&self) -> u64 {
        self.0.raw_parts().address
    }

    /// The boundaries of its outermost rows, which must be ragged.
    #[getter]
    fn offsets(&self) -> Result<offsets::Offsets> {
        let outermost =
            self.0.levels().first().ok_or_else(|| type_error("only ragged rows have offsets"))?;
        Ok(offsets::Offsets(outermost.clone()))
    }

    /// The items of its outermost rows, which must be ragged, in the same memory.
    fn inner(&self) -> Result<Self> {
        Ok(Self(self.0.within(&[self.offsets()?.0])?))
    }

    /// All its values as a vector. They are copied only if there is padding between them.
    fn flatten(&self, py: Python<'_>) -> Result<Self> {
        self.whole(py, |array| Ok(array.flatten()?))
    }

    /// A copy on any device.
    fn to_device(&self, py: Python<'_>, device: &Object<'_>) -> Result<Self> {
        let device = Device::new(device)?.0;
        self.whole(py, |array| Ok(array.to_device(&device)?))
    }

    /// A copy of the values, which shares the offsets.
    fn to_array(&self, py: Python<'_>) -> Result<Self> {
        self.moved(py, |rows| Ok(operation!(with_word, rows, view => view.to_array())))
    }

    /// Nested lists of Python's numbers.
    fn tolist<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._convert", "to_list").call1((slf,))
    }

    /// A read-only NumPy array, which on the CPU shares the memory. Its rows must be equally long.
    fn to_numpy<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._convert", "to_numpy").call1((slf,))
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        slf: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._convert", "to_numpy").call1((slf, dtype, copy))
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }

    fn __bool__(slf: &Bound<'_, Self>) -> Result<bool> {
        if slf.get().size() != 1 {
            return Err(value_error(
                "only an array of one value is true or false: use `&`, `|`, `~`, `row_any` or `row_all`",
            ));
        }
        Ok(slf.call_method0("flatten")?.get_item(0)?.is_truthy()?)
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, key: &Object<'py>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._indexing", "of_array").call1((slf, key))
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._indexing", "items").call1((slf,))
    }

    fn __repr__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._display", "of_array").call1((slf,))
    }

    fn __reduce_ex__<'py>(slf: &Bound<'py, Self>, protocol: i32) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._pickling", "of_array").call1((slf, protocol))
    }

    fn __dask_tokenize__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._tokens", "token_of").call1((slf,))
    }

    fn __sizeof__(&self) -> usize {
        size_of::<Self>() + memory_bytes([&self.0])
    }

    // Through a pickle, a copy could change its device.
    fn __copy__(&self) -> Self {
        Self(self.0.clone())
    }

    fn __deepcopy__(&self, py: Python<'_>, _memo: &Object<'_>) -> Result<Self> {
        self.to_array(py)
    }

    /// Counts all its values by their bins, or adds up their weights.
    #[pyo3(signature = (bins, weight = None))]
    fn histogram<'py>(
        slf: &Bound<'py, Self>,
        bins: &Object<'py>,
        weight: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate.program", "_histogram_of_array").call1((slf, bins, weight))
    }

    /// The same bits as another type of that size.
    fn view(&self, dtype: &Object<'_>) -> Result<Self> {
        match crate::dtype::from_python(dtype)? {
            ValueType::Number(dtype) => Ok(Self(self.0.clone().reinterpreted(dtype)?)),
            ValueType::Mask => Err(type_error("not every byte is a boolean: use `cast`")),
        }
    }
}
