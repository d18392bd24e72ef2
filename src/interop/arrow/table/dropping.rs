//! Dropping null items, with all that belongs to them in other columns.

use std::iter::zip;

use crate::interop::arrow::ArrowColumn;
use crate::table::rearrange::{Selecting, are_shared};
use crate::{DeviceVector, Error, RaggedDeviceArray, Result, Selection, Table};

pub struct NullMask {
    pub column: ArrowColumn,
    /// A mask of the innermost items that are not null, if any are null.
    pub kept: Option<Vec<u8>>,
}

/// An item in a list goes from every column that is aligned with it there. A value in no list takes
/// its row out of the table.
pub fn drop_nulls(mut table: Table, mut null_masks: Vec<NullMask>) -> Result<Table> {
    let depths: Vec<_> = table.iter().map(|(_, array)| array.levels.len()).collect();
    // The deepest columns go first, since dropping their items leaves the masks of outer levels
    // valid.
    while let Some(first) = (0..null_masks.len())
        .filter(|&it| null_masks[it].kept.is_some())
        .max_by_key(|&it| depths[it])
    {
        let (depth, levels) = (depths[first], table.columns[first].array.levels.clone());
        let is_aligned = |&other: &usize| {
            depth == 0
                || depths[other] >= depth
                    && null_masks[first].column.is_aligned_with(&null_masks[other].column, depth)
        };
        let aligned: Vec<_> = (0..null_masks.len()).filter(is_aligned).collect();
        let differs =
            |&&other: &&usize| !are_shared(&table.columns[other].array.levels[..depth], &levels);
        if let Some(&other) = aligned.iter().find(differs) {
            let [name, other] = [first, other].map(|column| null_masks[column].column.name.clone());
            return Err(Error::NotAligned { name, other });
        }
        let masks = aligned.iter().filter_map(|&column| null_masks[column].kept.take());
        let in_both = |a: Vec<u8>, b| zip(a, b).map(|(a, b): (u8, u8)| a & b).collect();
        let kept = DeviceVector::from_slice(
            table.device(),
            &masks.reduce(in_both).expect("the first has one"),
        )?;

        let Some(lists) = levels.last() else { return table.filter_rows(&kept) };
        let selection = Selection::filter(&RaggedDeviceArray::from_parts(kept, lists.clone())?)?;
        let mut selecting = Selecting::new(&selection, depth - 1);
        for column in aligned {
            table.columns[column].array = selecting.apply(&table.columns[column].array)?;
        }
    }
    Ok(table)
}
