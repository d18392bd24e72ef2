//! Arrow's capsules of arrays and streams, both ways.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    Array as _, ArrayRef, RecordBatch, RecordBatchIterator, StructArray, make_array,
};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use serrate::arrow_60::arrow_schema::{ArrowError, DataType, Field, Schema};

use crate::array::Array;
use crate::device::Device;
use crate::error::{Error, Result, value_error};
use crate::files::nulls_of;
use crate::python::{Names, work};
use crate::table::Table;

type Capsule<'py> = Bound<'py, PyCapsule>;
type Object<'py> = Bound<'py, PyAny>;

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";
const STREAM: &CStr = c"arrow_array_stream";
/// The name of the one column of anything but a struct.
const UNNAMED: &str = "values";

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        value_error(error.to_string())
    }
}

/// A table of whatever has either capsule. The fields of a struct are its columns.
#[pyfunction]
pub fn from_arrow(
    source: &Object<'_>,
    columns: Names,
    nulls: &Object<'_>,
    device: &Device,
) -> Result<Table> {
    let (py, nulls) = (source.py(), nulls_of(nulls)?);
    let table =
        |data_type: &DataType,
         arrays: &mut (dyn Iterator<Item = Result<ArrayRef, ArrowError>> + Send)| {
            let schema = batch_of(arrow_array::new_empty_array(data_type))?.schema();
            let batches = arrays.map(|array| batch_of(array?));
            Ok(Table(work(py, || {
                serrate::Table::from_arrow_batches(
                    &device.0,
                    &schema,
                    batches,
                    &columns.as_strs(),
                    nulls,
                )
            })?))
        };
    if let Some(export) = source.getattr_opt("__arrow_c_array__")? {
        let (schema, array): (Capsule, Capsule) = export.call0()?.extract()?;
        let (schema, array) =
            (schema.pointer_checked(Some(SCHEMA))?, array.pointer_checked(Some(ARRAY))?);
        // SAFETY: by the protocol, capsules of these names hold these structs, and a consumer moves them out.
        let array = unsafe {
            imported(
                FFI_ArrowArray::from_raw(array.cast().as_ptr()),
                &FFI_ArrowSchema::from_raw(schema.cast().as_ptr()),
            )?
        };
        return table(&array.data_type().clone(), &mut [Ok(array)].into_iter());
    }
    let capsule: Capsule =
        source.call_method0("__arrow_c_stream__")?.extract().map_err(PyErr::from)?;
    // SAFETY: likewise.
    let stream = unsafe {
        FFI_ArrowArrayStream::from_raw(capsule.pointer_checked(Some(STREAM))?.cast().as_ptr())
    };
    let mut stream = work(py, || Stream::new(stream))?;
    table(&DataType::try_from(&stream.schema)?, &mut stream)
}

/// # Safety
/// The two describe one array.
unsafe fn imported(
    array: FFI_ArrowArray,
    schema: &FFI_ArrowSchema,
) -> Result<ArrayRef, ArrowError> {
    if array.is_released() || schema.release().is_none() {
        return Err(ArrowError::CDataInterface("the capsule has been used already".into()));
    }
    // SAFETY: the caller's promise.
    let mut data = unsafe { from_ffi(array, schema)? };
    data.align_buffers();
    data.validate_full()?;
    Ok(make_array(data))
}

fn batch_of(array: ArrayRef) -> Result<RecordBatch, ArrowError> {
    let Some(fields) = array.as_any().downcast_ref::<StructArray>() else {
        let schema = Schema::new(vec![Field::new(UNNAMED, array.data_type().clone(), true)]);
        return RecordBatch::try_new(schema.into(), vec![array]);
    };
    // A batch has no null rows, so the fields take the struct's.
    let (names, columns) = fields.flatten();
    let options = arrow_array::RecordBatchOptions::new().with_row_count(Some(fields.len()));
    RecordBatch::try_new_with_options(Schema::new(names).into(), columns, &options)
}

/// Arrow's own reader takes only streams of structs, and a Polars series is a stream of its items.
struct Stream {
    raw: FFI_ArrowArrayStream,
    schema: FFI_ArrowSchema,
}

type Getter<T> = Option<unsafe extern "C" fn(*mut FFI_ArrowArrayStream, *mut T) -> c_int>;

impl Stream {
    fn new(mut raw: FFI_ArrowArrayStream) -> Result<Self, ArrowError> {
        let schema = Self::get(raw.get_schema(), &mut raw, FFI_ArrowSchema::empty())?;
        Ok(Self { raw, schema })
    }

    fn get<T>(
        getter: Getter<T>,
        raw: &mut FFI_ArrowArrayStream,
        mut out: T,
    ) -> Result<T, ArrowError> {
        let (Some(getter), Some(last_error), Some(_)) =
            (getter, raw.get_last_error(), raw.release())
        else {
            return Err(ArrowError::CDataInterface("the capsule has been used already".into()));
        };
        // SAFETY: the stream has not been released, and its error is null or text that lasts until its next call.
        unsafe {
            let code = getter(raw, &raw mut out);
            if code == 0 {
                return Ok(out);
            }
            let text = last_error(raw).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy());
            Err(ArrowError::CDataInterface(text.map_or(format!("error {code}"), String::from)))
        }
    }
}

impl Iterator for Stream {
    type Item = Result<ArrayRef, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        match Self::get(self.raw.get_next(), &mut self.raw, FFI_ArrowArray::empty()) {
            Ok(array) if array.is_released() => None,
            // SAFETY: every array of a stream has its schema.
            array => Some(array.and_then(|array| unsafe { imported(array, &self.schema) })),
        }
    }
}

fn capsules<'py>(
    py: Python<'py>,
    array: &dyn arrow_array::Array,
) -> Result<(Capsule<'py>, Capsule<'py>)> {
    let (array, schema) = arrow_array::ffi::to_ffi(&array.to_data())?;
    Ok((
        PyCapsule::new_with_value(py, schema, SCHEMA)?,
        PyCapsule::new_with_value(py, array, ARRAY)?,
    ))
}

/// The protocol lets a producer ignore the schema that is asked for, and the consumer then casts.
#[pymethods]
impl Array {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Object<'py>>,
    ) -> Result<(Capsule<'py>, Capsule<'py>)> {
        drop(requested_schema);
        let batch = work(py, || {
            serrate::Table::new(self.0.device()).with(UNNAMED, self.0.clone())?.to_arrow()
        })?;
        capsules(py, batch.column(0))
    }
}

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Object<'py>>,
    ) -> Result<(Capsule<'py>, Capsule<'py>)> {
        drop(requested_schema);
        capsules(py, &StructArray::from(work(py, || self.0.to_arrow())?))
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Object<'py>>,
    ) -> Result<Capsule<'py>> {
        drop(requested_schema);
        let batch = work(py, || self.0.to_arrow())?;
        let schema = Arc::clone(batch.schema_ref());
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        Ok(PyCapsule::new_with_value(py, stream, STREAM)?)
    }
}
