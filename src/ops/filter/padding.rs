//! Ragged rows from a padded rectangle.

use crate::ops::is_nan;
use crate::{Number, PitchedRef, RaggedDeviceArray, Result};

impl<T: Number> PitchedRef<T> {
    /// Each row without the run of `padding` at its end. The same value earlier in a row stays. NaN
    /// stands for any NaN. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[7, 0, 9, 0, 0, 0, 0, 0], 2, 4)?;
    /// assert_eq!(tokens.trim_padding(0)?.to_rows()?, [vec![7, 0, 9], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn trim_padding(&self, padding: T) -> Result<RaggedDeviceArray<T>> {
        self.device().refuse_in_graph("`trim_padding`")?;
        // Only a NaN differs from itself.
        let is_data = if is_nan(padding) { self.equal(self)? } else { self.not_equal(padding)? };
        let to_the_last = is_data.row_reverse()?.row_cummax()?;
        self.to_ragged(&to_the_last.row_count_nonzero()?)
    }
}
