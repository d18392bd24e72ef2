//! Safe code that tries to do harm.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{iter, mem};

use serrate::bytemuck::{Pod, Zeroable};
use serrate::ndarray::{ArrayView2, ShapeBuilder};
use serrate::*;

use crate::support::*;

/// Yields its values, and claims that there are `claim`.
struct Liar {
    values: std::ops::Range<u32>,
    claim: usize,
}

impl Iterator for Liar {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.values.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.claim, Some(self.claim))
    }
}

#[test]
fn an_iterator_may_lie_about_its_length() {
    let upload = |claim| {
        let rows = Liar { values: 0..40, claim }.map(|len| Liar { values: 0..len, claim });
        RaggedDeviceArray::<u32>::from_rows(&device(), rows)
    };
    let expected: Vec<Vec<u32>> = (0..40).map(|len| (0..len).collect()).collect();
    for claim in [0, 1, 7, 1000] {
        assert_rows(upload(claim), &expected);
    }
    assert!(matches!(upload(usize::MAX), Err(Error::OutOfMemory { .. })));
}

#[test]
fn an_endless_row_may_hide_behind_a_short_one() {
    let row = iter::once(()).flat_map(|()| iter::repeat(0u8));
    let refused = RaggedDeviceArray::<u8>::from_rows(&device(), [row]);
    assert!(matches!(refused, Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_panic_in_the_callers_code_leaves_all_usable() {
    fn give_up<R>() -> R {
        resume_unwind(Box::new(()))
    }
    let panics = |work: &mut dyn FnMut() -> Result<()>| {
        assert!(catch_unwind(AssertUnwindSafe(work)).is_err());
    };
    let (device, mut counts) = (device(), vector(&[1u32, 2]));
    let row = || (0..9u8).map(|value| if value < 5 { value } else { give_up() });
    panics(&mut || RaggedDeviceArray::<u8>::from_rows(&device, [row()]).map(drop));
    panics(&mut || device.time(give_up::<Result<()>>).map(drop));
    panics(&mut || {
        let work = |mut counts: VectorViewMut<u32>| counts.add_in_place(1).and_then(|()| give_up());
        Graph::capture(&device, counts.view_mut(), work).map(drop)
    });
    let mut landed = PinnedArray::zeros(&device, 2).unwrap();
    panics(&mut || {
        copy_scope(|scope| counts.download_async(scope, &mut landed).and_then(|()| give_up()))
    });
    assert_eq!(*landed, [2, 3]);
    assert_eq!(values(counts.row_sum()), [5]);
}

#[test]
fn views_and_graphs_may_be_forgotten() {
    let mut rows = ragged(&[&[1, 2], &[3]]);
    mem::forget(rows.row_table().unwrap());
    mem::forget(rows.trim_rows_mut(1, 0).unwrap());
    let mut graph = Graph::capture(&device(), rows.view_mut(), |mut x| x.mul_in_place(2)).unwrap();
    graph.replay().unwrap();
    mem::forget(graph);
    rows.move_to(&device().new_stream().unwrap()).unwrap();
    assert_eq!(values(rows.row_sum()), [12i64, 12]);
}

#[test]
fn a_device_may_be_dropped_before_all_that_it_made() {
    let stream = device().new_stream().unwrap();
    let ones = RaggedDeviceArray::full(&stream, &[5000, 2], 1u32).unwrap();
    let mut pinned = PinnedArray::zeros(&stream, 2).unwrap();
    let sums = ones.row_sum().unwrap();
    drop((stream, ones));
    copy_scope(|scope| {
        sums.download_async(scope, &mut pinned)?;
        drop(sums);
        Ok::<_, Error>(())
    })
    .unwrap();
    assert_eq!(*pinned, [5000, 2]);
}

#[test]
fn elements_may_be_over_aligned() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C, align(4096))]
    struct Page([u8; 4096]);

    let pages = [1, 2, 3].map(|byte| Page([byte; 4096]));
    let rows = ragged(&[&pages[..1], &[], &pages[1..]]);
    let padded = rows.row_reverse().unwrap().to_pitched(pages[0]).unwrap();
    assert!(padded.to_vec().unwrap() == [0, 0, 0, 0, 2, 1].map(|page| pages[page]));
    assert!(PinnedArray::from_slice(&device(), &pages).unwrap().as_ptr().is_aligned());
}

#[test]
fn no_size_overflows() {
    const SIZES: [usize; 6] = [1 << 45, 1 << 61, 1 << 62, (1 << 63) - 1, 1 << 63, usize::MAX];
    let (device, rows, flat) = (device(), ragged(&[&[1u32, 2], &[3]]), vector(&[1u32, 2, 3]));
    for size in SIZES {
        let outcomes = [
            DeviceVector::<u32>::zeros(&device, size).map(drop),
            DeviceVector::arange(&device, 0..size).map(drop),
            PinnedArray::<u32>::zeros(&device, size).map(drop),
            RaggedDeviceArray::<u32>::zeros(&device, &[size, size, size]).map(drop),
            PitchedDeviceArray::<u32>::zeros(&device, size, size).map(drop),
            PitchedDeviceArray::<u32>::zeros(&device, 2, size).map(drop),
            PitchedDeviceArray::<u32>::zeros_with_pitch(&device, size, 2, Pitch::Tight).map(drop),
            PitchedDeviceArray::from_slice(&device, &[1u32], size, size).map(drop),
            Offsets::from_row_ids(&device, &[0], size).map(drop),
            rows.to_pitched_with(0, size, Pitch::Tight).map(drop),
            rows.select_rows(&[size]).map(drop),
            rows.slice_rows(size..=size).map(drop),
            rows.get(0, size).map(drop),
            flat.group_by(&[0, 0, 0], size).map(drop),
            flat.spans(&[size], &[size]).map(drop),
            flat.with_lengths(&[size, size, size, size, 3]).map(drop),
            flat.as_pitched(size, 1, size).map(drop),
            flat.as_pitched(2, size, size).map(drop),
            rows.transpose_pattern(size).map(drop),
            custom::GrowableRows::<u32>::uniform(&device, 4, size).map(drop),
            custom::AppendedRows::<u32>::new(&device, size, size).map(drop),
        ];
        assert_eq!(outcomes.iter().position(Result::is_ok), None, "{size} was accepted");
        assert_eq!(rows.row_top_k(size).unwrap().0.to_vec().unwrap(), [2, 1, 3]);
        assert_eq!(rows.trim_rows(size, size).unwrap().elements(), 0);
        assert_eq!(rows.truncate_rows(size).unwrap().elements(), 3);
    }
}

#[test]
fn countless_empty_rows_take_no_time() {
    let none = PitchedDeviceArray::full(&device(), 1 << 50, 0, 1f32).unwrap();
    let results = [
        none.to_array(),
        none.row_cumsum(),
        none.row_softmax(),
        none.row_sort(Order::Ascending),
        none.exp(),
        none.row_reverse(),
    ];
    for result in results {
        assert_eq!(values(result), []);
    }
    assert_eq!(values(none.column_sum()), []);
    assert_eq!(values(none.flatten()), []);
    assert!(matches!(none.row_sum(), Err(Error::OutOfMemory { .. })));
    assert!(matches!(none.to_rows(), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_single_row_may_have_any_stride() {
    let shape = (1, 3).strides((isize::MAX as usize, 1));
    let row = ArrayView2::from_shape(shape, &[1f32, 2.0, 3.0]).unwrap();
    assert_eq!(values(PitchedDeviceArray::from_ndarray(&device(), &row)), [1.0, 2.0, 3.0]);
}
