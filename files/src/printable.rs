//! Text from outside, made safe to show on a terminal.

use std::path::Path;

const MAX_CHARS: usize = 2000;
/// Rust would escape these too, but a terminal does not act on them.
const KEPT: [char; 3] = ['"', '\'', '\\'];

/// Spells out whatever a terminal would act on or hide. A long text loses its middle, since a
/// message starts with the place and ends with the remedy.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for part in text.split_inclusive(KEPT) {
        let (inner, kept) = part.split_at(part.trim_end_matches(KEPT).len());
        shown.extend(inner.escape_debug().chain(kept.chars()));
    }
    let starts = || shown.char_indices().map(|(start, _)| start);
    if let (Some(end), Some(start)) =
        (starts().nth(MAX_CHARS / 2), starts().nth_back(MAX_CHARS / 2))
        && end < start
    {
        shown.replace_range(end..start, " ... ");
    }
    shown
}

/// What messages call a file.
pub fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { printable(&path.to_string_lossy()) }
}
