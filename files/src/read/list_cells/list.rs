//! A list in a cell, as Python and NumPy print it: `[1.5, 2.0]`, `[1.5 2. ]` or `array([1.5, 2. ])`.

use crate::read::number::is_number;
use crate::read::text::words::is_null;

/// The items of the cell, if it is a list. Commas part them, or else blanks.
pub fn items(cell: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let list = match cell.strip_prefix(b"array(") {
        // A type may follow the list.
        Some(call) => &call[..=memchr::memrchr(b']', call.strip_suffix(b")")?)?],
        None => cell,
    };
    let inside = list.strip_prefix(b"[")?.strip_suffix(b"]")?;
    let has_commas = inside.contains(&b',');
    let parts = inside
        .split(move |&byte| if has_commas { byte == b',' } else { byte.is_ascii_whitespace() });
    Some(
        parts
            .filter(move |part| has_commas || !part.is_empty())
            .map(|part| plain(part.trim_ascii())),
    )
}

/// Whether an item is one that a row can hold.
pub fn is_value(item: &[u8]) -> bool {
    is_number(item) || is_null(item)
}

/// NumPy 2 prints its scalars in a list as `np.float64(1.5)`.
fn plain(item: &[u8]) -> &[u8] {
    match item {
        b"True" | b"np.True_" | b"true" => b"1",
        b"False" | b"np.False_" | b"false" => b"0",
        [b'n', b'p', b'.', call @ .., b')'] => {
            memchr::memchr(b'(', call).map_or(item, |open| &call[open + 1..])
        }
        _ => item,
    }
}
