//! Finds the keys that could be the column.

use std::collections::BTreeSet;

use anyhow::Result;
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
