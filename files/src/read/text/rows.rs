//! Turns each line below the header into a row.

use anyhow::Result;

use super::cells::BLANKS;
use super::fields::Fields;
use super::header::Header;
use super::labels::Labels;
use super::punctuation::Punctuation;
use super::spaces::Spaces;
use super::words::{is_blank, is_null};
use crate::read::collector::{Collector, Declared};
use crate::read::lines::{Place, quote};
use crate::read::nulls::NullCount;
use crate::read::{DType, HostRows, Options, Thousands, memory};

pub struct Rows {
    labels: Option<Labels>,
    /// Whether a header or labels show a table, in which a blank line may be only spacing.
    is_table: bool,
    /// The first line of it that holds nothing, and its row.
    first_gap: Option<(usize, usize)>,
    spaces: Spaces,
    punctuation: Punctuation,
    nulls: NullCount,
    offsets: Vec<usize>,
    values: Collector,
    /// Room for the line as `spaces` and `punctuation` rewrite it.
    copies: [Vec<u8>; 2],
}

impl Rows {
    pub fn new(
        header: Option<&Header>,
        labels: Option<Labels>,
        empty_rows: usize,
        dtype: Option<DType>,
        options: &Options,
    ) -> Result<Self> {
        let mut spaces = Spaces::new(options.thousands);
        let mut punctuation = Punctuation::new(options.decimal);
        // What does not part the names of a header may not part the numbers either.
        if header.is_some_and(|header| header.separator != BLANKS || header.width == 1) {
            spaces.suspect();
        }
        if header.is_some_and(|header| header.separator != b',')
            || options.thousands == Some(Thousands::Space)
        {
            punctuation.suspect_commas();
        }
        Ok(Self {
            is_table: header.is_some() || labels.is_some(),
            first_gap: None,
            labels,
            spaces,
            punctuation,
            nulls: NullCount::new(options.nulls),
            offsets: memory::zeros(1 + empty_rows)?,
            values: Collector::new(dtype, Declared::Nothing),
            copies: Default::default(),
        })
    }

    pub fn add_line(&mut self, mut text: &[u8], line: usize) -> Result<()> {
        if self.is_table && self.first_gap.is_none() && is_blank(text) {
            self.first_gap = Some((line, self.offsets.len() - 1));
        }
        let mut start = Place { line, column: 0 };
        if let Some(labels) = &mut self.labels {
            (text, start.column) = (labels.cut(text, line)?, labels.columns);
            if !text.is_empty() {
                self.punctuation.observe_separator(labels.separator, line)?;
            }
            if labels.separator != BLANKS {
                self.spaces.suspect();
            }
        }
        let last = self.add_values(text, start)?;
        self.labels.as_ref().map_or(Ok(()), |labels| labels.check_last_value(last))?;
        memory::push(&mut self.offsets, self.values.len())
    }

    /// Takes the place before the first value, and gives that of the last.
    fn add_values(&mut self, text: &[u8], start: Place) -> Result<Place> {
        let Self { punctuation, values, nulls, copies: [closed_up, with_points], .. } = self;
        let line = start.line;
        let text = self.spaces.read(text, line, closed_up)?;
        let mut fields = Fields::new(text, start, punctuation.start_line(text, line)?);
        let plain = punctuation.plain_line(text, with_points)?;
        loop {
            punctuation.observe_blank_separators(fields.take_plain(&plain, values), line);
            let Some(field) = fields.next()? else { return Ok(fields.place()) };
            let place = field.place;
            for column in place.column - field.holes_before..place.column {
                nulls.add_item(values, Place { line, column }, "the value is missing")?;
            }
            if is_null(field.text) {
                nulls.add_item(values, place, format_args!("{} is a null", quote(field.text)))?;
                punctuation.observe_blank_separators(field.after_blank, line);
            } else {
                values.push(punctuation.with_decimal_point(&field)?, place)?;
            }
        }
    }

    /// Fails if the whole file has left a doubt.
    pub fn finish(self) -> Result<HostRows> {
        self.spaces.finish()?;
        self.punctuation.finish()?;
        let mut notes = self.nulls.notes();
        // Blank lines at the end have their own note.
        let gap = self.first_gap.filter(|&(_, row)| self.offsets[row] < self.values.len());
        notes.extend(
            gap.map(|(line, _)| format!("line {line} holds no numbers, and is an empty row")),
        );
        notes.extend(self.labels.iter().flat_map(Labels::note_on_total));
        notes.extend(note_on_last_rows(&self.offsets));
        Ok(HostRows { name: None, offsets: self.offsets, values: self.values.finish(), notes })
    }
}

/// Editors and spreadsheets leave blank lines at the end that nobody meant as rows.
fn note_on_last_rows(offsets: &[usize]) -> Option<String> {
    match offsets.windows(2).rev().take_while(|row| row[0] == row[1]).count() {
        0 => None,
        1 => Some("the last line holds no numbers, and is an empty row".to_owned()),
        count => Some(format!("the last {count} lines hold no numbers, and are empty rows")),
    }
}
