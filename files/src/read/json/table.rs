//! What a table needs of JSON beyond its lists: the names, and the numbers that are in no list.

use std::io::Read;

use anyhow::Result;
use jiter::{Jiter, Peek};

use super::records;
use super::survey::Survey;
use super::walk::{first_item, walk, walk_value};
use crate::read::contents::{Contents, Kind};
use crate::read::lines::{Lines, Place};
use crate::read::singles::Singles;

pub fn list_columns(lines: Lines<impl Read>, contents: &mut Contents) -> Result<()> {
    let (mut first, mut count) = (Survey::default(), 0usize);
    records::for_each(lines, &mut |text, line| {
        count += 1;
        if count == 1 {
            first.add_record(text, line)?;
        }
        walk(text, line, &mut |name, kind, json| {
            if let (Some(name), Some(kind)) = (name, kind_of(kind, json)?) {
                contents.add(name, kind)?;
            }
            let lists_objects = kind == Peek::Array && first_item(json)? == Some(Peek::Object);
            if lists_objects {
                add_fields(name, json, line, contents)?;
            }
            Ok(lists_objects)
        })
    })?;
    if count == 1 && contents.has_no_patterns() { first.expect_no_table() } else { Ok(()) }
}

/// `None` for a null, which shows nothing, and for an object, whose members come next.
fn kind_of(value: Peek, json: &Jiter) -> Result<Option<Kind>> {
    Ok(Some(match value {
        Peek::Null | Peek::Object => return Ok(None),
        Peek::String => Kind::NoNumbers,
        Peek::True | Peek::False => Kind::Unreadable,
        Peek::Array => match first_item(json)? {
            None => Kind::EmptyLists,
            Some(Peek::String | Peek::Object) => Kind::NoNumbers,
            Some(Peek::Array | Peek::True | Peek::False) => Kind::Unreadable,
            Some(_) => Kind::Lists,
        },
        _ => Kind::Singles,
    }))
}

fn add_fields(
    list: Option<&str>,
    json: &mut Jiter,
    line: usize,
    contents: &mut Contents,
) -> Result<()> {
    let mut name = list.map(|name| format!("{name}.")).unwrap_or_default();
    let (prefix, mut item) = (name.len(), json.known_array()?);
    while item.is_some() {
        walk_value(json, line, &mut |field, kind, json| {
            let kind = match kind_of(kind, json)? {
                Some(Kind::Singles) => Kind::Lists,
                Some(Kind::Lists | Kind::Unreadable) => Kind::Unreadable,
                _ => return Ok(false),
            };
            if let Some(field) = field {
                name.replace_range(prefix.., field);
                contents.add(&name, kind)?;
            }
            Ok(false)
        })?;
        item = json.array_step()?;
    }
    Ok(())
}

pub fn read_singles(lines: Lines<impl Read>, singles: &mut Singles) -> Result<()> {
    records::for_each(lines, &mut |text, line| {
        walk(text, line, &mut |name, kind, json| {
            let Some(name) = name.filter(|name| kind != Peek::Null && singles.wants(name)) else {
                return Ok(false);
            };
            let start = json.current_index();
            json.known_skip(kind)?;
            singles.push(name, json.slice_to_current(start), Place { line, column: 1 })?;
            Ok(true)
        })?;
        singles.end_row(line)
    })
}
