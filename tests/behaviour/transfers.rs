//! Pinned memory, copies that do not wait, and copies large enough to be staged.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use ndarray::{Array2, s};
use rayon::prelude::*;
use serrate::*;

use crate::support::*;

/// The `u32`s in a mebibyte. A stage holds two of these.
const MEBIBYTE: usize = 1 << 18;

fn noise(len: usize, seed: usize) -> Vec<u32> {
    (0..len).map(|i| hash(i + seed) as u32).collect()
}

fn own_stream() -> Device {
    device().new_stream().unwrap()
}

#[test]
fn pinned_arrays_start_as_aligned_zeros() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(8192))]
    struct Page([u8; 8192]);

    let pages = PinnedArray::<Page>::zeros(&device(), 3).unwrap();
    assert!(pages.as_ptr().is_aligned() && pages.iter().all(|page| page.0 == [0; 8192]));
    assert!(PinnedArray::<f64>::zeros(&device(), 0).unwrap().is_empty());
    assert!(matches!(PinnedArray::<u8>::zeros(&device(), 1 << 50), Err(Error::OutOfMemory { .. })));
    assert_eq!(PinnedArray::<u64>::zeros(&device(), 1 << 61).unwrap_err(), Error::TooLarge);
}

#[test]
fn ndarray_views_a_pinned_array() {
    let mut pinned = PinnedArray::from_slice(&device(), &[1, 2, 3, 4, 5, 6]).unwrap();
    let grid = PitchedDeviceArray::from_ndarray(&device(), &pinned.as_ndarray((2, 3)).unwrap());
    let sums = grid.unwrap().row_cumsum().unwrap().cast::<i32>().unwrap();
    sums.download_ndarray(&mut pinned.as_ndarray_mut((2, 3)).unwrap()).unwrap();
    assert_eq!(*pinned, [1, 3, 6, 4, 9, 15]);
    assert_eq!(message(pinned.as_ndarray((2, 2))), "expected 4 values, found 6");
    assert_eq!(pinned.as_ndarray((usize::MAX, 2)).unwrap_err(), Error::TooLarge);
}

#[test]
fn a_scope_waits_for_its_uploads() {
    let stream = own_stream();
    for len in [5, 3 * MEBIBYTE] {
        let mut input = PinnedArray::from_slice(&stream, &noise(len, 0)).unwrap();
        let mut array = DeviceVector::zeros(&stream, len).unwrap();
        copy_scope(|scope| array.upload_async(scope, &input)).unwrap();
        input.fill(0);
        assert!(array.to_vec().unwrap() == noise(len, 0));
    }
}

#[test]
fn a_scope_waits_for_its_downloads_on_every_stream() {
    let mut pinned = PinnedArray::zeros(&device(), 6).unwrap();
    let streams = [own_stream(), own_stream()];
    copy_scope(|scope| {
        for (i, slots) in pinned.chunks_mut(2).enumerate() {
            DeviceVector::full(&streams[i % 2], 2, i + 1)?.download_async(scope, slots)?;
        }
        Ok::<_, Error>(())
    })
    .unwrap();
    assert_eq!(*pinned, [1, 1, 2, 2, 3, 3]);
}

#[test]
fn a_scope_waits_when_its_work_fails_or_panics() {
    let sevens = DeviceVector::full(&own_stream(), 2, 7).unwrap();
    let (mut pinned, mut too_long) = (PinnedArray::zeros(&device(), 2).unwrap(), [0; 3]);
    let failed = copy_scope(|scope| {
        sevens.download_async(scope, &mut pinned)?;
        sevens.download_async(scope, &mut too_long)
    });
    assert_eq!((message(failed).as_str(), &*pinned), ("expected 2 values, found 3", &[7, 7][..]));

    pinned.fill(0);
    let panicked = panic::catch_unwind(AssertUnwindSafe(|| {
        copy_scope::<(), Error>(|scope| {
            sevens.download_async(scope, &mut pinned)?;
            panic::resume_unwind(Box::new("on purpose"))
        })
    }));
    assert_eq!((panicked.is_err(), &*pinned), (true, &[7, 7][..]));
}

