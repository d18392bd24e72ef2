//! Whether a word is a number, a null or a name.

use crate::read::number::{is_digits, is_number};

const NULLS: [&str; 11] =
    ["", "na", "n/a", "n.a.", "#n/a", "#na", "null", "none", "nil", "missing", "\\n"];
/// These stand in a row in place of a number too, but may mean zero, infinity or a stray sign.
const PLACEHOLDERS: [&str; 7] = ["-", "--", "–", "—", ".", "?", "∞"];

pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| b" \t,;\"".contains(byte)).filter(|word| !word.is_empty())
}

/// Whether the line holds nothing but separators.
pub fn is_blank(line: &[u8]) -> bool {
    words(line).next().is_none()
}

/// Whether the line holds anything but numbers, nulls and separators.
pub fn has_text(line: &[u8]) -> bool {
    !words(line).all(|word| is_number(word) || is_null(word))
}

/// Without the space it may be `#N/A`, or another of a spreadsheet's errors.
#[inline]
pub fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', b' ', ..] | [b'#'])
}

/// Whether the line is like `1 3:0.5 7:2`. A date and a time are not, since a date is no number.
pub fn is_libsvm(line: &[u8]) -> bool {
    let data = line.split(|&byte| byte == b'#').next().unwrap_or_default();
    let mut parts = data.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty());
    let is_pair = |part: &[u8]| {
        let colon = part.iter().position(|&byte| byte == b':');
        colon.map(|colon| part.split_at(colon)).is_some_and(|(index, value)| {
            (is_digits(index) || index == b"qid") && is_number(&value[1..])
        })
    };
    parts.next().is_some_and(|labels| words(labels).all(is_number))
        && parts.next().is_some_and(is_pair)
        && parts.all(is_pair)
}

#[inline]
pub fn is_null(word: &[u8]) -> bool {
    let word = match word {
        [b'0'..=b'9', ..] => return false,
        [b'<', inside @ .., b'>'] | [b'(', inside @ .., b')'] if !inside.is_empty() => inside,
        _ => word,
    };
    NULLS.iter().any(|null| word.eq_ignore_ascii_case(null.as_bytes()))
}

/// Whether the word could not be meant as a value.
pub fn is_name(word: &[u8]) -> bool {
    let text = String::from_utf8_lossy(word);
    let is_placeholder = is_null(word) || PLACEHOLDERS.contains(&&*text);
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    let is_like_number = text.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_numeric);
    !(is_number(word) || is_like_number || is_placeholder || is_spreadsheet_error)
}
