//! The readers as a libFuzzer target. `scripts/fuzz` builds and runs it.
#![no_main]

#[path = "../src/read/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the command uses more of it")]
mod read;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, slice};

use clap::ValueEnum;
use indicatif::ProgressBar;

use read::{DecimalMark, Dtype, Nulls, Options, Table, Thousands, Values};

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
    let options = options(flags >> 3);
    let read = |dtype| read::read(&FILE, dtype, &options, &ProgressBar::hidden());
    let dtype = usize::from(flags & 7).checked_sub(1).map(|index| Dtype::value_variants()[index]);
    let Ok(Table { offsets, values, .. }) = read(dtype) else { return };

    let (chosen, len, bytes) = describe(&values);
    assert!(offsets.is_sorted() && offsets[0] == 0 && offsets.last() == Some(&len));
    // Asking for a type takes another path through the parsers, which must give the same numbers.
    if dtype.is_none() && offsets.len() < 1 << 16 {
        let again = read(Some(chosen)).unwrap();
        assert!(again.offsets == offsets && describe(&again.values).2 == bytes);
    }
}

fn options(choice: u8) -> Options {
    let mut options = Options::default();
    match choice {
        1 => options.nulls = Nulls::Drop,
        2 => options.column = Some("a".to_owned()),
        3 => (options.column, options.nulls) = (Some("a.b".to_owned()), Nulls::Drop),
        4 => options.decimal = Some(DecimalMark::Comma),
        5 => options.decimal = Some(DecimalMark::Point),
        6 => options.skip_lines = Some(1),
        7 => options.skip_columns = Some(1),
        8 => options.thousands = Some(Thousands::Space),
        _ => {}
    }
    options
}

/// The type, the count and the bytes.
fn describe(values: &Values) -> (Dtype, usize, &[u8]) {
    use serrate::bytemuck::cast_slice;
    match values {
        Values::F32(items) => (Dtype::F32, items.len(), cast_slice(items)),
        Values::F64(items) => (Dtype::F64, items.len(), cast_slice(items)),
        Values::I32(items) => (Dtype::I32, items.len(), cast_slice(items)),
        Values::I64(items) => (Dtype::I64, items.len(), cast_slice(items)),
        Values::U32(items) => (Dtype::U32, items.len(), cast_slice(items)),
        Values::U64(items) => (Dtype::U64, items.len(), cast_slice(items)),
        Values::U8(items) => (Dtype::U8, items.len(), items),
    }
}
