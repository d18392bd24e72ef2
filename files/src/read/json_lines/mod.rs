//! JSON Lines: each line is a list of numbers, or an object that holds one.

mod survey;
mod walk;

use std::io::Read;

use anyhow::{Result, bail, ensure};
use jiter::{Jiter, Peek};

use super::collector::{Collector, Declared};
use super::column::{self, Dropped, NULLS_HINT};
use super::lines::{Lines, Place, quote};
use super::{DType, HostRows, Nulls, Options, memory};
use survey::Survey;
use walk::{is_bare_row, skip_list, walk};

pub fn read(
    mut lines: Lines<impl Read>,
    dtype: Option<DType>,
    options: &Options,
) -> Result<HostRows> {
    // Lines wait here until one of them shows which key is the column.
    let (mut survey, mut waiting, mut records) = (Survey::default(), Vec::new(), 0);
    while options.column.is_none()
        && (!survey.has_numbers() || (records == 1 && survey.has_nested_list()))
        && lines.advance()?
    {
        if !is_blank(lines.text()) {
            survey.add_line(lines.text(), lines.number())?;
            records += 1;
        }
        memory::extend(&mut waiting, lines.text())?;
        memory::push(&mut waiting, b'\n')?;
    }
    if records == 1 {
        survey.expect_no_table()?;
    }
    let is_void = |text: &[u8]| is_blank(text) || is_null(text);
    let column = match &options.column {
        Some(name) => Some(name.clone()),
        None if survey.has_bare_row() || waiting.split(|&byte| byte == b'\n').all(is_void) => None,
        None => Some(survey.choose(None)?),
    };

    let mut rows = Rows::new(column.as_deref(), dtype, options);
    for (line, text) in (1..).zip(waiting.split(|&byte| byte == b'\n')) {
        rows.add_line(text, line)?;
    }
    drop(waiting);
    while lines.advance()? {
        rows.add_line(lines.text(), lines.number())?;
    }
    rows.finish()
}

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii_start().is_empty()
}

fn is_null(text: &[u8]) -> bool {
    text.trim_ascii() == b"null"
}

struct Rows<'a> {
    /// `None` if each line is a bare list.
    column: Option<&'a str>,
    options: &'a Options,
    offsets: Vec<usize>,
    values: Collector,
    dropped: Dropped,
    /// The other lists, for the message if no line ever has the column. `None` once one has.
    others: Option<Survey>,
}

impl<'a> Rows<'a> {
    fn new(column: Option<&'a str>, dtype: Option<DType>, options: &'a Options) -> Self {
        let values = Collector::new(dtype, Declared::Nothing);
        let (dropped, others) = (Dropped::default(), Some(Survey::default()));
        Self { column, options, offsets: vec![0], values, dropped, others }
    }

    fn add_line(&mut self, text: &[u8], line: usize) -> Result<()> {
        if is_blank(text) {
            return Ok(());
        }
        match self.column {
            Some(column) => self.add_object(column, text, line)?,
            None => walk(text, line, &mut |_, kind, json| {
                self.add_row(kind, json, line).map(|()| true)
            })?,
        }
        memory::push(&mut self.offsets, self.values.len())
    }

    fn add_object(&mut self, column: &str, text: &[u8], line: usize) -> Result<()> {
        let (mut found, mut has_rival) = (false, false);
        walk(text, line, &mut |name, kind, json| {
            if name == Some(column) {
                ensure!(!found, "line {line}: {column:?} is there twice");
                found = true;
                self.add_row(kind, json, line)?;
            } else if is_bare_row(name, kind) {
                bail!("line {line}: expected an object with {column:?}, found {}", quote(text));
            } else if kind == Peek::Array && self.options.column.is_none() {
                has_rival |= skip_list(json)?.is_some_and(Peek::is_num);
            } else {
                return Ok(false);
            }
            Ok(true)
        })?;

        if has_rival {
            let mut survey = Survey::starting_with(column);
            survey.add_line(text, line)?;
            survey.choose(None)?;
        }
        if !found {
            return self.add_missing_row(column, text, line);
        }
        self.others = None;
        Ok(())
    }

    fn add_row(&mut self, kind: Peek, json: &mut Jiter, line: usize) -> Result<()> {
        let keeps_going = self.options.nulls == Nulls::Drop;
        if kind == Peek::Null {
            json.known_null()?;
            ensure!(keeps_going, "line {line}: the row is null; {NULLS_HINT}");
            self.dropped.rows += 1;
            return Ok(());
        }
        if kind != Peek::Array {
            bail!("line {line}: expected a list of numbers, found {}", quote_value(kind, json)?);
        }
        let (mut item, mut place) = (json.known_array()?, Place { line, column: 1 });
        while let Some(kind) = item {
            if kind.is_num() {
                self.values.push(json.known_number_bytes(kind)?, place)?;
            } else if kind == Peek::Null {
                json.known_null()?;
                ensure!(keeps_going, "{place}: the value is null; {NULLS_HINT}");
                self.dropped.items += 1;
            } else {
                let is_nested = [Peek::Array, Peek::Object].contains(&kind);
                let hint = if is_nested { "; each row needs a line of its own" } else { "" };
                bail!("{place}: {} is not a number{hint}", quote_value(kind, json)?);
            }
            item = json.array_step()?;
            place.column += 1;
        }
        Ok(())
    }

    /// A line without the key is a null row, as it is to Arrow and pandas.
    fn add_missing_row(&mut self, column: &str, text: &[u8], line: usize) -> Result<()> {
        if let Some(others) = self.others.as_mut().filter(|others| !others.has_numbers()) {
            others.add_line(text, line)?;
        }
        if self.options.nulls == Nulls::Error {
            let names = self.others.as_ref().map(Survey::names).filter(|names| !names.is_empty());
            let others =
                names.map(|names| format!(", only {}", column::list(&names, Some(column))));
            let others = others.unwrap_or_default();
            bail!("line {line}: there is no list {column:?}{others}; {NULLS_HINT}");
        }
        self.dropped.rows += 1;
        Ok(())
    }

    fn finish(self) -> Result<HostRows> {
        let mut notes = self.dropped.notes();
        if self.offsets.len() == 1 {
            notes.push("the file is empty".to_owned());
        } else if let (Some(others), Some(_)) = (self.others, self.column) {
            others.choose(self.column)?;
        }
        Ok(HostRows { offsets: self.offsets, values: self.values.finish(), notes })
    }
}

fn quote_value(kind: Peek, json: &mut Jiter) -> Result<String> {
    let start = json.current_index();
    json.known_skip(kind)?;
    Ok(quote(json.slice_to_current(start)))
}
