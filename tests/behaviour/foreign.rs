//! Memory and streams that belong to another library.

use serrate::*;

use crate::support::*;

fn shifted<T>(start: DevicePtr<impl Sized>, bytes: u64) -> DevicePtr<T> {
    DevicePtr::new(start.address() + bytes)
}

#[test]
fn borrowed_rows_are_read_and_written_in_place() {
    let rows = rows_of(&[3, 0, 2 * TILE + 1, 17], small::<i32>);
    let (owner, bounds) = (vector(&[vec![-7], rows.concat()].concat()), [0, 3, 3, 8196, 8213]);
    let (device, bounds) = (device(), vector(&bounds));
    let start = shifted::<i32>(owner.as_device_ptr(), 4);

    // SAFETY: the owners hold these values, on this stream, and are used only between the views.
    unsafe {
        let bounds = VectorView::from_raw_parts(&device, bounds.as_device_ptr(), 5).unwrap();
        let offsets = Offsets::new(&device, &bounds).unwrap();
        assert_rows(RaggedView::from_raw_parts(start, &offsets).unwrap().to_array(), &rows);
        RaggedViewMut::from_raw_parts(start, &offsets).unwrap().fill(1).unwrap();
        VectorViewMut::from_raw_parts(&device, start, 2).unwrap().fill(2).unwrap();
    }
    assert_eq!(owner.to_vec().unwrap(), [vec![-7, 2, 2], vec![1; 8211]].concat());
}

#[test]
fn a_borrowed_rectangle_takes_any_aligned_pitch_and_spares_the_gaps() {
    let (device, owner) = (device(), vector(&(0..13).collect::<Vec<u8>>()));
    let start = shifted::<[u8; 3]>(owner.as_device_ptr(), 0);
    // SAFETY: the owner holds these rows, on this stream, and is used only after the views.
    unsafe {
        let pixels = PitchedView::from_raw_parts(&device, start, 2, 2, 7).unwrap();
        assert_eq!(values(pixels.to_array()), [[0, 1, 2], [3, 4, 5], [7, 8, 9], [10, 11, 12]]);
        PitchedViewMut::from_raw_parts(&device, start, 2, 2, 7).unwrap().fill([99; 3]).unwrap();
    }
    assert_eq!(owner.to_vec().unwrap(), [vec![99; 6], vec![6], vec![99; 6]].concat());
}

#[test]
fn no_values_need_no_pointer() {
    let (device, null) = (device(), DevicePtr::<f64>::new(0));
    let offsets = Offsets::from_lengths(&device, &[0, 0]).unwrap();
    // SAFETY: there are no values.
    unsafe {
        assert_eq!(values(VectorView::from_raw_parts(&device, null, 0).unwrap().row_sum()), [0.0]);
        assert_eq!(values(RaggedView::from_raw_parts(null, &offsets).unwrap().row_sum()), [0.0; 2]);
        let no_columns = PitchedView::from_raw_parts(&device, null, 3, 0, 64).unwrap();
        assert_eq!(values(no_columns.row_sum()), [0.0; 3]);
    }
}

#[test]
fn bad_pointers_and_pitches_are_refused() {
    let (device, owner) = (device(), vector(&[0u32; 64]));
    let start = owner.as_device_ptr();
    // SAFETY: each of these is refused before it is used.
    unsafe {
        // Kernels move this element as one word, so it needs more than Rust's alignment.
        let pair = shifted::<[u32; 2]>(start, 4);
        assert_eq!(
            message(VectorView::from_raw_parts(&device, pair, 1)),
            format!(
                "the address is {}, but these elements need a multiple of 8 bytes",
                pair.address()
            )
        );
        assert_eq!(
            message(VectorView::from_raw_parts(&device, DevicePtr::<u8>::new(0), 1)),
            format!("address 0x0 is not in the memory of {device}, or is of another context")
        );
        let pitched = |rows, pitch| PitchedView::from_raw_parts(&device, start, rows, 3, pitch);
        assert_eq!(
            message(pitched(2, 14)),
            "the pitch is 14, but these elements need a multiple of 4 bytes"
        );
        assert_eq!(message(pitched(2, 8)), "a pitch of 2 elements is less than the width, 3");
        assert_eq!(pitched(usize::MAX, 16).unwrap_err(), Error::TooLarge);
        assert_eq!(
            VectorView::from_raw_parts(&device, start, 1 << 62).unwrap_err(),
            Error::TooLarge
        );
    }
}

#[cfg(feature = "cuda")]
mod with_cust {
    use serrate::cust::memory::{AsyncCopyDestination, DeviceBuffer};
    use serrate::cust::stream::{Stream, StreamFlags};

    use super::*;

