//! What formats with named lists share: choosing one, and reporting its nulls.

use anyhow::{Result, bail};

pub const NULLS_HINT: &str = "pass --nulls drop to leave nulls out";
/// A struct or an object lends its name to each member, so a long one would take quadratic time.
pub const MAX_NAME_BYTES: usize = 1024;

/// Which of `names` to read: the one that is asked for, or else the only one.
pub fn choose(names: &[&str], asked_for: Option<&str>) -> Result<usize> {
    match (asked_for, names.iter().position(|&name| Some(name) == asked_for)) {
        (_, Some(index)) => Ok(index),
        _ if names.is_empty() => bail!("it has no column that holds lists of numbers"),
        (None, _) if names.len() == 1 => Ok(0),
        (None, _) => {
            bail!("it has several list columns; pass --column with one of: {}", list(names))
        }
        (Some(name), _) => {
            bail!("no list of numbers is named {name:?}; there are: {}", list(names))
        }
    }
}

/// Names come from the file, so whatever a terminal would act on is spelled out.
pub fn list(names: &[&str]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let show = |name: &&str| {
        let is_plain = !name.is_empty() && name.chars().all(is_plain);
        if is_plain { name.to_string() } else { format!("{name:?}") }
    };
    names.iter().map(show).collect::<Vec<_>>().join(", ")
}

/// The nulls that `--nulls drop` has met.
#[derive(Default)]
pub struct Dropped {
    pub rows: usize,
    pub items: usize,
}

impl Dropped {
    pub fn notes(&self) -> Vec<String> {
        let Self { rows, items } = self;
        let note = format!("null rows made empty: {rows}; null items left out: {items}");
        if rows + items > 0 { vec![note] } else { Vec::new() }
    }
}
