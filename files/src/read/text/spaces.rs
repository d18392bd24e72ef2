//! Works out whether the space in `1 200` parts two numbers or the thousands of one.

use anyhow::{Result, bail, ensure};

use super::marks::{has_leading_zero, is_grouped_by};
use super::question::Question;
use crate::read::lines::quote;
use crate::read::{Thousands, memory};

/// What spreadsheets put between thousands.
const NO_BREAK_SPACES: [&str; 2] = ["\u{a0}", "\u{202f}"];

pub struct Spaces {
    asked_for: Option<Thousands>,
    separate: Question,
}

impl Spaces {
    pub fn new(asked_for: Option<Thousands>) -> Self {
        Self { asked_for, separate: Question::default() }
    }

    /// The file has shown that it may not separate with spaces.
    pub fn suspect(&mut self) {
        self.separate.is_suspected = true;
    }

    /// The line, or a `copy` without the spaces that `--thousands` says are inside numbers.
    #[inline]
    pub fn read<'a>(
        &mut self,
        text: &'a [u8],
        line: usize,
        copy: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        match self.asked_for {
            Some(Thousands::Space) => return close_up(text, line, copy),
            None if !self.separate.settled => self.observe(text, line),
            _ => {}
        }
        Ok(text)
    }

    fn observe(&mut self, text: &[u8], line: usize) {
        if !self.separate.is_suspected && memchr::memchr2(b'\t', b',', text).is_some() {
            self.suspect();
        }
        if !memchr::memchr_iter(b' ', text).any(|at| at > 0 && text[at - 1].is_ascii_digit()) {
            return;
        }
        for cell in
            text.split(ends_cell).map(<[u8]>::trim_ascii).filter(|cell| cell.contains(&b' '))
        {
            self.separate.is_suspected |= cell.split(|&byte| byte == b' ').any(has_leading_zero);
            self.separate.observe(is_grouped_by(b' ', cell), || {
                format!(
                    "line {line}: {} could be one number or several; pass --thousands space if \
                     spaces mark thousands, or --thousands none if they separate numbers",
                    quote(cell)
                )
            });
            if self.separate.settled {
                break;
            }
        }
    }

    /// Fails if the whole file has left a doubt.
    pub fn finish(&self) -> Result<()> {
        self.separate.open_doubt().map_or(Ok(()), |doubt| bail!("{doubt}"))
    }
}

fn close_up<'a>(text: &[u8], line: usize, copy: &'a mut Vec<u8>) -> Result<&'a [u8]> {
    copy.clear();
    memory::reserve(copy, text.len())?;
    let mut rest = text;
    while let [first, after @ ..] = rest {
        let no_break = NO_BREAK_SPACES.iter().find_map(|space| rest.strip_prefix(space.as_bytes()));
        copy.push(if no_break.is_some() { b' ' } else { *first });
        rest = no_break.unwrap_or(after);
    }
    for cell in copy.split(ends_cell).map(<[u8]>::trim_ascii) {
        ensure!(
            !cell.contains(&b' ') || is_grouped_by(b' ', cell),
            "line {line}: the spaces in {} do not mark thousands, as --thousands says",
            quote(cell)
        );
    }
    copy.retain(|&byte| byte != b' ');
    Ok(copy)
}

fn ends_cell(byte: &u8) -> bool {
    matches!(byte, b'\t' | b',' | b';' | b'"')
}
