//! Settles the nulls of a file, and counts them.

use std::fmt::Display;

use anyhow::{Result, bail};

use super::Nulls;
use super::collector::Collector;
use super::lines::Place;

pub const NULLS_HINT: &str = "pass --nulls drop to leave nulls out";

/// The nulls that have been met.
pub struct NullCount {
    policy: Nulls,
    pub rows: usize,
    pub items: usize,
}

impl NullCount {
    pub fn new(policy: Nulls) -> Self {
        Self { policy, rows: 0, items: 0 }
    }

    /// A null row, which stays empty. `cause` is the message if that is an error.
    pub fn add_row(&mut self, cause: impl Display) -> Result<()> {
        if self.policy == Nulls::Error {
            bail!("{cause}; {NULLS_HINT}");
        }
        self.rows += 1;
        Ok(())
    }

    /// A null where the next of `values` would be.
    pub fn add_item(
        &mut self,
        values: &mut Collector,
        place: Place,
        cause: impl Display,
    ) -> Result<()> {
        match self.policy {
            Nulls::Drop => {}
            Nulls::Fill(fill) => values.push(fill.to_string().as_bytes(), place)?,
            _ => bail!("{place}: {cause}; {NULLS_HINT}"),
        }
        self.items += 1;
        Ok(())
    }

    pub fn notes(&self) -> Vec<String> {
        let Self { policy, rows, items } = self;
        match policy {
            Nulls::Drop if rows + items > 0 => {
                vec![format!("null rows made empty: {rows}; null items left out: {items}")]
            }
            _ if *rows > 0 => vec![format!("null rows made empty: {rows}")],
            _ => Vec::new(),
        }
    }
}
