//! Neighbour lists built by appending, with no guess at how long any of them is.

use anyhow::{Result, ensure};
use serrate::custom::{AppendedRows, Grid, Module, grow_until_it_fits};
use serrate::{Device, DeviceVector};

const PARTICLES: usize = 2000;
const CUTOFF: i32 = 30;

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/neighbour_lists.ptx"))?;
    let find = module.kernel("find_neighbours")?;

    let mut random = fastrand::Rng::with_seed(1);
    let places: Vec<_> = (0..PARTICLES).map(|_| [(); 2].map(|()| random.i32(0..1000))).collect();
    let particles = DeviceVector::from_slice(&device, &places)?;
    let mut neighbours = AppendedRows::<u32>::new(&device, PARTICLES, PARTICLES)?;
    // SAFETY: the parameters match, and there is a row for each particle.
    grow_until_it_fits(&mut neighbours, |neighbours| unsafe {
        find.launch(Grid::covering(PARTICLES), (&particles, CUTOFF, neighbours))
    })?;
    let lists = neighbours.freeze_repeatable()?;

    for (i, found) in lists.to_rows()?.into_iter().enumerate() {
        let [x, y] = places[i];
        let close =
            |&j: &usize| (places[j][0] - x).pow(2) + (places[j][1] - y).pow(2) <= CUTOFF.pow(2);
        let expected = (0..PARTICLES).filter(|&j| j != i).filter(close).map(|j| j as u32);
        ensure!(expected.eq(found), "particle {i} has other neighbours");
    }
    let (pairs, most) = (lists.elements() / 2, lists.offsets().longest());
    println!("{pairs} close pairs, at most {most} to a particle, on {}", device.name());
    Ok(())
}
