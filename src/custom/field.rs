//! One part of every element of a vector, as a column.

use crate::device::Address;
use crate::rows::{Rows, Shape, Starts};
use crate::{Element, PitchedView, PitchedViewMut, VectorRef};

impl<S: Element> VectorRef<S> {
    /// The `F` that lies `offset` bytes into each element.
    pub(super) fn field<F: Element>(&self, offset: usize) -> PitchedView<'_, F> {
        // SAFETY: `column` checks that the fields lie within our own elements.
        unsafe { self.lend(self.column::<F>(offset)) }
    }

    pub(super) fn field_mut<F: Element>(&mut self, offset: usize) -> PitchedViewMut<'_, F> {
        // SAFETY: the fields lie within our own elements, which are borrowed exclusively.
        unsafe { PitchedViewMut::from_rows(self.column::<F>(offset)) }
    }

    fn column<F: Element>(&self, offset: usize) -> Rows {
        assert!(has_field::<S, F>(offset));
        let base = self.address() + offset as Address;
        let starts = Starts::Pitched { base, pitch_bytes: size_of::<S>() };
        let shape = Shape::Uniform { rows: self.len(), width: 1 };
        Rows::new(self.device(), shape, starts, size_of::<F>())
    }
}

/// Whether an `F` at `offset` lies within an `S`, on a multiple of its size in any array of them.
pub fn has_field<S, F>(offset: usize) -> bool {
    offset < size_of::<S>()
        && offset.is_multiple_of(size_of::<F>())
        && size_of::<S>().is_multiple_of(size_of::<F>())
}
