//! What can be checked of memory that another library allocated.

use super::{Address, Device, Element, Word};
use crate::{Error, Result};

/// What each row of `T`s must start on. Kernels move an element in the widest words that divide it.
fn row_alignment<T>() -> usize {
    align_of::<T>().max(Word::dividing(size_of::<T>(), Word::WIDEST_BYTES).bytes)
}

/// Fails unless an address or a pitch keeps rows of `T` aligned.
pub fn expect_aligned<T: Element>(what: &'static str, value: u64) -> Result<()> {
    const { assert!(size_of::<T>() > 0, "elements must have a size") };
    let alignment = row_alignment::<T>();
    if value.is_multiple_of(alignment as u64) {
        return Ok(());
    }
    Err(Error::Misaligned { what, value, alignment })
}

impl Device {
    /// The address to use for `bytes` of foreign `T`s. For no bytes, any address will do.
    pub(crate) fn check_foreign<T: Element>(
        &self,
        address: Address,
        bytes: usize,
    ) -> Result<Address> {
        self.refuse_in_graph("foreign memory")?;
        if bytes == 0 {
            // Even an empty slice must not be null.
            return Ok(if self.is_cuda() { 0 } else { row_alignment::<T>() as Address });
        }
        expect_aligned::<T>("address", address)?;
        let room = match self.gpu() {
            _ if address == 0 => None,
            Some(gpu) => gpu.room_at(address)?,
            None => Some((Address::MAX - address) as usize),
        };
        match room {
            None => Err(Error::NotDeviceMemory { address, device: self.to_string() }),
            Some(available) if available < bytes => {
                Err(Error::PastAllocation { address, bytes, available })
            }
            Some(_) => Ok(address),
        }
    }
}
