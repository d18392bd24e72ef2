//! The memory of a stepwise run. A freed column is reused first, while it is still in the cache.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::device::Buffer;
use crate::error::checked_size;
use crate::{Device, Result};

type Spare = RefCell<Vec<Rc<Buffer>>>;

/// A value for each lane. The buffer may be longer.
#[derive(Clone)]
pub struct Column {
    buffer: Rc<Buffer>,
    home: Weak<Spare>,
    /// The first lane's value, if the values are known to be consecutive integers.
    pub consecutive_from: Option<u64>,
}

impl Column {
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.buffer, &other.buffer)
    }
}

impl From<Buffer> for Column {
    fn from(buffer: Buffer) -> Self {
        Self { buffer: Rc::new(buffer), home: Weak::new(), consecutive_from: None }
    }
}

impl Deref for Column {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if Rc::strong_count(&self.buffer) == 1
            && let Some(home) = self.home.upgrade()
        {
            home.borrow_mut().push(self.buffer.clone());
        }
    }
}

pub struct Columns {
    device: Device,
    lanes: usize,
    /// For values of 1, 2, 4 and 8 bytes.
    spare: [Rc<Spare>; 4],
}

impl Columns {
    pub fn new(device: &Device, lanes: usize) -> Self {
        Self { device: device.clone(), lanes, spare: Default::default() }
    }

    /// A column for `len` values of `bytes` each. Its contents are arbitrary, and nothing shares
    /// it.
    pub fn take(&self, bytes: usize, len: usize) -> Result<Column> {
        let allocate = |len| {
            Buffer::new::<u64>(&self.device, checked_size(len, bytes)?.div_ceil(size_of::<u64>()))
        };
        if len > self.lanes {
            return allocate(len).map(Column::from);
        }
        let home = &self.spare[bytes.ilog2() as usize];
        let spare = home.borrow_mut().pop();
        let buffer = spare.map_or_else(|| allocate(self.lanes).map(Rc::new), Ok)?;
        Ok(Column { buffer, home: Rc::downgrade(home), consecutive_from: None })
    }
}
