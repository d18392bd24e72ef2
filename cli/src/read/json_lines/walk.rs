//! Walks through the objects on one line.
//!
//! `serde_json` does not fit: Python writes `NaN` and `Infinity`, and so does this command.

use anyhow::{Result, anyhow, ensure};
use jiter::{Jiter, JiterError, Peek};

const MAX_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 1 << 16;

/// Takes a value's dotted name, which is empty for the whole line. It either reads the value and
/// returns `true`, or leaves it alone.
pub type Visit<'a> = &'a mut dyn FnMut(&str, Peek, &mut Jiter) -> Result<bool>;

/// Offers `visit` the line's value, and then those in the objects that it leaves alone.
pub fn walk(text: &[u8], line: usize, visit: Visit) -> Result<()> {
    let mut json = Jiter::new(text).with_allow_inf_nan();
    let outcome = walk_value(&mut json, &mut String::new(), 0, line, visit);
    outcome.and_then(|()| Ok(json.finish()?)).map_err(|error| match error.downcast() {
        Ok(JiterError { error_type, index }) => anyhow!(
            "line {line}, byte {}: {error_type}; each line must hold one whole JSON value",
            index + 1
        ),
        Err(other) => other,
    })
}

fn walk_value(
    json: &mut Jiter,
    name: &mut String,
    depth: usize,
    line: usize,
    visit: Visit,
) -> Result<()> {
    let kind = json.peek()?;
    if visit(name, kind, json)? {
        return Ok(());
    }
    if kind != Peek::Object {
        return Ok(json.known_skip(kind)?);
    }
    ensure!(depth < MAX_DEPTH, "line {line}: objects nest deeper than the limit of {MAX_DEPTH}");
    let outer = name.len();
    let mut key = json.known_object()?;
    while let Some(inner) = key {
        ensure!(
            outer + inner.len() <= MAX_NAME_BYTES,
            "line {line}: a name is longer than the limit of {MAX_NAME_BYTES} bytes"
        );
        name.extend([if depth > 0 { "." } else { "" }, inner]);
        walk_value(json, name, depth + 1, line, visit)?;
        name.truncate(outer);
        key = json.next_key()?;
    }
    Ok(())
}

/// Reads past a list, and gives the kind of its first item that is not null.
pub fn skip_list(json: &mut Jiter) -> Result<Option<Peek>> {
    let (mut first, mut item) = (None, json.known_array()?);
    while let Some(kind) = item {
        first = first.or((kind != Peek::Null).then_some(kind));
        json.known_skip(kind)?;
        item = json.array_step()?;
    }
    Ok(first)
}
