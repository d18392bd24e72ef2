//! Shapes and rows as kernels take them. The twins of `kernels/common/rows.cuh`, which says what
//! each field means.

use bytemuck::{Pod, Zeroable};

use super::{Offsets, Rows, Shape, Starts, table};
use crate::device::tuning::{CACHE_BYTES_PER_TILE_AHEAD, TILE, WIDEST_SPAN};
use crate::device::{Address, Gpu, twin};
use crate::{Error, Result};

twin! {
    "common/rows.cuh", "Shape";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct RawShape {
        rows: u64,
        elements: u64,
        longest: u64,
        ragged: u32,
        tiles: u32,
        full_tiles: u32,
        prefetching_tiles: u32,
        tiles_ahead: u32,
        rows_ahead: u32,
        offsets: Address,
        first_rows: Address,
        first_spans: Address,
        ends: Address,
        width: u64,
        width_reciprocal: u64,
        span: u32,
        span_reciprocal: u32,
    }
}

twin! {
    "common/rows.cuh", "Rows<u32>";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct RawRows {
        base: Address,
        pitch_bytes: u64,
        table: Address,
        access: u32,
        gap_bytes: u32,
    }
}

twin! {
    "common/rows.cuh", "Access";
    #[derive(Clone, Copy)]
    enum Access {
        Wide,
        Strided,
        ByRow,
    }
}

impl Shape {
    /// For a kernel that does not work on tiles, or for a uniform shape.
    pub fn raw(&self) -> RawShape {
        let counts = RawShape {
            rows: self.rows() as u64,
            elements: self.elements() as u64,
            longest: self.longest() as u64,
            tiles: self.tiles() as u32,
            full_tiles: (self.elements() / TILE) as u32,
            ..RawShape::default()
        };
        match *self {
            Self::Ragged(ref offsets) => {
                RawShape { ragged: 1, offsets: offsets.bounds().address(), ..counts }
            }
            Self::Uniform { width, .. } => {
                let span = width.min(WIDEST_SPAN) as u32;
                RawShape {
                    width: width as u64,
                    width_reciprocal: u64::MAX / width.max(1) as u64,
                    span,
                    span_reciprocal: (1u32 << 31).div_ceil(span.max(1)),
                    ..counts
                }
            }
        }
    }

    /// As [`raw`](Self::raw), for a kernel that prefetches.
    pub fn paced(&self, gpu: &Gpu) -> RawShape {
        let tiles_ahead = gpu.cache_bytes() / CACHE_BYTES_PER_TILE_AHEAD;
        RawShape {
            prefetching_tiles: self.tiles().saturating_sub(tiles_ahead) as u32,
            tiles_ahead: tiles_ahead as u32,
            ..self.raw()
        }
    }

    /// For a kernel that works on tiles. Queues the making of the plan on first use.
    pub fn planned(&self, gpu: &Gpu) -> Result<RawShape> {
        // A grid has at most this many blocks, which is 8 * 10^12 elements.
        i32::try_from(self.tiles()).map_err(|_| Error::TooLarge)?;
        let raw = self.paced(gpu);
        match self {
            Self::Ragged(offsets) => {
                let plan = offsets.plan(gpu)?;
                let rows_ahead =
                    self.rows().div_ceil(self.tiles()).min(TILE) as u32 * raw.tiles_ahead;
                Ok(RawShape {
                    first_rows: plan.first_rows.address(),
                    first_spans: plan.first_spans.address(),
                    ends: plan.ends.address(),
                    rows_ahead,
                    ..raw
                })
            }
            // Empty rows all end in one tile, and a tile counts its rows in 32 bits.
            Self::Uniform { rows, width: 0 } => Offsets::check_rows(*rows).map(|()| raw),
            Self::Uniform { .. } => Ok(raw),
        }
    }
}

impl Rows {
    pub fn raw(&self) -> RawRows {
        let by_row = RawRows { access: Access::ByRow as u32, ..RawRows::default() };
        let strided = |alignment: u64| if alignment.is_multiple_of(16) { Access::Wide } else { Access::Strided } as u32;
        match (self.contiguous(), &self.starts) {
            (Some(base), _) | (_, &Starts::Packed { base }) => {
                RawRows { base, access: strided(base), ..by_row }
            }
            (_, Starts::Table { table, first }) => {
                RawRows { table: table::entry(table, *first), ..by_row }
            }
            (_, &Starts::Pitched { base, pitch_bytes }) => {
                let pitched = RawRows { base, pitch_bytes: pitch_bytes as u64, ..by_row };
                let Shape::Uniform { width: width @ 1.., .. } = self.shape else { return pitched };
                let width_bytes = width * self.element_bytes;
                let Ok(gap_bytes) = u32::try_from(pitch_bytes - width_bytes) else {
                    return pitched;
                };
                RawRows {
                    access: strided(base | (pitch_bytes | width_bytes) as u64),
                    gap_bytes,
                    ..pitched
                }
            }
        }
    }
}
