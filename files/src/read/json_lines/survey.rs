//! Finds the keys that could be the column.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use jiter::Peek;

use super::walk::{is_bare_row, skip_list, walk};
use crate::read::column;

/// More would be of no use in a message.
const MAX_NAMES: usize = 500;

/// The lists on the lines seen so far.
#[derive(Default)]
pub struct Survey {
    /// A line that is no object can only be the row, whatever is wrong with it.
    has_bare_row: bool,
    of_numbers: BTreeSet<String>,
    /// These may yet turn out to hold something else.
    empty: BTreeSet<String>,
    /// The first list of lists or objects.
    nested: Option<String>,
}

impl Survey {
    pub fn starting_with(name: &str) -> Self {
        Self { of_numbers: [name.to_owned()].into(), ..Self::default() }
    }

    pub fn add_line(&mut self, text: &[u8], line: usize) -> Result<()> {
        walk(text, line, &mut |name, kind, json| {
            let (Some(name), Peek::Array) = (name, kind) else {
                self.has_bare_row |= is_bare_row(name, kind);
                return Ok(false);
            };
            let names = match skip_list(json)? {
                Some(item) if item.is_num() => &mut self.of_numbers,
                Some(Peek::Array | Peek::Object) => {
                    self.nested.get_or_insert_with(|| name.to_owned());
                    return Ok(true);
                }
                Some(_) => return Ok(true),
                None => &mut self.empty,
            };
            if names.len() < MAX_NAMES && !names.contains(name) {
                names.insert(name.to_owned());
            }
            Ok(true)
        })
    }

    pub fn has_bare_row(&self) -> bool {
        self.has_bare_row
    }

    pub fn has_numbers(&self) -> bool {
        self.has_bare_row || !self.of_numbers.is_empty()
    }

    pub fn has_nested_list(&self) -> bool {
        self.nested.is_some()
    }

    /// For a file of one line. If that is a whole table, its only flat list is an index or a column.
    pub fn expect_no_table(&self) -> Result<()> {
        let (Some(nested), names @ [_, ..]) = (&self.nested, &self.names()[..]) else {
            return Ok(());
        };
        bail!(
            "its one line could be a whole table, with the rows in {}, and those need a line each; \
             --column would read just one flat list, as a single row: {}",
            column::list(&[nested], None),
            column::list(names, None)
        )
    }

    pub fn names(&self) -> Vec<&str> {
        let names = if self.has_numbers() { &self.of_numbers } else { &self.empty };
        names.iter().map(String::as_str).collect()
    }

    /// The name that is asked for, or else the only one.
    pub fn choose(&self, asked_for: Option<&str>) -> Result<String> {
        let names = self.names();
        Ok(names[column::choose(&names, asked_for)?].to_owned())
    }
}
