//! Any plain data is stored and moved whole.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
use proptest::prelude::*;
use serrate::*;

use crate::support::*;

type Rgb = [u8; 3];
type Pair = [f64; 2];
type Block = [u64; 6];

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Voxel {
    id: u32,
    colour: [u8; 4],
    count: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(128))]
struct OverAligned([u8; 128]);

/// No byte has its top bit set, so that no float is a NaN.
fn arbitrary<T: Pod>(bits: u64) -> T {
    let bytes: Vec<u8> =
        (0..size_of::<T>()).map(|byte| hash(bits as usize ^ byte) as u8 & 0x3F).collect();
    bytemuck::pod_read_unaligned(&bytes)
}

fn check_moves<T: Element + PartialEq + Debug>(lengths: &[usize]) {
    let (rows, fill) = (rows_of(lengths, arbitrary::<T>), arbitrary::<T>(7));
    in_every_placement(&rows, |array| {
        let mut copy = array.to_array().unwrap();
        assert!(copy.to_rows().unwrap() == rows);

        for width in
            [19, array.offsets().longest()].into_iter().filter(|width| width * rows.len() < 1 << 18)
        {
            let padded = rows
                .iter()
                .flat_map(|row| row.iter().copied().chain(std::iter::repeat(fill)).take(width));
            assert!(
                values(array.to_pitched_with(fill, width, Pitch::Driver)).into_iter().eq(padded)
            );
        }

        copy.trim_rows_mut(1, 0).unwrap().fill(fill).unwrap();
        let filled = rows.iter().flat_map(|row| {
            row.iter().enumerate().map(|(i, &kept)| if i == 0 { kept } else { fill })
        });
        assert!(copy.to_vec().unwrap().into_iter().eq(filled));
    });
}

fn rows_are_copied_padded_and_filled<T: Element + PartialEq + Debug>() {
    proptest!(seeded(6), |(lengths in lengths())| check_moves::<T>(&lengths));
}
for_types!([u8 u16 Rgb f32 u64 Voxel Pair Block OverAligned] rows_are_copied_padded_and_filled);

#[test]
fn awkward_shapes_are_copied_padded_and_filled() {
    awkward_lengths().iter().for_each(|lengths| check_moves::<u32>(lengths));
}

fn a_pitch_is_never_taken_for_a_width<T: Element + PartialEq + Debug>() {
    for (width, pitch) in [127, 128, 129]
        .into_iter()
        .flat_map(|width| [(width, Pitch::Driver), (width, Pitch::Tight)])
    {
        let rows = rows_of(&[width; 5], arbitrary::<T>);
        let array =
            PitchedDeviceArray::from_slice_with_pitch(&device(), &rows.concat(), 5, width, pitch)
                .unwrap();
        assert_eq!(array.get(4, width - 1).unwrap(), rows[4][width - 1]);
        // Picking rows has a kernel read every cell through the pointer table.
        assert!(array.select_rows(&[0, 1, 2, 3, 4]).unwrap().to_rows().unwrap() == rows);
        assert!(array.to_array().unwrap().to_rows().unwrap() == rows);
        let full = PitchedDeviceArray::full_with_pitch(&device(), 5, width, rows[0][0], pitch);
        assert!(values(full) == vec![rows[0][0]; 5 * width]);
    }
}
for_types!([u8 u16 Rgb f32 u64 Voxel] a_pitch_is_never_taken_for_a_width);

fn its_dtype_describes_it<T: Number>() {
    let dtype = T::DTYPE;
    assert!(std::any::type_name::<T>().ends_with(dtype.name()));
    assert_eq!(dtype.to_string().parse(), Ok(dtype));
    assert_eq!(dtype.bytes(), size_of::<T>());
    assert_eq!(dtype.is_float(), T::from(0.5) != Some(T::zero()));
    assert_eq!(dtype.is_signed(), T::from(-1).is_some());
}
for_numbers!(its_dtype_describes_it);

#[test]
fn an_unknown_dtype_lists_those_that_are_tested() {
    assert_eq!(
        message("int".parse::<DType>()),
        "there is no element type \"int\": the types are f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64"
    );
}
