//! Where each entry belongs, in as few bytes as the matrix's size allows.

use anyhow::Result;

use crate::read::memory;

const MIN_KEY_BYTES: usize = size_of::<u32>();

/// A list of `(row, column)`, from 0. Each is one key, with the row's bits above the column's.
///
/// Two `u32`s would take twice the memory of the `f32` values that they place.
pub struct Cells {
    /// Keys overlap as little-endian `u64`s, so the last is followed by its padding.
    bytes: Vec<u8>,
    len: usize,
    rows: usize,
    pub width: usize,
    /// Whether the finished matrix is to have the column of each value.
    pub keeps_columns: bool,
    column_bits: u32,
    key_bytes: usize,
    key_mask: u64,
}

impl Cells {
    /// The size must be within `MAX_ROWS` and `MAX_COLUMNS`.
    pub fn new(rows: usize, columns: usize, keeps_columns: bool) -> Self {
        let bits = |count: usize| usize::BITS - count.saturating_sub(1).leading_zeros();
        let column_bits = bits(columns);
        let key_bytes = MIN_KEY_BYTES.max((bits(rows) + column_bits).div_ceil(8) as usize);
        let key_mask = u64::MAX >> (64 - 8 * key_bytes);
        Self {
            bytes: Vec::new(),
            len: 0,
            rows,
            width: columns,
            keeps_columns,
            column_bits,
            key_bytes,
            key_mask,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The cell must lie within the matrix.
    #[inline(always)]
    pub fn push(&mut self, row: u32, column: u32) -> Result<()> {
        let key = self.key_of(row, column);
        self.bytes.truncate(self.len * self.key_bytes);
        memory::reserve(&mut self.bytes, 8)?;
        self.bytes.extend_from_slice(&key.to_le_bytes());
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, entry: usize) -> (u32, u32) {
        let key = self.key(entry);
        ((key >> self.column_bits) as u32, (key & !(u64::MAX << self.column_bits)) as u32)
    }

    /// The cell must lie within the matrix.
    #[inline(always)]
    pub fn set(&mut self, entry: usize, row: u32, column: u32) {
        self.set_key(entry, self.key_of(row, column));
    }

    /// Keys are in the order of rows, and within a row of columns.
    #[inline(always)]
    fn key_of(&self, row: u32, column: u32) -> u64 {
        u64::from(row) << self.column_bits | u64::from(column)
    }

    #[inline(always)]
    pub(super) fn key(&self, entry: usize) -> u64 {
        let bytes = self.bytes[entry * self.key_bytes..].first_chunk();
        u64::from_le_bytes(*bytes.expect("the last key is padded")) & self.key_mask
    }

    #[inline(always)]
    pub(super) fn set_key(&mut self, entry: usize, key: u64) {
        // Two halves that overlap. Merging into a whole word would wait for the neighbour's write.
        let bytes = &mut self.bytes[entry * self.key_bytes..][..self.key_bytes];
        let high = self.key_bytes - MIN_KEY_BYTES;
        bytes[..MIN_KEY_BYTES].copy_from_slice(&(key as u32).to_le_bytes());
        bytes[high..].copy_from_slice(&((key >> (8 * high)) as u32).to_le_bytes());
    }
}
