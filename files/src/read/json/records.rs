//! Splits a file into the JSON values that hold a row each: its lines, or the items of its one array.

use std::io::Read;

use anyhow::{Context, Error, Result, anyhow};
use jiter::{JiterError, Peek};

use super::walk::{first_item, parser};
use crate::read::lines::Lines;
use crate::read::memory;

/// Takes a record's text, and the line that it starts on.
pub type Visit<'a> = &'a mut dyn FnMut(&[u8], usize) -> Result<()>;

pub fn for_each(mut lines: Lines<impl Read>, visit: Visit) -> Result<()> {
    if !advance_to_text(&mut lines)? {
        return Ok(());
    }
    let (mut text, first_line) = (Vec::new(), lines.number());
    memory::extend(&mut text, lines.text())?;
    mend_surrogates(&mut text);
    let mut has_more = advance_to_text(&mut lines)?;

    let is_whole = || parser(&text).next_skip().is_ok();
    if text.trim_ascii_start().starts_with(b"[") && !(has_more && is_whole()) {
        let mut last_line = first_line;
        while has_more {
            (last_line..lines.number()).try_for_each(|_| memory::push(&mut text, b'\n'))?;
            memory::extend(&mut text, lines.text())?;
            (last_line, has_more) = (lines.number(), advance_to_text(&mut lines)?);
        }
        mend_surrogates(&mut text);
        return for_each_item(&text, first_line, visit);
    }

    visit(&text, first_line)?;
    while has_more {
        if memchr::memchr(b'\\', lines.text()).is_some() {
            text.clear();
            memory::extend(&mut text, lines.text())?;
            mend_surrogates(&mut text);
            visit(&text, lines.number())?;
        } else {
            visit(lines.text(), lines.number())?;
        }
        has_more = advance_to_text(&mut lines)?;
    }
    Ok(())
}

fn advance_to_text(lines: &mut Lines<impl Read>) -> Result<bool> {
    while lines.advance()? {
        if !lines.text().trim_ascii_start().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An array of lists or objects has a record in each. Any other is itself the one record.
fn for_each_item(text: &[u8], first_line: usize, visit: Visit) -> Result<()> {
    let locate = |error| locate(error, text, first_line);
    let mut json = parser(text);
    json.peek().map_err(locate)?;
    if !matches!(first_item(&json).map_err(locate)?, Some(Peek::Array | Peek::Object)) {
        json.next_skip().and_then(|()| json.finish()).map_err(locate)?;
        return visit(text, first_line);
    }
    let (mut item, mut number) = (json.known_array().map_err(locate)?, 1);
    let (mut line, mut counted) = (first_line, 0);
    while let Some(kind) = item {
        let start = json.current_index();
        (line, counted) = (line + line_ends(&text[counted..start]), start);
        json.known_skip(kind).map_err(locate)?;
        visit(json.slice_to_current(start), line)
            .with_context(|| format!("item {number} of the array"))?;
        (item, number) = (json.array_step().map_err(locate)?, number + 1);
    }
    json.finish().map_err(locate)
}

fn locate(JiterError { error_type, index }: JiterError, text: &[u8], first_line: usize) -> Error {
    let before = &text[..index.min(text.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    anyhow!(
        "line {}, byte {}: {error_type}; the file must hold one JSON array, \
         or one whole JSON value on each line",
        first_line + line_ends(before),
        index - line_start + 1
    )
}

fn line_ends(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// Puts U+FFFD in place of each half of a character. Python and JavaScript write those where a string
/// was cut short, and the parser would refuse them even in a string that it skips.
fn mend_surrogates(mut text: &mut [u8]) {
    let code_at = |text: &[u8], at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    while let Some(at) = memchr::memchr(b'\\', text) {
        let length = match (code_at(text, at), code_at(text, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                text[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
        text = text.get_mut(at + length..).unwrap_or_default();
    }
}
