//! Finds the keys that could be the column.

use anyhow::Result;
use jiter::Peek;

use super::walk::{skip_list, walk};
use crate::read::column;

/// More would be of no use in a message.
const MAX_NAMES: usize = 500;

/// The lists on the lines seen so far.
#[derive(Default)]
pub struct Survey {
    of_numbers: Vec<String>,
    /// These may yet turn out to hold something else.
    empty: Vec<String>,
}

impl Survey {
    pub fn starting_with(name: &str) -> Self {
        Self { of_numbers: vec![name.to_owned()], empty: Vec::new() }
    }

    pub fn add_line(&mut self, text: &[u8], line: usize) -> Result<()> {
        walk(text, line, &mut |name, kind, json| {
            let names = match kind {
                Peek::Object | Peek::Null => return Ok(false),
                // A line that is no object can only be the row, whatever is wrong with it.
                _ if name.is_empty() => {
                    json.known_skip(kind)?;
                    &mut self.of_numbers
                }
                Peek::Array => match skip_list(json)? {
                    Some(item) if item.is_num() => &mut self.of_numbers,
                    Some(_) => return Ok(true),
                    None => &mut self.empty,
                },
                _ => return Ok(false),
            };
            if names.len() < MAX_NAMES && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
            Ok(true)
        })
    }

    pub fn has_numbers(&self) -> bool {
        !self.of_numbers.is_empty()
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
