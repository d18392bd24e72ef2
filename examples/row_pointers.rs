//! A `float**` over another buffer, indexed `data[i][j]` in a kernel.

use anyhow::{Result, ensure};
use serrate::custom::{Grid, Module};
use serrate::{Device, DeviceVector};

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/row_pointers.ptx"))?;

    let lengths: Vec<usize> = (0..1000).map(|row| row * 7 % 40).collect();
    let mut host: Vec<f32> = (0..lengths.iter().sum()).map(|i: usize| (i % 100) as f32).collect();
    let weights: Vec<f32> = (0..lengths.len()).map(|row| row as f32).collect();

    // One buffer, and rows that point into it. No value moves, and nothing is padded.
    let mut buffer = DeviceVector::from_slice(&device, &host)?;
    let mut data = buffer.with_lengths_mut(&lengths)?;
    let on_device = DeviceVector::from_slice(&device, &weights)?;
    // SAFETY: the parameters match, and each element is written by one thread.
    unsafe {
        module.kernel("smooth_rows")?.launch(Grid::covering(data.rows()), (&mut data,))?;
        module.kernel("weigh")?.launch(Grid::balanced(&data), (&mut data, &on_device))?;
    }

    let mut rest = &mut host[..];
    for (&length, weight) in lengths.iter().zip(weights) {
        let row = rest.split_off_mut(..length).expect("the lengths add up");
        (1..length).for_each(|j| row[j] = (row[j] + row[j - 1]) / 2.0);
        row.iter_mut().for_each(|element| *element *= weight);
    }
    ensure!(buffer.to_vec()? == host, "the GPU and the host disagree");
    println!("smoothed and weighed {} rows on {}", lengths.len(), device.name());
    Ok(())
}
