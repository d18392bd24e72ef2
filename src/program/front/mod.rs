//! The types that users write programs with.

mod choice;
mod columns;
mod expr;
mod functions;
mod inputs;
mod maybe;
mod random;
mod reductions;
mod results;
mod sequence;
mod totals;

pub use choice::Choice;
pub use columns::{Columns, Input};
pub use expr::{Expr, IntoExpr, Value};
pub use inputs::Lookup;
pub use maybe::Maybe;
pub use results::Results;
pub(super) use results::sealed::{Ask, Deferred};
pub use sequence::Sequence;
