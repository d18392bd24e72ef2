//! What a check has shown of some indices.

use std::sync::Arc;

use super::{Offsets, Rows, Shape};

/// No index is negative, and each is less than this.
pub enum Bound {
    Below(usize),
    /// The length of the row that has the same number as its own.
    Within(Offsets),
}

impl Rows {
    /// # Safety
    /// They hold indices within the bound, and nothing writes them while these rows or a clone live.
    pub unsafe fn bounded(self, bound: Bound) -> Self {
        Self { bound: Some(Arc::new(bound)), ..self }
    }

    pub fn known_below(&self, limit: usize) -> bool {
        matches!(self.bound.as_deref(), Some(&Bound::Below(known)) if known <= limit)
    }

    /// Whether each is a position in its row of `source`, which has as many rows on the same device.
    pub fn known_within(&self, source: &Shape) -> bool {
        match (source, self.bound.as_deref()) {
            (Shape::Uniform { width, .. }, Some(Bound::Within(known))) => known.longest() <= *width,
            (Shape::Uniform { width, .. }, _) => self.known_below(*width),
            (Shape::Ragged(offsets), Some(Bound::Within(known))) => {
                offsets.as_device_ptr() == known.as_device_ptr()
            }
            (Shape::Ragged(_), _) => false,
        }
    }
}
