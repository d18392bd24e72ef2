//! A filter that is counted once, for any number of arrays.

use super::cuda::Marked;
use super::{allocate, cpu};
use crate::{Element, Offsets, RaggedDeviceArray, RaggedRef, Result};

pub enum KeptFilter {
    OnCpu { mask: RaggedDeviceArray<u8>, offsets: Offsets },
    OnGpu(Box<Marked>),
}

impl KeptFilter {
    /// Waits.
    pub fn new(mask: &RaggedRef<u8>) -> Result<Self> {
        Ok(match mask.device().gpu() {
            Some(gpu) => Self::OnGpu(Marked::new(gpu, mask)?.into()),
            None => Self::OnCpu { mask: mask.to_array()?, offsets: cpu::offsets(mask.on_host())? },
        })
    }

    /// Those of its results.
    pub fn offsets(&self) -> &Offsets {
        match self {
            Self::OnCpu { offsets, .. } => offsets,
            Self::OnGpu(marked) => marked.offsets(),
        }
    }

    /// # Safety
    /// The values have the mask's row lengths, on its device.
    pub unsafe fn keep<T: Element>(&self, values: &RaggedRef<T>) -> Result<RaggedDeviceArray<T>> {
        match (self, values.device().gpu()) {
            // SAFETY: the caller's promise.
            (Self::OnGpu(marked), Some(gpu)) => unsafe { marked.keep(gpu, values) },
            (Self::OnCpu { mask, offsets }, None) => {
                let mut kept = allocate(offsets.clone())?;
                cpu::keep_values(mask.on_host(), values.on_host(), kept.on_host_mut());
                Ok(kept)
            }
            _ => unreachable!("they have one device"),
        }
    }
}
