//! Rows of vectors, on the standard shapes with random columns and on real graphs.
//!
//! `cargo bench --features cuda,half --bench vectors -- [--save FOLDER] [--only "PREFIX ..."] [GRAPH.mtx ...]`
//!
//! It prints `operation,type,width,pattern,microseconds,share of the limit`. `--save` writes the
//! patterns for `benches/peers/vector_peers.py`, and `--only` keeps the lines that start so.
//! The widest matrices take 35 GB of a GPU's memory.

mod timing;

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serrate::half::{bf16, f16};
use serrate::layouts::{Dataset, Shape};
use serrate::*;

use self::timing::median_microseconds;

const WIDTHS: [usize; 8] = [16, 64, 128, 256, 1, 3, 7, 100];
const HEADS: usize = 8;
/// The values repeat after so many. It is a prime, so that neighbouring rows stay unlike.
const PERIOD: usize = 1_000_003;

struct Pattern {
    name: String,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    nodes: usize,
}

impl Pattern {
    /// Each row's columns ascend, as cuSPARSE likes them.
    fn random(shape: Shape, entries: usize) -> Result<Self> {
        let (offsets, nodes) =
            (Dataset::generate(shape, entries)?.offsets().to_vec(), entries / 16);
        let mut random = fastrand::Rng::with_seed(1);
        let mut columns: Vec<_> = (0..entries).map(|_| random.u32(..nodes as u32)).collect();
        offsets.windows(2).for_each(|row| columns[row[0]..row[1]].sort_unstable());
        Ok(Self { name: shape.to_string(), offsets, columns, nodes })
    }

    /// As many separate copies of a graph as fit.
    fn repeated(path: &Path, entries: usize) -> Result<Self> {
        let graph = sprs::io::read_matrix_market::<sprs::num_kinds::Pattern, u32, _>(path)?
            .to_csr::<usize>();
        let (mut offsets, mut columns, copies) =
            (vec![0], Vec::new(), (entries / graph.nnz()).max(1));
        for first in (0..copies).map(|copy| (copy * graph.cols()) as u32) {
            for row in graph.outer_iterator() {
                columns.extend(row.indices().iter().map(|column| first + column));
                offsets.push(columns.len());
            }
        }
        let name = path.file_stem().context("a graph needs a name")?.display().to_string();
        Ok(Self { name, offsets, columns, nodes: copies * graph.cols() })
    }

    fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    fn save(&self, folder: &Path) -> Result<()> {
        let header = [self.rows(), self.nodes].into_iter().chain(self.offsets.iter().copied());
        let words: Vec<u32> =
            header.map(|word| word as u32).chain(self.columns.iter().copied()).collect();
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join(format!("{}.u32", self.name)), bytemuck::cast_slice(&words))?)
    }
}

/// Value `i` of every matrix, counted row after row. Halves hold it exactly.
fn value(i: usize) -> f64 {
    f64::from(((i % PERIOD) as u32).wrapping_mul(0x9E37_79B9) >> 24) / 128.0 - 1.0
}

/// At least `len` of them.
fn values<T: Float>(device: &Device, len: usize) -> Result<DeviceVector<T>> {
    let period: Vec<_> = (0..PERIOD).map(value).collect();
    let period = DeviceVector::from_slice(device, &period)?.cast::<T>()?;
    Ok(DeviceVector::concat(device, &vec![&*period; len.div_ceil(PERIOD)])?)
}

struct Bench<'a, T> {
    pattern: &'a Pattern,
    edges: CheckedIndices<u32>,
    values: DeviceVector<T>,
    only: &'a [String],
    copied_bytes_per_microsecond: f64,
}

