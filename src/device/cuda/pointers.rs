//! What the driver knows of an address.

use bytemuck::Pod;
use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cust::sys::CUpointer_attribute as Attribute;

use super::Gpu;
use super::status::driver;
use crate::Result;
use crate::device::Address;

impl Gpu {
    /// Whether this host memory is pinned, by us or by anyone.
    pub(super) fn is_pinned(&self, address: Address) -> Result<bool> {
        Ok(self.memory_type(address)? == CU_MEMORYTYPE_HOST as u32)
    }

    /// The most bytes that can lie at `address`, or `None` if our kernels cannot use it. The range
    /// that the driver knows may hold more than one allocation.
    pub fn room_at(&self, address: Address) -> Result<Option<usize>> {
        if self.memory_type(address)? != CU_MEMORYTYPE_DEVICE as u32 {
            return Ok(None);
        }
        // SAFETY: these are an `int`, a `CUcontext`, a `CUdeviceptr` and a `size_t`.
        let (ordinal, context, start, bytes): (i32, usize, Address, usize) = unsafe {
            (
                self.attribute(Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address)?,
                self.attribute(Attribute::CU_POINTER_ATTRIBUTE_CONTEXT, address)?,
                self.attribute(Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address)?,
                self.attribute(Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE, address)?,
            )
        };
        // Memory from a pool has no context: it belongs to the GPU as a whole.
        let usable = ordinal as usize == self.ordinal()
            && [0, self.card.context.handle.0.addr()].contains(&context);
        Ok(usable.then(|| match bytes {
            0 => usize::MAX,
            _ => (start + bytes as Address).saturating_sub(address) as usize,
        }))
    }

    fn memory_type(&self, address: Address) -> Result<u32> {
        // SAFETY: it is an `unsigned int`.
        unsafe { self.attribute(Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) }
    }

    /// Zero for memory that the driver has never seen, where `cuPointerGetAttribute` would fail.
    ///
    /// # Safety
    /// `T` has the attribute's size.
    unsafe fn attribute<T: Pod>(&self, mut which: Attribute, address: Address) -> Result<T> {
        let _entered = self.enter()?;
        let mut value = T::zeroed();
        let mut slot = (&raw mut value).cast();
        // SAFETY: the caller's promise. Any address may be asked about.
        unsafe { driver!(cuPointerGetAttributes(1, &raw mut which, &raw mut slot, address))? };
        Ok(value)
    }
}
