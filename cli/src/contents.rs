//! The list of a file's columns, for `serrate info`.

use std::io::Write;

use anyhow::Result;
use indicatif::HumanCount;
use serrate::arrow_60::ArrowColumn;
use serrate_files::{Nulls, Outline, Reader, printable};

use crate::columns::print_table;

pub fn print_outline(
    Outline { columns, row_groups, .. }: &Outline,
    out: &mut impl Write,
) -> Result<()> {
    let rows = row_groups.iter().fold(0, |sum: u64, &rows| sum.saturating_add(rows));
    writeln!(out, "rows        {}", HumanCount(rows))?;
    writeln!(out, "row groups  {}", HumanCount(row_groups.len() as u64))?;
    writeln!(out, "columns     {}", HumanCount(columns.len() as u64))?;
    let line = |column: &ArrowColumn| {
        vec![printable(&column.name), printable(&type_of(column)), column.depth.to_string()]
    };
    let heading = ["column", "type", "depth"].map(String::from).to_vec();
    print_table(out, [heading].into_iter().chain(columns.iter().map(line)).collect())
}

/// For the formats that have no schema, where each list must be read to learn its type.
pub fn print_lists(reader: Reader, names: &[String], out: &mut impl Write) -> Result<()> {
    let reader = reader.nulls(Nulls::Drop);
    let mut lines = vec![["column", "type", "depth", "rows"].map(String::from).to_vec()];
    for name in names {
        let list = reader.rows(Some(name))?;
        let rows = HumanCount(list.offsets.len() as u64 - 1).to_string();
        lines.push(vec![printable(name), list.values.dtype().to_string(), "1".into(), rows]);
    }
    writeln!(out, "columns  {}", names.len())?;
    print_table(out, lines)
}

/// Our type for it, with Arrow's where that says more.
fn type_of(ArrowColumn { dtype, data_type, .. }: &ArrowColumn) -> String {
    match dtype {
        Some(dtype) if data_type.is_integer() || data_type.is_floating() => dtype.to_string(),
        Some(dtype) => format!("{data_type} as {dtype}"),
        None => format!("{data_type}, not read"),
    }
}
