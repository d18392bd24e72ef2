//! Each test writes a small file and reads it as the command would.

mod columnar;
mod files;
mod json;
mod labels;
mod list_cells;
mod matrix_market;
mod numpy;
mod parquet_lists;
mod text;
mod types;

use std::io::Read;

use anyhow::Result;

use super::*;

fn read_file(
    name: &str,
    contents: impl AsRef<[u8]>,
    dtype: Option<DType>,
    options: &Options,
) -> Result<HostRows> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    std::fs::write(&path, contents)?;
    let reader = Reader { options: options.clone(), ..Reader::new(path).dtype(dtype) };
    Ok(reader.rows(options.column.as_deref())?)
}

fn read_as(contents: impl AsRef<[u8]>, dtype: Option<DType>) -> Result<HostRows> {
    read_file("sample.txt", contents, dtype, &Options::default())
}

fn with(text: &str, options: &Options) -> Result<HostRows> {
    read_file("sample.txt", text, None, options)
}

fn with_decimal(text: &str, mark: DecimalMark) -> Result<HostRows> {
    with(text, &Options { decimal: Some(mark), ..Options::default() })
}

fn skipping(text: &str, count: usize) -> Result<HostRows> {
    with(text, &Options { skip_lines: Some(count), ..Options::default() })
}

/// Reads bytes as if from a pipe.
fn piped(bytes: impl Read, options: &Options) -> Result<HostRows> {
    let reader = Reader { options: options.clone(), ..Reader::new("-") };
    RowBatches::open(source::Source::of(bytes, None, &reader)?, reader)?.whole()
}

fn column(name: &str) -> Options {
    Options { column: Some(name.to_owned()), ..Options::default() }
}

fn dropping(options: Options) -> Options {
    Options { nulls: Nulls::Drop, ..options }
}

/// The rows as `Debug` prints them, which tells integers from floats and can show NaN.
#[track_caller]
fn rows(result: Result<HostRows>) -> String {
    let HostRows { offsets, values, .. } = result.unwrap();
    with_values!(values, items => {
        assert_eq!((offsets[0], offsets[offsets.len() - 1]), (0, items.len()));
        let rows: Vec<_> = offsets.windows(2).map(|ends| &items[ends[0]..ends[1]]).collect();
        format!("{rows:?}")
    })
}

#[track_caller]
fn assert_refused(result: Result<HostRows>, parts: &[&str]) {
    let message = format!("{:#}", result.expect_err(&format!("expected {parts:?}")));
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
