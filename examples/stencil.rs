//! A five-point stencil on a pitched array: heat spreading from one edge of a plate.

use std::mem::swap;

use anyhow::{Result, ensure};
use serrate::custom::{Grid, Module};
use serrate::ndarray::{Array2, Zip, s};
use serrate::{Device, PitchedDeviceArray};

const ROWS: usize = 60;
const WIDTH: usize = 129;
const STEPS: usize = 50;

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let diffuse = Module::from_ptx(&device, include_str!("ptx/stencil.ptx"))?.kernel("diffuse")?;

    let mut plate = Array2::<f32>::zeros((ROWS, WIDTH));
    plate.row_mut(0).fill(100.0);
    let mut now = PitchedDeviceArray::from_ndarray(&device, &plate)?;
    let mut next = PitchedDeviceArray::<f32>::zeros(&device, ROWS, WIDTH)?;
    for _ in 0..STEPS {
        // SAFETY: the parameters match, and the two arrays have one shape.
        unsafe { diffuse.launch(Grid::balanced(&next), (&now, &mut next))? };
        swap(&mut now, &mut next);
    }

    for _ in 0..STEPS {
        let old = plate.clone();
        let inner = plate.slice_mut(s![1..ROWS - 1, 1..WIDTH - 1]);
        Zip::from(inner).and(old.windows((3, 3))).for_each(|cell, around| {
            *cell = (around[[0, 1]] + around[[2, 1]] + around[[1, 0]] + around[[1, 2]]) / 4.0;
        });
    }
    ensure!(now.to_ndarray()? == plate, "the GPU and the host disagree");
    println!("{STEPS} steps on rows {} bytes apart, on {}", now.pitch_bytes(), device.name());
    Ok(())
}
