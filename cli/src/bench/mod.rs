//! `serrate bench`: the layout benchmark.

mod json;
mod report;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use serrate::layouts::{Bench, Dataset, Limits, Measurement, Op, Pattern, Shape, Storage, Verdict};
use serrate::num_traits::AsPrimitive;
use serrate::{DType, Device};
use serrate_files::{printable, with_values};

use crate::{device, input};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Matrix Market, or text with a row per line. Its values are timed as f32
    #[arg(conflicts_with = "shape")]
    file: Option<PathBuf>,
    /// tiny, short, medium, long, powerlaw, giant, sparse, few, all of those, geometric, lognormal,
    /// bimodal, or width-N [default: medium]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = |name: &str| parse_several(name, Shape::STANDARD))]
    shape: Vec<Several<Shape>>,
    /// Elements in all, as 1000000 or 2^20. A file's rows are repeated to that size [default: the
    /// file's own; for a shape, 2^27 on a GPU and 2^24 on the CPU]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    elements: Option<usize>,
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |name: &str| parse_several(name, Op::ALL), help = choices("Operations, or all", Op::ALL, "sum,write"))]
    op: Vec<Several<Op>>,
    /// Compare these element types, or all, in place of layouts and patterns
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |name: &str| parse_several(name, DType::ALL), conflicts_with_all = ["layout", "pattern"])]
    dtype: Vec<Several<DType>>,
    #[arg(long, value_name = "LIST", value_delimiter = ',', help = choices("Layouts", Storage::ALL, "all of them"))]
    layout: Vec<Storage>,
    #[arg(long, value_name = "LIST", value_delimiter = ',', help = choices("Patterns", Pattern::ALL, "all of them"))]
    pattern: Vec<Pattern>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: device::Choice,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Also write the results as one page of charts
    #[arg(long, value_name = "FILE.html", value_parser = report::parse_path)]
    report: Option<PathBuf>,
    #[command(flatten)]
    reading: input::Flags,
}

/// The choices that one name stands for: all of them for `all`, and otherwise one.
#[derive(Clone)]
struct Several<T>(Vec<T>);

fn parse_several<T: FromStr + Clone>(name: &str, all: &[T]) -> Result<Several<T>, T::Err> {
    Ok(Several(if name == "all" { all.to_vec() } else { vec![name.parse()?] }))
}

fn flattened<T: Clone>(lists: &[Several<T>]) -> Vec<T> {
    lists.iter().flat_map(|list| list.0.clone()).collect()
}

fn parse_count(text: &str) -> Result<usize, &'static str> {
    let count = match text.strip_prefix("2^") {
        Some(power) => power.parse().ok().and_then(|power| 2usize.checked_pow(power)),
        None => text.parse().ok(),
    };
    count
        .filter(|&count| count > 0)
        .ok_or("expected a positive whole number, such as 1000000 or 2^20")
}

fn choices(what: &str, all: &[impl ToString], default: &str) -> String {
    let names: Vec<String> = all.iter().map(ToString::to_string).collect();
    format!("{what}, with commas between: {} [default: {default}]", names.join(", "))
}

/// All that was measured on one dataset.
struct Section {
    name: String,
    rows: usize,
    elements: usize,
    longest: usize,
    limits: Limits,
    plan_time: Duration,
    fits_cache: bool,
    /// In `f32`, by layout and pattern.
    measurements: Vec<Measurement>,
    by_type: Vec<Measurement>,
}

