//! The operations on columns that a stepwise run is made of, on either device.

use std::iter::zip;

use super::columns::{Column, Columns};
use super::{cpu, cuda};
use crate::device::Address;
use crate::ops::{Function, Step};
use crate::program::dag::Action;
use crate::{DType, Device, DeviceVector, Result};

pub struct Machine {
    pub device: Device,
    /// The most lanes in a frame.
    pub lanes: usize,
    /// Each lane's own number.
    pub counting: Column,
    columns: Columns,
}

impl Machine {
    /// On the CPU, a frame's columns fit the second-level cache. A GPU needs enough to hide launches.
    pub fn lanes_on(device: &Device) -> usize {
        if device.is_cuda() { 1 << 21 } else { 1 << 12 }
    }

    pub fn new(device: &Device, lanes: usize) -> Result<Self> {
        let counting = DeviceVector::arange(device, 0..lanes as u64)?.into_buffer().into();
        Ok(Self { device: device.clone(), lanes, counting, columns: Columns::new(device, lanes) })
    }

    pub fn column(&self, bytes: usize, len: usize) -> Result<Column> {
        self.columns.take(bytes, len)
    }

    pub fn filled(&self, dtype: DType, bits: u64, len: usize) -> Result<Column> {
        let word = (0..64).step_by(8 * dtype.bytes()).fold(0, |word, shift| word | bits << shift);
        let words = (len * dtype.bytes()).div_ceil(size_of::<u64>());
        if self.device.is_cuda() {
            return Ok(DeviceVector::full(&self.device, words, word)?.into_buffer().into());
        }
        let out = self.column(dtype.bytes(), len)?;
        // SAFETY: `out` is new.
        unsafe { cpu::values_mut(&out, words).fill(word) };
        Ok(out)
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

    pub fn sub(&self, a: &Column, b: &Column, len: usize) -> Result<Column> {
        self.apply(Function::Sub, DType::U64, [a, b, a], len)
    }

    /// Consecutive integers from `first`.
    pub fn arange(&self, first: u64, len: usize) -> Result<Column> {
        if self.device.is_cuda() {
            return self.shifted(&self.counting, first, len);
        }
        let mut out = self.column(8, len)?;
        // SAFETY: `out` is new.
        let slots = unsafe { cpu::values_mut(&out, len) };
        zip(slots, 0..).for_each(|(slot, lane)| *slot = first.wrapping_add(lane));
        out.consecutive_from = Some(first);
        Ok(out)
    }

    pub fn shifted(&self, column: &Column, by: u64, len: usize) -> Result<Column> {
        self.add(column, &self.filled(DType::U64, by, len)?, len)
    }

    /// The column's values in some of its `lanes`.
    pub fn gather(
        &self,
        bytes: usize,
        column: &Column,
        lanes: &Column,
        len: usize,
    ) -> Result<Column> {
        if column.is(&self.counting) {
            return Ok(lanes.clone());
        }
        // SAFETY: only frames make lists of lanes, and each lists lanes of the frame that the
        // column belongs to.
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
            match (self.device.gpu(), at.consecutive_from.filter(|_| valid.is_none())) {
                (Some(gpu), _) => cuda::load(gpu, bytes, base, at, valid, &out, len)?,
                (None, Some(first)) => {
                    cpu::copy(base + first * bytes as u64, out.address(), len * bytes)
                }
                (None, None) => cpu::load(bytes, base, at, valid, &out, len),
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
            match (self.device.gpu(), at.consecutive_from.filter(|_| action == Action::Store)) {
                (Some(gpu), _) => cuda::write(gpu, action, bytes, base, [at, values], len)?,
                (None, Some(first)) => {
                    cpu::copy(values.address(), base + first * bytes as u64, len * bytes)
                }
                (None, None) => cpu::write(action, bytes, base, [at, values], len),
            }
        }
        Ok(())
    }

    /// The lanes in which a condition holds, and how many they are.
    pub fn kept(&self, condition: &Column, len: usize) -> Result<(Column, usize)> {
        if self.device.is_cuda() {
            return cuda::kept(condition, len).map(|(lanes, count)| (lanes.into(), count));
        }
        let lanes = self.column(8, len)?;
        // SAFETY: `lanes` is new.
        let count = cpu::kept(cpu::values(condition, len), unsafe { cpu::values_mut(&lanes, len) });
        Ok((lanes, count))
    }

    /// The exclusive scan of some `u64`s, and their total.
    pub fn running_sum(&self, values: &Column, len: usize) -> Result<(Column, u64)> {
        if self.device.is_cuda() {
            return cuda::running_sum(values, len).map(|(sums, total)| (sums.into(), total));
        }
        let sums = self.column(8, len)?;
        // SAFETY: `sums` is new.
        let total =
            cpu::running_sum(cpu::values(values, len), unsafe { cpu::values_mut(&sums, len) });
        Ok((sums, total))
    }

    /// Which of some `loops` each of the iterations `first..first + len` belongs to. `firsts` has
    /// the number of each loop's first iteration.
    pub fn parents(&self, firsts: &Column, loops: usize, first: u64, len: usize) -> Result<Column> {
        let out = self.column(8, len)?;
        // SAFETY: `out` is new, and `firsts` start at zero.
        unsafe {
            match self.device.gpu() {
                Some(gpu) => cuda::find_parents(gpu, firsts, loops, first, &out, len)?,
                None => {
                    cpu::find_parents(cpu::values(firsts, loops), first, cpu::values_mut(&out, len))
                }
            }
        }
        Ok(out)
    }

    /// The `u64` that every lane has, if they agree. Always `None` on a GPU, where checking would
    /// wait.
    pub fn common(&self, column: &Column, len: usize) -> Option<u64> {
        let values = (!self.device.is_cuda()).then(|| cpu::values::<u64>(column, len))?;
        let first = *values.first()?;
        (values.iter().fold(0, |differences, value| differences | value ^ first) == 0)
            .then_some(first)
    }
}
