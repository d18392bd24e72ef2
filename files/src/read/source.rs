//! Opens a file or standard input, as bytes of text or as a binary file that can be sought in.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::format::{self, Binary, Text};
use super::padding::Padding;
use super::progress::Counted;
use super::remote::RemoteCursor;
use super::seekable::Seekable;
use super::{Reader, Values, expansion};

pub enum Source<'a> {
    /// Unpacked, and in UTF-8.
    Text(Text, Box<dyn Read + 'a>),
    Binary(Binary, BinaryFile),
}

pub struct BinaryFile {
    pub file: Seekable,
    pub bytes: u64,
    /// The most bytes that one array from it may take.
    pub limit: u64,
}

impl<'a> Source<'a> {
    pub fn open(reader: &Reader) -> Result<Self> {
        if let Some(remote) = &reader.remote {
            let cursor = RemoteCursor::new(remote.clone());
            return Self::of(cursor.clone(), Some(Seekable::Remote(cursor)), reader);
        }
        if reader.path == Path::new("-") {
            return Self::of(io::stdin().lock(), None, reader);
        }
        let file = File::open(&reader.path)?;
        let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
        Self::of(file, seekable.map(Seekable::Local), reader)
    }

    /// `seekable` is the file behind the stream, unless that is a pipe.
    pub fn of(bytes: impl Read + 'a, seekable: Option<Seekable>, reader: &Reader) -> Result<Self> {
        if let Some(dtype) = reader.dtype {
            ensure!(Values::DTYPES.contains(&dtype), "read it as f32, and cast that to {dtype}");
        }
        reader.options.padding.iter().try_for_each(Padding::check)?;
        let total = seekable.as_ref().map(Seekable::size).transpose()?;
        let mut bytes = Counted::new(bytes, total, &reader.monitor);
        let head = format::head(&mut bytes)?;
        if format::is_gzip(&head, &reader.path)? {
            let whole = Cursor::new(head).chain(bytes);
            return Self::text(expansion::gunzip(whole, reader.options.max_expansion), reader);
        }
        let (format, whole) = (Binary::of(&head, &reader.path)?, Cursor::new(head).chain(bytes));
        let Some(format) = format else { return Self::text(whole, reader) };

        reader.options.expect_no_text_flags(format.name())?;
        if !matches!(format, Binary::Columnar(_)) {
            reader.options.expect_no_row_groups()?;
        }
        let file = match seekable {
            Some(file) => file,
            None => Seekable::Local(spool(whole).context("cannot copy it to a temporary file")?),
        };
        let bytes = file.size()?;
        let limit = expansion::array_limit(bytes, &reader.options);
        Ok(Self::Binary(format, BinaryFile { file, bytes, limit }))
    }

    fn text(bytes: impl Read + 'a, reader: &Reader) -> Result<Self> {
        reader.options.expect_no_row_groups()?;
        let mut decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
        let head = format::head(&mut decoded)?;
        if let Ok(Some(format)) = Binary::of(&head, Path::new("")) {
            bail!("it holds {} data, which must be unpacked first", format.name());
        }
        ensure!(
            !format::is_binary(&head),
            "not a supported format: it holds binary data, but not Parquet, Arrow, .npy, .npz or gzip"
        );
        let mut decoded = BufReader::new(decoded);
        let head = format::sample(head, &mut decoded)?;
        let format = Text::of(&head, &reader.path, &reader.options);
        Ok(Self::Text(format, Box::new(Cursor::new(head).chain(decoded))))
    }
}

impl BinaryFile {
    /// Its bytes from the start, whose reading the monitor hears of.
    pub fn counted(&self, reader: &Reader) -> io::Result<Counted<Seekable>> {
        Ok(Counted::new(self.file.at(SeekFrom::Start(0))?, Some(self.bytes), &reader.monitor))
    }
}

fn spool(mut bytes: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut file).map(|_| file)
}
