//! How large a batch will be as plain values and offsets, which can be far more than Arrow holds:
//! list views may overlap, and nulls and lists of no items take no bytes.

use anyhow::Result;
use serrate::arrow_60::arrow_array::cast::AsArray;
use serrate::arrow_60::arrow_array::{Array, GenericListViewArray, OffsetSizeTrait, RecordBatch};
use serrate::arrow_60::arrow_schema::DataType;

use crate::read::contain;

/// Fails if any one array would pass the limit.
pub fn checked_bytes(batch: &RecordBatch) -> Result<u64> {
    total(batch.columns().iter().map(|column| bytes(column, 1.0)))
}

/// `repeats` is how often each of the array's items is used, on average.
fn bytes(array: &dyn Array, repeats: f64) -> Result<u64> {
    let (item_bytes, inner) = match array.data_type() {
        DataType::Struct(_) => {
            return total(array.as_struct().columns().iter().map(|field| bytes(field, repeats)));
        }
        DataType::List(_) => (8, bytes(array.as_list::<i32>().values(), repeats)?),
        DataType::LargeList(_) => (8, bytes(array.as_list::<i64>().values(), repeats)?),
        DataType::FixedSizeList(..) => (8, bytes(array.as_fixed_size_list().values(), repeats)?),
        DataType::ListView(_) => (8, viewed_bytes(array.as_list_view::<i32>(), repeats)?),
        DataType::LargeListView(_) => (8, viewed_bytes(array.as_list_view::<i64>(), repeats)?),
        DataType::Boolean => (1, 0),
        other => (other.primitive_width().unwrap_or(8), 0),
    };
    let items = (array.len() as f64 * repeats) as usize;
    contain::expect_room(items, item_bytes)?;
    Ok(inner.saturating_add(items.saturating_mul(item_bytes) as u64))
}

fn viewed_bytes<O: OffsetSizeTrait>(views: &GenericListViewArray<O>, repeats: f64) -> Result<u64> {
    let viewed: f64 = views.sizes().iter().map(|size| size.as_usize() as f64).sum();
    bytes(views.values(), repeats * viewed / views.values().len().max(1) as f64)
}

fn total(mut sizes: impl Iterator<Item = Result<u64>>) -> Result<u64> {
    sizes.try_fold(0u64, |sum, bytes| Ok(sum.saturating_add(bytes?)))
}