    /// A stream of ours and one of cust's, with the context current on this thread.
    fn streams() -> (Device, Stream) {
        (device().new_stream().unwrap(), Stream::new(StreamFlags::DEFAULT, None).unwrap())
    }

    fn start_of(buffer: &DeviceBuffer<u32>) -> DevicePtr<u32> {
        DevicePtr::new(buffer.as_device_ptr().as_raw())
    }

    fn download_on(stream: &Stream, buffer: &DeviceBuffer<u32>) -> Vec<u32> {
        let mut values = vec![0; buffer.len()];
        // SAFETY: the wait follows.
        unsafe { buffer.async_copy_to(&mut values, stream).unwrap() };
        stream.synchronize().unwrap();
        values
    }

    #[test]
    fn work_is_ordered_against_a_foreign_stream_both_ways() {
        let (ours, theirs) = streams();
        let mut buffer = DeviceBuffer::<u32>::zeroed(1000).unwrap();
        // SAFETY: the buffer and the stream outlive the work, and each use is ordered after the last.
        unsafe {
            buffer.set_32_async(3, &theirs).unwrap();
            ours.order_after(theirs.as_inner().cast()).unwrap();
            let mut view = VectorViewMut::from_raw_parts(&ours, start_of(&buffer), 1000).unwrap();
            assert_eq!(values(view.row_sum()), [3000]);
            view.fill(5).unwrap();
            ours.order_before(theirs.as_inner().cast()).unwrap();
        }
        assert_eq!(download_on(&theirs, &buffer), [5; 1000]);
    }

    #[test]
    fn the_driver_is_asked_about_a_pointer() {
        let (ours, _) = streams();
        let buffer = DeviceBuffer::<u32>::zeroed(1000).unwrap();
        let (ordinary, pinned) = (vec![0u32; 4], PinnedArray::<u32>::zeros(&ours, 4).unwrap());
        // SAFETY: each of these is refused before it is used.
        let refusal = |start, len| unsafe { VectorView::<u32>::from_raw_parts(&ours, start, len) };
        for on_host in [ordinary.as_ptr(), pinned.as_ptr()] {
            let refused = refusal(DevicePtr::new(on_host as u64), 4);
            assert!(matches!(refused, Err(Error::NotDeviceMemory { .. })));
        }
        let refused = refusal(start_of(&buffer), 1 << 40);
        assert!(matches!(refused, Err(Error::PastAllocation { available: 4000.., .. })));
    }

    #[test]
    fn buffers_change_hands_without_a_copy() {
        let (ours, theirs) = streams();
        let mut buffer = DeviceBuffer::from_slice(&[1u32, 2, 3]).unwrap();
        let start = start_of(&buffer);
        let taken = DeviceVector::take_from_cust(&ours, &mut buffer).unwrap();
        assert_eq!((taken.as_device_ptr(), buffer.len()), (start, 0));

        let mut doubled = taken.mul(2).unwrap();
        let start = doubled.as_device_ptr();
        let given = doubled.give_to_cust().unwrap();
        assert_eq!((start_of(&given), doubled.len()), (start, 0));
        assert_eq!(download_on(&theirs, &given), [2, 4, 6]);

        let sum = taken.row_sum();
        drop((taken, doubled));
        assert_eq!((values(sum), download_on(&theirs, &given)), (vec![6], vec![2, 4, 6]));
        DeviceBuffer::drop(given).unwrap();

        let mut empty = DeviceVector::take_from_cust(&ours, &mut buffer).unwrap();
        assert!(empty.is_empty() && empty.give_to_cust().unwrap().is_empty());
    }

    #[test]
    fn a_refused_buffer_keeps_its_memory() {
        let (ours, theirs) = streams();
        let mut buffer = DeviceBuffer::from_slice(&[1u32, 2]).unwrap();
        let refused = DeviceVector::take_from_cust(&Device::cpu(), &mut buffer);
        assert_eq!(
            (refused.unwrap_err(), download_on(&theirs, &buffer)),
            (Error::NeedsGpu, vec![1, 2])
        );

        let mut on_cpu = DeviceVector::from_slice(&Device::cpu(), &[7u32]).unwrap();
        assert_eq!((on_cpu.give_to_cust().unwrap_err(), on_cpu.len()), (Error::NeedsGpu, 1));

        match Device::cuda(1) {
            Ok(other) => {
                let refused = DeviceVector::take_from_cust(&other, &mut buffer);
                assert!(matches!(refused, Err(Error::NotDeviceMemory { .. })) && buffer.len() == 2);
            }
            Err(error) => assert!(matches!(error, Error::NoSuchGpu { ordinal: 1, count: 1, .. })),
        }
        // cust frees in the current context, which this makes the first GPU's again.
        ours.synchronize().unwrap();
        DeviceBuffer::drop(buffer).unwrap();
    }
}
