//! A Parquet file's schema, decoded where its depth can do no harm.
//!
//! The `parquet` crate recurses through a schema with no limit, and a full stack cannot be caught.
//! Nor can the depth be measured ahead: the crate ignores the types that fields declare, so it may
//! see another schema in the same bytes than we would. But no schema is deeper than it is long.

use std::io::{Read, Seek, SeekFrom};
use std::thread;

use anyhow::{Context, Result, ensure};
use parquet::file::metadata::{FooterTail, ParquetMetaDataReader};
use parquet::schema::types::{SchemaDescPtr, Type};
use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use super::DAMAGED;
use crate::ErrorKind;
use crate::read::seekable::Seekable;
use crate::read::{Reader, contain};

const MAX_DEPTH: usize = 64;
/// The number of `FileMetaData.schema` in `parquet.thrift`, and how it starts as a first field.
const SCHEMA_FIELD: i16 = 2;
const SCHEMA_FIELD_HEADER: u8 = 0x29;
/// A level takes about 5 KiB without optimisation. Stack that is not used costs only addresses.
const STACK_BYTES_PER_ELEMENT: usize = 8 << 10;
const STACK_BYTES_TO_START: usize = 1 << 20;

/// The whole schema may take `limit` bytes. The crate copies a group's name for each leaf below it.
pub fn read(file: &Seekable, limit: u64, reader: &Reader) -> Result<SchemaDescPtr> {
    let (footer, elements) = footer_from_schema(file).context(DAMAGED)?;
    let decode = || {
        let schema = ParquetMetaDataReader::decode_schema(&footer).context(DAMAGED)?;
        ensure!(
            nests_within(schema.root_schema(), MAX_DEPTH),
            "its schema nests deeper than the limit of {MAX_DEPTH} levels"
        );
        Ok(schema)
    };
    let largest = limit / contain::LARGEST_AT_ONCE;
    thread::scope(|scope| {
        let decoder = thread::Builder::new()
            .stack_size(STACK_BYTES_TO_START + elements * STACK_BYTES_PER_ELEMENT)
            .spawn_scoped(scope, || contain::run(&*reader.monitor, largest, decode));
        decoder.map_err(|_| ErrorKind::OutOfMemory)?.join().expect("its panics are caught")
    })
}

/// The footer without the fields before the schema, and the number of the schema's elements.
fn footer_from_schema(file: &Seekable) -> Result<(Vec<u8>, usize)> {
    let footer = read_footer(file)?;
    let mut list = &footer[..];
    skip_to_schema(&mut TCompactInputProtocol::new(&mut list))?;
    let elements = usize::try_from(TCompactInputProtocol::new(list).read_list_begin()?.size)?;
    ensure!(elements <= list.len(), "its schema is cut short");
    Ok(([&[SCHEMA_FIELD_HEADER], list].concat(), elements))
}

/// A handle at the footer's start, and the footer's length.
fn at_footer(file: &Seekable) -> Result<(Seekable, usize)> {
    let mut tail = [0; 8];
    file.at(SeekFrom::End(-8))?.read_exact(&mut tail)?;
    let footer_bytes = FooterTail::try_new(&tail)?.metadata_length();
    Ok((file.at(SeekFrom::End(-8 - footer_bytes as i64))?, footer_bytes))
}

pub fn footer_start(file: &Seekable) -> Result<u64> {
    Ok(at_footer(file)?.0.stream_position()?)
}

fn read_footer(file: &Seekable) -> Result<Vec<u8>> {
    let (mut file, footer_bytes) = at_footer(file)?;
    let mut footer = vec![0; footer_bytes];
    file.read_exact(&mut footer)?;
    Ok(footer)
}

fn skip_to_schema(footer: &mut impl TInputProtocol) -> Result<()> {
    footer.read_struct_begin()?;
    loop {
        let field = footer.read_field_begin()?;
        ensure!(field.field_type != TType::Stop, "it has no schema");
        if field.id == Some(SCHEMA_FIELD) {
            return Ok(());
        }
        footer.skip(field.field_type)?;
    }
}

fn nests_within(node: &Type, levels: usize) -> bool {
    node.is_primitive()
        || node.get_fields().iter().all(|child| levels > 0 && nests_within(child, levels - 1))
}
