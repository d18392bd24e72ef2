//! What the formats share: choosing a list by name.

use anyhow::{Result, bail};

use super::lines::quote;

/// A struct or an object lends its name to each member, so a long one would take quadratic time.
pub const MAX_NAME_BYTES: usize = 1024;
const MAX_LISTED: usize = 20;
const MAX_LISTED_BYTES: usize = 60;

/// Which of `names` to read: the one that is asked for, or else the only one.
pub fn choose(names: &[&str], asked_for: Option<&str>) -> Result<usize> {
    match (asked_for, names.iter().position(|&name| Some(name) == asked_for)) {
        (_, Some(index)) => Ok(index),
        (Some(name), _) if !names.is_empty() => {
            bail!("no list of numbers is named {name:?}; there are: {}", list(names, asked_for))
        }
        _ => only_list(names, names).map(|_| 0),
    }
}

/// What to read if nothing is asked for: the only one of `lists`. `names` has those and the fields of
/// lists of structs, which are read only by name.
pub fn only_list<'a>(lists: &[&'a str], names: &[&str]) -> Result<&'a str> {
    let problem = match (lists, names) {
        ([only], _) => return Ok(only),
        (_, []) => bail!("it has no column that holds lists of numbers"),
        ([], _) => "its lists hold structs",
        _ => "it has several list columns",
    };
    let message = format!("{problem}; pass --column with one of: {}", list(names, None));
    bail!(Choices { message, names: names.iter().map(|&name| name.to_owned()).collect() })
}

/// The error of a file whose column must be chosen.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Choices {
    message: String,
    pub names: Vec<String>,
}

/// The first few, starting with those that contain what was asked for. Names come from the file,
/// so odd or long ones are quoted.
pub fn list(names: &[&str], asked_for: Option<&str>) -> String {
    let (mut names, part) = (names.to_vec(), asked_for.unwrap_or_default().to_lowercase());
    names.sort_by_cached_key(|name| !name.to_lowercase().contains(&part));
    let is_plain = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let show = |name: &&str| {
        let is_plain = (1..=MAX_LISTED_BYTES).contains(&name.len()) && name.chars().all(is_plain);
        if is_plain { name.to_string() } else { quote(name.as_bytes()) }
    };
    let listed = names.iter().take(MAX_LISTED).map(show).collect::<Vec<_>>().join(", ");
    let more = ", and more; give --column a part of a name to find it";
    listed + if names.len() > MAX_LISTED { more } else { "" }
}
