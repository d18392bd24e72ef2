//! Where the rows of a program's inputs lie, as nodes.

use super::builder::{Builder, Extent};
use super::dag::{Dag, Id, Op};
use crate::device::Address;
use crate::error::expect_count;
use crate::ops::Function;
use crate::rows::{Rows, Shape, Starts};
use crate::{DType, Result};

impl Builder {
    /// Fails unless an input is on the program's device and, if it has `rows`, has as many as the
    /// others.
    pub(super) fn expect_to_fit(&self, array: &Rows, rows: Option<usize>) -> Result<()> {
        self.device.expect_same(&array.device)?;
        self.rows.set(self.rows.get().or(rows));
        self.rows.get().zip(rows).map_or(Ok(()), |(ours, its)| expect_count!(RowCount, ours, its))
    }

    pub fn extent_of(&self, shape: &Shape) -> Extent {
        let [begin, length] = self.span_of(shape, self.own_row());
        let extent = Extent { begin, length, longest: shape.longest(), shape: Some(shape.clone()) };
        if self.extent_with(length).is_none() {
            self.extents.borrow_mut().push(extent.clone());
        }
        extent
    }

    pub fn extent_with(&self, length: Id) -> Option<Extent> {
        self.extents.borrow().iter().find(|extent| extent.length == length).cloned()
    }

    /// A row's first element and its length, by the offsets at an address.
    pub fn span_from(&self, offsets: Id) -> [Id; 2] {
        self.span_at(offsets, self.own_row())
    }

    fn span_at(&self, offsets: Id, RowAt { number, exists }: RowAt) -> [Id; 2] {
        let dag = &self.dag;
        let bound = |row| dag.load(DType::U64, offsets, row, exists);
        let (begin, end) = (bound(number), bound(dag.add(number, dag.u64(1))));
        [begin, dag.sub(end, begin)]
    }

    pub fn own_row(&self) -> RowAt {
        RowAt { number: self.dag.row(), exists: self.dag.always() }
    }

    /// The first element and the length of a row of a shape. One that does not exist is empty.
    pub fn span_of(&self, shape: &Shape, row: RowAt) -> [Id; 2] {
        match shape {
            Shape::Ragged(offsets) => self.span_at(self.scalar(offsets.bounds().address()), row),
            &Shape::Uniform { width, .. } => {
                let (dag, width) = (&self.dag, self.scalar(width as u64));
                [dag.mul(row.number, width), dag.select(row.exists, width, dag.u64(0))]
            }
        }
    }

    /// A reader of a row that has this span. It gives zero past the row's end.
    pub(super) fn reader(
        &self,
        array: &Rows,
        dtype: DType,
        row: RowAt,
        [begin, length]: [Id; 2],
    ) -> Reader {
        let dag = &self.dag;
        let (base, first): (Address, Id) = match (array.contiguous(), &array.starts) {
            (Some(base), _) | (_, &Starts::Packed { base }) => (base, begin),
            (_, &Starts::Pitched { base, pitch_bytes }) => {
                (base, dag.mul(row.number, self.scalar((pitch_bytes / dtype.bytes()) as u64)))
            }
            (_, Starts::Table { table, first }) => {
                let table = self.scalar(table.address() + (first * size_of::<Address>()) as u64);
                let start = dag.load(DType::U64, table, row.number, row.exists);
                (0, dag.shr(start, dag.u64(dtype.bytes().ilog2().into())))
            }
        };
        Reader { dtype, base: self.scalar(base), first, length }
    }

    /// The elements of all the inner rows that each row has. Their number is a bound for loops over any
    /// of those rows.
    pub fn elements_within(&self, outer: &Extent, inner: &Shape) -> Extent {
        let dag = &self.dag;
        let start_of = |number| match inner {
            Shape::Ragged(offsets) => {
                dag.load(DType::U64, self.scalar(offsets.bounds().address()), number, dag.always())
            }
            &Shape::Uniform { width, .. } => dag.mul(number, self.scalar(width as u64)),
        };
        let begin = start_of(outer.begin);
        let length = dag.sub(start_of(dag.add(outer.begin, outer.length)), begin);
        let longest = outer.longest.saturating_mul(inner.longest()).min(inner.elements());
        self.inner_bounds.borrow_mut().insert(length, [longest, inner.elements()]);
        Extent { begin, length, longest, shape: Some(inner.clone()) }
    }

    /// The greatest value of a loop's bound in any row, and a bound on its sum over all rows.
    pub fn size_bounds(&self, bound: Id) -> [u128; 2] {
        if let Some(Extent { longest, shape, .. }) = self.extent_with(bound) {
            return [longest, shape.map_or(0, |shape| shape.elements())].map(|size| size as u128);
        }
        if let Some(sizes) = self.inner_bounds.borrow().get(&bound) {
            return sizes.map(|size| size as u128);
        }
        let Op::Apply(function, [a, b, _]) = self.dag.op(bound) else { return [0, 0] };
        let ([a, all_a], [b, all_b]) = (self.size_bounds(a), self.size_bounds(b));
        match function {
            Function::Mul => [a.saturating_mul(b), all_a.saturating_mul(b)],
            Function::Maximum => [a.max(b), all_a.saturating_add(all_b)],
            _ => [a.saturating_add(b), all_a.saturating_add(all_b)],
        }
    }
}

/// A row of an input: the program's own, or one that lies within that.
#[derive(Clone, Copy)]
pub struct RowAt {
    pub number: Id,
    pub exists: Id,
}

#[derive(Clone, Copy)]
pub struct Reader {
    pub dtype: DType,
    pub base: Id,
    /// The number of the row's first element, counted from `base`.
    pub first: Id,
    pub length: Id,
}

impl Reader {
    pub fn at(self, dag: &Dag, position: Id) -> Id {
        let (at, valid) = (dag.add(self.first, position), dag.less(position, self.length));
        dag.load(self.dtype, self.base, at, valid)
    }
}
