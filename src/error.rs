//! What can go wrong, with the numbers that show why.

use std::ops::Range;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its inputs are as they were.
///
/// A later release may add variants, and fields to any variant that has some, so match with `..`:
///
/// ```
/// # use serrate::*;
/// let error = Offsets::new(&Device::cpu(), &[0, 5, 3]).unwrap_err();
/// assert!(matches!(error, Error::BackwardRow { row: 1, .. }));
/// assert_eq!(error.to_string(), "row 1 would run backwards, from offset 5 to 3");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("this program was built without serrate's `cuda` feature")]
    CudaDisabled,

    #[error("a GPU needs the NVIDIA driver, version 550 or later, which did not open: {cause}")]
    #[non_exhaustive]
    NoDriver { cause: String },

    #[error(
        "there is no GPU {ordinal}: the driver reports {count}, numbered from 0. See nvidia-smi and CUDA_VISIBLE_DEVICES"
    )]
    #[non_exhaustive]
    NoSuchGpu { ordinal: usize, count: usize },

    #[error("GPU {ordinal} lacks {lacks}, which serrate needs: use another GPU, or the CPU")]
    #[non_exhaustive]
    UnsupportedGpu { ordinal: usize, lacks: &'static str },

    #[error(
        "this process was forked after CUDA started, and so cannot use a GPU: spawn it instead, or use the CPU"
    )]
    Forked,

    #[error("{call} failed with CUDA error {code}: {meaning}")]
    #[non_exhaustive]
    Driver { call: &'static str, code: u32, meaning: String },

    #[error("{device} has no room for {bytes} bytes")]
    #[non_exhaustive]
    OutOfMemory { device: String, bytes: usize },

    #[error("the array would be larger than any memory: its size does not fit 63 bits")]
    TooLarge,

    #[error("{rows} rows are more than the limit of {limit}")]
    #[non_exhaustive]
    TooManyRows { rows: usize, limit: usize },

    #[error("one array is on {expected} and the other on {found}")]
    #[non_exhaustive]
    DeviceMismatch { expected: String, found: String },

    #[error("{from} and {to} are not streams of one GPU, so this takes a copy: use `to_device`")]
    #[non_exhaustive]
    NotSiblings { from: String, to: String },

    #[error("the {what} is {value}, but these elements need a multiple of {alignment} bytes")]
    #[non_exhaustive]
    Misaligned { what: &'static str, value: u64, alignment: usize },

    #[error("address {address:#x} is not in the memory of {device}, or is of another context")]
    #[non_exhaustive]
    NotDeviceMemory { address: u64, device: String },

    #[error("{bytes} bytes are needed at {address:#x}, but its allocation ends after {available}")]
    #[non_exhaustive]
    PastAllocation { address: u64, bytes: usize, available: usize },

    #[error(
        "a budget of {budget_bytes} bytes has no room for another {bytes}: raise it, or cut smaller batches"
    )]
    #[non_exhaustive]
    OverBudget { bytes: usize, budget_bytes: usize },

    #[error(
        "row {row} alone takes {bytes} bytes, for which a budget of {budget_bytes} has no room"
    )]
    #[non_exhaustive]
    RowOverBudget { row: usize, bytes: usize, budget_bytes: usize },

    #[error("a graph cannot hold {what}: do that before the capture, or between replays")]
    #[non_exhaustive]
    NotInGraph { what: &'static str },

    #[error("an array or a device handle of the graph's outlived its capture")]
    OutlivesCapture,

    #[error("the system would not start a thread: {reason}")]
    #[non_exhaustive]
    NoThread { reason: String },

    #[error("offsets must hold at least one entry, the zero that they start with")]
    NoOffsets,

    #[error("offsets must start at 0, not at {first}")]
    #[non_exhaustive]
    FirstOffset { first: i128 },

    #[error("row {row} would run backwards, from offset {start} to {end}")]
    #[non_exhaustive]
    BackwardRow { row: usize, start: i128, end: i128 },

    #[error("row {row} is null")]
    #[non_exhaustive]
    NullRow { row: usize },

    #[error("row {row} has a null at position {position}")]
    #[non_exhaustive]
    NullItem { row: usize, position: usize },

    #[error("expected a list of {expected}, found {found}")]
    #[non_exhaustive]
    ListType { expected: String, found: String },

    #[error("{elements} elements are more than the {limit} that this kind of list can count")]
    #[non_exhaustive]
    ListTooLong { elements: usize, limit: usize },

    #[error("expected one column named {name:?}, found {found}")]
    #[non_exhaustive]
    ColumnName { name: String, found: usize },

    #[error("there is no column {name:?}{}", if nearest.is_empty() { String::new() } else { format!(": the nearest are {nearest:?}") })]
    #[non_exhaustive]
    NoSuchColumn { name: String, nearest: Vec<String> },

    #[error("column {name:?}: {cause}")]
    #[non_exhaustive]
    InColumn { name: String, cause: Box<Error> },

    #[error(
        "{name:?} has nulls to drop, but {other:?} of the same struct has other lengths, and so cannot be kept in step. Read them apart, or fill the nulls"
    )]
    #[non_exhaustive]
    NotAligned { name: String, other: String },

    #[error("the structs around {name:?} must end at its dots, in order, and be at most 256")]
    #[non_exhaustive]
    BadStructs { name: String },

    #[error("expected items of {expected}, found {found}")]
    #[non_exhaustive]
    ItemType { expected: String, found: String },

    #[error("{function} is not defined on ({operands})")]
    #[non_exhaustive]
    BadOperands { function: String, operands: String },

    #[error("a null cannot be filled with {fill}, which is not a value of {dtype}")]
    #[non_exhaustive]
    BadFill { fill: String, dtype: &'static str },

    #[error("batch {batch} could not be read: {cause}")]
    #[non_exhaustive]
    BatchFailed { batch: usize, cause: String },

    #[error("row {row} cannot have length {length}")]
    #[non_exhaustive]
    BadLength { row: usize, length: i128 },

    #[error("row ids must not decrease, but entry {entry} is {row} after {previous}")]
    #[non_exhaustive]
    UnsortedRowIds { entry: usize, row: usize, previous: usize },

    #[error("expected {expected} values, found {found}")]
    #[non_exhaustive]
    ValueCount { expected: usize, found: usize },

    #[error("expected {expected} rows, found {found}{}", advice.map_or(String::new(), |advice| format!(": {advice}")))]
    #[non_exhaustive]
    RowCount { expected: usize, found: usize, advice: Option<&'static str> },

    #[error("expected {expected} elements in row {row}, found {found}")]
    #[non_exhaustive]
    RowLength { row: usize, expected: usize, found: usize },

    #[error("there is no row {row}: the array has {rows}")]
    #[non_exhaustive]
    RowOutOfRange { row: i128, rows: usize },

    #[error("row {row} has no position {position}: its length is {length}")]
    #[non_exhaustive]
    PositionOutOfRange { row: usize, position: i128, length: usize },

    #[error("the range {start}..{end} does not lie within {len} {of}")]
    #[non_exhaustive]
    RangeOutOfBounds { start: usize, end: usize, len: usize, of: &'static str },

    #[error(
        "row {row} would take {length} elements from position {start}, where there are {available}"
    )]
    #[non_exhaustive]
    SpanOutOfRange { row: usize, start: i128, length: i128, available: usize },

    #[error("entry {entry} is {index}, which is not an index below {len}")]
    #[non_exhaustive]
    IndexOutOfRange { entry: usize, index: i128, len: usize },

    #[error("row {row} names column {column}, but there are {columns}")]
    #[non_exhaustive]
    ColumnOutOfRange { row: usize, column: i128, columns: usize },

    #[error("{index} does not fit the index type {index_type}")]
    #[non_exhaustive]
    IndexTooLarge { index: usize, index_type: &'static str },

    #[error("there is no element type {name:?}: the types are {known}")]
    #[non_exhaustive]
    NoSuchDType { name: String, known: String },

    #[error(
        "the total of row {row}{} does not fit {dtype}. Cast to a float first, or go through `wrapping()`",
        column.map_or(String::new(), |column| format!(" of the result, in column {column},"))
    )]
    #[non_exhaustive]
    Overflow { row: usize, column: Option<usize>, dtype: &'static str },

    #[error(
        "{} of row {row} would be divided by zero",
        position.map_or("a value".into(), |position| format!("position {position}"))
    )]
    #[non_exhaustive]
    DivisionByZero { row: usize, position: Option<usize> },

    #[error("{input} does not suit its program: {cause}")]
    #[non_exhaustive]
    BadInput { input: String, cause: Box<Error> },

    #[error("the program cannot run: {reason}")]
    #[non_exhaustive]
    BadProgram { reason: &'static str },

    #[error("row {row} gives {input} an index that is out of range")]
    #[non_exhaustive]
    OutOfRangeInProgram { row: usize, input: String },

    #[error("these bins cannot be used: {reason}")]
    #[non_exhaustive]
    BadBins { reason: &'static str },

    #[error("a quantile must be from 0 to 1, not {quantile}")]
    #[non_exhaustive]
    BadQuantile { quantile: String },

    #[error("bag {bag} names row {row}, but the array has {rows}")]
    #[non_exhaustive]
    BagOutOfRange { bag: usize, row: i128, rows: usize },

    #[error("{heads} heads cannot share a width of {width} equally")]
    #[non_exhaustive]
    HeadCount { heads: usize, width: usize },

    #[error("a pitch of {pitch_elements} elements is less than the width, {width}")]
    #[non_exhaustive]
    PitchTooSmall { pitch_elements: usize, width: usize },

    #[error("CUDA kernels and cust buffers need a GPU, but this is the CPU device")]
    NeedsGpu,

    #[error("Rust closures reach only containers on the CPU device, but this is on {device}")]
    #[non_exhaustive]
    NeedsCpu { device: String },

    #[error(
        "compiling CUDA source needs NVRTC 11.8 or later, and none suits: {cause}. It comes with \
         the CUDA toolkit, with conda-forge's `cuda-nvrtc` and with pip's `nvidia-cuda-nvrtc-cu12`. Add its \
         folder to LD_LIBRARY_PATH"
    )]
    #[non_exhaustive]
    NoNvrtc { cause: String },

    #[error("the kernels did not compile:\n{log}")]
    #[non_exhaustive]
    Compile { log: String },

    #[error(
        "there is no kernel `{name}` among {known:?}. One keeps its name only if it is extern \"C\""
    )]
    #[non_exhaustive]
    NoSuchKernel { name: String, known: Vec<String> },

    #[error("`{kernel}` takes {expected} arguments, not {found}")]
    #[non_exhaustive]
    ArgumentCount { kernel: String, expected: usize, found: usize },

    #[error(
        "argument {argument} of `{kernel}`, counting from 0, must take {expected_bytes} bytes, but \
         is a `{found}` of {found_bytes}"
    )]
    #[non_exhaustive]
    ArgumentSize {
        kernel: String,
        argument: usize,
        expected_bytes: usize,
        found: &'static str,
        found_bytes: usize,
    },

    #[error(
        "no GPU can launch {blocks:?} blocks of {threads:?} threads: the limits are \
         [2147483647, 65535, 65535] blocks, and 1 to 1024 threads with at most 64 along z"
    )]
    #[non_exhaustive]
    BadGrid { blocks: [usize; 3], threads: [usize; 3] },

    #[error("`{kernel}` used row {row}, but the rows are {rows:?}")]
    #[non_exhaustive]
    RowInKernel { kernel: String, row: i64, rows: Range<usize> },

    #[error("`{kernel}` used position {position} of row {row}, whose positions are {positions:?}")]
    #[non_exhaustive]
    PositionInKernel { kernel: String, row: i64, position: i64, positions: Range<usize> },

    #[error(
        "{refused} elements were refused for lack of room. Launch through `grow_until_it_fits`, or \
         call `dismiss_refusals` to go on without them"
    )]
    #[non_exhaustive]
    Refused { refused: usize },

    #[error("an arena cannot hold {capacity} elements: 32-bit indices reach only {limit}")]
    #[non_exhaustive]
    ArenaTooLarge { capacity: usize, limit: usize },

    #[error("the closure must return an aligned field of the struct that it is given")]
    NotAField,

    #[error("the field at byte {offset} of the struct has no pool of this type")]
    #[non_exhaustive]
    NoPool { offset: usize },

    #[error("{case} gave a wrong result: {detail}")]
    #[non_exhaustive]
    WrongResult { case: String, detail: String },
}

impl Error {
    pub(crate) fn in_column(name: &str, cause: Self) -> Self {
        match cause {
            // Those are no column's fault, and callers match on them.
            Self::OutOfMemory { .. }
            | Self::OverBudget { .. }
            | Self::Driver { .. }
            | Self::NotInGraph { .. } => cause,
            _ => Self::InColumn { name: name.into(), cause: cause.into() },
        }
    }
}

/// Fails with the given variant unless two counts agree.
macro_rules! expect_count {
    (RowCount, $expected:expr, $found:expr) => {
        $crate::error::expect_count!(RowCount { advice: None }, $expected, $found)
    };
    ($variant:ident $({ $($rest:tt)* })?, $expected:expr, $found:expr) => {
        match ($expected, $found) {
            (expected, found) if expected == found => Ok(()),
            (expected, found) => Err($crate::Error::$variant { expected, found, $($($rest)*)? }),
        }
    };
}
pub(crate) use expect_count;

/// `a * b`, if an allocation could be that large.
pub(crate) fn checked_size(a: usize, b: usize) -> Result<usize> {
    a.checked_mul(b).filter(|&size| isize::try_from(size).is_ok()).ok_or(Error::TooLarge)
}
