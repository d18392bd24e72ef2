//! The Arrow structs that columns were read from, for programs that store a table in their own way.

use super::Table;
use crate::{Error, Result};

/// Structs are made and dropped by recursion.
const DEEPEST: usize = 256;

impl Table {
    /// If a column was read from Arrow or Parquet, the structs that it lay in, from the outermost. Each
    /// has the length in bytes of the part of the column's name that names it, and the number of lists
    /// outside it. They are what tells a list of structs from a struct of lists when it is written.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`].
    pub fn structs_around(&self, name: &str) -> Result<Option<&[(usize, usize)]>> {
        Ok(self.columns[self.number_of(name)?].structs.as_deref())
    }

    /// Puts back what [`structs_around`](Self::structs_around) gave.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let mut events = Table::new(&device).with("mu.pt", RaggedDeviceArray::from_rows(&device, [[4.0]])?)?;
    /// events.set_structs_around("mu.pt", &[(2, 1)])?; // `mu` is a list of structs
    /// assert_eq!(events.structs_around("mu.pt")?, Some(&[(2, 1)][..]));
    /// assert!(events.set_structs_around("mu.pt", &[(3, 1)]).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`], or [`Error::BadStructs`] unless each name ends at a later dot than the last.
    pub fn set_structs_around(&mut self, name: &str, structs: &[(usize, usize)]) -> Result<()> {
        let number = self.number_of(name)?;
        let end_at_dots = structs.iter().all(|&(end, _)| name.as_bytes().get(end) == Some(&b'.'));
        if !end_at_dots || !structs.is_sorted_by(|a, b| a.0 < b.0) || structs.len() > DEEPEST {
            return Err(Error::BadStructs { name: name.into() });
        }
        self.columns[number].structs = Some(structs.to_vec());
        Ok(())
    }
}
