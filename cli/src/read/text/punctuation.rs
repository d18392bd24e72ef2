//! Works out what a file's commas and points mean, and refuses to guess.
//!
//! A doubt is raised only at the end of the file, because any later line may settle it.

use anyhow::{Result, bail, ensure};

use super::fields::Field;
use super::marks::{could_be_one_number, is_grouped, is_mark};
use crate::read::lines::{Place, quote};
use crate::read::number::is_number;
use crate::read::{DecimalMark, memory};

/// What the file has shown so far about one question.
#[derive(Default)]
struct Question {
    /// The message for the first text that could be read in two ways.
    doubt: Option<String>,
    settled: bool,
}

impl Question {
    fn observe(&mut self, is_ambiguous: bool, message: impl FnOnce() -> String) {
        if is_ambiguous {
            self.doubt.get_or_insert_with(message);
        } else {
            self.settled = true;
        }
    }

    fn open_doubt(&self) -> Option<&String> {
        self.doubt.as_ref().filter(|_| !self.settled)
    }
}

/// A line in which any bare number between separators can be read with no further question.
pub struct PlainLine<'a> {
    /// As long as the original.
    pub text: &'a [u8],
    separators: [u8; 3],
}

impl PlainLine<'_> {
    #[inline]
    pub fn separates(&self, byte: u8) -> bool {
        let [first, second, third] = self.separators;
        (byte == first) | (byte == second) | (byte == third)
    }
}

#[derive(Default)]
pub struct Punctuation {
    asked_for: Option<DecimalMark>,
    has_semicolons: bool,
    first_line_split_at_blanks: Option<usize>,
    first_line_split_at_commas: Option<usize>,
    /// Of the numbers with a point that stand alone above any semicolon, the one that says most.
    lone_number: Option<(Vec<u8>, Place)>,
    first_mark: Option<(DecimalMark, Place)>,
    /// Is `1,5` two numbers, in a file that also separates with blanks?
    commas_separate: Question,
    /// Is the mark in `"1,234"`, or in `1.234` between semicolons, a decimal one?
    mark_is_decimal: Question,
    rewritten: Vec<u8>,
}

impl Punctuation {
    pub fn new(asked_for: Option<DecimalMark>) -> Self {
        Self { asked_for, ..Self::default() }
    }

    /// Says whether commas outside quotes separate the fields of this line.
    pub fn start_line(&mut self, text: &[u8], line: usize) -> Result<bool> {
        if !self.has_semicolons && memchr::memchr(b';', text).is_some() {
            self.switch_to_semicolons(line)?;
        }
        if self.has_semicolons || self.asked_for == Some(DecimalMark::Comma) {
            return Ok(false);
        }
        if !self.commas_separate.settled && memchr::memchr(b',', text).is_some() {
            self.observe_commas(text, line);
        }
        if self.first_line_split_at_commas.or(self.first_line_split_at_blanks).is_none() {
            self.observe_lone_number(text.trim_ascii(), line);
        }
        Ok(true)
    }

    /// Holds the lines above to the rules of a file with semicolons.
    fn switch_to_semicolons(&mut self, line: usize) -> Result<()> {
        if let Some(earlier) = self.first_line_split_at_commas {
            bail!(
                "line {line}: semicolons separate the numbers here, but commas on line {earlier}; \
                 if those are decimal commas, pass --decimal comma"
            );
        }
        if let Some(earlier) = self.first_line_split_at_blanks {
            bail!(
                "line {line}: semicolons separate the numbers here, but blanks on line {earlier}; \
                 thousands separators are not supported"
            );
        }
        self.has_semicolons = true;
        if let Some((text, place)) = self.lone_number.take() {
            self.check_mark(&Field { text: &text, place, quoted: false, after_blank: false })?;
        }
        Ok(())
    }

    /// Keeps the first that cannot be thousands, or else the first.
    fn observe_lone_number(&mut self, text: &[u8], line: usize) {
        let says_more = match &self.lone_number {
            Some((kept, _)) => is_grouped(kept) && text.contains(&b'.') && !is_grouped(text),
            None => text.contains(&b'.'),
        };
        if says_more && is_number(text) {
            self.lone_number = Some((text.to_vec(), Place { line, column: 1 }));
        }
    }

    fn observe_commas(&mut self, text: &[u8], line: usize) {
        let outside_quotes = text.split(|&byte| byte == b'"').step_by(2);
        let words = outside_quotes.flat_map(|part| part.split(u8::is_ascii_whitespace));
        for word in words.filter(|word| word.contains(&b',')) {
            self.first_line_split_at_commas.get_or_insert(line);
            let is_ambiguous = self.asked_for.is_none() && could_be_one_number(word);
            self.commas_separate.observe(is_ambiguous, || {
                format!(
                    "line {line}: {} could be one number or several; pass --decimal comma if it \
                     has a decimal comma, or --decimal point if commas separate numbers",
                    quote(word)
                )
            });
        }
    }

