//! A table from a format that has no batches. JSON and CSV are read once for their names, once for their
//! single numbers, and once for each list.

use std::io::Read;

use anyhow::{Result, bail, ensure};
use serrate::{Device, DeviceVector, RaggedDeviceArray, Table};

use super::column::{self, Choices};
use super::contents::{Contents, Kind};
use super::format::Text;
use super::lines::Lines;
use super::singles::Singles;
use super::source::Source;
use super::{HostRows, Nulls, Reader, RowBatches, json, list_cells};

/// The name of the one column in a format that has no names.
const UNNAMED: &str = "values";

pub fn read(
    device: &Device,
    source: Source,
    patterns: &[&str],
    reader: &Reader,
) -> Result<(Table, Vec<String>)> {
    match source {
        Source::Text(format @ (Text::Json | Text::ListCells(_)), bytes) => {
            Named::new(format, bytes, reader)?.table(device, patterns)
        }
        source => {
            let (mut table, mut notes) = (Table::new(device), Vec::new());
            let all = matrices(source, patterns, reader)?;
            let has_several = all.len() > 1;
            for rows in all {
                notes.extend(insert(&mut table, rows, has_several)?);
            }
            Ok((table, notes))
        }
    }
}

/// Text with named columns, which can be read again and again.
struct Named<'a> {
    format: Text,
    reader: &'a Reader,
    /// All of the text, if it came through a pipe.
    held: Option<Vec<u8>>,
}

impl<'a> Named<'a> {
    fn new(format: Text, mut bytes: impl Read, reader: &'a Reader) -> Result<Self> {
        let mut held = None;
        if !reader.can_be_reread() {
            bytes.read_to_end(held.insert(Vec::new()))?;
        }
        Ok(Self { format, reader, held })
    }

    fn bytes(&self) -> Result<Box<dyn Read + '_>> {
        if let Some(text) = &self.held {
            return Ok(Box::new(&text[..]));
        }
        let Source::Text(_, bytes) = Source::open(self.reader)? else {
            bail!("it changed while it was read")
        };
        Ok(bytes)
    }

    fn list(&self, name: Option<&str>) -> Result<HostRows> {
        let source = Source::Text(self.format.clone(), self.bytes()?);
        RowBatches::open(source, self.reader.of_column(name))?.whole()
    }

    fn table(&self, device: &Device, patterns: &[&str]) -> Result<(Table, Vec<String>)> {
        let (lines, options) = (Lines::new(self.bytes()?), &self.reader.options);
        let mut contents = Contents::new(patterns);
        match &self.format {
            Text::ListCells(layout) => {
                options.expect_no_marks("a file with lists in its cells")?;
                list_cells::table::list_columns(lines, layout, options, &mut contents)?
            }
            _ => {
                options.expect_no_text_flags("JSON Lines")?;
                json::table::list_columns(lines, &mut contents)?
            }
        }
        let (chosen, mut table, mut notes) = (contents.chosen(), Table::new(device), Vec::new());
        let names_of = |are_single| -> Vec<_> {
            let columns = chosen.iter().filter(|(_, kind)| (*kind == Kind::Singles) == are_single);
            columns.map(|&(name, _)| name).collect()
        };
        expect_aligned(&names_of(false), self.reader)?;
        let (singles, kept) = self.singles(&names_of(true))?.finish();
        let mut singles = singles.into_iter();
        for &(name, kind) in &chosen {
            match (kind == Kind::Singles).then(|| singles.next()).flatten() {
                Some(values) => with_values!(values, values => {
                    table.insert(name, DeviceVector::from_slice(device, &values)?)?
                }),
                None => notes.extend(insert(&mut table, self.list(Some(name))?, chosen.len() > 1)?),
            }
        }
        if chosen.is_empty() {
            notes = insert(&mut table, self.list(None)?, false)?;
        }

        if let names @ [_, ..] = &contents.unreadable()[..] {
            let names = column::list(names, None);
            notes.push(format!("left out, as neither plain numbers nor lists of them: {names}"));
        }
        if let dropped @ 1.. = kept.iter().filter(|&&is_kept| is_kept == 0).count() {
            table = table.filter_rows(&kept)?;
            notes.push(format!("rows left out for a null that is in no list: {dropped}"));
        }
        Ok((table, notes))
    }

    fn singles<'n>(&self, names: &[&'n str]) -> Result<Singles<'n>> {
        let mut singles = Singles::new(names, self.reader);
        match &self.format {
            _ if names.is_empty() => {}
            Text::ListCells(layout) => {
                list_cells::table::read_singles(Lines::new(self.bytes()?), layout, &mut singles)?
            }
            _ => json::table::read_singles(Lines::new(self.bytes()?), &mut singles)?,
        }
        Ok(singles)
    }
}

fn expect_aligned(names: &[&str], reader: &Reader) -> Result<()> {
    let mut outer: Vec<_> = names.iter().filter_map(|name| Some(name.split_once('.')?.0)).collect();
    outer.sort_unstable();
    ensure!(
        reader.options.nulls != Nulls::Drop || outer.array_windows().all(|[a, b]| a != b),
        "in this format, dropping nulls could put the fields of an object out of step; \
         fill them instead"
    );
    Ok(())
}

/// The one matrix that most formats hold, or several of a `.npz`, which is read once for each.
fn matrices(source: Source, names: &[&str], reader: &Reader) -> Result<Vec<HostRows>> {
    let read = |source: Source, name: Option<&str>| {
        RowBatches::open(source, reader.of_column(name))?.whole()
    };
    let reread = |names: &[&str]| -> Result<Vec<_>> {
        ensure!(
            names.is_empty() || reader.can_be_reread(),
            "a pipe in this format gives only one column"
        );
        names.iter().map(|&name| read(Source::open(reader)?, Some(name))).collect()
    };
    match read(source, names.first().copied()) {
        Ok(first) => {
            Ok([first].into_iter().chain(reread(names.get(1..).unwrap_or_default())?).collect())
        }
        Err(error) => {
            let all = error.downcast::<Choices>()?.names;
            reread(&all.iter().map(String::as_str).collect::<Vec<_>>())
        }
    }
}

/// Gives the column's notes, which name it if it is one of several.
fn insert(table: &mut Table, rows: HostRows, has_several: bool) -> Result<Vec<String>> {
    let HostRows { name, offsets, values, notes } = rows;
    let name = name.as_deref().unwrap_or(UNNAMED);
    with_values!(values, values => {
        table.insert(name, RaggedDeviceArray::from_offsets(table.device(), &values, &offsets)?)?
    });
    let in_column = |note| if has_several { format!("column {name:?}: {note}") } else { note };
    Ok(notes.into_iter().map(in_column).collect())
}
