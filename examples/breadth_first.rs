//! Breadth-first search from the node with the most links, a whole level at a time.
//!
//! ```sh
//! cargo run --release --features cuda --example breadth_first [GRAPH.mtx]
//! ```

mod support;

use std::collections::VecDeque;
use std::iter::zip;

use anyhow::{Context, Result, ensure};
use serrate::{Device, DeviceVector, RaggedDeviceArray, RaggedRef};
use support::Graph;

const UNREACHED: i32 = -1;

fn main() -> Result<()> {
    let (graph, device) = (support::graph()?, Device::best()?);
    let links = RaggedDeviceArray::from_rows(&device, &graph)?;
    let start =
        links.row_lengths()?.row_argmax()?.to_options()?[0].context("there are no nodes")?;

    let depths = search(&links, start)?;

    for (node, (found, expected)) in zip(depths.to_vec()?, with_loops(&graph, start)).enumerate() {
        ensure!(
            found == expected,
            "node {node} has depth {found}, but plain loops give {expected}"
        );
    }
    let reached = depths.filter(&depths.not_equal(UNREACHED)?)?;
    let (mean, deepest) = (reached.row_mean()?.get(0)?, reached.row_max()?.get(0)?);
    println!("{} nodes and {} links on {}", links.rows(), links.elements(), device.name());
    println!("Node {start} reaches {} of them.", reached.len());
    println!("Their depths average {mean:.2}, go up to {deepest}, and agree with plain loops.");
    Ok(())
}

/// The fewest links from `start` to each node. Only sizes and checks come back to the host.
fn search(links: &RaggedRef<u32>, start: usize) -> serrate::Result<DeviceVector<i32>> {
    let mut depths = DeviceVector::full(links.device(), links.rows(), UNREACHED)?;
    let mut frontier = DeviceVector::from_slice(links.device(), &[start as u32])?;
    let mut depth = 0;
    while !frontier.is_empty() {
        depths.scatter_fill(&frontier, depth)?;
        depth += 1;

        let neighbours = links.select_rows(&frontier)?.flatten()?;
        let unseen = depths.gather(&neighbours)?.equal(UNREACHED)?;
        (frontier, _) = neighbours.filter(&unseen)?.row_unique()?;
    }
    Ok(depths)
}

fn with_loops(graph: &Graph, start: usize) -> Vec<i32> {
    let mut depths = vec![UNREACHED; graph.len()];
    depths[start] = 0;
    let mut queue = VecDeque::from([start]);
    while let Some(node) = queue.pop_front() {
        for neighbour in graph[node].iter().map(|&neighbour| neighbour as usize) {
            if depths[neighbour] == UNREACHED {
                depths[neighbour] = depths[node] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    depths
}
