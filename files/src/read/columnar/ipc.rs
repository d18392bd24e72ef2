//! Arrow's own two formats: the file, also called Feather, and the stream.
//!
//! Arrow's readers allocate whatever a message claims, so the messages are found and checked here.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, Message, MessageHeader, MetadataVersion, root_as_footer, root_as_message};
use serrate::arrow_60::arrow_buffer::Buffer;
use serrate::arrow_60::arrow_schema::SchemaRef;
use serrate::bytemuck::cast_slice_mut;

use super::{DAMAGED, Decoder, Index, expect_no_overlap, ipc_buffers};
use crate::read::seekable::Seekable;
use crate::read::source::BinaryFile;
use crate::read::{Reader, memory};

const CONTINUATION: [u8; 4] = [0xff; 4];
const CUT_SHORT: &str = "it is cut short";

pub struct Messages {
    schema: SchemaRef,
    version: MetadataVersion,
    /// In the order that they must be decoded in.
    parts: Vec<Part>,
    lacks_end_marker: bool,
}

#[derive(Clone, Copy)]
struct Part {
    block: Block,
    /// `None` for a dictionary.
    rows: Option<u64>,
}

impl Messages {
    pub fn of_file(&BinaryFile { ref file, bytes, .. }: &BinaryFile) -> Result<Self> {
        let footer = read_footer(file, bytes).context(DAMAGED)?;
        let footer = root_as_footer(&footer).ok().context(DAMAGED)?;
        let blocks =
            || [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
        expect_no_overlap(blocks().map(size_of_block).sum(), bytes)?;

        let mut messages = Self::new(footer.schema().context(DAMAGED)?, footer.version())?;
        for &block in blocks() {
            let head = read_at(file, block.offset() as u64, block.metaDataLength() as u64);
            messages.add(block, &parse(&head.context(DAMAGED)?)?, bytes)?;
        }
        Ok(messages)
    }

    pub fn of_stream(&BinaryFile { ref file, bytes, .. }: &BinaryFile) -> Result<Self> {
        let head = read_head(file, 0).context(DAMAGED)?.context(DAMAGED)?;
        let first = parse(&head)?;
        let mut messages = Self::new(first.header_as_schema().context(DAMAGED)?, first.version())?;
        let mut offset = head.len() as u64;
        while offset < bytes {
            let Some(head) = read_head(file, offset).context(DAMAGED)? else {
                ensure!(
                    offset + 8 == bytes,
                    "{} bytes follow the end of the stream",
                    bytes - offset - 8
                );
                return Ok(messages);
            };
            let message = parse(&head)?;
            let block = Block::new(offset as i64, head.len().try_into()?, message.bodyLength());
            messages.add(block, &message, bytes)?;
            offset += size_of_block(&block) as u64;
        }
        Ok(Self { lacks_end_marker: true, ..messages })
    }

    fn new(schema: arrow_ipc::Schema, version: MetadataVersion) -> Result<Self> {
        ensure!(
            schema.endianness().equals_to_target_endianness(),
            "its byte order is not this machine's, which is not supported"
        );
        let schema = Arc::new(try_fb_to_schema(schema).context(DAMAGED)?);
        Ok(Self { schema, version, parts: Vec::new(), lacks_end_marker: false })
    }

    fn add(&mut self, block: Block, message: &Message, file_bytes: u64) -> Result<()> {
        let end = i128::from(block.offset()) + size_of_block(&block);
        ensure!(end <= file_bytes.into(), "{DAMAGED}: {CUT_SHORT}");
        let rows = match message.header_as_record_batch() {
            Some(batch) => Some(u64::try_from(batch.length()).context(DAMAGED)?),
            None if message.header_type() == MessageHeader::DictionaryBatch => None,
            None => bail!("{DAMAGED}: it has a {:?} among its batches", message.header_type()),
        };
        memory::push(&mut self.parts, Part { block, rows })
    }

    /// The messages of those batches, and of every dictionary before the last of them.
    fn parts_for(&self, groups: Range<usize>) -> Vec<Part> {
        let (mut parts, mut group) = (Vec::new(), 0);
        for &part in &self.parts {
            if group < groups.end && (part.rows.is_none() || group >= groups.start) {
                parts.push(part);
            }
            group += usize::from(part.rows.is_some());
        }
        parts
    }
}

impl Index for Messages {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn group_rows(&self) -> Vec<u64> {
        self.parts.iter().filter_map(|part| part.rows).collect()
    }

