//! A dataset on a device in one layout, and what that costs.

use std::any::Any;
use std::time::{Duration, Instant};

use super::arrange::{Built, arrange};
use super::{Dataset, Storage};
use crate::device::Address;
use crate::rows::Starts;
use crate::{Device, RaggedViewMut, Result};

/// What a layout costs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Footprint {
    /// Values, padding, offsets, table and plan.
    pub memory_bytes: usize,
    /// The part of that which is padding.
    pub padding_bytes: usize,
    /// From values on the host to rows ready on the device, by the host's clock.
    pub build_time: Duration,
}

/// A dataset in one layout.
pub struct Stored {
    pub(super) storage: Storage,
    /// Whatever the layout, the library sees it as a view. Its shape is uniform if the data's is.
    pub(super) view: RaggedViewMut<'static, f32>,
    /// Whether the values have been overwritten since the upload.
    pub(super) overwritten: bool,
    footprint: Footprint,
    _memory: Box<dyn Any>,
}

impl Stored {
    /// What it costs.
    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    pub(super) fn build(device: &Device, data: &Dataset, storage: Storage) -> Result<Self> {
        device.synchronize()?;
        let start = Instant::now();
        let Built(rows, memory, value_bytes) = arrange(device, data, storage)?;
        if let Some(gpu) = device.gpu() {
            rows.shape.planned(gpu)?;
        }
        device.synchronize()?;

        let table_bytes = if matches!(rows.starts, Starts::Table { .. }) {
            data.rows() * size_of::<Address>()
        } else {
            0
        };
        let footprint = Footprint {
            memory_bytes: value_bytes + rows.shape.memory_bytes() + table_bytes,
            padding_bytes: value_bytes - size_of_val(data.values()),
            build_time: start.elapsed(),
        };
        // SAFETY: the rows do not overlap, and lie in `memory`, which lives as long and is never used.
        let view = unsafe { RaggedViewMut::from_rows(rows) };
        Ok(Self { storage, view, overwritten: false, footprint, _memory: memory })
    }
}
