//! Collects the columns of a text file that have one number for each row.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::collector::{Collector, Declared};
use super::lines::Place;
use super::nulls::NULLS_HINT;
use super::{Nulls, Reader, Values, memory};

pub struct Singles<'a> {
    columns: Vec<(&'a str, Collector)>,
    places: HashMap<&'a str, usize>,
    nulls: Nulls,
    /// A mask of the finished rows, without those that a null takes with it.
    kept: Vec<u8>,
}

impl<'a> Singles<'a> {
    pub fn new(names: &[&'a str], reader: &Reader) -> Self {
        let collector = || Collector::new(reader.dtype, Declared::Nothing);
        Self {
            columns: names.iter().map(|&name| (name, collector())).collect(),
            places: names.iter().copied().zip(0..).collect(),
            nulls: reader.options.nulls,
            kept: Vec::new(),
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    /// Gives the present row its number in a column that is wanted.
    pub fn push(&mut self, name: &str, word: &[u8], place: Place) -> Result<()> {
        let (_, values) = &mut self.columns[self.places[name]];
        ensure!(values.len() == self.kept.len(), "line {}: {name:?} is there twice", place.line);
        values.push(word, place).with_context(|| format!("column {name:?}"))
    }

    /// Any column that was given no number has a null.
    pub fn end_row(&mut self, line: usize) -> Result<()> {
        let (row, mut is_kept) = (self.kept.len(), true);
        for (name, values) in self.columns.iter_mut().filter(|(_, values)| values.len() == row) {
            let fill = match self.nulls {
                Nulls::Fill(fill) => fill,
                Nulls::Drop => 0.0,
                _ => bail!("line {line}: {name:?} is null or missing; {NULLS_HINT}"),
            };
            values
                .push(fill.to_string().as_bytes(), Place { line, column: 1 })
                .with_context(|| format!("column {name:?}"))?;
            is_kept = self.nulls != Nulls::Drop;
        }
        memory::push(&mut self.kept, is_kept.into())
    }

    /// Each column's values, and the mask of the rows to keep.
    pub fn finish(self) -> (Vec<Values>, Vec<u8>) {
        (self.columns.into_iter().map(|(_, values)| values.finish()).collect(), self.kept)
    }
}
