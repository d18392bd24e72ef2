//! A limit on the memory that is allocated through one handle of a device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Device;
use crate::{Error, Result};

/// Results take their handle from their inputs, so this counts all that is made from an array.
pub struct Budget {
    total_bytes: usize,
    allowed_bytes: AtomicUsize,
    used_bytes: AtomicUsize,
}

impl Budget {
    pub fn new(total_bytes: usize) -> Arc<Self> {
        Arc::new(Self { total_bytes, allowed_bytes: total_bytes.into(), used_bytes: 0.into() })
    }

    /// Keeps this much of the total for memory that is not counted here.
    pub fn set_aside(&self, bytes: usize) {
        self.allowed_bytes.store(self.total_bytes.saturating_sub(bytes), Relaxed);
    }

    /// Ends the limit, for the arrays that outlive its purpose.
    pub fn lift(&self) {
        self.allowed_bytes.store(usize::MAX, Relaxed);
    }

    pub fn expect_room(&self, bytes: usize) -> Result<()> {
        self.after(self.used_bytes.load(Relaxed), bytes).map(drop).ok_or(self.refusal(bytes))
    }

    fn after(&self, used_bytes: usize, more: usize) -> Option<usize> {
        used_bytes.checked_add(more).filter(|&sum| sum <= self.allowed_bytes.load(Relaxed))
    }

    fn refusal(&self, bytes: usize) -> Error {
        Error::OverBudget { bytes, budget_bytes: self.total_bytes }
    }
}

/// Bytes that count against a handle's budget, if it has one, until this is dropped.
#[derive(Default)]
pub struct Charge(Option<(Arc<Budget>, usize)>);

impl Charge {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        let Some(budget) = &device.budget else { return Ok(Self(None)) };
        match budget.used_bytes.fetch_update(Relaxed, Relaxed, |used| budget.after(used, bytes)) {
            Ok(_) => Ok(Self(Some((budget.clone(), bytes)))),
            Err(_) => Err(budget.refusal(bytes)),
        }
    }

    /// For memory that exists already.
    pub fn forced(device: &Device, bytes: usize) -> Self {
        Self(device.budget.clone().map(|budget| {
            budget.used_bytes.fetch_add(bytes, Relaxed);
            (budget, bytes)
        }))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some((budget, bytes)) = &self.0 {
            budget.used_bytes.fetch_sub(*bytes, Relaxed);
        }
    }
}

impl Device {
    /// The same stream, through a handle whose allocations count against `budget`.
    pub(crate) fn within(&self, budget: &Arc<Budget>) -> Self {
        Self { budget: Some(budget.clone()), ..self.clone() }
    }
}
