//! Finding columns by name.

use crate::{Error, Result};

const MOST_SUGGESTED: usize = 5;
/// Longer names are compared by their starts.
const LONGEST_COMPARED: usize = 100;

/// The numbers of the names that each pattern matches, in the patterns' order and once each.
///
/// A pattern is a whole name, or else that of a struct, or else the start of names and a `*`.
pub fn matching(names: &[&str], patterns: &[&str]) -> Result<Vec<usize>> {
    let (mut all, mut is_taken) = (Vec::new(), vec![false; names.len()]);
    for &pattern in patterns {
        let is_whole = names.contains(&pattern);
        let matches = |name: &str| match pattern.strip_suffix('*') {
            _ if is_whole => name == pattern,
            Some(start) => name.starts_with(start),
            None => name.strip_prefix(pattern).is_some_and(|rest| rest.starts_with('.')),
        };
        let found: Vec<_> = (0..names.len()).filter(|&number| matches(names[number])).collect();
        match found.len() {
            0 => return Err(unknown(names, pattern)),
            found @ 2.. if is_whole => {
                return Err(Error::ColumnName { name: pattern.into(), found });
            }
            _ => all.extend(
                found.into_iter().filter(|&it| !std::mem::replace(&mut is_taken[it], true)),
            ),
        }
    }
    Ok(all)
}

pub fn unknown(names: &[&str], name: &str) -> Error {
    let folded =
        |name: &str| name.chars().take(LONGEST_COMPARED).collect::<String>().to_lowercase();
    let (wanted, mut nearest) = (folded(name), names.to_vec());
    nearest.sort_by_cached_key(|known| {
        let known = folded(known);
        (!known.contains(&wanted), strsim::levenshtein(&known, &wanted))
    });
    let nearest = nearest.into_iter().take(MOST_SUGGESTED).map(String::from).collect();
    Error::NoSuchColumn { name: name.into(), nearest }
}
