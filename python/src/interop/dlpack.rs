//! DLPack, both ways.

use std::ptr;

use dlpark::ffi::{
    DLDataType, DLDataTypeCode, DLDevice, DLDeviceType, DLManagedTensor, DLManagedTensorVersioned,
};
use dlpark::metadata::Dynamic;
use dlpark::python::{CudaStreamRequest, ExportAbi, ExportRequest};
use dlpark::{DlpackFlags, Managed, ManagedTensorBase, TensorRef};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use serrate::{AnyArray, DType, DevicePtr, PitchedView, ValueType, VectorViewMut};

use super::strided::Strided;
use crate::array::{Array, as_words};
use crate::device::Device;
use crate::dtype;
use crate::error::{Error, Result, type_error};
use crate::python::work;

fn buffer_error(message: impl ToString) -> Error {
    PyBufferError::new_err(message.to_string()).into()
}

fn data_type_of(value_type: ValueType) -> DLDataType {
    let code = match value_type {
        ValueType::Mask => DLDataTypeCode::BOOL,
        ValueType::Number(DType::Bf16) => DLDataTypeCode::BFLOAT,
        ValueType::Number(dtype) if dtype.is_float() => DLDataTypeCode::FLOAT,
        ValueType::Number(dtype) if dtype.is_signed() => DLDataTypeCode::INT,
        ValueType::Number(_) => DLDataTypeCode::UINT,
    };
    DLDataType { code, bits: 8 * value_type.dtype().bytes() as u8, lanes: 1 }
}

fn value_type_of(DLDataType { code, bits, lanes }: DLDataType) -> Result<ValueType> {
    let is_its_type = |&known: &ValueType| {
        let known = data_type_of(known);
        (known.code, known.bits, known.lanes) == (code, bits, lanes)
    };
    dtype::all().find(is_its_type).ok_or_else(|| {
        type_error(format!(
            "arrays hold booleans, integers and floats, not DLPack's type {} of {bits} bits",
            code.0
        ))
    })
}

fn address_of(tensor: &TensorRef<'_>) -> u64 {
    (tensor.data_ptr().expose_provenance() as u64).wrapping_add(tensor.byte_offset())
}

fn device_of(device: &serrate::Device) -> DLDevice {
    let of_gpu = |ordinal| DLDevice { device_type: DLDeviceType::CUDA, device_id: ordinal as i32 };
    device.ordinal().map_or(DLDevice::CPU, of_gpu)
}

/// Takes a capsule whose producer has ordered its work before this device's.
#[pyfunction]
pub fn from_dlpack(
    py: Python<'_>,
    capsule: &Bound<'_, PyCapsule>,
    device: &Device,
) -> Result<Array> {
    let tensor = dlpark::python::from_dlpack(capsule.as_any().as_borrowed(), None, None)?;
    let described = tensor.validate().map_err(buffer_error)?;
    let is_on_host =
        [DLDeviceType::CPU, DLDeviceType::CUDAHOST].contains(&described.device().device_type);
    if is_on_host == device.0.is_cuda() {
        return Err(buffer_error(format!(
            "the tensor is not on {}, as its producer said",
            device.0
        )));
    }
    let value_type = value_type_of(described.dtype())?;
    // CuPy divides a negative stride in bytes as if it had no sign, which loses its top bits.
    let size = value_type.dtype().bytes() as i64;
    let signed = |stride: &i64| stride.wrapping_mul(size) / size;
    let strided = Strided {
        value_type,
        address: address_of(&described),
        shape: described.shape().iter().map(|&size| size as usize).collect(),
        strides: described.strides_or_compact().map_err(buffer_error)?.iter().map(signed).collect(),
    };
    let owner = tensor.into_deleter();
    // SAFETY: by the protocol the memory lives until the deleter runs, and the caller saw to the order.
    work(py, || unsafe { strided.into_array(&device.0, owner) }.map(Array))
}

