//! Batches of a Parquet file: our readers of its plain lists, in step with the crate's of the rest.

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use serrate::arrow_60::arrow_array::{RecordBatch, RecordBatchOptions};
use serrate::arrow_60::arrow_schema::{Field, Schema};

use super::parquet_lists::{Leaf, NextLists, Scratch};
use crate::read::seekable::Seekable;

pub struct Decoders {
    lists: Vec<(String, NextLists)>,
    scratch: Scratch,
    others: ParquetRecordBatchReader,
    /// How many have been decoded.
    pub rows: i128,
    pub stated_rows: i128,
}

impl Decoders {
    pub fn new(
        source: Seekable,
        footer: &ArrowReaderMetadata,
        leaves: Vec<usize>,
        groups: Range<usize>,
        rows_at_once: usize,
    ) -> Result<Self> {
        let stated = footer.metadata().row_groups()[groups.clone()].iter();
        let stated_rows = stated.map(|group| i128::from(group.num_rows())).sum();
        let file = Arc::new(source.at(SeekFrom::Start(0))?);
        let (mut lists, mut others) = (Vec::new(), Vec::new());
        for number in leaves {
            let (file, footer, groups) = (file.clone(), footer.clone(), groups.clone());
            match (Leaf { file, footer, number, groups }).into_plain_lists() {
                Some(column) => lists.push(column),
                None => others.push(number),
            }
        }
        let others = ParquetRecordBatchReaderBuilder::new_with_metadata(source, footer.clone())
            .with_projection(ProjectionMask::leaves(footer.parquet_schema(), others))
            .with_row_groups(groups.collect())
            .with_batch_size(rows_at_once)
            .build()?;
        Ok(Self { lists, scratch: Scratch::default(), others, rows: 0, stated_rows })
    }

    pub fn next(&mut self) -> Result<Option<RecordBatch>> {
        let (before, stated) = (self.rows, self.stated_rows);
        let ends_after = |rows| format!("it has {} of its {stated} rows", before + rows as i128);
        // With no columns, it still gives the numbers of rows that the footer states.
        let Some(others) = self.others.next().transpose()? else {
            ensure!(before == stated, ends_after(0));
            for (_, next) in &mut self.lists {
                ensure!(
                    next(1, &mut self.scratch)?.is_empty(),
                    "it has more than its {stated} rows"
                );
            }
            return Ok(None);
        };
        let (schema, mut columns, rows) = others.into_parts();
        let mut fields = schema.fields().to_vec();
        for (name, next) in &mut self.lists {
            let lists = next(rows, &mut self.scratch)?;
            ensure!(lists.len() == rows, ends_after(lists.len()));
            fields.push(Field::new(&*name, lists.data_type().clone(), true).into());
            columns.push(lists);
        }
        self.rows += rows as i128;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(Some(RecordBatch::try_new_with_options(Schema::new(fields).into(), columns, &options)?))
    }
}
