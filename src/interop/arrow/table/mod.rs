//! Whole batches as tables.

mod dropping;
mod export;
mod walk;

use std::collections::HashSet;
use std::collections::hash_map::Entry;
use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use rustc_hash::FxHashMap;

use self::dropping::NullMask;
use self::walk::HostColumn;
use super::numbers::is_boolean;
use super::{ArrowColumn, Nulls, columns};
use crate::ops::with_word;
use crate::table::{Column, Values, names};
use crate::{
    AnyArray, DType, Device, DeviceVector, Error, Offsets, Pitch, PitchedDeviceArray, RawParts,
    Result, Table,
};

/// The [`columns`] that some [patterns](Table#names) match. No patterns match all that we can hold.
///
/// # Errors
/// [`Error::NoSuchColumn`], [`Error::ColumnName`] if two have one name, or [`Error::InColumn`] with
/// the type of one that is named whole and that we cannot hold.
pub fn matching_columns(schema: &Schema, patterns: &[&str]) -> Result<Vec<ArrowColumn>> {
    let all = columns(schema);
    let names: Vec<_> = all.iter().map(|column| &*column.name).collect();
    let numbers = if patterns.is_empty() {
        (0..all.len()).collect()
    } else {
        names::matching(&names, patterns)?
    };
    let (mut chosen, mut taken) = (Vec::new(), HashSet::new());
    for column in numbers.into_iter().map(|number| &all[number]) {
        let name = &*column.name;
        if column.dtype.is_none() {
            if patterns.contains(&name) {
                let (expected, found) =
                    ("numbers or booleans".into(), column.data_type.to_string());
                return Err(Error::in_column(name, Error::ItemType { expected, found }));
            }
        } else if taken.insert(name) {
            chosen.push(column.clone());
        } else {
            let found = names.iter().filter(|other| **other == name).count();
            return Err(Error::ColumnName { name: name.into(), found });
        }
    }
    Ok(chosen)
}

impl Table {
    /// Uploads the [`matching_columns`] of a batch, or on the CPU shares their values where it can.
    /// Those with the same row lengths share their offsets. Waits.
    ///
    /// ```
    /// # use serrate::{*, arrow_60::{*, arrow_array::*}};
    /// let met = Float32Array::from(vec![Some(30.0), None]);
    /// let batch = RecordBatch::try_from_iter([("met", std::sync::Arc::new(met) as _)])?;
    /// let events = Table::from_arrow(&Device::best()?, &batch, &[], Nulls::Fill(0.0))?;
    /// assert_eq!(events.vector::<f32>("met")?.to_vec()?, [30.0, 0.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`matching_columns`], or [`Error::InColumn`] for a null that is not allowed, or
    /// [`Error::NotAligned`] for one that cannot be dropped.
    pub fn from_arrow(
        device: &Device,
        batch: &RecordBatch,
        patterns: &[&str],
        nulls: Nulls,
    ) -> Result<Self> {
        Self::from_arrow_at(device, batch, patterns, nulls, 0)
    }

    /// The same for a batch of a stream. Errors call its first row `first_row`.
    pub fn from_arrow_at(
        device: &Device,
        batch: &RecordBatch,
        patterns: &[&str],
        nulls: Nulls,
        first_row: usize,
    ) -> Result<Self> {
        let (mut table, mut null_masks) = (Self::new(device), Vec::new());
        // Offsets are compared on the host, where that needs no wait, so that equal ones are
        // uploaded once.
        let mut uploaded = FxHashMap::<Vec<usize>, Offsets>::default();
        for column in matching_columns(batch.schema_ref(), patterns)? {
            let dtype = column.dtype.expect("the others were left out");
            let mut read = HostColumn::read(batch, &column, dtype, nulls, first_row)
                .map_err(|cause| Error::in_column(&column.name, cause))?;
            let share = |offsets| match uploaded.entry(offsets) {
                Entry::Occupied(known) => Ok(known.get().clone()),
                Entry::Vacant(new) => {
                    Offsets::new(device, new.key()).map(|offsets| new.insert(offsets).clone())
                }
            };
            let levels = read.levels.drain(..).map(share).collect::<Result<_>>()?;
            let mut values = upload(device, &read, dtype)?;
            values.is_mask = is_boolean(&column.data_type);
            let (name, structs) = (column.name.clone(), Some(column.structs.clone()));
            null_masks.push(NullMask { column, kept: read.kept });
            table.columns.push(Column { name, array: AnyArray { levels, values }, structs });
        }
        dropping::drop_nulls(table, null_masks)
    }

    /// As [`from_arrow`](Self::from_arrow), with the rows of all of a stream's batches. It takes twice
    /// the result's memory on the device, and one batch's on the host.
    ///
    /// # Errors
    /// [`Error::BatchFailed`] if the stream does. Rows count from its start.
    pub fn from_arrow_batches<E: Display>(
        device: &Device,
        schema: &Schema,
        batches: impl IntoIterator<Item = Result<RecordBatch, E>>,
        patterns: &[&str],
        nulls: Nulls,
    ) -> Result<Self> {
        let (mut parts, mut rows) = (Vec::new(), 0);
        for (number, batch) in batches.into_iter().enumerate() {
            let batch = batch
                .map_err(|error| Error::BatchFailed { batch: number, cause: error.to_string() })?;
            parts.push(Self::from_arrow_at(device, &batch, patterns, nulls, rows)?);
            rows += batch.num_rows();
        }
        match &parts[..] {
            [] => Self::from_arrow(
                device,
                &RecordBatch::new_empty(schema.clone().into()),
                patterns,
                nulls,
            ),
            [only] => Ok(only.clone()),
            _ => Self::concat(device, &parts.iter().collect::<Vec<_>>()),
        }
    }
}

/// Uploads a column's values. The CPU device shares Arrow's buffer instead.
fn upload(device: &Device, column: &HostColumn, dtype: DType) -> Result<Values> {
    if !device.is_cuda() {
        let HostColumn { values, width, items, .. } = column;
        let pitch_bytes = width.unwrap_or(1) * dtype.bytes();
        assert_eq!(values.len(), items * pitch_bytes);
        let address = values.as_ptr().expose_provenance() as u64;
        let parts = RawParts { dtype, address, rows: *items, width: *width, pitch_bytes };
        // SAFETY: the buffer holds those bytes, and never changes while it is shared.
        return Ok(unsafe { AnyArray::from_raw_parts(device, parts, values.clone())? }.values);
    }
    with_word!(dtype, W => {
        let values = column.values.typed_data::<W>();
        Ok(match column.width {
            None => Values::new(DeviceVector::from_slice(device, values)?, dtype),
            Some(width) => {
                let vectors = PitchedDeviceArray::from_slice_with_pitch(device, values, column.items, width, Pitch::Tight);
                Values::new(vectors?, dtype)
            }
        })
    })
}
