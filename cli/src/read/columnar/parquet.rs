//! Parquet files. Only the chosen column is decoded.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::metadata::FooterTail;
use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use super::{Column, DAMAGED, lies_within};
use crate::read::{Request, Table, expansion};

const MAX_SCHEMA_DEPTH: usize = 64;
/// Field numbers in `parquet.thrift`: `FileMetaData.schema` and `SchemaElement.num_children`.
const SCHEMA_FIELD: i16 = 2;
const CHILDREN_FIELD: i16 = 5;

/// `limit` is the most bytes that the column may expand to.
pub fn read_parquet(file: File, limit: u64, request: &Request) -> Result<Table> {
    let file_bytes = file.metadata()?.len();
    ensure!(
        !nests_too_deeply(&file).context(DAMAGED)?,
        "its schema nests deeper than the limit of {MAX_SCHEMA_DEPTH} levels"
    );
    let builder = ParquetRecordBatchReaderBuilder::try_new(file).context(DAMAGED)?;
    let column = Column::choose(builder.schema(), request)?;
    let schema = builder.parquet_schema();
    let in_column = |&leaf: &usize| lies_within(&schema.column(leaf).path().string(), &column.name);
    let leaves: Vec<_> = (0..schema.num_columns()).filter(in_column).collect();

    let (mut stated_rows, mut least_bytes) = (0, 0);
    for group in builder.metadata().row_groups() {
        stated_rows += i128::from(group.num_rows());
        for chunk in leaves.iter().map(|&leaf| group.column(leaf)) {
            least_bytes += i128::from(chunk.uncompressed_size().max(chunk.num_values()));
        }
    }
    ensure!(least_bytes <= limit.into(), expansion::refusal(limit));

    let projection = ProjectionMask::leaves(schema, leaves);
    let mut rows = 0;
    let mut batches =
        builder.with_projection(projection).build().context(DAMAGED)?.inspect(|batch| {
            rows += batch.as_ref().map_or(0, |batch| batch.num_rows() as i128);
            request
                .progress
                .set_position((rows * i128::from(file_bytes) / stated_rows.max(1)) as u64);
        });
    let table = column.read(&mut batches, request)?;
    ensure!(rows == stated_rows, "the file is damaged: it has {rows} of its {stated_rows} rows");
    Ok(table)
}

/// The `parquet` crate recurses through a schema with no limit, and a full stack cannot be caught.
fn nests_too_deeply(mut file: &File) -> Result<bool> {
    let mut tail = [0; 8];
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut tail)?;
    let footer_bytes = FooterTail::try_new(&tail)?.metadata_length();
    file.seek(SeekFrom::End(-8 - footer_bytes as i64))?;

    let mut footer = TCompactInputProtocol::new(BufReader::new(file));
    footer.read_struct_begin()?;
    if !skip_to_field(&mut footer, SCHEMA_FIELD)? {
        bail!("it has no schema");
    }
    // The elements come depth first. This holds how many children each open group still awaits.
    let mut awaited: Vec<i32> = Vec::new();
    for _ in 0..footer.read_list_begin()?.size {
        let mut children = 0;
        footer.read_struct_begin()?;
        while skip_to_field(&mut footer, CHILDREN_FIELD)? {
            children = footer.read_i32()?;
        }
        footer.read_struct_end()?;
        while awaited.pop_if(|count| *count <= 0).is_some() {}
        if let Some(count) = awaited.last_mut() {
            *count -= 1;
        }
        if awaited.len() > MAX_SCHEMA_DEPTH {
            return Ok(true);
        }
        awaited.push(children);
    }
    Ok(false)
}

/// Moves to that field of the current struct, or else to its end, and says which.
fn skip_to_field(footer: &mut impl TInputProtocol, id: i16) -> Result<bool> {
    loop {
        let field = footer.read_field_begin()?;
        if field.field_type == TType::Stop || field.id == Some(id) {
            return Ok(field.field_type != TType::Stop);
        }
        footer.skip(field.field_type)?;
    }
}