/// For `serrate.torch`: overwrites a compact tensor of as many values, on the array's own stream.
#[pyfunction]
pub fn copy_into(py: Python<'_>, source: &Array, capsule: &Bound<'_, PyCapsule>) -> Result<()> {
    let tensor = dlpark::python::from_dlpack(capsule.as_any().as_borrowed(), None, None)?;
    let (described, device) = (tensor.validate().map_err(buffer_error)?, source.0.device());
    let is_writable = !tensor.flags().contains(DlpackFlags::READ_ONLY);
    if !is_writable
        || described.device() != device_of(device)
        || !described.is_compact().map_err(buffer_error)?
    {
        return Err(buffer_error(format!(
            "expected a compact tensor on {device} that may be written"
        )));
    }
    let (to, address, len) =
        (value_type_of(described.dtype())?, address_of(&described), described.num_elements());
    work(py, || {
        let source = as_words(&source.0.cast(to)?)?;
        let (rows, width) = (source.raw_parts().rows, source.width());
        let source = if width.is_some() {
            source.within(source.levels())?
        } else {
            source.reshaped(1, rows)?
        };
        with_word!(source.dtype(), W => {
            let source = source.view::<PitchedView<W>>()?;
            if source.elements() != len {
                return Err(buffer_error(format!("expected a tensor of {} values, found {len}", source.elements())));
            }
            // SAFETY: the tensor has these values, nothing else has it yet, and its owner frees it in the
            // order of this stream.
            let mut out = unsafe { VectorViewMut::<W>::from_raw_parts(device, DevicePtr::new(address), len) }?;
            Ok(out.as_pitched_mut(source.rows(), source.width(), source.width())?.assign(&source)?)
        })
    })
}

#[pymethods]
impl Array {
    fn __dlpack_device__(&self) -> (u32, i32) {
        let DLDevice { device_type, device_id } = device_of(self.0.device());
        (device_type.0, device_id)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<&Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, PyAny>> {
        let request = ExportRequest::parse(stream, max_version, dl_device, copy)?;
        let moves = request.device().is_some_and(|wanted| wanted != device_of(self.0.device()));
        let is_copied = moves || copy == Some(true);
        let array = match request.device() {
            _ if !is_copied => self.0.clone(),
            _ if copy == Some(false) => {
                return Err(buffer_error("reaching that device takes a copy"));
            }
            _ if !moves => work(py, || self.0.to_device(self.0.device()))?,
            Some(DLDevice::CPU) => work(py, || self.0.to_device(&serrate::Device::cpu()))?,
            _ => return Err(buffer_error("DLPack copies only to the CPU: use `to_device`")),
        };
        order_before(array.device(), &request)?;
        // A GPU's libraries have no read-only arrays, and some refuse the flag.
        let flags = match (is_copied, array.device().is_cuda()) {
            (true, _) => DlpackFlags::IS_COPIED,
            (_, false) => DlpackFlags::READ_ONLY,
            (_, true) => DlpackFlags::empty(),
        };
        Ok(match request.abi() {
            ExportAbi::Legacy => managed::<DLManagedTensor>(array, flags)?.into_pyobject(py)?,
            ExportAbi::Versioned => {
                managed::<DLManagedTensorVersioned>(array, flags)?.into_pyobject(py)?
            }
        })
    }
}

/// Makes the consumer's stream wait for the array's values.
fn order_before(device: &serrate::Device, request: &ExportRequest<'_>) -> Result<()> {
    if !device.is_cuda() {
        return request.stream().map_or(Ok(()), |_| Err(buffer_error("the CPU has no streams")));
    }
    let stream = match request.cuda_stream()? {
        CudaStreamRequest::NoSync => return Ok(()),
        CudaStreamRequest::Omitted | CudaStreamRequest::LegacyDefault => 0,
        CudaStreamRequest::PerThreadDefault => 2,
        CudaStreamRequest::Pointer(stream) => stream,
    };
    // SAFETY: by the protocol it is a live stream of this GPU, or one of the driver's names for a default.
    Ok(unsafe { device.order_before(ptr::with_exposed_provenance_mut(stream)) }?)
}

fn managed<M: ManagedTensorBase>(array: AnyArray, flags: DlpackFlags) -> Result<Managed<M>> {
    let Some(Strided { value_type, address, shape, strides }) = Strided::lent_from(&array) else {
        return Err(buffer_error(
            "its rows differ in length: pass its `flatten()` and `offsets.to_array()`, or its `to_pitched(fill)`",
        ));
    };
    let device = device_of(array.device());
    let mut tensor =
        Dynamic::new(shape, strides).initialize_as::<M>(Box::new(array)).map_err(buffer_error)?;
    tensor.set_data(ptr::with_exposed_provenance_mut(address as usize));
    tensor.set_dtype(data_type_of(value_type)).set_device(device);
    // SAFETY: it describes the array, which it keeps alive, and is said to be copied only if nothing
    // else has that.
    Ok(unsafe {
        tensor.set_flags_unchecked(flags);
        tensor.finish()
    })
}