pub fn run_small(out: &mut impl Write) -> Result<()> {
    let elements = if Device::best()?.is_cuda() { 1 << 25 } else { 1 << 22 };
    run(&Arguments { elements: Some(elements), ..Arguments::default() }, out)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let device = arguments.device.open()?;
    let report = arguments.report.as_deref();
    report.map_or(Ok(()), report::check_folder)?;
    let sections = if let Some(path) = &arguments.file {
        vec![measure(&device, &load(path, arguments)?, arguments)?]
    } else {
        let shapes = flattened(&arguments.shape);
        let elements =
            arguments.elements.unwrap_or(if device.is_cuda() { 1 << 27 } else { 1 << 24 });
        let measure_shape =
            |&shape| measure(&device, &Dataset::generate(shape, elements)?, arguments);
        or_else(&shapes, &[Shape::Medium]).iter().map(measure_shape).collect::<Result<_>>()?
    };
    // Neither output is lost if the other fails.
    let saved = report.map_or(Ok(()), |path| report::save(path, &device, &sections));
    let printed = if arguments.json {
        json::print(out, &device, &sections)
    } else {
        table::print(out, &device, &sections)
    };
    saved.and(printed)
}

fn or_else<'a, T>(given: &'a [T], default: &'a [T]) -> &'a [T] {
    if given.is_empty() { default } else { given }
}

fn load(path: &Path, arguments: &Arguments) -> Result<Dataset> {
    let table = arguments.reading.load(path, None)?;
    let values: Vec<f32> =
        with_values!(table.values, values => values.into_iter().map(AsPrimitive::as_).collect());
    ensure!(!values.is_empty(), "{}: it holds no values to time", path.display());
    let data = Dataset::new(
        printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
        values,
        table.offsets,
    )?;
    Ok(match arguments.elements {
        Some(elements) => data.repeated_to(elements)?,
        None => data,
    })
}

fn measure(device: &Device, data: &Dataset, arguments: &Arguments) -> Result<Section> {
    let (ops, dtypes) = (flattened(&arguments.op), flattened(&arguments.dtype));
    let ops = or_else(&ops, &[Op::Sum, Op::Write]);
    let layouts = if dtypes.is_empty() { or_else(&arguments.layout, Storage::ALL) } else { &[] };
    let patterns = or_else(&arguments.pattern, Pattern::ALL);
    let by_layout = layouts.iter().map(|&layout| Bench::cases(device, layout, ops, patterns).len());
    let by_type = dtypes.iter().map(|&dtype| ops.iter().filter(|op| op.runs_in(dtype)).count());
    let cases: usize = by_layout.chain(by_type).sum();
    let others = if dtypes.is_empty() { ", layouts and patterns" } else { " and types" };
    ensure!(cases > 0, "none of these operations{others} go together on {device}");

    let progress: ProgressBar =
        input::progress_bar("{msg} {wide_bar} {pos}/{len}")?.with_message(data.name().to_owned());
    progress.set_length(cases as u64);
    let bench = Bench::new(device, data)?;
    let (mut measurements, mut by_type) = (Vec::new(), Vec::new());
    for &dtype in &dtypes {
        by_type.extend(bench.run_as(dtype, ops, |_| progress.inc(1))?);
    }
    for &layout in layouts {
        measurements.extend(bench.run(layout, ops, patterns, |_| progress.inc(1))?);
    }
    Ok(Section {
        name: data.name().into(),
        rows: data.rows(),
        elements: data.values().len(),
        longest: data.longest(),
        limits: bench.limits(),
        plan_time: bench.plan_time(),
        fits_cache: bench.fits_cache(),
        measurements,
        by_type,
    })
}

/// One line for the whole run.
fn verdict(sections: &[Section]) -> String {
    let verdicts: Vec<_> = sections
        .iter()
        .filter_map(|section| Some((&*section.name, Verdict::of(&section.measurements)?)))
        .collect();
    match &verdicts[..] {
        [] if sections.iter().any(|section| !section.by_type.is_empty()) => {
            "types were compared, and not layouts".into()
        }
        [] => "no case that visits whole rows was timed".into(),
        [(_, only)] if sections.len() == 1 => only.to_string(),
        several => {
            let wins = Storage::ALL.iter().filter_map(|&layout| {
                let won = several.iter().filter(|(_, verdict)| verdict.storage() == layout);
                let names: Vec<&str> = won.map(|(name, _)| *name).collect();
                (!names.is_empty()).then(|| format!("{layout} wins on {}", names.join(", ")))
            });
            wins.collect::<Vec<_>>().join("; ")
        }
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}
