//! The graph that an example works on.

use std::path::Path;
use std::{env, fs, panic};

use anyhow::{Context, Result, anyhow, ensure};
use sprs::TriMatI;
use sprs::num_kinds::Pattern;

/// For each node, the nodes that it links to. There is at least one node.
pub type Graph = Vec<Vec<u32>>;

/// The Matrix Market file that the first argument names, or else a built-in graph.
pub fn graph() -> Result<Graph> {
    let Some(path) = env::args_os().nth(1) else { return Ok(generate(2000)) };
    let path = Path::new(&path);
    read(path).with_context(|| format!("cannot read a graph from {}", path.display()))
}

/// Entry `(i, j)` is a link from `i` to `j`, whatever its value. A symmetric file links both ways.
fn read(path: &Path) -> Result<Graph> {
    let matrix = parse(&fs::read_to_string(path)?)?;
    let (rows, columns) = matrix.shape();
    ensure!(rows == columns, "the matrix is {rows} by {columns}, and must be square");
    ensure!((1..=u32::MAX as usize).contains(&rows), "a graph cannot have {rows} nodes");

    let mut graph = Graph::new();
    graph.try_reserve(rows)?;
    graph.resize(rows, Vec::new());
    for (_, (from, to)) in &matrix {
        graph[from as usize].push(to);
    }
    Ok(graph)
}

/// `sprs` trusts its input: it would refuse a blank line before the sizes, wait for ever if they are
/// missing, allocate whatever they say, and panic at an entry outside the matrix.
fn parse(text: &str) -> Result<TriMatI<Pattern, u32>> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let sizes = lines.iter().find(|line| !line.starts_with('%')).context("it has no sizes")?;
    let entries = sizes.split_whitespace().filter_map(|size| size.parse().ok()).nth(2).unwrap_or(0);
    ensure!(entries < lines.len(), "it is too short for its {entries} entries");

    let text = lines.join("\n");
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let parsed =
        panic::catch_unwind(|| sprs::io::read_matrix_market_from_bufread(&mut text.as_bytes()));
    panic::set_hook(hook);
    Ok(parsed.map_err(|_| anyhow!("an entry lies outside the matrix"))??)
}

/// Like the web: a few nodes have hundreds of links, most have a handful, and some have none.
fn generate(nodes: u32) -> Graph {
    let mut random = fastrand::Rng::with_seed(1);
    let links_of = |node| {
        let count = nodes / 4 / (node + 1) + random.u32(0..6);
        (0..count).map(|_| (random.f64().powi(3) * f64::from(nodes)) as u32).collect()
    };
    (0..nodes).map(links_of).collect()
}
