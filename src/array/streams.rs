//! Handing an array to a sibling stream.

use super::{DeviceArray, Layout};
use crate::{Device, Element, Result};

impl<T: Element, L: Layout> DeviceArray<T, L> {
    /// Hands the array to a [sibling](Device::new_stream), whose later work then waits for all that
    /// the present stream has queued. Nothing is copied, and the host does not wait.
    ///
    /// Other arrays that share its [`Offsets`](crate::Offsets) stay where they are.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let loader = device.new_stream()?;
    /// let mut rain = RaggedDeviceArray::from_rows(&loader, [vec![2, 5], vec![4]])?;
    /// rain.move_to(&device)?;
    /// assert_eq!((rain.device(), rain.row_max()?.to_vec()?), (&device, vec![5, 4]));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotSiblings`](crate::Error::NotSiblings), and the array stays where it was.
    pub fn move_to(&mut self, sibling: &Device) -> Result<()> {
        self.rows.move_to(sibling)?;
        // SAFETY: moving the rows made the sibling follow this stream.
        unsafe { self.memory.move_to(sibling) };
        Ok(())
    }
}
