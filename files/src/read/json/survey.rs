//! Finds the keys that could be the column.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use jiter::{Jiter, Peek};

use super::walk::{first_item, is_bare_row, walk, walk_value};
use crate::read::column;

/// More would be of no use in a message.
const MAX_NAMES: usize = 500;

/// The lists in the records seen so far.
#[derive(Default)]
pub struct Survey {
    /// A record that holds no objects can only be the row, whatever is wrong with it.
    has_bare_row: bool,
    has_objects: bool,
    of_numbers: BTreeSet<String>,
    /// These may yet turn out to hold something else.
    empty: BTreeSet<String>,
    /// These have.
    of_other_things: BTreeSet<String>,
    /// The numbers in lists of objects.
    fields: BTreeSet<String>,
    /// The first list of lists or objects.
    nested: Option<String>,
}

impl Survey {
    pub fn starting_with(name: &str) -> Self {
        Self { has_objects: true, of_numbers: [name.to_owned()].into(), ..Self::default() }
    }

    pub fn add_record(&mut self, text: &[u8], line: usize) -> Result<()> {
        walk(text, line, &mut |name, kind, json| {
            let first = if kind == Peek::Array { first_item(json)? } else { None };
            self.has_objects |= kind == Peek::Object || first == Some(Peek::Object);
            let may_list_objects =
                kind == Peek::Array && matches!(first, None | Some(Peek::Object));
            self.has_bare_row |= is_bare_row(name, kind) && !may_list_objects;
            if let (Some(name), Peek::Array) = (name, kind) {
                self.add_list(name, first);
            }
            if first == Some(Peek::Object) {
                self.add_fields(name, json, line)?;
            }
            Ok(first == Some(Peek::Object))
        })
    }

    fn add_list(&mut self, name: &str, first: Option<Peek>) {
        match first {
            None => insert(&mut self.empty, name),
            Some(item) if item.is_num() => insert(&mut self.of_numbers, name),
            Some(_) => insert(&mut self.of_other_things, name),
        }
        if matches!(first, Some(Peek::Array | Peek::Object)) {
            self.nested.get_or_insert_with(|| name.to_owned());
        }
    }

    fn add_fields(&mut self, list: Option<&str>, json: &mut Jiter, line: usize) -> Result<()> {
        let prefix = list.map(|name| format!("{name}.")).unwrap_or_default();
        let mut item = json.known_array()?;
        while item.is_some() {
            walk_value(json, line, &mut |name, kind, _| {
                if let Some(name) = name.filter(|_| kind.is_num() && self.fields.len() < MAX_NAMES)
                {
                    self.fields.insert(format!("{prefix}{name}"));
                }
                Ok(false)
            })?;
            item = json.array_step()?;
        }
        Ok(())
    }

    pub fn has_numbers(&self) -> bool {
        self.has_bare_row || !self.of_numbers.is_empty()
    }

    pub fn has_nested_list(&self) -> bool {
        self.nested.is_some()
    }

    /// For a file of one record. If that is a whole table, its only flat list is an index or a column.
    pub fn expect_no_table(&self) -> Result<()> {
        let (Some(nested), names @ [_, ..]) = (&self.nested, &self.lists()[..]) else {
            return Ok(());
        };
        bail!(
            "its one line could be a whole table, with the rows in {}, and those need a line each; \
             --column would read just one flat list, as a single row: {}",
            column::list(&[nested], None),
            column::list(names, None)
        )
    }

    fn lists(&self) -> Vec<&str> {
        if self.has_numbers() {
            self.of_numbers.iter().map(String::as_str).collect()
        } else {
            self.empty.difference(&self.of_other_things).map(String::as_str).collect()
        }
    }

    /// All that could be asked for.
    pub fn names(&self) -> Vec<&str> {
        self.lists().into_iter().chain(self.fields.iter().map(String::as_str)).collect()
    }

    /// What to read if nothing is asked for. `None` means that each record is a bare list.
    pub fn default_column(&self) -> Result<Option<String>> {
        if self.has_bare_row || !self.has_objects {
            return Ok(None);
        }
        // A list that is always empty is no better a guess than the fields.
        let lists =
            if self.has_numbers() || self.fields.is_empty() { self.lists() } else { Vec::new() };
        column::only_list(&lists, &self.names()).map(|name| Some(name.to_owned()))
    }
}

fn insert(names: &mut BTreeSet<String>, name: &str) {
    if names.len() < MAX_NAMES && !names.contains(name) {
        names.insert(name.to_owned());
    }
}
