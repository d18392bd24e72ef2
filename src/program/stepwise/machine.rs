//! The operations on columns that a stepwise run is made of, on either device.

use std::rc::Rc;

use super::{cpu, cuda};
use crate::device::{Address, Buffer};
use crate::error::checked_size;
use crate::ops::{Function, Step};
use crate::program::dag::Action;
use crate::{DType, Device, DeviceVector, Result};

/// A value for each lane, and perhaps more.
pub type Column = Rc<Buffer>;

pub struct Machine {
    pub device: Device,
    /// The most in a frame.
    pub lanes: usize,
    /// Each lane's own number.
    pub counting: Column,
}

impl Machine {
    /// On the CPU, a frame's columns fit the second-level cache. A GPU needs enough to hide launches.
    pub fn lanes_on(device: &Device) -> usize {
        if device.is_cuda() { 1 << 21 } else { 1 << 11 }
    }

    pub fn new(device: &Device, lanes: usize) -> Result<Self> {
        let counting = Rc::new(DeviceVector::arange(device, 0..lanes as u64)?.into_buffer());
        Ok(Self { device: device.clone(), lanes, counting })
    }

    pub fn column(&self, bytes: usize, len: usize) -> Result<Column> {
        Buffer::new::<u64>(&self.device, checked_size(len, bytes)?.div_ceil(size_of::<u64>()))
            .map(Rc::new)
    }

    pub fn filled(&self, dtype: DType, bits: u64, len: usize) -> Result<Column> {
        let word = (0..64).step_by(8 * dtype.bytes()).fold(0, |word, shift| word | bits << shift);
        let words = (len * dtype.bytes()).div_ceil(size_of::<u64>());
        Ok(Rc::new(DeviceVector::full(&self.device, words, word)?.into_buffer()))
    }

    fn step(&self, step: Step, inputs: [&Column; 3], len: usize) -> Result<Column> {
        let out = self.column(step.bytes().1, len)?;
        // SAFETY: `out` is new.
        unsafe { step.run(inputs.map(|column| &**column), &out, len)? };
        Ok(out)
    }

    pub fn apply(
        &self,
        function: Function,
        dtype: DType,
        inputs: [&Column; 3],
        len: usize,
    ) -> Result<Column> {
        self.step(Step::Apply(function, dtype), inputs, len)
    }

    pub fn cast(&self, column: &Column, [from, to]: [DType; 2], len: usize) -> Result<Column> {
        if from == to {
            Ok(column.clone())
        } else {
            self.step(Step::Cast { from, to }, [column; 3], len)
        }
    }

    pub fn select(&self, dtype: DType, inputs: [&Column; 3], len: usize) -> Result<Column> {
        self.step(Step::Select(dtype), inputs, len)
    }

    pub fn add(&self, a: &Column, b: &Column, len: usize) -> Result<Column> {
        self.apply(Function::Add, DType::U64, [a, b, a], len)
    }

    pub fn shifted(&self, column: &Column, by: u64, len: usize) -> Result<Column> {
        self.add(column, &self.filled(DType::U64, by, len)?, len)
    }

    /// `lanes` are numbers of lanes that the column has.
    pub fn gather(
        &self,
        bytes: usize,
        column: &Column,
        lanes: &Column,
        len: usize,
    ) -> Result<Column> {
        if Rc::ptr_eq(column, &self.counting) {
            return Ok(lanes.clone());
        }
        // SAFETY: as just said. Only frames make such numbers.
        unsafe { self.load(bytes, column.address(), lanes, None, len) }
    }

    /// # Safety
    /// Each element `at` from `base` can be read, where it is `valid`.
    pub unsafe fn load(
        &self,
        bytes: usize,
        base: Address,
        at: &Column,
        valid: Option<&Column>,
        len: usize,
    ) -> Result<Column> {
        let (out, valid) = (self.column(bytes, len)?, valid.map(|valid| &**valid));
        // SAFETY: the caller's promise, and `out` is new.
        unsafe {
            match self.device.gpu() {
                Some(gpu) => cuda::load(gpu, bytes, base, at, valid, &out, len)?,
                None => cpu::load(bytes, base, at, valid, &out, len),
            }
        }
        Ok(out)
    }

    /// # Safety
    /// Each element `at` from `base` can be written. Only tallies and reports are shared with other lanes.
    pub unsafe fn write(
        &self,
        action: Action,
        bytes: usize,
        base: Address,
        at: &Column,
        values: &Column,
        len: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.device.gpu() {
                Some(gpu) => cuda::write(gpu, action, bytes, base, [at, values], len)?,
                None => cpu::write(action, bytes, base, [at, values], len),
            }
        }
        Ok(())
    }

    /// The lanes in which a condition holds, and how many they are.
    pub fn kept(&self, condition: &Column, len: usize) -> Result<(Column, usize)> {
        let (lanes, count) = if self.device.is_cuda() {
            cuda::kept(condition, len)?
        } else {
            cpu::kept(condition, len)?
        };
        Ok((Rc::new(lanes), count))
    }

    /// The sum of the `u64`s before each, and that of all.
    pub fn running_sum(&self, values: &Column, len: usize) -> Result<(Column, u64)> {
        let (sums, total) = if self.device.is_cuda() {
            cuda::running_sum(values, len)?
        } else {
            cpu::running_sum(values, len)?
        };
        Ok((Rc::new(sums), total))
    }

    /// For turns `first..first + len` of some loops, which have had `firsts` turns before each: the
    /// loop of each, and its number there.
    pub fn number_turns(
        &self,
        firsts: &Column,
        loops: usize,
        first: u64,
        len: usize,
    ) -> Result<[Column; 2]> {
        let out = [self.column(8, len)?, self.column(8, len)?];
        let columns = [&**firsts, &out[0], &out[1]];
        // SAFETY: the two are new, and `firsts` start at zero.
        unsafe {
            match self.device.gpu() {
                Some(gpu) => cuda::number_turns(gpu, columns, loops, first, len)?,
                None => cpu::number_turns(columns, loops, first, len),
            }
        }
        Ok(out)
    }
}
