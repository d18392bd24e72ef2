//! `serrate apply`: an operation on each row of a file.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use serrate::bytemuck::{Pod, cast, cast_vec};
use serrate::{
    DType, Device, DeviceArray, DeviceVector, Layout, Number, Order, Position, RaggedDeviceArray,
    RaggedRef,
};
use serrate_files::{
    HostRows, Results, Shape, Values, Writer, name_of, with_values, write_json_lines,
};

use crate::output::RemoveOnInterrupt;
use crate::{device, guard, input};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to do to each row
    op: Op,
    /// Parquet, Arrow, .npy, .npz, Matrix Market, JSON Lines, CSV or text; - for standard input
    file: PathBuf,
    /// Write to a .jsonl, .csv, .parquet, .arrow, .arrows or .npy file [default: print JSON Lines]
    #[arg(long, short, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(Writer::new))]
    output: Option<Writer>,
    /// The type to compute in [default: one that loses nothing]
    #[arg(long, value_name = "TYPE", value_parser = input::dtype_parser())]
    dtype: Option<DType>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: device::Choice,
    #[command(flatten)]
    reading: input::Flags,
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
    /// The standard deviation, over the row's length; NaN for an empty row
    Std,
    /// The Euclidean length; 0 for an empty row
    Norm,
    /// The middle value, or the mean of the middle two; NaN for an empty row
    Median,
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
    let Arguments { op, file, reading, .. } = arguments;
    let bar = input::reading_bar();
    let batches =
        reading.reader(file, &bar).dtype(arguments.dtype).row_batches(reading.column.as_deref())?;
    let mut next_row = 0;
    let mut results = batches.map(|rows| {
        let rows = rows?;
        bar.suspend(|| input::print_notes(file, &rows.notes));
        let first_row = next_row;
        next_row += rows.offsets.len() - 1;
        apply_to_batch(*op, rows, &device).map_err(|error| in_file(error, first_row))
    });
    let Some(writer) = arguments.output.clone() else {
        return results.try_for_each(|results| {
            let results = results?;
            // The bar and the results may share a terminal.
            Ok(bar.suspend(|| write_json_lines(&results, out).and_then(|()| out.flush()))?)
        });
    };
    let op = op.to_possible_value().expect("no operation is hidden");
    let failure = format!("cannot write {}", name_of(writer.path()));
    guard::exit_if_out_of_memory(failure, || {
        writer.monitor(RemoveOnInterrupt).results(op.get_name(), results)
    })
}

/// Renumbers an error's row from the start of the file, not of its batch.
fn in_file(mut error: anyhow::Error, first_row: usize) -> anyhow::Error {
    if let Some(serrate::Error::Overflow { row, .. }) = error.downcast_mut() {
        *row += first_row;
    }
    error
}

fn apply_to_batch(
    op: Op,
    HostRows { offsets, values, .. }: HostRows,
    device: &Device,
) -> Result<Results> {
    let values = match (op, values) {
        (Op::Softmax, Values::I64(values)) => less_row_max(values, &offsets),
        (Op::Softmax, Values::U64(values)) => less_row_max(values, &offsets),
        (_, values) => values,
    };
    let values = with_values!(values, values => {
        let rows = RaggedDeviceArray::from_offsets(device, &values, &offsets)?;
        drop(values);
        apply(op, &rows)?
    });
    let shape = match op {
        Op::Sum | Op::Prod | Op::Mean | Op::Var | Op::Std | Op::Norm | Op::Median => Shape::Numbers,
        Op::Min | Op::Max => Shape::UnlessEmpty(offsets),
        Op::Argmin | Op::Argmax => Shape::Positions(offsets),
        Op::Scan | Op::Softmax | Op::Sort | Op::Argsort => Shape::Lists(offsets),
    };
    Ok(Results { values, shape })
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
    T: Number,
    Values: From<Vec<T>> + From<Vec<T::Total>> + From<Vec<T::Real>>,
{
    match op {
        Op::Sum => download(rows.row_sum()?),
        Op::Prod => download(rows.row_product()?),
        Op::Mean => download(rows.row_mean()?),
        Op::Var => download(rows.row_var(0)?),
        Op::Std => download(rows.row_std(0)?),
        Op::Norm => download(rows.row_norm_l2()?),
        Op::Median => download(rows.row_median()?),
        Op::Min => download(rows.row_min()?),
        Op::Max => download(rows.row_max()?),
        Op::Argmin => download_positions(rows.row_argmin()?),
        Op::Argmax => download_positions(rows.row_argmax()?),
        Op::Scan => download(rows.row_cumsum()?),
        Op::Softmax => download(rows.cast::<T::Real>()?.row_softmax()?),
        Op::Sort => download(rows.row_sort(Order::Ascending)?),
        Op::Argsort => Ok(Values::U64(rows.row_argsort(Order::Ascending)?.to_vec()?)),
    }
}

fn download<T: Number>(results: DeviceArray<T, impl Layout>) -> Result<Values>
where
    Values: From<Vec<T>>,
{
    Ok(results.to_vec()?.into())
}

fn download_positions(results: DeviceVector<Position>) -> Result<Values> {
    let signed = |position: Position| position.get().map_or(-1, |at| at as i64);
    Ok(Values::I64(results.to_vec()?.into_iter().map(signed).collect()))
}
