//! `serrate apply`: an operation on each row of a file.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serrate::{Number, Order, Position, RaggedDeviceArray, RaggedRef};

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
    let table = input::load(&arguments.file, arguments.dtype, &arguments.text)?;
    with_values!(table.values, |values| {
        let rows = RaggedDeviceArray::from_offsets(&device, &values, &table.offsets)?;
        drop(values);
        apply(arguments.op, &rows, &mut Printer { out, offsets: &table.offsets })
    })
}

fn apply<T>(op: Op, rows: &RaggedRef<T>, print: &mut Printer) -> Result<()>
where
    T: Number<Total: Serialize, Real: Serialize> + Serialize,
{
    match op {
        Op::Sum => print.numbers(rows.row_sum()?.to_vec()?),
        Op::Prod => print.numbers(rows.row_product()?.to_vec()?),
        Op::Mean => print.numbers(rows.row_mean()?.to_vec()?),
        Op::Var => print.numbers(rows.row_var(0)?.to_vec()?),
        Op::Min => print.unless_empty(rows.row_min()?.to_vec()?),
        Op::Max => print.unless_empty(rows.row_max()?.to_vec()?),
        Op::Argmin => print.positions(rows.row_argmin()?.to_vec()?),
        Op::Argmax => print.positions(rows.row_argmax()?.to_vec()?),
        Op::Scan => print.lists(rows.row_cumsum()?.to_vec()?),
        Op::Softmax => print.lists(rows.cast::<T::Real>()?.row_softmax()?.to_vec()?),
        Op::Sort => print.lists(rows.row_sort(Order::Ascending)?.to_vec()?),
        Op::Argsort => print.lists(rows.row_argsort(Order::Ascending)?.to_vec()?),
    }
}

/// Writes a line for each of the file's rows.
struct Printer<'a> {
    out: &'a mut dyn Write,
    offsets: &'a [usize],
}

impl Printer<'_> {
    fn numbers(&mut self, results: Vec<impl Number + Serialize>) -> Result<()> {
        self.optional(results.into_iter().map(Some))
    }

    fn unless_empty(&mut self, results: Vec<impl Number + Serialize>) -> Result<()> {
        let rows = self.offsets.windows(2);
        self.optional(rows.zip(results).map(|(row, result)| (row[0] < row[1]).then_some(result)))
    }

    fn positions(&mut self, results: Vec<Position>) -> Result<()> {
        self.optional(results.into_iter().map(|position| position.get().map(|at| at as u64)))
    }

    fn optional(
        &mut self,
        results: impl Iterator<Item = Option<impl Number + Serialize>>,
    ) -> Result<()> {
        for result in results {
            match result {
                Some(number) => print_number(self.out, number)?,
                None => write!(self.out, "null")?,
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn lists(&mut self, values: Vec<impl Number + Serialize>) -> Result<()> {
        for row in self.offsets.windows(2) {
            write!(self.out, "[")?;
            for (position, &number) in values[row[0]..row[1]].iter().enumerate() {
                write!(self.out, "{}", if position == 0 { "" } else { ", " })?;
                print_number(self.out, number)?;
            }
            writeln!(self.out, "]")?;
        }
        Ok(())
    }
}

/// JSON has no words for these three, so they are spelled as Python and JavaScript read them.
fn print_number(out: &mut dyn Write, number: impl Number + Serialize) -> io::Result<()> {
    match number.to_f64() {
        Some(f64::INFINITY) => write!(out, "Infinity"),
        Some(f64::NEG_INFINITY) => write!(out, "-Infinity"),
        Some(float) if float.is_nan() => write!(out, "NaN"),
        _ => Ok(serde_json::to_writer(out, &number)?),
    }
}
