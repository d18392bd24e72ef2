//! Works out what a file's commas and points mean, and refuses to guess.

use anyhow::{Result, bail, ensure};

use super::fields::{Field, PlainLine};
use super::marks::{could_be_one_number, has_leading_zero, is_grouped, is_mark};
use super::question::Question;
use crate::read::lines::{Place, quote};
use crate::read::number::{is_digits, is_number, without_sign};
use crate::read::{DecimalMark, memory};

const SPACES_HINT: &str = "if spaces mark thousands, pass --thousands space";

#[derive(Default)]
pub struct Punctuation {
    asked_for: Option<DecimalMark>,
    has_semicolons: bool,
    first_line_split_at_blanks: Option<usize>,
    first_line_split_at_commas: Option<usize>,
    /// A number with a point that was alone on a line before any semicolon. A later semicolon puts
    /// its point in doubt.
    lone_number: Option<(Vec<u8>, Place)>,
    first_mark: Option<(DecimalMark, Place)>,
    /// Is `1,5` two numbers?
    commas_separate: Question,
    /// Is the mark in `"1,234"`, or in `1.234` between semicolons, a decimal one?
    mark_is_decimal: Question,
    /// Is the point in `1.234` a decimal one, between tabs and beside whole numbers?
    point_is_decimal: Question,
    rewritten: Vec<u8>,
}

impl Punctuation {
    pub fn new(asked_for: Option<DecimalMark>) -> Self {
        Self { asked_for, ..Self::default() }
    }

    /// The file has shown that it may not separate with commas.
    pub fn suspect_commas(&mut self) {
        self.commas_separate.is_suspected = true;
    }

    /// Takes the separator between a line's labels and its values.
    pub fn observe_separator(&mut self, separator: u8, line: usize) -> Result<()> {
        self.observe_blank_separators(separator.is_ascii_whitespace(), line);
        if separator == b';' && !self.has_semicolons {
            self.switch_to_semicolons(line)?;
        }
        Ok(())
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
        if !self.point_is_decimal.settled && self.asked_for.is_none() {
            self.observe_points(text, line);
        }
        if self.first_line_split_at_commas.or(self.first_line_split_at_blanks).is_none() {
            self.observe_lone_number(text.trim_ascii(), line);
        }
        Ok(true)
    }

    /// Checks the earlier lines against the rules of a file with semicolons.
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
                 {SPACES_HINT}"
            );
        }
        self.has_semicolons = true;
        if let Some((text, place)) = self.lone_number.take() {
            self.check_mark(&Field {
                text: &text,
                place,
                quoted: false,
                after_blank: false,
                holes_before: 0,
            })?;
        }
        Ok(())
    }

    /// Keeps the first lone number whose point cannot mark thousands, or else the first with a
    /// point.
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
            self.commas_separate.is_suspected |=
                word.split(|&byte| byte == b',').any(has_leading_zero);
            self.commas_separate.observe(is_ambiguous, || {
                let thousands = "; if it has thousands, save it without their separator";
                format!(
                    "line {line}: {} could be one number or several; pass --decimal comma if it \
                     has a decimal comma, or --decimal point if commas separate numbers{}",
                    quote(word),
                    if is_grouped(word) { thousands } else { "" }
                )
            });
        }
    }

    /// Spreadsheets separate with tabs in every country, so tabs say nothing of the decimal mark.
    fn observe_points(&mut self, text: &[u8], line: usize) {
        let question = &mut self.point_is_decimal;
        let cells = || text.split(|&byte| byte == b'\t').map(<[u8]>::trim_ascii);
        if !question.is_suspected && memchr::memchr(b'\t', text).is_some() {
            question.is_suspected = cells().any(|cell| is_digits(without_sign(cell)));
        }
        if memchr::memchr(b'.', text).is_none() {
            return;
        }
        for cell in cells().filter(|cell| cell.contains(&b'.')) {
            question.observe(is_grouped(cell), || {
                format!("line {line}: {}", thousands_or_fraction(cell, DecimalMark::Point))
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
            self.suspect_commas();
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
            "{place}: only blanks come before {}, in a file separated by semicolons; {SPACES_HINT}",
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
             save it without thousands separators",
            quote(text)
        );

        let is_ambiguous = self.asked_for.is_none() && is_grouped(text);
        self.mark_is_decimal.is_suspected = true;
        self.mark_is_decimal
            .observe(is_ambiguous, || format!("{place}: {}", thousands_or_fraction(text, mark)));
        Ok(&self.rewritten)
    }

    /// Semicolons go with decimal commas, and other separators with decimal points.
    fn mark_is_certain(&self) -> bool {
        let is_usual = |(mark, _)| self.has_semicolons == (mark == DecimalMark::Comma);
        self.mark_is_decimal.settled || self.first_mark.is_some_and(is_usual)
    }

    /// Fails if the whole file has left a doubt.
    pub fn finish(&self) -> Result<()> {
        let about_mark = self.mark_is_decimal.open_doubt().filter(|_| !self.mark_is_certain());
        match self
            .commas_separate
            .open_doubt()
            .or(about_mark)
            .or(self.point_is_decimal.open_doubt())
        {
            Some(doubt) => bail!("{doubt}"),
            None => Ok(()),
        }
    }
}

fn thousands_or_fraction(word: &[u8], mark: DecimalMark) -> String {
    let remedy = match mark {
        DecimalMark::Point => "pass --decimal point",
        DecimalMark::Comma => "separate with semicolons or tabs, and pass --decimal comma",
    };
    format!(
        "{} could be thousands or a fraction; for thousands, save it without the separator; \
         for a fraction, {remedy}",
        quote(word)
    )
}
