//! Reads a file into rows of numbers. `docs/files.md` gives the conventions and the limits.

mod collector;
mod column;
mod columnar;
mod expansion;
mod format;
mod guard;
mod json_lines;
mod lines;
mod matrix_market;
mod memory;
mod number;
mod numpy;
mod options;
mod printable;
mod sparse;
#[cfg(test)]
mod tests;
mod text;
mod values;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use format::{Binary, Text};
pub use guard::exit_if_out_of_memory;
use lines::Lines;
pub use number::Element;
pub use options::{DecimalMark, Nulls, Options, Thousands};
pub use printable::printable;
pub(crate) use values::with_vec;
pub use values::{Dtype, Values};

/// The rows of a file: row `r` is `values[offsets[r]..offsets[r + 1]]`.
#[derive(Debug)]
pub struct Table {
    pub offsets: Vec<usize>,
    pub values: Values,
    /// What the user should be told, such as which lines were skipped as a header.
    pub notes: Vec<String>,
}

/// What the user asked for.
struct Request<'a> {
    path: &'a Path,
    dtype: Option<Dtype>,
    options: &'a Options,
    progress: &'a ProgressBar,
}

/// Reads `path`, or standard input for `-`, as `dtype`, or with none as a type that loses nothing.
/// `progress` counts bytes.
///
/// # Errors
/// If the file cannot be read exactly. Print with `{:#}` to show the file, the line and the cause.
pub fn read(
    path: &Path,
    dtype: Option<Dtype>,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Table> {
    let request = Request { path, dtype, options, progress };
    let open_and_read = || {
        if path == "-" {
            return read_stream(io::stdin().lock(), None, &request);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        progress.set_length(metadata.len());
        read_stream(&file, metadata.is_file().then_some(&file), &request)
    };
    open_and_read().with_context(|| name_of(path))
}

/// What messages call the file.
pub fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { printable(&path.to_string_lossy()) }
}

/// `seekable` is the file behind the stream, unless that is a pipe.
fn read_stream(bytes: impl Read, seekable: Option<&File>, request: &Request) -> Result<Table> {
    let mut bytes = request.progress.wrap_read(bytes);
    let head = format::head(&mut bytes)?;
    let mut whole = head.as_slice().chain(bytes);
    if format::is_gzip(&head, request.path)? {
        return read_text(&mut expansion::gunzip(whole, request.options), request);
    }
    match (Binary::of(&head, request.path)?, seekable) {
        (None, _) => read_text(&mut whole, request),
        (Some(format), Some(file)) => read_binary(format, file.try_clone()?, request),
        (Some(format), None) => {
            let mut copy = || {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut whole, &mut file).map(|_| file)
            };
            read_binary(format, copy().context("cannot copy it to a temporary file")?, request)
        }
    }
}

fn read_binary(format: Binary, mut file: File, request: &Request) -> Result<Table> {
    request.options.expect_no_text_flags(format.name())?;
    file.rewind()?;
    let file_bytes = file.metadata()?.len();
    request.progress.set_length(file_bytes);
    request.progress.set_position(0);
    let limit = expansion::array_limit(file_bytes, request.options);
    guard::run(name_of(request.path), limit, || match format {
        Binary::Parquet => columnar::read_parquet(file, limit, request),
        Binary::ArrowFile => columnar::read_arrow_file(&file, request),
        Binary::ArrowStream => columnar::read_arrow_stream(&file, request),
        Binary::Npy => numpy::read_npy(&file, request),
        Binary::Npz => numpy::read_npz(&file, request),
    })
}

fn read_text(bytes: &mut dyn Read, request: &Request) -> Result<Table> {
    let &Request { path, dtype, options, .. } = request;
    let mut decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    let head = format::head(&mut decoded)?;
    if let Ok(Some(format)) = Binary::of(&head, Path::new("")) {
        bail!("it holds {} data, which must be unpacked first", format.name());
    }
    ensure!(
        !format::is_binary(&head),
        "not a supported format: it holds binary data, but not Parquet, Arrow, .npy, .npz or gzip"
    );

    let lines = Lines::new(head.as_slice().chain(decoded));
    match Text::of(&head, path, options) {
        Text::MatrixMarket => {
            options.expect_no_text_flags("Matrix Market")?;
            options.expect_no_column("Matrix Market")?;
            matrix_market::read(lines, dtype)
        }
        Text::JsonLines => {
            options.expect_no_text_flags("JSON Lines")?;
            json_lines::read(lines, dtype, options)
        }
        Text::Rows => {
            options.expect_no_column("CSV or text")?;
            text::read(lines, dtype, options)
        }
    }
}
