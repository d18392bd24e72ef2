//! The readers as a libFuzzer target. `scripts/fuzz` builds and runs it.
#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, slice};

use serrate::DType;
use serrate::bytemuck::cast_slice;
use serrate_files::{DecimalMark, HostRows, Nulls, Reader, Thousands, Values, with_values};

/// Where each input is put. Its extension picks the format.
static FILE: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("FUZZ_FILE").expect("scripts/fuzz sets it").into());

/// # Safety
/// `data` starts `len` bytes.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, len: usize) -> i32 {
    // SAFETY: the caller's promise.
    let input = unsafe { slice::from_raw_parts(data, len) };
    if let Some((&flags, contents)) = input.split_first() {
        check(flags, contents);
    }
    0
}

/// Any error is a fair answer. A panic is not, and nor are rows that do not add up.
fn check(flags: u8, contents: &[u8]) {
    fs::write(&*FILE, contents).unwrap();
    let (reader, column) = reader(flags >> 3);
    let read = |dtype| reader.clone().dtype(dtype).rows(column);
    let dtype = usize::from(flags & 7).checked_sub(1).map(|index| Values::DTYPES[index]);
    let Ok(HostRows { offsets, values, .. }) = read(dtype) else { return };

    let (chosen, len, bytes) = describe(&values);
    assert!(offsets.is_sorted() && offsets[0] == 0 && offsets.last() == Some(&len));
    // Asking for a type takes another path through the parsers, which must give the same numbers.
    if dtype.is_none() && offsets.len() < 1 << 16 {
        let again = read(Some(chosen)).unwrap();
        assert!(again.offsets == offsets && describe(&again.values).2 == bytes);
    }
}

/// With the column to ask it for.
fn reader(choice: u8) -> (Reader, Option<&'static str>) {
    let reader = Reader::new(&*FILE);
    match choice {
        1 => (reader.nulls(Nulls::Drop), None),
        2 => (reader, Some("a")),
        3 => (reader.nulls(Nulls::Drop), Some("a.b")),
        4 => (reader.decimal(DecimalMark::Comma), None),
        5 => (reader.decimal(DecimalMark::Point), None),
        6 => (reader.skip_lines(1), None),
        7 => (reader.skip_columns(1), None),
        8 => (reader.thousands(Thousands::Space), None),
        _ => (reader, None),
    }
}

/// The type, the count and the bytes.
fn describe(values: &Values) -> (DType, usize, &[u8]) {
    with_values!(values, items => (values.dtype(), items.len(), cast_slice(items)))
}
