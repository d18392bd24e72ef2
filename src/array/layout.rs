//! The three layouts, as types.

/// How an array keeps its rows: [`Ragged`], [`Pitched`] or [`Flat`].
///
/// An operation that keeps the shape gives a result of the same layout.
pub trait Layout: sealed::Layout + Send + Sync + 'static {
    /// The layout of a result whose rows have new lengths: [`Flat`] for a vector, or else [`Ragged`].
    type Resized: Layout;
}

/// The layouts with any number of rows: [`Ragged`] and [`Pitched`].
pub trait TwoDimensional: Layout {}

/// Each row has its own length.
pub enum Ragged {}

/// Rows of one width, a fixed number of bytes apart.
pub enum Pitched {}

/// A single row.
pub enum Flat {}

mod sealed {
    pub trait Layout {
        const NAME: &'static str;
        const PADDED: bool = false;
        const FLAT: bool = false;
    }
}

impl sealed::Layout for Ragged {
    const NAME: &'static str = "Ragged";
}

impl sealed::Layout for Pitched {
    const NAME: &'static str = "Pitched";
    const PADDED: bool = true;
}

impl sealed::Layout for Flat {
    const NAME: &'static str = "Vector";
    const FLAT: bool = true;
}

impl Layout for Ragged {
    type Resized = Self;
}

impl Layout for Pitched {
    type Resized = Ragged;
}

impl Layout for Flat {
    type Resized = Self;
}

impl TwoDimensional for Ragged {}
impl TwoDimensional for Pitched {}