impl<T: Float> Bench<'_, T> {
    /// With no padding, as the peers have it.
    fn matrix(&self, rows: usize, width: usize) -> Result<PitchedView<'_, T>> {
        Ok(self.values.as_pitched(rows, width, width)?)
    }

    /// Times `work`, which must move `elements`, and checks `probe` of its result against `expected`.
    fn case<R>(
        &self,
        (operation, width): (&str, usize),
        elements: usize,
        work: impl Fn() -> serrate::Result<R>,
        probe: impl Fn(&R) -> serrate::Result<T>,
        expected: impl Fn() -> f64,
    ) -> Result<()> {
        let name = format!("{operation},{},{width},{}", T::DTYPE, self.pattern.name);
        if !self.only.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(());
        }
        let (found, expected) = (probe(&work()?)?.to_f64().context("a float")?, expected());
        let tolerance = if size_of::<T>() == 2 { 1e-2 } else { 1e-4 } * expected.abs().max(1e-2);
        ensure!((found - expected).abs() <= tolerance, "{name} gives {found}, not {expected}");
        let time = median_microseconds(self.edges.device(), &work)?;
        let floor = (elements * size_of::<T>()) as f64 / self.copied_bytes_per_microsecond;
        println!("{name},{time:.0},{:.0}%", 100.0 * (floor / time).min(1.0));
        Ok(())
    }

    /// The last entry, its row, and all of that row's entries.
    fn last(&self) -> (usize, usize, Range<usize>) {
        let (entry, offsets) = (self.pattern.columns.len() - 1, &self.pattern.offsets);
        let row = offsets.partition_point(|&begin| begin <= entry) - 1;
        (entry, row, offsets[row]..offsets[row + 1])
    }

    fn products(&self, width: usize) -> Result<()> {
        let (Pattern { columns, nodes, .. }, rows, edges) =
            (self.pattern, self.pattern.rows(), &self.edges);
        let (left, right, weights) = (
            self.matrix(rows, width)?,
            self.matrix(*nodes, width)?,
            self.values.slice(..columns.len())?,
        );
        let ((entry, row, entries), elements) =
            (self.last(), (rows + nodes) * width + 2 * columns.len());
        let of_column = |entry: usize, at| value(columns[entry] as usize * width + at);
        let dot =
            |columns| (0..columns).map(|at| value(row * width + at) * of_column(entry, at)).sum();
        let terms = |heads: usize| {
            entries.clone().map(move |entry| value(entry * heads) * of_column(entry, 0))
        };
        let (bags, of_row) =
            (right.bags(edges), |result: &PitchedDeviceArray<T>| result.get(row, 0));

        self.case(
            ("product", width),
            elements,
            || bags.weighted(&weights).sum(),
            of_row,
            || terms(1).sum(),
        )?;
        self.case(
            ("max", width),
            elements,
            || bags.weighted(&weights).max(),
            of_row,
            || terms(1).fold(f64::MIN, f64::max),
        )?;
        self.case(
            ("dots", width),
            elements,
            || left.entry_dots(&right, edges),
            |dots| dots.values().get(entry),
            || dot(width),
        )?;
        if width.is_multiple_of(HEADS * HEADS) {
            let (attention, elements) =
                (self.matrix(columns.len(), HEADS)?, elements + HEADS * columns.len());
            self.case(
                ("head_product", width),
                elements,
                || bags.weighted_by_head(&attention).sum(),
                of_row,
                || terms(HEADS).sum(),
            )?;
            let head_dots = || left.head_dots(&right, edges, HEADS);
            self.case(
                ("head_dots", width),
                elements,
                head_dots,
                |dots| dots.get(entry, 0),
                || dot(width / HEADS),
            )?;
        }
        Ok(())
    }

    /// These have a row for each entry.
    fn streams(&self, width: usize) -> Result<()> {
        let (Pattern { columns, nodes, .. }, rows, edges) =
            (self.pattern, self.pattern.rows(), &self.edges);
        let ((entry, row, entries), size) = (self.last(), columns.len() * width);
        let (all, runs, last) = (
            self.matrix(columns.len(), width)?,
            edges.offsets(),
            |result: &PitchedDeviceArray<T>| result.get(entry, 0),
        );
        let (table, per_run, bias) =
            (self.matrix(*nodes, width)?, self.matrix(rows, width)?, self.values.slice(..width)?);
        let occupied = self.pattern.offsets.windows(2).filter(|row| row[0] < row[1]).count();
        let share = || {
            value(entry * width).exp()
                / entries.clone().map(|entry| value(entry * width).exp()).sum::<f64>()
        };

        self.case(
            ("gather", width),
            2 * size,
            || table.gather_rows(edges),
            last,
            || value(columns[entry] as usize * width),
        )?;
        self.case(
            ("spread", width),
            size + occupied * width,
            || per_run.repeat_rows(runs),
            last,
            || value(row * width),
        )?;
        self.case(
            ("per_column", width),
            2 * size,
            || all.add(bias.per_column()),
            last,
            || value(entry * width) + value(0),
        )?;
        self.case(("softmax", width), 2 * size, || all.run_softmax(runs), last, share)?;
        if width == HEADS {
            let copy = RefCell::new(all.flatten()?);
            let in_place = || {
                copy.borrow_mut()
                    .as_pitched_mut(columns.len(), width, width)?
                    .run_softmax_in_place(runs)
            };
            self.case(
                ("softmax_in_place", width),
                2 * size,
                in_place,
                |()| copy.borrow().get(entry * width),
                share,
            )?;
        }
        Ok(())
    }
}

fn run<T: Float>(device: &Device, pattern: &Pattern, only: &[String]) -> Result<()> {
    let edges = RaggedDeviceArray::from_offsets(device, &pattern.columns, &pattern.offsets)?
        .checked_below(pattern.nodes)?;
    let tallest = pattern.rows().max(pattern.nodes).max(pattern.columns.len());
    let values = values::<T>(device, tallest * 256)?;
    let part = values.slice(..pattern.columns.len() * 16)?;
    let copied_bytes_per_microsecond =
        (2 * part.len() * size_of::<T>()) as f64 / median_microseconds(device, || part.to_array())?;
    let bench = Bench { pattern, edges, values, only, copied_bytes_per_microsecond };
    WIDTHS.into_iter().try_for_each(|width| bench.products(width))?;
    WIDTHS.into_iter().chain([HEADS]).try_for_each(|width| bench.streams(width))
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let entries = if device.is_cuda() { 1 << 24 } else { 1 << 16 };
    let (mut folder, mut only, mut patterns) = (None, vec![String::new()], Vec::new());
    for &shape in Shape::STANDARD {
        patterns.push(Pattern::random(shape, entries)?);
    }
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match &*argument {
            "--bench" => {}
            "--save" => {
                folder = Some(PathBuf::from(arguments.next().context("--save needs a folder")?))
            }
            "--only" => {
                only = arguments
                    .next()
                    .context("--only needs prefixes")?
                    .split(' ')
                    .map(String::from)
                    .collect()
            }
            path => patterns.push(
                Pattern::repeated(Path::new(path), entries)
                    .with_context(|| format!("cannot read {path}"))?,
            ),
        }
    }
    eprintln!("On {}", device.name());
    for pattern in &patterns {
        folder.iter().try_for_each(|folder| pattern.save(folder))?;
        run::<f32>(&device, pattern, &only)?;
        run::<f16>(&device, pattern, &only)?;
        run::<bf16>(&device, pattern, &only)?;
    }
    Ok(())
}
