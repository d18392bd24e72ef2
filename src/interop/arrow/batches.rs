//! Named columns of record batches, and streams of them.

use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Fields, Schema};

use super::columns::item_of;
use super::lists::through_structs;
use super::{ArrowColumn, ArrowElement, ArrowRows, Nulls, columns};
use crate::{Error, Result};

/// The name and the item type of each list column, with dots for those inside structs.
///
/// ```
/// # use serrate::arrow_60::{list_columns, arrow_schema::{DataType, Field, Schema}};
/// let pt = Field::new("pt", DataType::new_list(DataType::Float32, true), true);
/// let schema = Schema::new(vec![Field::new_struct("muons", vec![pt], true)]);
/// assert_eq!(list_columns(&schema), [("muons.pt".to_owned(), DataType::Float32)]);
/// ```
pub fn list_columns(schema: &Schema) -> Vec<(String, DataType)> {
    let mut columns = Vec::new();
    add_list_columns(schema.fields(), "", &mut columns);
    columns
}

fn add_list_columns(fields: &Fields, prefix: &str, columns: &mut Vec<(String, DataType)>) {
    for field in fields {
        let name = format!("{prefix}{}", field.name());
        match field.data_type() {
            DataType::Struct(members) => add_list_columns(members, &(name + "."), columns),
            other => columns.extend(item_of(other).map(|item| (name, item.data_type().clone()))),
        }
    }
}

impl<T: ArrowElement> ArrowRows<T> {
    /// Takes the rows of a batch's column, named with dots if it is inside structs, or a field of a
    /// list of them. A row or an item is null wherever a struct around it is.
    ///
    /// ```
    /// # use serrate::arrow_60::{*, arrow_array::{*, types::Int32Type}};
    /// let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(2), Some(5)])]);
    /// let batch = RecordBatch::try_from_iter([("rain", std::sync::Arc::new(list) as _)])?;
    /// assert_eq!(ArrowRows::<i32>::from_batch(&batch, "rain", Nulls::Error)?.values(), [2, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ColumnName`] unless exactly one column has that name, or those of [`new`](Self::new).
    pub fn from_batch(batch: &RecordBatch, column: &str, nulls: Nulls) -> Result<Self> {
        Self::read_column(batch, column, nulls, 0)
    }

    /// Takes that column from each batch in turn, as a `RecordBatchReader` or a query engine yields
    /// them. It holds one batch at a time, and ends after the first error.
    ///
    /// ```
    /// # use serrate::{*, arrow_60::{*, arrow_array::{*, types::Int32Type}}};
    /// # let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(2), Some(5)])]);
    /// # let batch = RecordBatch::try_from_iter([("rain", std::sync::Arc::new(list) as _)]).unwrap();
    /// let reader = RecordBatchIterator::new([Ok(batch.clone()), Ok(batch.clone())], batch.schema());
    /// let (device, mut totals) = (Device::best()?, Vec::new());
    /// for rows in ArrowRows::<i32>::from_batches(reader, "rain", Nulls::Error) {
    ///     totals.extend(rows?.to_device(&device)?.row_sum()?.to_vec()?);
    /// }
    /// assert_eq!(totals, [7, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BatchFailed`] if the stream does, or those of [`from_batch`](Self::from_batch) with
    /// rows counted from the start of the stream.
    pub fn from_batches<B, E>(
        batches: B,
        column: &str,
        nulls: Nulls,
    ) -> impl Iterator<Item = Result<Self>> + use<T, B, E>
    where
        B: IntoIterator<Item = Result<RecordBatch, E>>,
        E: Display,
    {
        let (mut batches, column) = (Some(batches.into_iter().enumerate()), column.to_owned());
        let mut first_row = 0;
        std::iter::from_fn(move || {
            let rows = match batches.as_mut()?.next()? {
                (_, Ok(batch)) => Self::read_column(&batch, &column, nulls, first_row),
                (batch, Err(error)) => Err(Error::BatchFailed { batch, cause: error.to_string() }),
            };
            match &rows {
                Ok(rows) => first_row += rows.rows(),
                Err(_) => batches = None,
            }
            Some(rows)
        })
    }

    fn read_column(
        batch: &RecordBatch,
        name: &str,
        nulls: Nulls,
        first_row: usize,
    ) -> Result<Self> {
        let mut found = columns(batch.schema_ref());
        found.retain(|column| column.name == name);
        let [ArrowColumn { route, .. }] = &found[..] else {
            return Err(Error::ColumnName { name: name.to_owned(), found: found.len() });
        };
        let (list, valid_rows, route) = through_structs(batch.column(route[0]), &route[1..]);
        Self::read(list, route, valid_rows.as_ref(), nulls, first_row)
    }
}
