//! The layout benchmark: which way of storing and visiting rows is fastest for some data.
//!
//! ```
//! use serrate::layouts::{Bench, Dataset, Op, Pattern, Shape, Storage};
//!
//! let data = Dataset::generate(Shape::Short, 10_000)?;
//! let bench = Bench::new(&serrate::Device::best()?, &data)?;
//! let results = bench.run(Storage::Ragged, &[Op::Sum], &[Pattern::Balanced], |_| ())?;
//! assert!(results[0].outcome.is_ok());
//! # Ok::<(), serrate::Error>(())
//! ```

mod advice;
mod arrange;
mod bench;
mod cases;
mod dataset;
mod expected;
mod limits;
mod ops;
mod patterns;
mod shapes;
mod stored;
mod trial;
mod verdict;
mod walk;

pub use advice::Advice;
pub use bench::{Bench, Measurement, Timing};
pub use cases::{Op, Pattern, Skipped, Storage, UnknownName};
pub use dataset::Dataset;
pub use limits::Limits;
pub use shapes::Shape;
pub use stored::{Footprint, Stored};
pub use trial::Trial;
pub use verdict::Verdict;
