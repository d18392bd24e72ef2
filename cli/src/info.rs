//! `serrate info`: the shape of a file's rows, and whether to pad them.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{BinaryBytes, HumanCount, ProgressBar};
use serrate::arrow_60::ArrowColumn;
use serrate::layouts::{Advice, Storage};
use serrate::{DType, Pitch};
use serrate_files::{HostRows, printable};

use crate::columns::print_table;
use crate::{contents, input};

/// The length of the histogram's longest bar.
const BAR: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to describe
    file: PathBuf,
    /// The type to size the layouts for [default: one that loses nothing]
    #[arg(long, value_name = "TYPE", value_parser = input::dtype_parser())]
    dtype: Option<DType>,
    #[command(flatten)]
    reading: input::Flags,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let Arguments { file, dtype, reading } = arguments;
    let reader = reading.reader(file, &ProgressBar::hidden());
    let outline = if reading.column.is_none() { reader.outline()? } else { None };
    let listed = outline.filter(|outline| match &outline.columns[..] {
        [] => false,
        [only] => !is_list(only),
        _ => true,
    });
    if let Some(outline) = &listed {
        contents::print_outline(outline, out)?;
        // The list is of use even if the rows then prove to have a fault.
        out.flush()?;
        if !outline.columns.iter().any(is_list) {
            return Ok(());
        }
    }
    match reading.load(file, *dtype) {
        Ok(rows) => {
            if let (Some(_), Some(name)) = (listed, &rows.name) {
                writeln!(out, "\nThe list {}:", printable(name))?;
            }
            describe(&rows, out)
        }
        Err(error) if !error.choices().is_empty() && reader.can_be_reread() => {
            if listed.is_none() {
                contents::print_lists(reader, error.choices(), out)?;
            }
            Ok(writeln!(out, "\nPass --column with a column of depth 1 to describe its rows.")?)
        }
        Err(error) => Err(error.into()),
    }
}

fn is_list(column: &ArrowColumn) -> bool {
    column.depth == 1 && column.dtype.is_some()
}

fn describe(table: &HostRows, out: &mut impl Write) -> Result<()> {
    let dtype = table.values.dtype();
    let lengths: Vec<usize> =
        table.offsets.array_windows().map(|[start, end]| end - start).collect();
    let advice = Advice::from_lengths(&lengths, dtype.bytes())?;

    let (rows, elements) = (lengths.len(), lengths.iter().sum());
    writeln!(out, "rows      {}", count(rows))?;
    writeln!(out, "elements  {} {dtype}", count(elements))?;
    if let (Some(&shortest), Some(&longest)) = (lengths.iter().min(), lengths.iter().max()) {
        let mean = elements as f64 / rows as f64;
        writeln!(out, "lengths   {}, mean {mean:.1}", span(shortest, longest))?;
    }
    print_table(out, histogram(&lengths))?;
    print_table(out, footprints(&advice))?;
    Ok(writeln!(out, "\nAdvice: {advice}.")?)
}

/// A line for the empty rows and for each power of two, from the shortest row's to the longest's.
fn histogram(lengths: &[usize]) -> Vec<Vec<String>> {
    let mut bins = [0usize; usize::BITS as usize + 1];
    for length in lengths {
        bins[(usize::BITS - length.leading_zeros()) as usize] += 1;
    }
    let used = || (0..bins.len()).filter(|&bin| bins[bin] > 0);
    let (Some(first), Some(last), Some(&fullest)) = (used().min(), used().max(), bins.iter().max())
    else {
        return Vec::new();
    };
    let line = |bin: usize| {
        let (rows, end) = (bins[bin], 1usize << bin);
        let bar = "█".repeat((rows * BAR).div_ceil(fullest));
        vec![span(end / 2, end - 1), count(rows), share(rows, lengths.len()), format!("{bar:BAR$}")]
    };
    let heading = ["length", "rows", "share"].map(String::from).to_vec();
    [heading].into_iter().chain((first..=last).map(line)).collect()
}

/// Under the names that `serrate bench` gives the layouts.
fn footprints(advice: &Advice) -> Vec<Vec<String>> {
    let line = |layout: Storage, memory: usize, padding: usize| {
        let bytes = |bytes: usize| BinaryBytes(bytes as u64).to_string();
        vec![layout.to_string(), bytes(memory), bytes(padding), share(padding, memory)]
    };
    let pitched =
        |layout, pitch| line(layout, advice.pitched_bytes(pitch), advice.padding_bytes(pitch));
    vec![
        ["layout", "memory", "padding", "wasted"].map(String::from).to_vec(),
        line(Storage::Ragged, advice.ragged_bytes(), 0),
        pitched(Storage::PitchedTight, Pitch::Tight),
        pitched(Storage::Pitched, Pitch::Driver),
    ]
}

fn count(count: usize) -> String {
    HumanCount(count as u64).to_string()
}

fn span(first: usize, last: usize) -> String {
    if first == last { count(first) } else { format!("{} to {}", count(first), count(last)) }
}

fn share(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