    /// The line that was just started. Where decimal marks need checking it is a `copy`, in which the
    /// mark that the file has settled on is a point, and any other spoils its number.
    pub fn plain_line<'a>(&self, text: &'a [u8], copy: &'a mut Vec<u8>) -> Result<PlainLine<'a>> {
        if !self.has_semicolons && self.asked_for != Some(DecimalMark::Comma) {
            return Ok(PlainLine { text, separators: *b", \t" });
        }
        let (point, comma) = match self.first_mark.filter(|_| self.mark_is_certain()) {
            Some((DecimalMark::Point, _)) => (b'.', b'?'),
            Some((DecimalMark::Comma, _)) => (b'?', b'.'),
            None => (b'?', b'?'),
        };
        copy.clear();
        memory::reserve(copy, text.len())?;
        copy.extend(text.iter().map(|&byte| match byte {
            b'.' => point,
            b',' => comma,
            other => other,
        }));
        Ok(PlainLine {
            text: copy,
            separators: if self.has_semicolons { *b";;;" } else { *b"  \t" },
        })
    }

    pub fn observe_blank_separators(&mut self, found: bool, line: usize) {
        if found {
            self.first_line_split_at_blanks.get_or_insert(line);
        }
    }

    /// The field's text, with a decimal comma turned into a point.
    #[inline]
    pub fn with_decimal_point<'a>(&'a mut self, field: &Field<'a>) -> Result<&'a [u8]> {
        self.observe_blank_separators(field.after_blank, field.place.line);
        if field.quoted || self.has_semicolons || self.asked_for == Some(DecimalMark::Comma) {
            self.check_mark(field)
        } else {
            Ok(field.text)
        }
    }

    fn check_mark<'a>(&'a mut self, field: &Field<'a>) -> Result<&'a [u8]> {
        let &Field { text, place, .. } = field;
        ensure!(
            !(self.has_semicolons && field.after_blank),
            "{place}: only blanks come before {}, in a file separated by semicolons; \
             thousands separators are not supported",
            quote(text)
        );
        let Some(position) = text.iter().position(is_mark) else { return Ok(text) };
        let mark = if text[position] == b',' { DecimalMark::Comma } else { DecimalMark::Point };
        self.rewritten.clear();
        self.rewritten.extend_from_slice(text);
        self.rewritten[position] = b'.';

        if !is_number(&self.rewritten) {
            let hint = if is_grouped(text) { "; save it without thousands separators" } else { "" };
            bail!("{place}: {} is not a number{hint}", quote(text));
        }
        let (first_mark, first_place) = *self.first_mark.get_or_insert((mark, place));
        ensure!(
            self.asked_for.is_none_or(|asked_for| asked_for == mark),
            "{place}: {} has another decimal mark than --decimal gives",
            quote(text)
        );
        ensure!(
            mark == first_mark,
            "{place}: {} has another decimal mark than {first_place}; \
             thousands separators are not supported",
            quote(text)
        );

        let is_ambiguous = self.asked_for.is_none() && is_grouped(text);
        self.mark_is_decimal.observe(is_ambiguous, || {
            let remedy = match mark {
                DecimalMark::Point => "pass --decimal point",
                DecimalMark::Comma => "separate with semicolons or tabs, and pass --decimal comma",
            };
            format!(
                "{place}: {} could be thousands or a fraction; for thousands, save it without \
                 the separator; for a fraction, {remedy}",
                quote(text)
            )
        });
        Ok(&self.rewritten)
    }

    /// Semicolons go with decimal commas, and other separators with decimal points.
    fn mark_is_certain(&self) -> bool {
        let is_usual = |(mark, _)| self.has_semicolons == (mark == DecimalMark::Comma);
        self.mark_is_decimal.settled || self.first_mark.is_some_and(is_usual)
    }

    /// Fails if the whole file has left a doubt.
    pub fn finish(&self) -> Result<()> {
        let has_blanks = self.first_line_split_at_blanks.is_some();
        let about_commas = self.commas_separate.open_doubt().filter(|_| has_blanks);
        let about_mark = self.mark_is_decimal.open_doubt().filter(|_| !self.mark_is_certain());
        match about_commas.or(about_mark) {
            Some(doubt) => bail!("{doubt}"),
            None => Ok(()),
        }
    }
}
