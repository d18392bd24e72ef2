//! What can go wrong, with the numbers that show why.

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its inputs are as they were.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("this program was built without serrate's `cuda` feature")]
    CudaDisabled,

    #[error("there is no GPU {ordinal}: the driver reports {count}")]
    NoSuchGpu { ordinal: usize, count: usize },

    #[error("{call} failed with CUDA error {code}: {meaning}")]
    #[non_exhaustive]
    Driver { call: &'static str, code: u32, meaning: String },

    #[error("{device} has no room for {bytes} bytes")]
    #[non_exhaustive]
    OutOfMemory { device: String, bytes: usize },

    #[error("the array would be larger than any memory: its size does not fit 63 bits")]
    TooLarge,

    #[error("{rows} rows are more than the limit of {limit}")]
    TooManyRows { rows: usize, limit: usize },

    #[error("one array is on {expected} and the other on {found}")]
    DeviceMismatch { expected: String, found: String },

    #[error("offsets must hold at least one entry, the zero that they start with")]
    NoOffsets,

    #[error("offsets must start at 0, not at {first}")]
    FirstOffset { first: i128 },

    #[error("row {row} would run backwards, from offset {start} to {end}")]
    BackwardRow { row: usize, start: i128, end: i128 },

    #[error("row {row} cannot have length {length}")]
    BadLength { row: usize, length: i128 },

    #[error("row ids must not decrease, but entry {entry} is {row} after {previous}")]
    UnsortedRowIds { entry: usize, row: usize, previous: usize },

    #[error("expected {expected} values, found {found}")]
    ValueCount { expected: usize, found: usize },

    #[error("expected {expected} rows, found {found}")]
    RowCount { expected: usize, found: usize },

    #[error("expected {expected} elements in row {row}, found {found}")]
    RowLength { row: usize, expected: usize, found: usize },

    #[error("there is no row {row}: the array has {rows}")]
    RowOutOfRange { row: i128, rows: usize },

    #[error("row {row} has no position {position}: its length is {length}")]
    PositionOutOfRange { row: usize, position: i128, length: usize },

    #[error("the range {start}..{end} does not lie within {len} {of}")]
    RangeOutOfBounds { start: usize, end: usize, len: usize, of: &'static str },

    #[error(
        "row {row} would take {length} elements from position {start}, where there are {available}"
    )]
    SpanOutOfRange { row: usize, start: i128, length: i128, available: usize },

    #[error("entry {entry} is {index}, which is not an index below {len}")]
    IndexOutOfRange { entry: usize, index: i128, len: usize },

    #[error("row {row} names column {column}, but there are {columns}")]
    ColumnOutOfRange { row: usize, column: i128, columns: usize },

    #[error("{index} does not fit the index type {index_type}")]
    #[non_exhaustive]
    IndexTooLarge { index: usize, index_type: &'static str },

    #[error("a quantile must be from 0 to 1, not {quantile}")]
    #[non_exhaustive]
    BadQuantile { quantile: String },

    #[error("bag {bag} names row {row}, but the array has {rows}")]
    BagOutOfRange { bag: usize, row: i128, rows: usize },

    #[error("a pitch of {pitch_elements} elements is less than the width, {width}")]
    PitchTooSmall { pitch_elements: usize, width: usize },

    #[error("{case} gave a wrong result: {detail}")]
    #[non_exhaustive]
    WrongResult { case: String, detail: String },
}

/// Fails with the given variant unless two counts agree.
macro_rules! expect_count {
    ($variant:ident, $expected:expr, $found:expr) => {
        match ($expected, $found) {
            (expected, found) if expected == found => Ok(()),
            (expected, found) => Err($crate::Error::$variant { expected, found }),
        }
    };
}
pub(crate) use expect_count;

/// `a * b`, if an allocation could be that large.
pub(crate) fn checked_size(a: usize, b: usize) -> Result<usize> {
    a.checked_mul(b).filter(|&size| isize::try_from(size).is_ok()).ok_or(Error::TooLarge)
}