    /// A batch is read whole, whichever columns are decoded.
    fn group_bytes(&self, _: &[&str]) -> Result<Vec<u64>> {
        let batches = self.parts.iter().filter(|part| part.rows.is_some());
        Ok(batches.map(|part| size_of_block(&part.block) as u64).collect())
    }

    fn decoder(
        &self,
        file: &BinaryFile,
        names: &[&str],
        groups: Range<usize>,
        reader: &Reader,
    ) -> Result<Decoder> {
        let schema = self.schema();
        let is_needed =
            |&field: &usize| names.iter().any(|name| lies_within(name, schema.field(field).name()));
        let fields: Vec<_> = (0..schema.fields().len()).filter(is_needed).collect();
        let mut decoder =
            FileDecoder::new(schema.clone(), self.version).with_projection(fields.clone());
        let mut bytes = file.counted(reader)?;

        let mut decode = move |Part { block, rows }| {
            let whole = read_block(&mut bytes, &block)?;
            let (head, body) = whole.split_at(block.metaDataLength() as usize);
            ipc_buffers::check_claims(&parse(head)?, body, &schema, &fields)?;
            match rows {
                Some(_) => decoder.read_record_batch(&block, &whole),
                None => decoder.read_dictionary(&block, &whole).map(|()| None),
            }
            .context(DAMAGED)
        };
        Ok(Box::new(
            self.parts_for(groups).into_iter().filter_map(move |part| decode(part).transpose()),
        ))
    }

    fn lacks_end_marker(&self) -> bool {
        self.lacks_end_marker
    }
}

/// Whether the dotted `path` is `outer`, or something inside it.
fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn size_of_block(block: &Block) -> i128 {
    i128::from(block.metaDataLength().max(0)) + i128::from(block.bodyLength().max(0))
}

/// A message follows its length, and since Arrow 0.15 a marker before that.
fn parse(head: &[u8]) -> Result<Message<'_>> {
    let message = head.strip_prefix(&CONTINUATION).unwrap_or(head).get(4..);
    message.and_then(|message| root_as_message(message).ok()).context(DAMAGED)
}

/// The message at `offset` in a stream, without its body. `None` for the end marker.
fn read_head(file: &Seekable, offset: u64) -> Result<Option<Vec<u8>>> {
    let prefix = read_at(file, offset, 8)?;
    let length = prefix.strip_prefix(&CONTINUATION).context("a message lacks its marker")?;
    let length = u64::from(u32::from_le_bytes(length.try_into()?));
    (length > 0).then(|| read_at(file, offset, 8 + length)).transpose()
}

fn read_footer(file: &Seekable, file_bytes: u64) -> Result<Vec<u8>> {
    let end = file_bytes.checked_sub(10).context(CUT_SHORT)?;
    let length = read_footer_length(read_at(file, end, 10)?[..].try_into()?)? as u64;
    read_at(file, end.checked_sub(length).context(CUT_SHORT)?, length)
}

/// Allocates for the bytes that are there, not for the `count` that the file claims.
fn read_at(file: &Seekable, offset: u64, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = file.at(SeekFrom::Start(offset))?;
    ensure!(file.take(count).read_to_end(&mut bytes)? as u64 == count, CUT_SHORT);
    Ok(bytes)
}

/// Reads a block into 64-bit words, so that arrays of numbers are aligned and need no copy.
fn read_block(file: &mut (impl Read + Seek), block: &Block) -> Result<Buffer> {
    let bytes = usize::try_from(size_of_block(block))?;
    let mut words: Vec<u64> = memory::zeros(bytes.div_ceil(8))?;
    file.seek(SeekFrom::Start(block.offset() as u64))?;
    file.read_exact(&mut cast_slice_mut(&mut words)[..bytes])?;
    Ok(Buffer::from_vec(words).slice_with_length(0, bytes))
}
