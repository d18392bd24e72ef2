//! JSON Lines, or one JSON array: each record is a list of numbers, or holds one.

mod records;
mod rows;
mod survey;
pub mod table;
mod walk;

use std::io::Read;

use anyhow::Result;

use super::lines::Lines;
use super::{DType, HostRows, Options, memory};
use rows::Rows;
use survey::Survey;

pub fn read(lines: Lines<impl Read>, dtype: Option<DType>, options: &Options) -> Result<HostRows> {
    let mut waiting = Waiting::default();
    let mut rows = options.column.clone().map(|name| Rows::new(Some(name), dtype, options));
    records::for_each(lines, &mut |text, line| {
        if rows.is_none() {
            waiting.survey.add_record(text, line)?;
            if !waiting.shows_column() {
                return waiting.push(text, line);
            }
            rows = Some(std::mem::take(&mut waiting).into_rows(dtype, options)?);
        }
        rows.as_mut().expect("they were just started").add_record(text, line)
    })?;
    match rows {
        Some(rows) => rows.finish(),
        None if waiting.ends.len() == 1 => {
            waiting.survey.expect_no_table()?;
            waiting.into_rows(dtype, options)?.finish()
        }
        None => waiting.into_rows(dtype, options)?.finish(),
    }
}

/// Records wait here until one of them shows which key is the column.
#[derive(Default)]
struct Waiting {
    survey: Survey,
    text: Vec<u8>,
    /// Where each ends in `text`, and the line that it starts on.
    ends: Vec<(usize, usize)>,
}

impl Waiting {
    /// A first record with lists in lists may be a whole table, unless a second follows.
    fn shows_column(&self) -> bool {
        self.survey.has_numbers() && !(self.ends.is_empty() && self.survey.has_nested_list())
    }

    fn push(&mut self, text: &[u8], line: usize) -> Result<()> {
        memory::extend(&mut self.text, text)?;
        memory::push(&mut self.ends, (self.text.len(), line))
    }

    fn into_rows(self, dtype: Option<DType>, options: &Options) -> Result<Rows> {
        let mut rows = Rows::new(self.survey.default_column()?, dtype, options);
        let mut start = 0;
        for (end, line) in self.ends {
            rows.add_record(&self.text[start..end], line)?;
            start = end;
        }
        Ok(rows)
    }
}
