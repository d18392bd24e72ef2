//! Structs with two pointers and a size. One array comes from the host, and a kernel fills the other.

use anyhow::{Result, ensure};
use serrate::bytemuck::{Pod, Zeroable};
use serrate::custom::{Grid, Module, StructArray};
use serrate::{Device, DevicePtr, RaggedDeviceArray};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[bytemuck(crate = "serrate::bytemuck")]
#[repr(C)]
struct Series {
    samples: DevicePtr<f32>,
    changes: DevicePtr<f32>,
    size: usize,
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/struct_pointers.ptx"))?;

    let sizes: Vec<usize> = (0..500).map(|i| i * 11 % 30).collect();
    let samples: Vec<Vec<f32>> =
        sizes.iter().map(|&size| (0..size).map(|j| (j * j + size) as f32).collect()).collect();
    let structs: Vec<_> = sizes.iter().map(|&size| Series { size, ..Series::default() }).collect();

    // The host never writes through a device pointer: a kernel points each field into its pool.
    let mut all = StructArray::from_slice(&device, &structs)?;
    all.point(|series| &series.samples, RaggedDeviceArray::from_rows(&device, &samples)?)?;
    all.allocate(|series| &series.changes, &sizes)?;
    // SAFETY: the parameter matches, and both arrays of each struct have its size.
    unsafe { module.kernel("differentiate")?.launch(Grid::covering(sizes.len()), (&mut all,))? };

    // A pool is an ordinary ragged array. The changes must add up to the samples again.
    let changes = all.pool(|series| &series.changes)?;
    ensure!(changes.row_cumsum()?.to_rows()? == samples, "the changes do not add up");
    println!("differentiated {} series on {}", sizes.len(), device.name());
    Ok(())
}
