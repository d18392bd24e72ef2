//! Shapes and rows as kernels take them. The twins of `kernels/common/rows.cuh`.

use bytemuck::{Pod, Zeroable};

use super::{Offsets, Rows, Shape, Starts};
use crate::Result;
use crate::device::Address;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RawShape {
    rows: u64,
    elements: u64,
    width: u64,
    reciprocal: u64,
    offsets: Address,
    first_rows: Address,
    ends: Address,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RawRows {
    base: Address,
    pitch_bytes: u64,
    table: Address,
}

impl Shape {
    /// For a kernel that does not work on tiles.
    pub fn raw(&self) -> RawShape {
        let counts = RawShape { rows: self.rows() as u64, elements: self.elements() as u64, ..Default::default() };
        match *self {
            Self::Ragged(ref offsets) => RawShape { offsets: offsets.bounds().address(), ..counts },
            Self::Uniform { width, .. } => {
                RawShape { width: width as u64, reciprocal: u64::MAX / width.max(1) as u64, ..counts }
            }
        }
    }

    /// For a kernel that works on tiles. Queues the making of the plan on first use.
    pub fn planned(&self) -> Result<RawShape> {
        match self {
            Self::Ragged(offsets) => {
                let plan = offsets.plan()?;
                Ok(RawShape { first_rows: plan.first_rows.address(), ends: plan.ends.address(), ..self.raw() })
            }
            // Empty rows all end in one tile, and a tile counts its rows in 32 bits.
            Self::Uniform { rows, width: 0 } => Offsets::check_rows(*rows).map(|()| self.raw()),
            Self::Uniform { .. } => Ok(self.raw()),
        }
    }
}

impl RawRows {
    pub fn packed(base: Address) -> Self {
        Self { base, ..Self::default() }
    }

    pub fn table(table: Address) -> Self {
        Self { table, ..Self::default() }
    }
}

impl Rows {
    pub fn raw(&self) -> RawRows {
        match (self.contiguous(), &self.starts) {
            (Some(base), _) | (_, &Starts::Packed { base }) => RawRows::packed(base),
            (_, &Starts::Pitched { base, pitch_bytes }) => RawRows { base, pitch_bytes: pitch_bytes as u64, table: 0 },
            (_, Starts::Table { table, first }) => RawRows::table(super::table::entry(table, *first)),
        }
    }
}
