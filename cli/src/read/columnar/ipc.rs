//! Arrow's own two formats: the file, also called Feather, and the stream.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use arrow_ipc::reader::{FileReader, StreamReader};

use super::{Column, DAMAGED, lies_within};
use crate::read::{Request, Table};

const END_MARKER: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0];

pub fn read_arrow_file(file: &File, request: &Request) -> Result<Table> {
    let schema = FileReader::try_new(file, None).context(DAMAGED)?.schema();
    let column = Column::choose(&schema, request)?;
    let holds_column = |&field: &usize| lies_within(&column.name, schema.field(field).name());
    let fields = (0..schema.fields().len()).filter(holds_column).collect();
    let bytes = request.progress.wrap_read(file);
    column.read(&mut FileReader::try_new(bytes, Some(fields)).context(DAMAGED)?, request)
}

pub fn read_arrow_stream(mut file: &File, request: &Request) -> Result<Table> {
    let mut bytes = BufReader::new(request.progress.wrap_read(file));
    let mut batches = StreamReader::try_new(&mut bytes, None).context(DAMAGED)?;
    let mut table = Column::choose(&batches.schema(), request)?.read(&mut batches, request)?;

    // The reader stops without a word at the first end marker, and at a cut between two messages.
    let (end, file_bytes) = (bytes.stream_position()?, file.metadata()?.len());
    ensure!(end == file_bytes, "{} bytes follow the end of the stream", file_bytes - end);
    ensure!(end.is_multiple_of(8), "the stream is cut short");
    let mut last = [0; 8];
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut last)?;
    if last != END_MARKER {
        // The format allows this.
        table.notes.push("the stream has no end marker, so it may have been cut short".to_owned());
    }
    Ok(table)
}
