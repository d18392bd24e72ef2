//! Finds, in the first records of a file, the columns of lists and the header above them.

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::{Result, ensure};

use super::list;
use super::records::{Record, Records};
use crate::read::lines::Lines;
use crate::read::text::words::is_null;
use crate::read::{Options, memory};

#[derive(Clone)]
pub struct Layout {
    pub separator: u8,
    /// How many lines come before the rows.
    pub skipped_lines: usize,
    /// The header's cells, or with no header the columns' numbers from 1.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The columns that hold lists of numbers, from 0.
    pub lists: Vec<usize>,
}

struct SampledRecord {
    line: usize,
    cells: Vec<Vec<u8>>,
}

impl Layout {
    /// `None` unless the sample has a list of numbers in a cell.
    pub fn find(sample: &[u8], options: &Options) -> Option<Self> {
        memchr::memchr(b'[', sample)?;
        let layouts =
            b"\t;,".iter().filter_map(|&separator| Self::with(separator, sample, options));
        layouts.max_by_key(|layout| layout.names.len())
    }

    /// Visits each row, which has a cell for every name. Gives notes on the lines that it skips.
    pub(super) fn for_each_row<R: Read>(
        &self,
        mut lines: Lines<R>,
        mut visit: impl FnMut(Record) -> Result<()>,
    ) -> Result<Vec<String>> {
        while lines.number() < self.skipped_lines && lines.advance()? {}
        let (mut records, width) = (Records::new(lines, self.separator), self.names.len());
        // Spreadsheets leave lines of only separators below a table. Within it, they are rows of nulls.
        let (mut blank_lines, mut empty_lines) = (0, Vec::new());
        let separators = vec![self.separator; width - 1];
        while records.advance()? {
            let record = records.current();
            if record.is_blank() {
                blank_lines += 1;
                continue;
            }
            if record.has_only_separators() {
                memory::push(&mut empty_lines, record.line)?;
                continue;
            }
            for line in empty_lines.drain(..) {
                visit(Record { line, text: &separators, ..record })?;
            }
            let (line, count) = (record.line, record.cells().count());
            // A separator too many or too few would put another column in this one's place.
            ensure!(
                count >= width && record.cells().skip(width).all(<[u8]>::is_empty),
                "line {line}: expected {width} cells, as the lines above have, found {count}"
            );
            visit(record)?;
        }
        let blank =
            (blank_lines > 0 && width == 1).then(|| format!("blank lines skipped: {blank_lines}"));
        let empty =
            empty_lines.first().map(|line| format!("skipped the empty rows from line {line} on"));
        Ok(blank.into_iter().chain(empty).collect())
    }

    fn with(separator: u8, sample: &[u8], options: &Options) -> Option<Self> {
        let (mut reader, mut records) = (Records::new(Lines::new(sample), separator), Vec::new());
        // The sample may end inside a record.
        while let Ok(true) = reader.advance() {
            if !reader.current().is_blank() {
                let cells = reader.current().cells().map(<[u8]>::to_vec).collect();
                records.push(SampledRecord { line: reader.current().line, cells });
            }
        }
        let skipped = records.partition_point(|it| it.line <= options.skip_lines.unwrap_or(0));
        let mut lists = list_columns(&records[skipped..]);
        lists.retain(|&column| column >= options.skip_columns.unwrap_or(0));

        let has_list = |record: &SampledRecord| {
            let mut cells = record.cells.iter().enumerate();
            cells.any(|(column, cell)| lists.contains(&column) && list::items(cell).is_some())
        };
        let first = skipped + records[skipped..].iter().position(has_list)?;
        // Below the header, a row may have nulls in place of its lists.
        let names_list = |record: &&SampledRecord| {
            let mut cells = record.cells.iter().enumerate();
            cells.any(|(column, cell)| lists.contains(&column) && !is_absent(cell))
        };
        let above =
            if options.skip_lines.is_some() { &records[..skipped] } else { &records[..first] };
        let header = above.iter().rfind(|record| names_list(record) && !has_list(record));
        let names: Vec<String> = match header {
            Some(header) => {
                header.cells.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect()
            }
            // Lists that no line above names are labels, as pandas writes an index of intervals.
            None if first > skipped && options.skip_lines.is_none() => return None,
            None => (1..=records[first].cells.len()).map(|number| number.to_string()).collect(),
        };
        Some(Self {
            separator,
            skipped_lines: options.skip_lines.or(header.map(|header| header.line)).unwrap_or(0),
            has_header: header.is_some(),
            lists: lists
                .into_iter()
                .filter(|&column| names.get(column).is_some_and(|name| !name.is_empty()))
                .collect(),
            names,
        })
    }
}

/// Whether a cell stands for a list that is not there.
pub fn is_absent(cell: &[u8]) -> bool {
    is_null(cell) || cell.eq_ignore_ascii_case(b"nan")
}

/// A column of empty lists may hold other things further down, so it counts only if there is no better.
fn list_columns(records: &[SampledRecord]) -> BTreeSet<usize> {
    let (mut of_numbers, mut empty) = (BTreeSet::new(), BTreeSet::new());
    for (column, cell) in records.iter().flat_map(|record| record.cells.iter().enumerate()) {
        match list::items(cell).map(|mut items| items.next()) {
            Some(None) => empty.insert(column),
            Some(Some(item)) => list::is_value(item) && of_numbers.insert(column),
            None => false,
        };
    }
    if of_numbers.is_empty() { empty } else { of_numbers }
}
