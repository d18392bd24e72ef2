//! A rectangle, as kernels take it. The twin of `kernels/vectors/matrix.cuh`.

use bytemuck::{Pod, Zeroable};

use crate::device::{Address, Kernel, Word, twin};
use crate::rows::{Rows, Starts};
use crate::{Error, Result};

twin! {
    "vectors/matrix.cuh", "Matrix<u32>";
    /// Zeros stand for none.
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct Matrix {
        pub base: Address,
        pub pitch_bytes: usize,
    }
}

impl Matrix {
    /// Of a rectangle or a vector.
    pub fn of(rows: &Rows) -> Self {
        match rows.starts {
            Starts::Pitched { base, pitch_bytes } => Self { base, pitch_bytes },
            Starts::Packed { base } => Self { base, pitch_bytes: 0 },
            Starts::Table { .. } => unreachable!("only ragged rows have a table"),
        }
    }

    /// Without the first `bytes` of each row.
    pub fn skipping(self, bytes: usize) -> Self {
        Self { base: if self.base == 0 { 0 } else { self.base + bytes as Address }, ..self }
    }

    /// Whether every row starts on a multiple of so many bytes.
    pub fn is_aligned(self, bytes: usize) -> bool {
        (self.base as usize | self.pitch_bytes).is_multiple_of(bytes)
    }

    /// Some kernels step from row to row in 32 bits.
    pub fn expect_near_rows(self) -> Result<()> {
        u32::try_from(self.pitch_bytes).map(drop).map_err(|_| Error::TooLarge)
    }

    /// The columns that a thread takes, where each row is cut into parts of `part_width`: those of the
    /// widest access, of half that, or else one.
    pub fn pack_columns<T>(self, part_width: usize) -> usize {
        let word = Word::dividing(
            self.base as usize | self.pitch_bytes | (part_width * size_of::<T>()),
            Word::WIDEST_BYTES,
        );
        if word.bytes >= Word::WIDEST_BYTES / 2 { word.bytes / size_of::<T>() } else { 1 }
    }

    /// Whether a thread can move each part of a row that takes `part_bytes` by the widest accesses.
    pub fn has_packs(self, part_bytes: usize) -> bool {
        self.is_aligned(Word::WIDEST_BYTES) && part_bytes.is_multiple_of(Word::WIDEST_BYTES)
    }
}

/// Of three kernels, the one whose threads take as many columns as [`Matrix::pack_columns`] gave.
pub fn by_access<T>([widest, half, single]: [Kernel; 3], columns: usize) -> Kernel {
    match Word::WIDEST_BYTES / (columns * size_of::<T>()) {
        1 => widest,
        2 if columns > 1 => half,
        _ => single,
    }
}
