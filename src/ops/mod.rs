//! Arithmetic on rows: a folder for each family, which shares one traversal per device.

mod board;
mod checked;
mod dispatch;
mod elementwise;
mod filter;
mod group;
mod listed;
mod locate;
mod normalize;
pub(crate) mod number;
mod order;
mod pool;
mod position;
mod reduce;
mod reshape;
mod scaled;
mod scan;
mod scratch;
mod selection;
mod simd;
mod sparse;
mod take;
mod totals;
mod transpose;
mod vectors;

pub use checked::CheckedIndices;
pub(crate) use dispatch::{with_type, with_word};
pub use elementwise::{Function, Operand, PerColumn, PerRow};
pub(crate) use elementwise::{Input, Step};
pub use group::Grouping;
pub use number::{Float, Integer, Number};
pub(crate) use number::{bits_of, cast, extreme, is_nan};
pub use order::{Order, Side};
pub use position::Position;
#[cfg(feature = "nvrtc")]
pub(crate) use reduce::cuda::{edges, join_launches, tile_grid};
pub(crate) use reshape::Picks;
pub(crate) use scaled::Scaled;
pub use selection::Selection;
pub use sparse::SparseMatrix;
pub(crate) use totals::Total;
pub use totals::WrappingTotals;
#[cfg(feature = "sprs")]
pub(crate) use totals::sum_in_own_type;
pub use vectors::{Bags, TransposedPattern};
