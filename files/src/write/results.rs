//! A column on the host that may have nulls, as an operation on rows gives.

use crate::Values;

/// What an operation gave for some rows.
#[derive(Clone, Debug)]
pub struct Results {
    /// One for each row, or as many as the lists hold.
    pub values: Values,
    /// How they belong to the rows.
    pub shape: Shape,
}

/// How values belong to rows. Offsets start at 0, and there is one more than there are rows.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A value for each row.
    Numbers,
    /// The same, but a row that these offsets show to be empty has a null in its place.
    UnlessEmpty(Vec<usize>),
    /// The same, where the values are positions, with -1 under each null.
    Positions(Vec<usize>),
    /// A list for each row, with these offsets.
    Lists(Vec<usize>),
}

impl Shape {
    pub(super) fn is_null(&self, row: usize) -> bool {
        match self {
            Self::UnlessEmpty(offsets) | Self::Positions(offsets) => {
                offsets[row] == offsets[row + 1]
            }
            Self::Numbers | Self::Lists(_) => false,
        }
    }
}
