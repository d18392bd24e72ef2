//! Reading arrays of any depth.

use std::rc::Rc;

use super::built::Built;
use crate::program::builder::{Builder, Extent};
use crate::program::dag::Id;
use crate::program::inputs::RowAt;
use crate::program::walk::Walk;
use crate::{AnyArray, Error, Sequence};

/// An item of some arrays, inside so many of their levels.
#[derive(Clone)]
pub struct Place {
    builder: Rc<Builder>,
    levels: usize,
    item: RowAt,
    /// All the items at that depth that lie within the program's row. None for the row itself.
    among: Option<Extent>,
    /// The innermost row around the item, its span, and the item's position in it.
    within: Option<(RowAt, [Id; 2], Id)>,
}

impl Place {
    /// The program's own row. Records an error unless the arrays fit the program.
    pub fn own_row(builder: &Rc<Builder>, arrays: &[AnyArray]) -> Self {
        for array in arrays {
            let fits = builder.expect_to_fit(&array.innermost_rows(), Some(array.rows()));
            builder.record_error(fits.map_err(|cause| Error::BadInput {
                input: format!("an array of {}", array.type_name()),
                cause: cause.into(),
            }));
        }
        Self {
            builder: builder.clone(),
            levels: 0,
            item: builder.own_row(),
            among: None,
            within: None,
        }
    }

    /// As [`Term::rows`](super::Term::rows).
    pub fn item_of(&self, array: &Rc<AnyArray>) -> Built {
        if self.levels < array.depth() {
            let inner = array.clone();
            return self.sequence(array, move |place| place.item_of(&inner));
        }
        let (builder, dag, dtype) = (&self.builder, &self.builder.dag, array.dtype());
        let value = match self.within {
            Some((row, span, position)) => {
                builder.reader(&array.innermost_rows(), dtype, row, span).at(dag, position)
            }
            None => {
                dag.load(dtype, builder.scalar(array.raw_parts().address), dag.row(), dag.always())
            }
        };
        Built::Value(normalized(builder, array, value))
    }

    /// As [`Term::zipped`](super::Term::zipped).
    pub fn item_of_all(&self, arrays: Rc<[Rc<AnyArray>]>) -> Built {
        if arrays.iter().all(|array| self.levels < array.depth()) {
            let first = arrays[0].clone();
            return self.sequence(&first, move |place| place.item_of_all(arrays.clone()));
        }
        let place = self.clone();
        Built::Record(Rc::new(move |field| place.item_of(&arrays[field])))
    }

    fn sequence(&self, array: &AnyArray, item: impl Fn(&Self) -> Built + 'static) -> Built {
        let (builder, shape, outer) = (&self.builder, array.shape_at(self.levels), self.clone());
        let (span @ [begin, length], among) = match &self.among {
            None => {
                let extent = builder.extent_of(&shape);
                ([extent.begin, extent.length], extent)
            }
            Some(rows) => {
                (builder.span_of(&shape, self.item), builder.elements_within(rows, &shape))
            }
        };
        let walk = Walk::line(builder, length, among.length);
        let at = move |position: &[Id]| {
            let (dag, position) = (&outer.builder.dag, position[0]);
            item(&Self {
                builder: outer.builder.clone(),
                levels: outer.levels + 1,
                item: RowAt {
                    number: dag.add(begin, position),
                    exists: dag.less(position, length),
                },
                among: Some(among.clone()),
                within: Some((outer.item, span, position)),
            })
        };
        Built::Sequence(Sequence::new(walk, Rc::new(at)))
    }
}

/// A mask may hold any bytes, but a condition is 0 or 1.
pub fn normalized(builder: &Builder, array: &AnyArray, value: Id) -> Id {
    let dag = &builder.dag;
    if array.is_mask() { dag.not_equal(value, dag.zero(array.dtype())) } else { value }
}
