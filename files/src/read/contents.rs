//! What the named columns of a text file hold, so that a table can take all that it may.

use std::collections::HashMap;

use anyhow::{Result, ensure};

/// Each list takes a pass over the file, and an object may have a new key in every record.
const MAX_COLUMNS: usize = 2000;

/// A column that holds several kinds has the last of them. So any number in it is read, or is an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    EmptyLists,
    /// Text, or objects whose fields are columns of their own.
    NoNumbers,
    /// Booleans, lists within lists, or in CSV a mix of numbers and text.
    Unreadable,
    /// A number for each row.
    Singles,
    Lists,
}

/// The columns that some patterns match, in the file's order. No patterns match all.
pub struct Contents<'a> {
    patterns: &'a [&'a str],
    columns: Vec<(String, Kind)>,
    places: HashMap<String, usize>,
}

impl<'a> Contents<'a> {
    pub fn new(patterns: &'a [&'a str]) -> Self {
        Self { patterns, columns: Vec::new(), places: HashMap::new() }
    }

    pub fn add(&mut self, name: &str, kind: Kind) -> Result<()> {
        if let Some(&place) = self.places.get(name) {
            let known = &mut self.columns[place].1;
            *known = kind.max(*known);
        } else if self.patterns.is_empty() || self.patterns.iter().any(|it| matches(it, name)) {
            ensure!(
                self.columns.len() < MAX_COLUMNS,
                "it has more than {MAX_COLUMNS} columns; name those that you need"
            );
            self.places.insert(name.to_owned(), self.columns.len());
            self.columns.push((name.to_owned(), kind));
        }
        Ok(())
    }

    pub fn has_no_patterns(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Those that a table can hold, pattern by pattern. A pattern that matches none passes as a list's
    /// name, and that reader says what is wrong with it.
    pub fn chosen(&self) -> Vec<(&str, Kind)> {
        let mut chosen = Vec::new();
        for &pattern in if self.has_no_patterns() { &["*"] } else { self.patterns } {
            let mut found: Vec<_> = (self.columns.iter())
                .filter(|(_, kind)| !matches!(kind, Kind::NoNumbers | Kind::Unreadable))
                .filter(|(name, _)| matches(pattern, name))
                .map(|(name, kind)| (name.as_str(), *kind))
                .collect();
            if found.is_empty() && !self.has_no_patterns() {
                found.push((pattern, Kind::Lists));
            }
            found.retain(|column| !chosen.contains(column));
            chosen.extend(found);
        }
        chosen
    }

    pub fn unreadable(&self) -> Vec<&str> {
        let unreadable = self.columns.iter().filter(|(_, kind)| *kind == Kind::Unreadable);
        unreadable.map(|(name, _)| name.as_str()).collect()
    }
}

/// As a table's patterns do: the name itself, the fields within it, or with a final `*` any ending.
fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name.strip_prefix(pattern).is_some_and(|it| it.is_empty() || it.starts_with('.')),
    }
}
