//! Sparse matrices in a `.npz`: as `scipy.sparse.save_npz` writes them, or several with a prefix each.

use std::io::{BufReader, Read};
use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::array::{Array, read_header};
use super::entries::{self, Visit};
use crate::read::lines::quote;
use crate::read::progress::Counted;
use crate::read::seekable::Seekable;
use crate::read::source::BinaryFile;
use crate::read::sparse::{self, Cells, MAX_COLUMNS, MAX_ROWS, Matrix};
use crate::read::{DType, Reader, Values, column};

pub fn read_npz(file: &BinaryFile, reader: &Reader, keeps_columns: bool) -> Result<Matrix> {
    let zip = ZipArchive::new(BufReader::new(file.counted(reader)?))
        .context("the zip is damaged or cut short")?;
    let mut prefixes = Vec::new();
    for name in zip.file_names() {
        if let Some(prefix) = name?.strip_suffix("data.npy") {
            let has = |key| zip.index_for_name(&format!("{prefix}{key}.npy")).is_some();
            prefixes.extend(has("shape").then(|| prefix.to_owned()));
        }
    }
    ensure!(
        !prefixes.is_empty(),
        "the zip holds no sparse matrix; save a dense array as .npy, and a spreadsheet as CSV"
    );
    let names: Vec<_> = prefixes.iter().map(|p| p.trim_end_matches(['_', '.', '/'])).collect();
    let chosen = column::choose(&names, reader.options.column.as_deref())?;
    let mut matrix =
        Members { zip, prefix: &prefixes[chosen] }.read(reader.dtype, keeps_columns)?;
    matrix.rows.name = Some(names[chosen].to_owned()).filter(|name| !name.is_empty());
    Ok(matrix)
}

/// The arrays of one matrix.
struct Members<'a> {
    zip: ZipArchive<BufReader<Counted<Seekable>>>,
    prefix: &'a str,
}

impl Members<'_> {
    fn read(&mut self, dtype: Option<DType>, keeps_columns: bool) -> Result<Matrix> {
        let format = self.format()?;
        let shape = self.counts("shape")?;
        let (rows, columns) = match shape[..] {
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => bail!("the shape {shape:?} is neither a matrix's nor a vector's"),
        };
        ensure!(rows <= MAX_ROWS as u64, "{rows} rows are more than the limit of {MAX_ROWS}");
        ensure!(
            columns <= MAX_COLUMNS as u64,
            "{columns} columns are more than the limit of {MAX_COLUMNS}"
        );

        let mut cells = Cells::new(rows as usize, columns as usize, keeps_columns);
        let mut entries = 0;
        let mut add = |row, column| {
            ensure!(
                row < rows && column < columns,
                "entry {entries} is at row {row}, column {column}, outside {rows} by {columns}"
            );
            entries += 1;
            cells.push(row as u32, column as u32)
        };
        // The indices are freed before the values are read, unless they depend on them.
        let values = match &format[..] {
            b"csr" => self.each_compressed(rows, &mut add).map(|()| None),
            b"csc" => {
                self.each_compressed(columns, &mut |column, row| add(row, column)).map(|()| None)
            }
            b"coo" => self.each_coordinate(shape.len(), &mut add).map(|()| None),
            b"bsr" => self.each_in_blocks(rows, dtype, &mut add).map(Some),
            b"dia" => self.each_on_diagonals([rows, columns], dtype, &mut add).map(Some),
            _ => bail!(
                "the sparse format {} is not supported; save the matrix after tocsr()",
                quote(&format)
            ),
        }?;
        let values = match values {
            Some(values) => values,
            None => self.array("data", dtype)?.values,
        };

        with_values!(values, values => {
            ensure!(values.len() == entries, "it has {} values for {entries} indices", values.len());
            sparse::into_rows(cells, values, 0)
        })
    }

    fn each_compressed(&mut self, lines: u64, visit: Visit) -> Result<()> {
        entries::compressed(&self.counts("indptr")?, &self.counts("indices")?, lines, visit)
    }

    fn each_in_blocks(&mut self, rows: u64, dtype: Option<DType>, visit: Visit) -> Result<Values> {
        let Array { shape, values } = self.array("data", dtype)?;
        entries::blocks(&self.counts("indptr")?, &self.counts("indices")?, rows, &shape, visit)?;
        Ok(values)
    }

    fn each_on_diagonals(
        &mut self,
        size: [u64; 2],
        dtype: Option<DType>,
        visit: Visit,
    ) -> Result<Values> {
        let Array { shape, mut values } = self.array("data", dtype)?;
        let Values::I64(offsets) = self.array("offsets", Some(DType::I64))?.values else {
            unreachable!("that type was asked for")
        };
        with_values!(&mut values, values => entries::diagonals(values, &offsets, &shape, size, visit))?;
        Ok(values)
    }

    fn each_coordinate(&mut self, dimensions: usize, visit: Visit) -> Result<()> {
        if dimensions == 1 {
            let columns = self.counts(if self.has("coords") { "coords" } else { "col" })?;
            return columns.into_iter().try_for_each(|column| visit(0, column));
        }
        let (rows, columns) = if self.has("coords") {
            let mut rows = self.counts("coords")?;
            let columns = rows.split_off(rows.len() / 2);
            (rows, columns)
        } else {
            (self.counts("row")?, self.counts("col")?)
        };
        ensure!(rows.len() == columns.len(), "its row and column indices differ in number");
        zip(rows, columns).try_for_each(|(row, column)| visit(row, column))
    }

    /// What the `format` key says. Without one, rows are taken to be compressed if anything is.
    fn format(&mut self) -> Result<Vec<u8>> {
        if !self.has("format") {
            return Ok(if self.has("indptr") { b"csr" } else { b"coo" }.to_vec());
        }
        self.with_member("format", |mut bytes, _| {
            read_header(&mut bytes)?;
            let mut name = Vec::new();
            bytes.take(64).read_to_end(&mut name)?;
            // Some versions of SciPy write four bytes a letter.
            name.retain(|&byte| byte != 0);
            Ok(name)
        })
    }

    fn counts(&mut self, key: &str) -> Result<Vec<u64>> {
        match self.array(key, Some(DType::U64))?.values {
            Values::U64(counts) => Ok(counts),
            _ => unreachable!("that type was asked for"),
        }
    }

    fn array(&mut self, key: &str, dtype: Option<DType>) -> Result<Array> {
        self.with_member(key, |bytes, size| {
            let Array { shape, values } = Array::read(bytes, size)?;
            Ok(Array {
                shape,
                values: values.into_dtype(dtype, &|entry| format!("entry {entry}"))?,
            })
        })
    }

    fn has(&self, key: &str) -> bool {
        self.zip.index_for_name(&format!("{}{key}.npy", self.prefix)).is_some()
    }

    fn with_member<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let name = format!("{}{key}.npy", self.prefix);
        let open_and_read = || {
            let mut member = self.zip.by_name(&name)?;
            let size = member.size();
            read(&mut member, size)
        };
        open_and_read().with_context(|| quote(name.as_bytes()))
    }
}
