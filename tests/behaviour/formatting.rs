//! `Debug`, `Display` and comparisons.

use serrate::approx::{
    assert_abs_diff_eq, assert_abs_diff_ne, assert_relative_eq, assert_relative_ne, assert_ulps_eq,
};
use serrate::ndarray::Array2;
use serrate::*;

use crate::support::*;

#[test]
fn debug_shows_shape_and_device() {
    let device = device();
    let pitched = PitchedDeviceArray::<u8>::zeros_with_pitch(&device, 2, 3, Pitch::Tight).unwrap();
    assert_eq!(
        format!("{pitched:?}"),
        format!("Pitched<u8> {{ rows: 2, width: 3, pitch_bytes: 16, device: {device} }}")
    );
    assert_eq!(
        format!("{:?}", vector(&[1f32])),
        format!("Vector<f32> {{ len: 1, device: {device} }}")
    );
    assert_eq!(
        format!("{:?}", ragged(&[&[1, 2], &[3]]).view()),
        format!("Ragged<i32> {{ rows: 2, elements: 3, longest: 2, device: {device} }}")
    );
}

#[test]
fn display_abbreviates_as_ndarray_does() {
    for shape in [(2, 3), (22, 22), (25, 20), (11, 50), (50, 11), (12, 50), (1, 499), (1, 500)] {
        let matrix = Array2::from_shape_fn(shape, |(row, column)| row as f32 + column as f32 / 8.0);
        let pitched = PitchedDeviceArray::from_ndarray(&device(), &matrix).unwrap();
        assert_eq!(pitched.to_string(), matrix.to_string());
        assert_eq!(format!("{pitched:#6.1}"), format!("{matrix:#6.1}"));
        assert_eq!(pitched.row(0).unwrap().to_string(), matrix.row(0).to_string());
    }
}

#[test]
fn display_shows_ragged_rows() {
    assert_eq!(ragged(&[&[1, 2], &[], &[3]]).to_string(), "[[1, 2],\n [],\n [3]]");
    let long = RaggedDeviceArray::from_rows(&device(), [0..600, 0..2]).unwrap();
    assert_eq!(long.to_string(), "[[0, 1, 2, 3, 4, ..., 595, 596, 597, 598, 599],\n [0, 1]]");
}

#[test]
fn comparisons_see_values_and_shapes() {
    let a = ragged(&[&[1.0, 2.0], &[1000.0], &[]]);
    let near = ragged(&[&[1.0, 2.0], &[1000.5], &[]]);
    assert_eq!(a, a.select_rows(&[0, 1, 2]).unwrap());
    assert_eq!(a, a.to_device(&Device::cpu()).unwrap());
    assert_ne!(a, near);
    assert_ne!(a, ragged(&[&[1.0], &[2.0, 1000.0], &[]]));
    assert_abs_diff_eq!(a, near.view(), epsilon = 0.6);
    assert_abs_diff_ne!(a, near, epsilon = 0.4);
    assert_relative_eq!(a, near, max_relative = 1e-3);
    assert_relative_ne!(a, near, max_relative = 1e-4);
    assert_ulps_eq!(vector(&[0.1 + 0.2]), vector(&[0.3]));
    assert_abs_diff_ne!(vector(&[f32::NAN]), vector(&[f32::NAN]));
    assert_abs_diff_eq!(
        a.to_pitched(0.0).unwrap(),
        near.to_pitched_with(0.0, 2, Pitch::Tight).unwrap(),
        epsilon = 0.6
    );
}
