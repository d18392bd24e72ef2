use serrate::layouts::{Advice, Dataset, Shape};
use serrate::*;

use crate::support::*;

fn memory_is_what_arrays_take<T: Element>() {
    for lengths in [&[5, 0, 129][..], &[TILE, 1, 2 * TILE], &[16; 7]] {
        let array = RaggedDeviceArray::<T>::zeros(&device(), lengths).unwrap();
        let advice = Advice::new(array.offsets(), size_of::<T>()).unwrap();
        assert_eq!(Advice::from_lengths(lengths, size_of::<T>()), Ok(advice));

        // The CPU has neither a plan nor a pitch of its own.
        let on_gpu = device().is_cuda();
        let pitches = if on_gpu { &[Pitch::Tight, Pitch::Driver][..] } else { &[Pitch::Tight] };
        let value_bytes = array.elements() * size_of::<T>();
        for &pitch in pitches {
            let padded = array.to_pitched_with(T::zeroed(), array.offsets().longest(), pitch);
            let bytes = padded.unwrap().memory_bytes();
            assert_eq!(advice.pitched_bytes(pitch), bytes);
            assert_eq!(advice.padding_bytes(pitch), bytes - value_bytes);
        }
        let numbers = RaggedDeviceArray::<u8>::zeros(&device(), array.offsets()).unwrap();
        numbers.row_sum().unwrap();
        let taken = value_bytes + array.offsets().memory_bytes();
        assert!(if on_gpu {
            advice.ragged_bytes() == taken
        } else {
            advice.ragged_bytes() > taken
        });
    }
}

#[test]
fn memory_is_what_arrays_of_any_element_take() {
    memory_is_what_arrays_take::<u8>();
    memory_is_what_arrays_take::<f32>();
    memory_is_what_arrays_take::<[f32; 3]>();
}

#[test]
fn sizes_past_any_memory_do_not_wrap() {
    let advice = Advice::from_lengths(&[1usize << 60, 0, 0, 0, 0], 4).unwrap();
    assert_eq!((advice.pitch(), advice.pitched_bytes(Pitch::Driver)), (None, usize::MAX));
    assert_eq!(Advice::from_lengths(&[1usize << 60], 8), Err(Error::TooLarge));
    assert_eq!(message(Advice::from_lengths(&[2, -1], 4)), "row 1 cannot have length -1");
}

#[test]
fn only_even_rows_with_little_padding_are_pitched() {
    let pitch = |lengths: &[usize], bytes| Advice::from_lengths(lengths, bytes).unwrap().pitch();
    assert_eq!(pitch(&[16; 100], 4), Some(Pitch::Tight));
    assert_eq!(pitch(&[[16; 100], [15; 100]].concat(), 4), None);
    assert_eq!(pitch(&[0; 100], 4), None);
    // Seven elements of padding, against ten bytes of offset and plan.
    assert_eq!((pitch(&[9; 100], 1), pitch(&[9; 100], 2)), (Some(Pitch::Tight), None));
    assert_eq!(
        Advice::from_lengths(&[3; 1000], 4).unwrap().to_string(),
        "ragged, since padding rows of 3 to a multiple of 16 would take 2.90× the memory"
    );
}

/// On an H100, the library's row sum was fastest on ragged rows for every one of them.
#[test]
fn the_standard_shapes_stay_ragged() {
    for &shape in Shape::STANDARD {
        let data = Dataset::generate(shape, 1 << 17).unwrap();
        let offsets = Offsets::new(&device(), data.offsets()).unwrap();
        assert_eq!(Advice::new(&offsets, 4).unwrap().pitch(), None, "{shape}");
    }
}
