//! Arrays of indices in any layout, and checking them. The twin of `kernels/take/indices.cu`.

use bytemuck::{Pod, Zeroable};

use super::locate::locate;
use crate::device::tuning::THREADS;
use crate::device::{Address, Buffer, Grid, host_slice, kernels, twin};
use crate::rows::{FirstBad, HostRows, IndexType, Integers, RawRows, Rows, Shape};
use crate::{
    ArrayLike, ArrayRef, Device, Element, Error, Index, Layout, RaggedView, Result, VectorView,
};

/// Indices of a type known at run time.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub rows: &'a Rows,
    pub index_type: IndexType,
}

twin! {
    "common/positions.cuh", "Listed";
    /// Zeros stand for no list.
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct RawListed {
        rows: RawRows,
        index_type: IndexType,
    }
}

impl<'a> Listed<'a> {
    pub fn new<I: Index>(indices: &'a ArrayRef<I, impl Layout>) -> Self {
        Self { rows: indices.placement(), index_type: IndexType::of::<I>() }
    }

    pub fn raw(self) -> RawListed {
        RawListed { rows: self.rows.raw(), index_type: self.index_type }
    }

    /// Its shape, as a single row if neither it nor `partner` has gaps. That needs no plan.
    pub fn flattened(self, partner: &Rows) -> Shape {
        let gapless = self.rows.contiguous().and(partner.contiguous()).is_some();
        if gapless { Shape::flat(self.rows.shape.elements()) } else { self.rows.shape.clone() }
    }

    /// The first entry, counted row after row, that is negative or at least `limit`, and is not the
    /// `excused` value. Waits, unless they are known to be below it.
    pub fn first_not_below(self, limit: usize, excused: Option<u64>) -> Result<Option<usize>> {
        if self.rows.known_below(limit) {
            return Ok(None);
        }
        let shape = self.flattened(self.rows);
        let all = Listed { rows: &self.rows.rearranged(shape, self.rows.starts.clone()), ..self };
        let limits = Integers::repeating(&self.rows.device, limit, all.rows.shape.rows());
        all.first_not_within(&limits, excused)
    }

    /// The same with a limit for each row. Waits.
    pub fn first_not_within(
        self,
        limits: &Integers,
        excused: Option<u64>,
    ) -> Result<Option<usize>> {
        let Rows { device, shape, .. } = self.rows;
        assert_eq!(limits.len(), shape.rows());
        if shape.elements() == 0 {
            return Ok(None);
        }
        let Some(gpu) = device.gpu() else {
            let (starts, shape) = (self.rows.host_starts(), shape.on_host());
            return Ok((0..shape.rows()).find_map(|row| {
                let (length, limit) = (shape.length_of(row), limits.on_host(row));
                // SAFETY: this is one of the rows, which are borrowed and hold integers of that type.
                let list =
                    unsafe { host_slice(starts.start_of(row), length * self.index_type.bytes()) };
                let mut indices = (0..length).map(|at| self.index_type.read(list, at) as u64);
                let at = indices.position(|index| index >= limit && Some(index) != excused)?;
                Some(shape.begin_of(row) + at)
            }));
        };
        let (first_bad, grid) = (FirstBad::new(device)?, Grid::striding(shape.elements(), THREADS));
        let (excusing, excused) = (u64::from(excused.is_some()), excused.unwrap_or(0));
        let arguments =
            (shape.planned(gpu)?, self.raw(), limits.raw(), excusing, excused, first_bad.address());
        // SAFETY: the kernel takes these arguments, and only reads the indices and each row's limit.
        unsafe { gpu.launch(kernels::indices::check_indices, grid, arguments)? };
        first_bad.read()
    }

    /// An entry's row, and its value as the user wrote it, for an error message. Waits many times.
    pub fn fetch(self, entry: usize) -> Result<(usize, i128)> {
        let (row, position) = locate(&self.rows.shape, entry)?;
        let Rows { device, starts, element_bytes, .. } =
            self.rows.part_of_row(row, position..=position)?;
        // SAFETY: these are the bytes of one index, which is borrowed.
        let bytes = unsafe {
            VectorView::from_rows(Rows::new(&device, Shape::flat(element_bytes), starts, 1))
        };
        Ok((row, self.index_type.read(&bytes.to_vec()?, 0)))
    }

