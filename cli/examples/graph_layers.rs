//! A graph convolution and an attention layer of 8 heads, replayed as one CUDA graph.
//!
//! ```sh
//! cargo run --release --features cuda --example graph_layers [CORA.npz [RESULTS.parquet]]
//! ```
//!
//! The file holds the sparse matrices `adj` and `attr`. The weights are made up, and
//! `benches/peers/graph_layers.py` checks the results against PyG's layers with the same ones.

use std::collections::BTreeSet;
use std::env;
use std::iter::zip;

use anyhow::{Result, ensure};
use serrate::*;
use serrate_files::Reader;

const HEADS: usize = 8;
const WIDTH: usize = 8 * HEADS;
const NEGATIVE_SLOPE: f32 = 0.2;

type Matrix = PitchedDeviceArray<f32>;

/// As PyG's `GCNConv`, after its linear map.
fn convolve(
    x: &Matrix,
    edges: &CheckedIndices<u32>,
    bias: &VectorRef<f32>,
) -> serrate::Result<Matrix> {
    let scales = edges.row_lengths()?.cast::<f32>()?.pow(-0.5)?;
    let weights = scales.gather(edges)?.mul(scales.per_row())?;
    x.bags(edges).weighted(&weights).sum()?.add(bias.per_column())
}

/// As PyG's `GATConv`, after its linear map. `directions` has a row for sources and one for targets.
fn attend(
    x: &Matrix,
    edges: &CheckedIndices<u32>,
    directions: &PitchedRef<f32>,
    bias: &VectorRef<f32>,
) -> serrate::Result<Matrix> {
    let along = |side| {
        let terms = x.mul(directions.row(side)?.per_column())?.flatten()?;
        terms.as_pitched(x.rows() * HEADS, WIDTH / HEADS, WIDTH / HEADS)?.row_sum()
    };
    let (as_source, as_target) = (along(0)?, along(1)?);
    let of_sources = as_source.as_pitched(x.rows(), HEADS, HEADS)?.gather_rows(edges)?;
    let of_targets = as_target.as_pitched(x.rows(), HEADS, HEADS)?.repeat_rows(edges.offsets())?;
    let scores = of_sources.add(&of_targets)?;
    let attention = scores.maximum(&scores.mul(NEGATIVE_SLOPE)?)?.run_softmax(edges.offsets())?;
    x.bags(edges).weighted_by_head(&attention).sum()?.add(bias.per_column())
}

fn main() -> Result<()> {
    let (device, mut paths) = (Device::best()?, env::args_os().skip(1));
    let (links, words, counts, vocabulary) = match paths.next() {
        Some(path) => {
            let [links, words] =
                ["adj", "attr"].map(|name| Reader::new(&path).sparse::<f32>(&device, Some(name)));
            let (links, words) = (links?.columns.to_rows()?, words?);
            (links, words.columns, words.values, words.width)
        }
        None => {
            let words = RaggedDeviceArray::<u32>::from_rows(&device, random_rows(300, 100))?;
            let counts = RaggedDeviceArray::full(&device, words.offsets(), 1.0)?;
            (random_rows(300, 300), words, counts, 100)
        }
    };
    let (neighbours, nodes) = (both_ways_with_loops(&links)?, links.len());
    let edges = RaggedDeviceArray::<u32>::from_rows(&device, &neighbours)?.checked_below(nodes)?;
    let features = SparseMatrix::new(&counts, &words, vocabulary)?;
    ensure!(features.rows() == nodes, "{nodes} nodes have {} rows of features", features.rows());

    // A row for each word, two for the directions of attention, and one for the bias.
    let made_up: Vec<_> =
        (0..(vocabulary + 3) * WIDTH).map(|i| (i * 37 % 101) as f32 / 202.0 - 0.25).collect();
    let zeros = |rows| Matrix::zeros(&device, rows, WIDTH);
    let (mut weights, mut convolved, mut attended) =
        (zeros(vocabulary + 3)?, zeros(nodes)?, zeros(nodes)?);
    let arrays =
        (features.clone(), edges, weights.view_mut(), convolved.view_mut(), attended.view_mut());
    let mut graph = Graph::capture(
        &device,
        arrays,
        move |(features, edges, weights, mut convolved, mut attended)| {
            let x = features.dot_matrix(&weights.slice_rows(..vocabulary)?)?;
            let (directions, bias) =
                (weights.slice_rows(vocabulary..vocabulary + 2)?, weights.row(vocabulary + 2)?);
            convolved.assign(&convolve(&x, &edges, &bias)?)?;
            attended.assign(&attend(&x, &edges, &directions, &bias)?)
        },
    )?;
    graph.arrays().2.upload(&made_up)?;
    let ((), time) = device.time(|| graph.replay())?;
    drop(graph);

    let x = features.dot_matrix(&weights.slice_rows(..vocabulary)?)?.to_rows()?;
    let found = zip(convolved.to_vec()?, attended.to_vec()?);
    for (i, found) in found.enumerate() {
        let expected =
            with_loops(&x, &neighbours, &made_up[vocabulary * WIDTH..], i / WIDTH, i % WIDTH);
        let agree = (found.0 - expected.0).abs().max((found.1 - expected.1).abs()) <= 1e-4;
        ensure!(agree, "node {} has {found:?}, but plain loops give {expected:?}", i / WIDTH);
    }
    println!(
        "Both layers on {nodes} nodes took {time:.1?} on {}, and agree with plain loops",
        device.name()
    );
    if let Some(path) = paths.next() {
        serrate_files::write(
            &Table::new(&device).with("convolved", convolved)?.with("attended", attended)?,
            path,
        )?;
    }
    Ok(())
}

fn both_ways_with_loops(links: &[Vec<u32>]) -> Result<Vec<Vec<u32>>> {
    let mut neighbours: Vec<_> =
        (0..links.len() as u32).map(|node| BTreeSet::from([node])).collect();
    for (from, targets) in links.iter().enumerate() {
        for &to in targets {
            ensure!((to as usize) < links.len(), "node {from} links to {to}, which is no node");
            neighbours[from].insert(to);
            neighbours[to as usize].insert(from as u32);
        }
    }
    Ok(neighbours.into_iter().map(Vec::from_iter).collect())
}

fn random_rows(rows: usize, below: u32) -> Vec<Vec<u32>> {
    let mut random = fastrand::Rng::with_seed(below.into());
    (0..rows).map(|_| (0..random.usize(..12)).map(|_| random.u32(..below)).collect()).collect()
}

/// One value of each layer. `rest` holds the directions and the bias.
fn with_loops(
    x: &[Vec<f32>],
    neighbours: &[Vec<u32>],
    rest: &[f32],
    node: usize,
    column: usize,
) -> (f32, f32) {
    let each = WIDTH / HEADS;
    let along = |node: usize, side: usize| -> f32 {
        (column / each * each..).take(each).map(|at| x[node][at] * rest[side * WIDTH + at]).sum()
    };
    let (mut convolved, mut attended, mut total) = (0.0, 0.0, 0.0);
    for other in neighbours[node].iter().map(|&other| other as usize) {
        convolved +=
            x[other][column] / ((neighbours[node].len() * neighbours[other].len()) as f32).sqrt();
        let score = along(other, 0) + along(node, 1);
        let weight = score.max(NEGATIVE_SLOPE * score).exp();
        (attended, total) = (attended + weight * x[other][column], total + weight);
    }
    let bias = rest[2 * WIDTH + column];
    (convolved + bias, attended / total + bias)
}
