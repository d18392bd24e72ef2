//! How blocks share a rectangle's rows, and join the runs that span them. The twin of
//! `kernels/vectors/strips.cuh` and `boundaries.cuh`.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::{BOUNDARIES_PER_GROUP, THREADS};
use crate::device::{Address, Arguments, Buffer, Gpu, Grid, Kernel, twin};
use crate::error::checked_size;
use crate::rows::Shape;
use crate::{Device, Error, Result};

twin! {
    "vectors/strips.cuh", "Tiling";
    #[derive(Clone, Copy, Pod, Zeroable)]
    pub struct Tiling {
        panels: u32,
        strips: u32,
        lanes: u32,
        strip_rows: u32,
    }
}

impl Tiling {
    /// A stack's rows must fit 32 bits.
    pub fn new(panels: usize, lanes: usize, strip_rows: usize) -> Result<Self> {
        let panels = u32::try_from(panels).map_err(|_| Error::TooLarge)?;
        Ok(Self {
            panels,
            strips: (THREADS / lanes) as u32,
            lanes: lanes as u32,
            strip_rows: strip_rows as u32,
        })
    }

    pub fn stack_rows(self) -> usize {
        self.strips as usize * self.strip_rows as usize
    }

    /// With the blocks that finish empty runs.
    pub fn grid(self, runs: &Shape, stacks: usize) -> Result<Grid> {
        let can_be_empty = matches!(runs, Shape::Ragged(_)) || stacks == 0;
        let fillers = if can_be_empty { runs.rows().div_ceil(THREADS) } else { 0 };
        checked_size(stacks + fillers, self.panels as usize).map(Grid::of)
    }
}

twin! {
    "vectors/boundaries.cuh", "Boundaries";
    #[derive(Clone, Copy, Pod, Zeroable)]
    pub struct RawBoundaries {
        pub tails: Address,
        pub heads: Address,
        pub groups: Address,
        pub head_runs: Address,
        pub width: usize,
        pub stacks: u32,
        pub stack_rows: u32,
    }
}

/// Room for the states that stacks leave.
pub struct Boundaries {
    raw: RawBoundaries,
    count: usize,
    groups: usize,
    _memory: [Buffer; 4],
}

impl Boundaries {
    /// A boundary has two states a column, and its share of a group's.
    pub fn bytes_each(width: usize, state_bytes: usize) -> usize {
        (2 * state_bytes + state_bytes.div_ceil(BOUNDARIES_PER_GROUP)) * width + size_of::<u64>()
    }

    pub fn new(
        device: &Device,
        runs: &Shape,
        stacks: usize,
        stack_rows: usize,
        width: usize,
        state_bytes: usize,
    ) -> Result<Self> {
        let count = stacks.saturating_sub(1);
        let is_grouped = runs.longest() > BOUNDARIES_PER_GROUP * stack_rows;
        let groups = if is_grouped { count / BOUNDARIES_PER_GROUP } else { 0 };
        let states = |rows| Buffer::new::<u8>(device, checked_size(rows, width * state_bytes)?);
        let memory =
            [states(count)?, states(count)?, states(groups)?, Buffer::new::<u64>(device, count)?];
        let [tails, heads, grouped, head_runs] = memory.each_ref().map(Buffer::address);
        let (stacks, stack_rows) =
            (u32::try_from(stacks).map_err(|_| Error::TooLarge)?, stack_rows as u32);
        let raw =
            RawBoundaries { tails, heads, groups: grouped, head_runs, width, stacks, stack_rows };
        Ok(Self { raw, count, groups, _memory: memory })
    }

    pub fn raw(&self) -> RawBoundaries {
        self.raw
    }

    /// # Safety
    /// The stacks have left their states here. The kernels group and join those, and the second
    /// takes `arguments`.
    pub unsafe fn join(
        &self,
        gpu: &Gpu,
        [group, join]: [Kernel; 2],
        arguments: impl Arguments,
    ) -> Result<()> {
        let threads_for = |boundaries: usize| Grid::covering(boundaries * self.raw.width, THREADS);
        // SAFETY: the caller's promise, and each buffer has a state for every thread that fills it.
        unsafe {
            gpu.launch(group, threads_for(self.groups), (self.raw,))?;
            gpu.launch(join, threads_for(self.count), arguments)
        }
    }
}
