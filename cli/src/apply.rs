//! `serrate apply`: an operation on each row of a file.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serrate::{Number, RaggedDeviceArray, VectorRef};

use crate::input::{self, with_values};
use crate::{device, read};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to do to each row
    op: Op,
    /// Matrix Market, or text with a row per line
    file: PathBuf,
    /// The type to compute in [default: one that loses nothing]
    #[arg(long, value_name = "TYPE")]
    dtype: Option<read::Dtype>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: device::Choice,
    #[command(flatten)]
    text: read::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Op {
    /// The sum; 0 for an empty row
    Sum,
    /// The least value; null for an empty row
    Min,
    /// The greatest value; null for an empty row
    Max,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let device = arguments.device.open()?;
    let table = input::load(&arguments.file, arguments.dtype, &arguments.text)?;
    with_values!(table.values, |values| {
        let rows = RaggedDeviceArray::from_offsets(&device, &values, &table.offsets)?;
        let unless_empty = |row: usize| table.offsets[row] < table.offsets[row + 1];
        match arguments.op {
            Op::Sum => print_per_row(out, &*rows.row_sum()?, |_| true),
            Op::Min => print_per_row(out, &*rows.row_min()?, unless_empty),
            Op::Max => print_per_row(out, &*rows.row_max()?, unless_empty),
        }
    })
}

fn print_per_row<T: Number + Serialize>(
    out: &mut impl Write,
    results: &VectorRef<T>,
    exists: impl Fn(usize) -> bool,
) -> Result<()> {
    for (row, result) in results.to_vec()?.into_iter().enumerate() {
        if exists(row) { print_number(out, result) } else { write!(out, "null") }?;
        writeln!(out)?;
    }
    Ok(())
}

/// JSON has no words for these three, so they are spelled as Python and JavaScript read them.
fn print_number(out: &mut impl Write, number: impl Number + Serialize) -> io::Result<()> {
    match number.to_f64() {
        Some(f64::INFINITY) => write!(out, "Infinity"),
        Some(f64::NEG_INFINITY) => write!(out, "-Infinity"),
        Some(float) if float.is_nan() => write!(out, "NaN"),
        _ => Ok(serde_json::to_writer(out, &number)?),
    }
}
