//! Tells a file's format from its first bytes, and from its name where those leave a doubt.

use std::io::{self, BufRead, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Options;
use super::list_cells::Layout;
use super::matrix_market::starts_with_banner;
use crate::extension;

const HEAD_BYTES: u64 = 1024;
const SAMPLE_BYTES: u64 = 64 << 10;
const MAX_SAMPLE_LINE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub enum Binary {
    Columnar(Columnar),
    Npy,
    Npz,
}

#[derive(Clone, Copy)]
pub enum Columnar {
    Parquet,
    ArrowFile,
    ArrowStream,
}

#[derive(Clone)]
pub enum Text {
    MatrixMarket,
    Json,
    ListCells(Layout),
    Rows,
}

/// As much of a stream as it takes to tell its format.
pub fn head(bytes: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    bytes.take(HEAD_BYTES).read_to_end(&mut head).map(|_| head)
}

/// The head, and as many more whole lines as it takes to tell one kind of text from another.
pub fn sample(mut head: Vec<u8>, rest: &mut impl BufRead) -> io::Result<Vec<u8>> {
    rest.take(SAMPLE_BYTES).read_to_end(&mut head)?;
    rest.take(MAX_SAMPLE_LINE_BYTES).read_until(b'\n', &mut head).map(|_| head)
}

pub fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// A browser may unpack a download and keep its name, so the name alone decides nothing.
pub fn is_gzip(head: &[u8], path: &Path) -> Result<bool> {
    ensure!(!head.is_empty() || extension(path) != "gz", "the gzip file is empty");
    Ok(head.starts_with(b"\x1f\x8b"))
}

impl Binary {
    /// Fails if the name promises one of these formats, and the bytes are none of them.
    pub fn of(head: &[u8], path: &Path) -> Result<Option<Self>> {
        Ok(Some(match head {
            // A header of text may start with these letters too.
            [b'P', b'A', b'R', b'1', ..] if is_binary(head) => Self::Columnar(Columnar::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Self::Columnar(Columnar::ArrowFile),
            [0xff, 0xff, 0xff, 0xff, ..] => Self::Columnar(Columnar::ArrowStream),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Npz,
            _ => match extension(path).as_str() {
                named @ ("parquet" | "arrow" | "arrows" | "feather" | "npy" | "npz") => {
                    bail!("it is named .{named}, but does not start as such a file does")
                }
                _ => return Ok(None),
            },
        }))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Columnar(Columnar::Parquet) => "Parquet",
            Self::Columnar(_) => "Arrow",
            Self::Npy => ".npy",
            Self::Npz => "zip",
        }
    }
}

impl Text {
    pub fn of(head: &[u8], path: &Path, options: &Options) -> Self {
        let unpacked = path.file_stem().filter(|_| extension(path) == "gz").map_or(path, Path::new);
        match extension(unpacked).as_str() {
            _ if starts_with_banner(head) => Self::MatrixMarket,
            "mtx" => Self::MatrixMarket,
            "jsonl" | "ndjson" | "json" => Self::Json,
            // In a table with no header, a list of numbers may be the first of several cells.
            "csv" | "tsv"
                if !holds_json_containers(head)
                    && let Some(layout) = Layout::find(head, options) =>
            {
                Self::ListCells(layout)
            }
            _ if options.skip_lines.is_none() && starts_like_json(head) => Self::Json,
            _ => Layout::find(head, options).map_or(Self::Rows, Self::ListCells),
        }
    }
}

/// Whether it starts with an object, or with a list of objects or of lists.
fn holds_json_containers(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'{'), _) | (Some(b'['), Some(b'[' | b'{')))
}

/// Looks past the bracket, since a title such as `[Results]` has one too.
fn starts_like_json(head: &[u8]) -> bool {
    let (rest, openings): (_, &[&str]) = match head.trim_ascii_start() {
        [b'{', rest @ ..] => (rest, &["\"", "}"]),
        [b'[', rest @ ..] if rest.trim_ascii_start().first().is_some_and(u8::is_ascii_digit) => {
            return true;
        }
        [b'[', rest @ ..] => (rest, &["]", "[", "{", "-", "null", "NaN", "Infinity"]),
        line => (line, &["null\n", "null\r"]),
    };
    openings.iter().any(|opening| rest.trim_ascii_start().starts_with(opening.as_bytes()))
}
