//! Swapping the rows and the columns of a pitched array.

mod cpu;
mod cuda;

use crate::rows::Shape;
use crate::{Element, PitchedDeviceArray, PitchedRef, Result};

impl<T: Element> PitchedRef<T> {
    /// A new array whose rows are this one's columns. It comes from the pool, so it has
    /// [`Pitch::Tight`](crate::Pitch::Tight), and this does not wait.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4, 5, 6], 2, 3)?;
    /// assert_eq!(table.transpose()?.to_rows()?, [[1, 4], [2, 5], [3, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn transpose(&self) -> Result<PitchedDeviceArray<T>> {
        let shape = Shape::Uniform { rows: self.width(), width: self.rows() };
        let mut out = PitchedDeviceArray::allocate(self.device(), shape)?;
        match self.device().gpu() {
            _ if self.elements() == 0 => {}
            Some(gpu) => cuda::transpose(gpu, self, &mut out)?,
            None => {
                cpu::transpose(self.on_host(), &out.on_host_mut(), 0..self.rows(), 0..self.width())
            }
        }
        Ok(out)
    }
}
