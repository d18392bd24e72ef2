//! Sparse matrices in a `.npz`: as `scipy.sparse.save_npz` writes them, or several with a prefix each.

use std::fs::File;
use std::io::{BufReader, Read};
use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::array::{Array, read_header};
use crate::read::lines::quote;
use crate::read::progress::Counted;
use crate::read::source::BinaryFile;
use crate::read::sparse::{self, Cells, MAX_COLUMNS, MAX_ROWS};
use crate::read::{DType, HostRows, Reader, Values, column};

pub fn read_npz(file: &BinaryFile, reader: &Reader) -> Result<HostRows> {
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
    let prefix = &prefixes[column::choose(&names, reader.options.column.as_deref())?];
    Matrix { zip, prefix }.read(reader.dtype)
}

struct Matrix<'a> {
    zip: ZipArchive<BufReader<Counted<File>>>,
    prefix: &'a str,
}

impl Matrix<'_> {
    fn read(&mut self, dtype: Option<DType>) -> Result<HostRows> {
        let format = self.format()?;
        ensure!(
            matches!(&format[..], b"csr" | b"csc" | b"coo"),
            "the sparse format {} is not supported; save the matrix after tocsr()",
            quote(&format)
        );
        let shape = self.counts("shape")?;
        let [rows, columns] = shape[..] else { bail!("the shape {shape:?} is not a matrix's") };
        ensure!(rows <= MAX_ROWS as u64, "{rows} rows are more than the limit of {MAX_ROWS}");
        ensure!(
            columns <= MAX_COLUMNS as u64,
            "{columns} columns are more than the limit of {MAX_COLUMNS}"
        );

        let mut cells = Cells::new(rows as usize, columns as usize);
        let mut entries = 0;
        let mut add = |row, column| {
            ensure!(
                row < rows && column < columns,
                "entry {entries} is at row {row}, column {column}, outside {rows} by {columns}"
            );
            entries += 1;
            cells.push(row as u32, column as u32)
        };
        match &format[..] {
            b"csr" => self.each_compressed(rows, &mut add),
            b"csc" => self.each_compressed(columns, &mut |column, row| add(row, column)),
            _ => self.each_coordinate(&mut add),
        }?;

        with_values!(self.array("data", dtype)?, values => {
            ensure!(values.len() == entries, "it has {} values for {entries} indices", values.len());
            sparse::into_rows(cells, values, 0)
        })
    }

    /// Visits `(line, index)`, where the lines are the rows of CSR or the columns of CSC.
    fn each_compressed(&mut self, lines: u64, visit: Visit) -> Result<()> {
        let (starts, indices) = (self.counts("indptr")?, self.counts("indices")?);
        ensure!(
            starts.len() as u64 == lines + 1,
            "indptr has {} entries, where the shape needs {}",
            starts.len(),
            lines + 1
        );
        ensure!(
            starts[0] == 0 && starts.is_sorted() && starts.last() == Some(&(indices.len() as u64)),
            "indptr must rise from 0 to the number of indices, {}",
            indices.len()
        );
        for (line, ends) in zip(0.., starts.windows(2)) {
            let indices = &indices[ends[0] as usize..ends[1] as usize];
            indices.iter().try_for_each(|&index| visit(line, index))?;
        }
        Ok(())
    }

    fn each_coordinate(&mut self, visit: Visit) -> Result<()> {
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
        match self.array(key, Some(DType::U64))? {
            Values::U64(counts) => Ok(counts),
            _ => unreachable!("that type was asked for"),
        }
    }

    fn array(&mut self, key: &str, dtype: Option<DType>) -> Result<Values> {
        self.with_member(key, |bytes, size| {
            let Array { by_column, shape, values } = Array::read(bytes, size)?;
            ensure!(!by_column || shape.len() < 2, "it is stored column by column");
            values.into_dtype(dtype, &|entry| format!("entry {entry}"))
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

type Visit<'a> = &'a mut dyn FnMut(u64, u64) -> Result<()>;
