//! CSV with a whole list in a cell, as pandas writes a column of lists or of arrays.

mod layout;
mod list;
mod records;
pub mod table;

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::collector::{Collector, Declared};
use super::lines::{Lines, Place, quote};
use super::nulls::NullCount;
use super::text::words::is_null;
use super::{DType, HostRows, Options, column, memory};
pub use layout::Layout;
use layout::is_absent;

pub fn read(
    lines: Lines<impl Read>,
    layout: &Layout,
    dtype: Option<DType>,
    options: &Options,
) -> Result<HostRows> {
    let (column, width) = (choose(layout, options.column.as_deref())?, layout.names.len());
    let mut offsets = vec![0];
    let (mut values, mut nulls) =
        (Collector::new(dtype, Declared::Nothing), NullCount::new(options.nulls));
    let skipped = layout.for_each_row(lines, |row| {
        let cell = row.cells().nth(column).expect("the cells were counted");
        add_cell(cell, Place { line: row.line, column: column + 1 }, &mut values, &mut nulls)?;
        memory::push(&mut offsets, values.len())
    })?;

    let mut notes = nulls.notes();
    if options.skip_lines.is_none() && layout.skipped_lines > 1 {
        notes.push(format!("skipped lines 1 to {} as a header", layout.skipped_lines));
    }
    if options.column.is_none() && (layout.has_header || width > 1) {
        notes.push(format!("read the lists in column {}", quote(layout.names[column].as_bytes())));
    }
    notes.extend(skipped);
    Ok(HostRows {
        name: Some(layout.names[column].clone()),
        offsets,
        values: values.finish(),
        notes,
    })
}

/// A column may be asked for although its first lists lie past the sample.
fn choose(layout: &Layout, asked_for: Option<&str>) -> Result<usize> {
    let mut named = (0..layout.names.len()).filter(|&at| Some(&*layout.names[at]) == asked_for);
    if let Some(column) = named.next() {
        ensure!(named.next().is_none(), "several columns are named {:?}", layout.names[column]);
        return Ok(column);
    }
    let names: Vec<_> = layout.lists.iter().map(|&column| &*layout.names[column]).collect();
    Ok(layout.lists[column::choose(&names, asked_for)?])
}

fn add_cell(
    cell: &[u8],
    place: Place,
    values: &mut Collector,
    nulls: &mut NullCount,
) -> Result<()> {
    if is_absent(cell) {
        return nulls.add_row(format_args!("{place}: the list is missing"));
    }
    let items =
        list::items(cell).with_context(|| format!("{place}: {} is not a list", quote(cell)))?;
    for item in items {
        if item == b"..." {
            bail!(
                "{place}: NumPy printed \"...\" in place of most of this list, so those values are \
                 not in the file; save it again as Parquet, or after tolist()"
            );
        } else if is_null(item) {
            nulls.add_item(values, place, "the list holds a null")?;
        } else {
            values.push(item, place)?;
        }
    }
    Ok(())
}