#[test]
fn scattered_rows_copy_in_a_scope() {
    let stream = own_stream();
    let mut rows = RaggedDeviceArray::full(&stream, &[3, 1, 2], 0).unwrap();
    let input = PinnedArray::from_slice(&stream, &[1, 2, 3]).unwrap();
    let mut output = PinnedArray::zeros(&stream, 5).unwrap();
    copy_scope(|scope| {
        rows.trim_rows_mut(1, 0)?.upload_async(scope, &input)?;
        rows.select_rows(&[2, 0])?.download_async(scope, &mut output)
    })
    .unwrap();
    assert_eq!(*output, [0, 3, 0, 1, 2]);
}

#[test]
fn large_copies_of_ordinary_memory_keep_every_value() {
    let stream = own_stream();
    // Each direction is checked against a pinned copy, which is not staged.
    for len in [2 * MEBIBYTE - 1, 2 * MEBIBYTE, 3 * MEBIBYTE + 1, 41 * MEBIBYTE + 3] {
        let (expected, mut pinned) = (noise(len, len), PinnedArray::zeros(&stream, len).unwrap());
        let mut array = DeviceVector::from_slice(&stream, &expected).unwrap();
        array.download(&mut pinned).unwrap();
        assert!(*pinned == expected);

        pinned.reverse();
        array.upload(&pinned).unwrap();
        assert!(array.to_vec().unwrap() == *pinned);
    }
}

#[test]
fn large_rectangles_are_staged_with_gaps_on_both_sides() {
    // Many rows to a stage, and then rows that take more than one.
    for (rows, width) in [(2500, 1001), (3, 3 * MEBIBYTE + 5)] {
        let wider =
            Array2::from_shape_vec((rows, width + 3), noise(rows * (width + 3), 1)).unwrap();
        let inner = s![.., 1..=width];
        let array = PitchedDeviceArray::from_ndarray(&own_stream(), &wider.slice(inner)).unwrap();
        let mut pinned = PinnedArray::zeros(&device(), rows * width).unwrap();
        array.download(&mut pinned).unwrap();
        assert!(pinned.as_ndarray((rows, width)).unwrap() == wider.slice(inner));

        let mut copy = wider.clone();
        copy.slice_mut(inner).fill(0);
        array.download_ndarray(&mut copy.slice_mut(inner)).unwrap();
        assert!(copy == wider);
    }
}

#[test]
fn a_stage_is_not_reused_under_another_streams_upload() {
    let (sent, kept) = (noise(9 * MEBIBYTE, 1), noise(40 * MEBIBYTE, 2));
    let other = DeviceVector::from_slice(&own_stream(), &kept).unwrap();
    let mut array = DeviceVector::zeros(&own_stream(), sent.len()).unwrap();
    let fetched = copy_scope(|scope| {
        array.upload_async(scope, &sent)?;
        other.to_vec()
    });
    assert!(fetched.unwrap() == kept && array.to_vec().unwrap() == sent);
}

#[test]
fn rayon_tasks_may_copy_under_a_lock() {
    let shared = Mutex::new(DeviceVector::zeros(&own_stream(), 5 * MEBIBYTE).unwrap());
    (0..12).into_par_iter().with_max_len(1).for_each(|task| {
        let expected = noise(5 * MEBIBYTE, task);
        assert!(vector(&expected).to_vec().unwrap() == expected);
        let mut array = shared.lock().unwrap();
        array.upload(&expected).unwrap();
        assert!(array.to_vec().unwrap() == expected);
    });
}

#[test]
fn a_pinned_array_passes_for_a_slice() {
    let mut pinned = PinnedArray::from_slice(&device(), &[1, 2]).unwrap();
    pinned.as_mut()[1] = 7;
    assert_eq!(pinned.as_ref(), [1, 7]);
    assert_eq!(format!("{pinned:?}"), "[1, 7]");
}
