//! Linked lists that many threads build at once, walked both on the GPU and on the host.

use std::iter::successors;

use anyhow::{Result, ensure};
use serrate::bytemuck::{Pod, Zeroable};
use serrate::custom::{Arena, Grid, Module, NONE, grow_until_it_fits};
use serrate::{Device, DeviceVector};

const LISTS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "serrate::bytemuck")]
#[repr(C)]
struct Node {
    key: u32,
    next: u32,
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/linked_list.ptx"))?;
    let (insert, add_up) = (module.kernel("insert_keys")?, module.kernel("add_up_lists")?);

    let host_keys: Vec<u32> = (0..10_000).map(|i| i * 7).collect();
    let keys = DeviceVector::from_slice(&device, &host_keys)?;
    let mut nodes = Arena::<Node>::new(&device, 100)?;
    let mut heads = DeviceVector::full(&device, LISTS, NONE)?;
    // SAFETY: the parameters match, and threads meet only at an atomic exchange.
    grow_until_it_fits((&mut nodes, &mut heads), |(nodes, heads)| unsafe {
        insert.launch(Grid::covering(keys.len()), (&keys, nodes, heads))
    })?;

    let mut sums = DeviceVector::<u64>::zeros(&device, LISTS)?;
    // SAFETY: the parameters match, and each list has one thread.
    unsafe { add_up.launch(Grid::covering(LISTS), (&nodes.values()?, &heads, &mut sums))? };

    // Links are indices, so they mean the same in the host's copy.
    let (nodes, sums) = (nodes.values()?.to_vec()?, sums.to_vec()?);
    for (list, head) in heads.to_vec()?.into_iter().enumerate() {
        let walk = successors(nodes.get(head as usize), |node| nodes.get(node.next as usize));
        let mut found: Vec<u32> = walk.map(|node| node.key).collect();
        found.sort_unstable();
        let expected = host_keys.iter().filter(|&&key| key as usize % LISTS == list);
        ensure!(found.iter().eq(expected), "list {list} holds other keys");
        ensure!(sums[list] == found.into_iter().map(u64::from).sum(), "list {list} adds up wrong");
    }
    println!("linked {} nodes into {LISTS} lists on {}", nodes.len(), device.name());
    Ok(())
}
