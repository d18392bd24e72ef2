//! Hostile files in a program with no guard: each must give an error, and take little memory.

mod hostile;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;

use serrate_files::{ErrorKind, HostRows, Reader, Result};

/// The limit for a small file.
const MOST_BYTES: usize = 129 << 20;

thread_local! {
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

/// Notes each thread's largest allocation, and refuses none.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: each call goes to the system's allocator unchanged, and `LARGEST` needs no allocation.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: our caller makes the promises that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`, and every block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[track_caller]
fn read(bytes: &[u8], column: Option<&str>) -> Result<HostRows> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    LARGEST.set(0);
    let rows = Reader::new(&file).rows(column);
    assert!(LARGEST.get() <= MOST_BYTES, "it allocated {} bytes", LARGEST.get());
    rows
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = read(bytes, None).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
    let is_expansion = matches!(error.kind(), ErrorKind::Expansion { .. });
    assert_eq!(is_expansion, error.to_string().contains("expands past"), "{error:?}");
}

#[test]
fn files_that_claim_too_much() {
    hostile::headers_that_claim_too_much(assert_refused);
    hostile::parquet_files_that_claim_too_many_rows(assert_refused);
    hostile::parquet_schemas_that_nest_without_end(assert_refused);
}

#[test]
fn bombs() {
    hostile::bombs(assert_refused);
    let small = read(&hostile::bomb_beside_small_column(), Some("small")).unwrap();
    assert_eq!(small.offsets.len(), 201);
}

#[test]
fn a_damaged_file_gives_rows_or_an_error() {
    for name in ["a.parquet", "a.arrow", "a.arrows", "a.npy"] {
        let whole = hostile::written(name, (1..=6).collect(), vec![0, 3, 6]);
        for position in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[position] ^= 0xff;
            if let Ok(rows) = read(&bytes, None) {
                assert!(rows.offsets.is_sorted(), "{name}, byte {position}");
            }
        }
    }
}
