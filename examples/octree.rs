//! An octree over points, in which a kernel decides how much memory each voxel gets.

use anyhow::{Result, ensure};
use serrate::bytemuck::{Pod, Zeroable};
use serrate::custom::{Arena, Grid, Module, NONE, grow_until_it_fits};
use serrate::{Device, DeviceVector};

const POINTS: u32 = 4000;
const MOST_IN_A_LEAF: u32 = 16;
/// Points that coincide could otherwise be split for ever.
const DEEPEST: usize = 20;

type Point = [f32; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "serrate::bytemuck")]
#[repr(C)]
struct Voxel {
    centre: Point,
    reach: f32,
    first_point: u32,
    count: u32,
    first_child: u32,
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/octree.ptx"))?;
    let (plant, split) = (module.kernel("plant")?, module.kernel("split")?);

    // They crowd towards one corner, so the tree is deep there and shallow elsewhere.
    let mut random = fastrand::Rng::with_seed(1);
    let cloud: Vec<Point> = (0..POINTS).map(|_| [(); 3].map(|()| random.f32().powi(3))).collect();
    let points = DeviceVector::from_slice(&device, &cloud)?;

    let (mut voxels, mut members) =
        (Arena::<Voxel>::new(&device, 0)?, Arena::<u32>::new(&device, 0)?);
    // SAFETY: the parameters match, and one thread does the work.
    grow_until_it_fits((&mut voxels, &mut members), |(voxels, members)| unsafe {
        plant.launch(Grid::covering(1), (voxels, members, POINTS))
    })?;
    let mut level = 0..1;
    for _ in 0..DEEPEST {
        // SAFETY: the parameters match, and a thread writes only its voxel and what it allocates.
        grow_until_it_fits((&mut voxels, &mut members), |(voxels, members)| unsafe {
            let arguments = (&points, voxels, members, level.start, level.end, MOST_IN_A_LEAF);
            split.launch(Grid::covering(level.len()), arguments)
        })?;
        level = level.end..voxels.used()?;
    }

    // Back on the host: the voxels as they are, and a row of point numbers for each.
    let voxels = voxels.values()?.to_vec()?;
    let members = members.by_owner(voxels.len())?.to_rows()?;
    let tree = Tree { cloud: &cloud, voxels: &voxels, members: &members };
    let leaves = tree.check(0, (0..POINTS).collect())?;
    println!("{POINTS} points in {leaves} leaves of {} voxels, on {}", voxels.len(), device.name());
    Ok(())
}

struct Tree<'a> {
    cloud: &'a [Point],
    voxels: &'a [Voxel],
    members: &'a [Vec<u32>],
}

impl Tree<'_> {
    /// Checks that a voxel holds just those of its parent's points that lie in it. Counts its leaves.
    fn check(&self, index: u32, mut points: Vec<u32>) -> Result<usize> {
        let Voxel { centre, reach, count, first_child, .. } = self.voxels[index as usize];
        let inside = |(at, centre): (f32, f32)| (centre - reach..centre + reach).contains(&at);
        points.retain(|&point| self.cloud[point as usize].into_iter().zip(centre).all(inside));
        ensure!(self.members[index as usize] == points, "voxel {index} holds other points");
        ensure!(
            (first_child == NONE) == (count <= MOST_IN_A_LEAF),
            "voxel {index} is split wrongly"
        );
        if first_child == NONE {
            return Ok(1);
        }
        let children = first_child..first_child + 8;
        let held: u32 = children.clone().map(|child| self.voxels[child as usize].count).sum();
        ensure!(held as usize == points.len(), "the children of voxel {index} lose points");
        children.map(|child| self.check(child, points.clone())).sum()
    }
}
