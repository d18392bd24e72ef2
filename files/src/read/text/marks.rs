//! What the commas, points and zeros in one word could mean.

use crate::read::number::{is_digits, is_number, without_sign};

pub fn is_mark(byte: &u8) -> bool {
    matches!(byte, b',' | b'.')
}

/// Whether `word` is like `1,5`, `1,5e3` or `1,234.5`.
pub fn could_be_one_number(word: &[u8]) -> bool {
    let mut parts = without_sign(word).splitn(2, |&byte| byte == b',');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let has_decimal_comma = is_digits(whole)
        && fraction.first().is_some_and(u8::is_ascii_digit)
        && !fraction.contains(&b'.')
        && is_number(fraction);
    has_decimal_comma || is_grouped(word)
}

/// Whether `word` could have thousands separators, as `1,234`, `1,234.5` and `1.234.567` do.
pub fn is_grouped(word: &[u8]) -> bool {
    word.iter().find(|byte| is_mark(byte)).is_some_and(|&separator| is_grouped_by(separator, word))
}

/// Whether `word` is a number with this separator between its thousands, and perhaps a fraction.
pub fn is_grouped_by(separator: u8, word: &[u8]) -> bool {
    let mut parts = without_sign(word).splitn(2, |byte| is_mark(byte) && *byte != separator);
    let mut groups = parts.next().unwrap_or_default().split(|&byte| byte == separator);
    groups.next().is_some_and(|first| is_digits(first) && first.len() <= 3 && first[0] != b'0')
        && groups.all(|group| is_digits(group) && group.len() == 3)
        && parts.all(is_digits)
}

/// Whether `word` is like `05` or `000`, as programs write the end of a number but not a whole one.
pub fn has_leading_zero(word: &[u8]) -> bool {
    matches!(word, [b'0', b'0'..=b'9', ..])
}