    /// Fails unless each is a row of a matrix that has `rows`. Waits, unless that is known.
    pub fn expect_bags_of(
        self,
        rows: usize,
        padding: Option<u64>,
        call: &'static str,
    ) -> Result<()> {
        self.checked(rows, padding, call, |_, bag, row| Error::BagOutOfRange { bag, row, rows })
    }

    /// The same for the columns of a pattern.
    pub fn expect_columns(self, columns: usize, call: &'static str) -> Result<()> {
        self.checked(columns, None, call, |_, row, column| Error::ColumnOutOfRange {
            row,
            column,
            columns,
        })
    }

    /// The same for indices into anything.
    pub fn expect_below(self, len: usize, call: &'static str) -> Result<()> {
        self.checked(len, None, call, |entry, _, index| Error::IndexOutOfRange {
            entry,
            index,
            len,
        })
    }

    /// `error` takes the first bad entry, its row and its value.
    fn checked(
        self,
        limit: usize,
        excused: Option<u64>,
        call: &'static str,
        error: impl FnOnce(usize, usize, i128) -> Error,
    ) -> Result<()> {
        if !self.rows.known_below(limit) {
            self.rows.device.refuse_in_graph(call)?;
        }
        let Some(entry) = self.first_not_below(limit, excused)? else { return Ok(()) };
        let (row, index) = self.fetch(entry)?;
        Err(error(entry, row, index))
    }
}

/// Gives none if all are empty, since there can be any number of those.
pub fn each_row<I: Index>(indices: HostRows<'_, I>) -> impl Iterator<Item = &[I]> {
    let rows = if indices.shape().is_empty() { 0 } else { indices.shape().rows() };
    (0..rows).map(move |row| indices.row(row))
}

/// A negative index wraps to one that no array has.
#[inline]
pub fn unsigned(index: impl Index) -> usize {
    index.widen() as usize
}

/// Refuses a call in a graph, unless its indices are on the device and `are_known` to be in range.
pub fn refuse_unchecked<I: Index, L: Layout>(
    device: &Device,
    indices: &(impl ArrayLike<I, L> + ?Sized),
    are_known: impl FnOnce(&Rows) -> bool,
    call: &'static str,
) -> Result<()> {
    match indices.array() {
        Some(indices) if are_known(indices.placement()) => Ok(()),
        _ => device.refuse_in_graph(call),
    }
}

/// Some numbers one after the other: where they are, unless there are gaps between them.
pub struct Gapless<'a> {
    rows: &'a Rows,
    copy: Option<Buffer>,
}

impl<'a> Gapless<'a> {
    /// Each of the rows' elements takes 1, 2, 4 or 8 bytes.
    pub fn new(rows: &'a Rows) -> Result<Self> {
        fn flatten<W: Element>(rows: &Rows) -> Result<Buffer> {
            // SAFETY: the rows are borrowed, and a `W` is any value of its size.
            Ok(unsafe { RaggedView::<W>::from_rows(rows.clone()) }.flatten()?.into_buffer())
        }
        let copy = match rows.element_bytes {
            _ if rows.contiguous().is_some() => None,
            1 => Some(flatten::<u8>(rows)?),
            2 => Some(flatten::<u16>(rows)?),
            4 => Some(flatten::<u32>(rows)?),
            _ => Some(flatten::<u64>(rows)?),
        };
        Ok(Self { rows, copy })
    }

    pub fn address(&self) -> Address {
        self.copy
            .as_ref()
            .map(Buffer::address)
            .or(self.rows.contiguous())
            .expect("it is one of the two")
    }

    pub fn integers(&self, index_type: IndexType) -> Integers<'_> {
        assert_eq!(index_type.bytes(), self.rows.element_bytes);
        // SAFETY: they lie there while this is borrowed, and any bits of their size are an integer.
        unsafe {
            Integers::at(&self.rows.device, self.address(), self.rows.shape.elements(), index_type)
        }
    }
}
