//! `serrate apply`: an operation on each row of a file.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use serrate::bytemuck::{Pod, cast, cast_vec};
use serrate::{DeviceArray, DeviceVector, Layout, Order, Position, RaggedDeviceArray, RaggedRef};

use crate::device;
use crate::input;
use crate::read::{self, Element, Table, Values, with_vec};
use crate::write::{self, Output, Results, Shape};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to do to each row
    op: Op,
    /// Parquet, Arrow, .npy, .npz, Matrix Market, JSON Lines, CSV or text; - for standard input
    file: PathBuf,
    /// Write to a .jsonl, .csv, .parquet, .arrow, .arrows or .npy file [default: print JSON Lines]
    #[arg(long, short, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(Output::new))]
    output: Option<Output>,
    /// The type to compute in [default: one that loses nothing]
    #[arg(long, value_name = "TYPE")]
    dtype: Option<read::Dtype>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: device::Choice,
    #[command(flatten)]
    reading: read::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Op {
    /// The sum; 0 for an empty row
    Sum,
    /// The least value; null for an empty row
    Min,
    /// The greatest value; null for an empty row
    Max,
    /// The product; 1 for an empty row
    Prod,
    /// The mean; NaN for an empty row
    Mean,
    /// The variance, over the row's length; NaN for an empty row
    Var,
    /// The position of the first least value, from 0; null for an empty row
    Argmin,
    /// The position of the first greatest value, from 0; null for an empty row
    Argmax,
    /// The running sum
    Scan,
    /// The exponentials, scaled to add up to 1
    Softmax,
    /// The values in ascending order, with NaN last
    Sort,
    /// The positions that would sort the row
    Argsort,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let device = arguments.device.open()?;
    let Table { offsets, values, .. } =
        input::load(&arguments.file, arguments.dtype, &arguments.reading)?;
    let values = match (arguments.op, values) {
        (Op::Softmax, Values::I64(values)) => less_row_max(values, &offsets),
        (Op::Softmax, Values::U64(values)) => less_row_max(values, &offsets),
        (_, values) => values,
    };
    let values = with_vec!(values, values => {
        let rows = RaggedDeviceArray::from_offsets(&device, &values, &offsets)?;
        drop(values);
        apply(arguments.op, &rows)?
    });
    let shape = match arguments.op {
        Op::Sum | Op::Prod | Op::Mean | Op::Var => Shape::Numbers,
        Op::Min | Op::Max => Shape::UnlessEmpty(&offsets),
        Op::Argmin | Op::Argmax => Shape::Positions(&offsets),
        Op::Scan | Op::Softmax | Op::Sort | Op::Argsort => Shape::Lists(&offsets),
    };
    let op = arguments.op.to_possible_value().expect("no operation is hidden");
    let results = Results { name: op.get_name(), values, shape };
    match &arguments.output {
        Some(output) => output.write(results),
        None => write::json_lines(results, out),
    }
}

/// A softmax depends only on differences, which large integers would lose in becoming floats.
fn less_row_max<T: Pod + Into<i128>>(mut values: Vec<T>, offsets: &[usize]) -> Values {
    for &[start, end] in offsets.array_windows() {
        let row = &mut values[start..end];
        let max = row.iter().map(|&value| value.into()).max().unwrap_or(0);
        // Each float takes its integer's place, so this needs no more memory.
        row.iter_mut().for_each(|value| *value = cast(((*value).into() - max) as f64));
    }
    Values::F64(cast_vec(values))
}

fn apply<T>(op: Op, rows: &RaggedRef<T>) -> Result<Values>
where
    T: Element<Total: Element, Real: Element>,
{
    match op {
        Op::Sum => download(rows.row_sum()?),
        Op::Prod => download(rows.row_product()?),
        Op::Mean => download(rows.row_mean()?),
        Op::Var => download(rows.row_var(0)?),
        Op::Min => download(rows.row_min()?),
        Op::Max => download(rows.row_max()?),
        Op::Argmin => download_positions(rows.row_argmin()?),
        Op::Argmax => download_positions(rows.row_argmax()?),
        Op::Scan => download(rows.row_cumsum()?),
        Op::Softmax => download(rows.cast::<T::Real>()?.row_softmax()?),
        Op::Sort => download(rows.row_sort(Order::Ascending)?),
        Op::Argsort => download(rows.row_argsort(Order::Ascending)?),
    }
}

fn download<T: Element>(results: DeviceArray<T, impl Layout>) -> Result<Values> {
    Ok(T::into_values(results.to_vec()?))
}

fn download_positions(results: DeviceVector<Position>) -> Result<Values> {
    let signed = |position: Position| position.get().map_or(-1, |at| at as i64);
    Ok(Values::I64(results.to_vec()?.into_iter().map(signed).collect()))
}
