//! A class passed by value, with get, set and add by node number, counted from a first node.

use anyhow::{Result, bail, ensure};
use serrate::custom::{Argument, Grid, Module, Struct, numbered_from};
use serrate::{Device, Error, PitchedDeviceArray, PitchedRef};

const FIRST_NODE: usize = 1000;
const NODES: usize = 300;
const SCALE: f32 = 4.0;

/// The members of `NodeField`, in their order.
fn node_field(values: &mut PitchedRef<f32>) -> impl Argument {
    Struct((numbered_from(FIRST_NODE, values), SCALE))
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/node_class.ptx"))?;
    let (pull, mirror) = (module.kernel("pull")?, module.kernel("mirror")?);

    let ends: Vec<u32> = (0..4000).map(|i| (FIRST_NODE + i * i / 3 % NODES) as u32).collect();
    let mut springs = PitchedDeviceArray::from_slice(&device, &ends, ends.len() / 2, 2)?;
    let mut forces = PitchedDeviceArray::zeros(&device, NODES, 2)?;
    // SAFETY: the parameters match, the module is checked, and threads meet only at atomics.
    unsafe {
        pull.launch(Grid::covering(springs.rows()), (node_field(&mut forces), &springs))?;
        mirror.launch(Grid::covering(NODES), (node_field(&mut forces),))?;
    }

    let mut expected = vec![[0.0; 2]; NODES];
    for (&node, force) in ends.iter().zip([SCALE, -SCALE].iter().cycle()) {
        let [along, mirrored] = &mut expected[node as usize - FIRST_NODE];
        (*along, *mirrored) = (*along + force, *mirrored - force);
    }
    ensure!(forces.to_rows()? == expected, "the GPU and the host disagree");
    println!("added up the forces on {NODES} nodes on {}", device.name());

    springs.set(5, 1, 7)?;
    // SAFETY: as above.
    match unsafe { pull.launch(Grid::covering(1), (node_field(&mut forces), &springs)) } {
        Err(error @ Error::RowInKernel { row: 7, .. }) => println!("and with a bad node: {error}"),
        other => bail!("a bad node gave {other:?}"),
    }
    Ok(())
}
