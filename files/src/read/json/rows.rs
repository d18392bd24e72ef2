//! Takes a row from each record.

use anyhow::{Result, bail, ensure};
use jiter::{Jiter, Peek};

use super::survey::Survey;
use super::walk::{first_item, is_bare_row, walk, walk_value};
use crate::read::collector::{Collector, Declared};
use crate::read::lines::{Place, quote};
use crate::read::nulls::NullCount;
use crate::read::{DType, HostRows, Options, column, memory};

pub struct Rows {
    /// `None` if each record is a bare list.
    column: Option<String>,
    was_asked_for: bool,
    offsets: Vec<usize>,
    items: Items,
}

struct Items {
    values: Collector,
    nulls: NullCount,
    /// The other lists, for the message if no record ever has the column. `None` once one has.
    others: Option<Survey>,
}

impl Rows {
    pub fn new(column: Option<String>, dtype: Option<DType>, options: &Options) -> Self {
        let items = Items {
            values: Collector::new(dtype, Declared::Nothing),
            nulls: NullCount::new(options.nulls),
            others: Some(Survey::default()),
        };
        Self { column, was_asked_for: options.column.is_some(), offsets: vec![0], items }
    }

    pub fn add_record(&mut self, text: &[u8], line: usize) -> Result<()> {
        let items = &mut self.items;
        match &self.column {
            Some(column) => items.add_column(column, self.was_asked_for, text, line)?,
            None => walk(text, line, &mut |_, kind, json| {
                items.add_list(kind, json, line).map(|()| true)
            })?,
        }
        memory::push(&mut self.offsets, items.values.len())
    }

    pub fn finish(self) -> Result<HostRows> {
        let Items { values, nulls, others } = self.items;
        let mut notes = nulls.notes();
        if self.offsets.len() == 1 {
            notes.push("the file is empty".to_owned());
        } else if let (Some(others), Some(column)) = (others, &self.column) {
            column::choose(&others.names(), Some(column))?;
        }
        Ok(HostRows { name: self.column, offsets: self.offsets, values: values.finish(), notes })
    }
}

impl Items {
    fn add_column(
        &mut self,
        column: &str,
        was_asked_for: bool,
        text: &[u8],
        line: usize,
    ) -> Result<()> {
        if let Some(others) = &mut self.others {
            others.add_record(text, line)?;
        }
        let (mut found, mut has_empty_list, mut has_rival) = (false, false, false);
        walk(text, line, &mut |name, kind, json| {
            let field = match name {
                Some(name) => column.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')),
                None => Some(column),
            };
            let is_column = name == Some(column);
            let first = if kind == Peek::Array && !is_column { first_item(json)? } else { None };
            let field = field.filter(|_| was_asked_for && kind == Peek::Array);
            if is_column {
                ensure!(!found, "line {line}: {column:?} is there twice");
                (found, self.others) = (true, None);
                self.add_list(kind, json, line)?;
            } else if let (Some(field), None | Some(Peek::Object)) = (field, first) {
                let count = self.add_fields(field, json, line)?;
                ensure!(!found || count == 0, "line {line}: {column:?} is there twice");
                (found, has_empty_list) = (found || count > 0, true);
            } else if is_bare_row(name, kind) {
                bail!("line {line}: expected an object with {column:?}, found {}", quote(text));
            } else {
                has_rival |= !was_asked_for && first.is_some_and(Peek::is_num);
                return Ok(false);
            }
            Ok(true)
        })?;

        if has_rival {
            let mut survey = Survey::starting_with(column);
            survey.add_record(text, line)?;
            survey.default_column()?;
        }
        if found || has_empty_list {
            return Ok(());
        }
        // A record without the key is a null row, as it is to Arrow and pandas.
        let only = only(&self.others, column);
        self.nulls.add_row(format_args!("line {line}: there is no list {column:?}{only}"))
    }

    fn add_list(&mut self, kind: Peek, json: &mut Jiter, line: usize) -> Result<()> {
        if kind == Peek::Null {
            json.known_null()?;
            return self.nulls.add_row(format_args!("line {line}: the row is null"));
        }
        if kind != Peek::Array {
            bail!("line {line}: expected a list of numbers, found {}", quote_value(kind, json)?);
        }
        let (mut item, mut place) = (json.known_array()?, Place { line, column: 1 });
        while let Some(kind) = item {
            self.add_number(kind, json, place)?;
            item = json.array_step()?;
            place.column += 1;
        }
        Ok(())
    }

    /// Takes `field` from each object in a list, and counts them. One without it has a null.
    fn add_fields(&mut self, field: &str, json: &mut Jiter, line: usize) -> Result<usize> {
        let (mut item, mut place) = (json.known_array()?, Place { line, column: 1 });
        while let Some(kind) = item {
            if ![Peek::Object, Peek::Null].contains(&kind) {
                bail!(
                    "{place}: expected an object with {field:?}, found {}",
                    quote_value(kind, json)?
                );
            }
            let mut found = false;
            walk_value(json, line, &mut |name, kind, json| {
                if name != Some(field) {
                    return Ok(false);
                }
                ensure!(!found, "{place}: {field:?} is there twice");
                (found, self.others) = (true, None);
                self.add_number(kind, json, place).map(|()| true)
            })?;
            if !found {
                let only = only(&self.others, field);
                let cause = format_args!("the item has no {field:?}{only}");
                self.nulls.add_item(&mut self.values, place, cause)?;
            }
            item = json.array_step()?;
            place.column += 1;
        }
        Ok(place.column - 1)
    }

    #[inline]
    fn add_number(&mut self, kind: Peek, json: &mut Jiter, place: Place) -> Result<()> {
        if kind.is_num() {
            return self.values.push(json.known_number_bytes(kind)?, place);
        }
        let hint = match kind {
            Peek::Null => {
                json.known_null()?;
                return self.nulls.add_item(&mut self.values, place, "the value is null");
            }
            Peek::Array => "; a row cannot hold lists",
            Peek::Object => "; --column picks a field of a list's objects, as in muons.pt",
            _ => "",
        };
        bail!("{place}: {} is not a number{hint}", quote_value(kind, json)?)
    }
}

/// What there is in place of `wanted`, to end a message with.
fn only(others: &Option<Survey>, wanted: &str) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| match others.as_ref().map(Survey::names) {
        Some(names) if !names.is_empty() => {
            write!(f, ", only {}", column::list(&names, Some(wanted)))
        }
        _ => Ok(()),
    })
}

fn quote_value(kind: Peek, json: &mut Jiter) -> Result<String> {
    let start = json.current_index();
    json.known_skip(kind)?;
    Ok(quote(json.slice_to_current(start)))
}
