//! Takes the padding off the ends of rows.

use anyhow::{Result, ensure};

use super::HostRows;
use super::lines::quote;
use super::number::{Element, is_number};

/// The value that fills rows out to one length. It is kept as text, since no one type holds every number.
#[derive(Clone, Debug)]
pub struct Padding(pub String);

impl Padding {
    pub fn check(&self) -> Result<()> {
        let word = self.0.as_bytes();
        ensure!(is_number(word), "the padding {} is not a number", quote(word));
        Ok(())
    }

    /// Says whether any row had some.
    pub fn trim(&self, HostRows { offsets, values, .. }: &mut HostRows) -> bool {
        with_values!(values, values => {
            Element::parse(self.0.as_bytes()).is_some_and(|padding| trim(values, offsets, padding))
        })
    }

    /// For a file in which no row had any, which may mean that the value is mistyped.
    pub fn note_on_absence(&self) -> String {
        format!("no row ends in the padding {}", self.0)
    }
}

fn trim<T: Element>(values: &mut Vec<T>, offsets: &mut [usize], padding: T) -> bool {
    let is_nan = |value: T| value.to_f64().is_some_and(f64::is_nan);
    let is_data = |&value: &T| value != padding && !(is_nan(value) && is_nan(padding));
    let (mut start, mut kept) = (0, 0);
    for end in &mut offsets[1..] {
        let length = values[start..*end].iter().rposition(is_data).map_or(0, |last| last + 1);
        values.copy_within(start..start + length, kept);
        kept += length;
        (start, *end) = (*end, kept);
    }
    values.truncate(kept);
    kept < start
}
