//! Arrow's own two formats: the file, also called Feather, and the stream.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use arrow_ipc::{Block, root_as_footer, root_as_message};

use super::{Column, DAMAGED, expect_no_overlap, lies_within};
use crate::read::progress::Counted;
use crate::read::{HostRows, Reader};

const END_MARKER: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0];

pub fn read_arrow_file(file: &File, reader: &Reader) -> Result<HostRows> {
    let footer = read_footer(file).context(DAMAGED)?;
    let footer = root_as_footer(&footer).ok().context(DAMAGED)?;
    let blocks = [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
    expect_no_overlap(blocks.map(size_of_block).sum(), file.metadata()?.len())?;

    let (column, fields) = choose_column(footer.schema().context(DAMAGED)?, reader)?;
    let bytes = Counted::new(file, Some(file.metadata()?.len()), &reader.monitor);
    column.read(&mut FileReader::try_new(bytes, Some(fields)).context(DAMAGED)?, reader)
}

pub fn read_arrow_stream(mut file: &File, reader: &Reader) -> Result<HostRows> {
    let first = read_first_message(file).context(DAMAGED)?;
    let schema = root_as_message(&first).ok().and_then(|message| message.header_as_schema());
    let (column, fields) = choose_column(schema.context(DAMAGED)?, reader)?;

    file.rewind()?;
    let mut bytes =
        BufReader::new(Counted::new(file, Some(file.metadata()?.len()), &reader.monitor));
    let mut batches = StreamReader::try_new(&mut bytes, Some(fields)).context(DAMAGED)?;
    let mut table = column.read(&mut batches, reader)?;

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

/// The column, and the top-level fields that must be decoded for it.
fn choose_column(schema: arrow_ipc::Schema, reader: &Reader) -> Result<(Column, Vec<usize>)> {
    ensure!(
        schema.endianness().equals_to_target_endianness(),
        "its byte order is not this machine's, which is not supported"
    );
    let schema = try_fb_to_schema(schema).context(DAMAGED)?;
    let column = Column::choose(&schema, reader)?;
    let holds_column = |&field: &usize| lies_within(&column.name, schema.field(field).name());
    let fields = (0..schema.fields().len()).filter(holds_column).collect();
    Ok((column, fields))
}

fn size_of_block(block: &Block) -> i128 {
    i128::from(block.metaDataLength().max(0)) + i128::from(block.bodyLength().max(0))
}

fn read_footer(mut file: &File) -> Result<Vec<u8>> {
    let mut tail = [0; 10];
    file.seek(SeekFrom::End(-10))?;
    file.read_exact(&mut tail)?;
    let footer_bytes = read_footer_length(tail)? as u64;
    file.seek(SeekFrom::End(-10 - footer_bytes as i64))?;
    read_bytes(file, footer_bytes)
}

fn read_first_message(mut file: &File) -> Result<Vec<u8>> {
    let mut prefix = [0; 8];
    file.read_exact(&mut prefix)?;
    let [_, _, _, _, length @ ..] = prefix;
    read_bytes(file, u32::from_le_bytes(length).into())
}

/// Allocates for the bytes that are there, not for the `count` that the file claims.
fn read_bytes(file: &File, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ensure!(file.take(count).read_to_end(&mut bytes)? as u64 == count, "it ends too soon");
    Ok(bytes)
}
