//! Text in aligned columns.

use std::io::Write;

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};

/// The first line is the heading. A table with no more is left out.
pub fn print_table(out: &mut impl Write, lines: Vec<Vec<String>>) -> Result<()> {
    if lines.len() < 2 {
        return Ok(());
    }
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).add_rows(lines);
    for (number, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if number == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if number == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    Ok(writeln!(out, "\n{}", table.trim_fmt())?)
}
