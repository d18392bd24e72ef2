//! Walks through the objects of one record.
//!
//! `serde_json` does not fit: Python writes `NaN` and `Infinity`, and so does this command.

use anyhow::{Result, anyhow, ensure};
use jiter::{Jiter, JiterError, Peek};

use crate::read::column::MAX_NAME_BYTES;

const MAX_DEPTH: usize = 64;

/// Takes a value's dotted name, or `None` for the outermost. It either reads the value and
/// returns `true`, or leaves it alone.
pub type Visit<'a> = &'a mut dyn FnMut(Option<&str>, Peek, &mut Jiter) -> Result<bool>;

/// Offers `visit` the record's value, and then those in the objects that it leaves alone.
pub fn walk(text: &[u8], line: usize, visit: Visit) -> Result<()> {
    let mut json = parser(text);
    let outcome = walk_value(&mut json, line, visit);
    outcome.and_then(|()| Ok(json.finish()?)).map_err(|error| match error.downcast() {
        Ok(JiterError { error_type, index }) => anyhow!(
            "line {line}, byte {}: {error_type}; each line must hold one whole JSON value",
            index + 1
        ),
        Err(other) => other,
    })
}

pub fn parser(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}

/// As `walk`, for the next value within a record.
pub fn walk_value(json: &mut Jiter, line: usize, visit: Visit) -> Result<()> {
    walk_named(json, &mut String::new(), 0, line, visit)
}

fn walk_named(
    json: &mut Jiter,
    name: &mut String,
    depth: usize,
    line: usize,
    visit: Visit,
) -> Result<()> {
    let kind = json.peek()?;
    if visit((depth > 0).then_some(name), kind, json)? {
        return Ok(());
    }
    if kind != Peek::Object {
        return Ok(json.known_skip(kind)?);
    }
    ensure!(depth < MAX_DEPTH, "line {line}: objects nest deeper than the limit of {MAX_DEPTH}");
    let outer = name.len();
    let mut key = json.known_object()?;
    while let Some(inner) = key {
        name.extend([if depth > 0 { "." } else { "" }, inner]);
        ensure!(
            name.len() <= MAX_NAME_BYTES,
            "line {line}: a name is longer than the limit of {MAX_NAME_BYTES} bytes"
        );
        walk_named(json, name, depth + 1, line, visit)?;
        name.truncate(outer);
        key = json.next_key()?;
    }
    Ok(())
}

/// Whether the value is a whole record that stands where a row would.
pub fn is_bare_row(name: Option<&str>, kind: Peek) -> bool {
    name.is_none() && ![Peek::Object, Peek::Null].contains(&kind)
}

/// The kind of the first item that is not null, in the list that comes next.
pub fn first_item(json: &Jiter) -> Result<Option<Peek>, JiterError> {
    let mut ahead = json.clone();
    let mut item = ahead.known_array()?;
    while item == Some(Peek::Null) {
        ahead.known_null()?;
        item = ahead.array_step()?;
    }
    Ok(item)
}
