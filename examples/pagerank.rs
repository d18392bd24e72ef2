//! PageRank, by power iteration on a sparse matrix.
//!
//! ```sh
//! cargo run --release --features cuda --example pagerank [GRAPH.mtx]
//! ```

mod support;

use std::iter::zip;

use anyhow::{Result, ensure};
use serrate::{Device, DeviceVector, RaggedDeviceArray, RaggedRef, SparseMatrix};
use support::Graph;

/// The chance of following a link, rather than jumping to any node.
const DAMPING: f64 = 0.85;
/// The ranks have settled once a step moves less than this, in all.
const TOLERANCE: f64 = 1e-8;

fn main() -> Result<()> {
    let (graph, device) = (support::graph()?, Device::best()?);
    let links = RaggedDeviceArray::from_rows(&device, &graph)?;

    let (ranks, steps) = pagerank(&links)?;

    for (node, (found, expected)) in zip(ranks.to_vec()?, with_loops(&graph, steps)).enumerate() {
        let agree = (found - expected).abs() <= 1e-9 * expected;
        ensure!(agree, "node {node} has rank {found}, but plain loops give {expected}");
    }
    println!("{} nodes and {} links on {}", links.rows(), links.elements(), device.name());
    println!("The ranks settle in {steps} steps, and agree with plain loops. The highest:");
    let (highest, nodes) = ranks.row_top_k(5)?;
    for (rank, node) in zip(highest.to_vec()?, nodes.to_vec()?) {
        println!("  {rank:.6}  node {node}");
    }
    Ok(())
}

/// Each node's rank, and the number of steps taken. A step downloads one number.
fn pagerank(links: &RaggedRef<u32>) -> serrate::Result<(DeviceVector<f64>, usize)> {
    let (device, nodes) = (links.device(), links.rows());
    let even_share = 1.0 / nodes as f64;
    let degrees = links.row_lengths()?.cast::<f64>()?;

    // Row `i` of the matrix holds the share that node `i` gets of each node that links to it.
    let (sources, _) = links.transpose_pattern(nodes)?;
    let shares = degrees.recip()?.gather(&sources)?;
    let matrix = SparseMatrix::new(&shares, &sources, nodes)?;
    // A node with no links shares its rank among all.
    let dead_end_shares = degrees.equal(0.0)?.select(DAMPING * even_share, 0.0)?;

    let (mut ranks, mut steps) = (DeviceVector::full(device, nodes, even_share)?, 0);
    loop {
        let mut next = DeviceVector::full(device, nodes, even_share)?;
        matrix.dot_into(DAMPING, &ranks, 1.0 - DAMPING, &mut next)?;
        next.add_in_place(ranks.row_dot(&dead_end_shares)?.per_row())?;

        let moved = next.sub(&ranks)?.row_norm_l1()?.get(0)?;
        (ranks, steps) = (next, steps + 1);
        // Step `n` moves at most `2 * DAMPING^n`, so only wrong ranks would reach the limit.
        if moved < TOLERANCE || steps == 200 {
            return Ok((ranks, steps));
        }
    }
}

fn with_loops(graph: &Graph, steps: usize) -> Vec<f64> {
    let nodes = graph.len() as f64;
    let mut ranks = vec![1.0 / nodes; graph.len()];
    for _ in 0..steps {
        let (mut received, mut stranded) = (vec![0.0; graph.len()], 0.0);
        for (targets, rank) in zip(graph, ranks) {
            if targets.is_empty() {
                stranded += rank;
            }
            for &target in targets {
                received[target as usize] += rank / targets.len() as f64;
            }
        }
        let jumps = (1.0 - DAMPING + DAMPING * stranded) / nodes;
        ranks = received.iter().map(|sum| DAMPING * sum + jumps).collect();
    }
    ranks
}
