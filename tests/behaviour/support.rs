//! The device under test, and rows that reach every path through a kernel.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
#[cfg(feature = "half")]
pub use serrate::half::{bf16, f16};
use serrate::*;

pub const TILE: usize = 4096;

/// A GPU if the `cuda` feature is on. Having none is then a failure, never a skip.
pub fn device() -> Device {
    if cfg!(feature = "cuda") {
        Device::cuda(0).expect("a GPU or the stand-in driver")
    } else {
        Device::cpu()
    }
}

pub fn ragged<T: Element>(rows: &[&[T]]) -> RaggedDeviceArray<T> {
    RaggedDeviceArray::from_rows(&device(), rows.iter().copied()).unwrap()
}

pub fn vector<T: Element>(values: &[T]) -> DeviceVector<T> {
    DeviceVector::from_slice(&device(), values).unwrap()
}

pub fn values<T: Element, L: Layout>(result: Result<DeviceArray<T, L>>) -> Vec<T> {
    result.unwrap().to_vec().unwrap()
}

/// Checks a ragged result, and all that its offsets say of themselves.
#[track_caller]
pub fn assert_rows<T: Element + PartialEq>(result: Result<RaggedDeviceArray<T>>, rows: &[Vec<T>]) {
    let array = result.unwrap();
    assert!(array.to_rows().unwrap() == rows);
    assert_eq!(array.elements(), rows.iter().map(Vec::len).sum::<usize>());
    assert_eq!(array.offsets().longest(), rows.iter().map(Vec::len).max().unwrap_or(0));
}

/// The message of a call that must fail.
pub fn message<T: Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

/// Well-mixed bits that depend only on `i`.
pub fn hash(i: usize) -> u64 {
    let mixed = (i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 11
}

/// Rows of these lengths, holding `value` of each element's hash.
pub fn rows_of<T>(lengths: &[usize], value: impl Fn(u64) -> T) -> Vec<Vec<T>> {
    let mut counter = 0..;
    lengths
        .iter()
        .map(|&length| counter.by_ref().take(length).map(|i| value(hash(i))).collect())
        .collect()
}

/// A whole number from 0 to 200, or from -100 to 100 if `T` has a sign. Sums of them are exact.
pub fn small<T: Number>(bits: u64) -> T {
    let signed = T::from(-1).is_some();
    T::from((bits % 201) as i64 - if signed { 100 } else { 0 }).unwrap()
}

/// Mostly one, and else 2 or -1, so that every product is exact.
pub fn factor<T: Number>(bits: u64) -> T {
    let factor = match bits % 1000 {
        0 => 2,
        1..200 => -1,
        _ => 1,
    };
    T::from(factor).unwrap_or(T::one())
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::default()
    }
}

/// Runs of empty, short and long rows, many of which end on or next to a chunk's or a tile's edge.
pub fn lengths() -> impl Strategy<Value = Vec<usize>> {
    let near = |edge: usize| edge - 1..=edge + 1;
    let run = prop_oneof![
        (1..600usize).prop_map(|rows| vec![0; rows]),
        prop::collection::vec(0..4usize, 1..1500),
        prop::collection::vec(0..70usize, 1..100),
        prop::collection::vec(prop_oneof![near(16), near(32), near(512)], 1..12),
        prop::collection::vec(prop_oneof![near(TILE), near(2 * TILE), 0..3 * TILE], 1..3),
    ];
    prop::collection::vec(run, 0..5).prop_map(|runs| runs.concat())
}

/// Lengths with a mean of about 3, of which one in 13 is over 8.
pub fn mostly_short_lengths(rows: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..rows).map(|_| (0..).take_while(|_| random.u8(..4) > 0).count()).collect()
}

/// Shapes that random draws would seldom give.
pub fn awkward_lengths() -> Vec<Vec<usize>> {
    vec![
        vec![],
        vec![0],
        vec![1],
        vec![TILE],
        vec![0, 0, TILE, 0, 0, TILE, 0],
        vec![TILE - 1, 1, 1, TILE - 1, 3 * TILE, 16, 16],
        // The shortest row that reaches into three tiles.
        vec![TILE - 1, TILE + 2, 5],
        vec![1; 2 * TILE + 5],
        // On each side of the longest row that one thread reduces.
        (0..2100).map(|row| row % 9).collect(),
        (0..1000).map(|row| row % 10).collect(),
        // Mostly empty rows, and ever fewer of them.
        (0..4000).map(|row| if row % (12 - row / 350) == 0 { row % 13 } else { 0 }).collect(),
        // So many rows end in one tile that several blocks share them.
        [vec![7], vec![0; 20_000], vec![3, 0, 40], vec![0; 33_000], vec![TILE, 2]].concat(),
        [vec![TILE, 1], vec![0; 16_384]].concat(),
        (0..50_000).map(|row| usize::from(row % 23 == 0)).collect(),
    ]
}

/// Calls `check` with seeded random lengths, and for `f32` with more of them and the awkward ones.
/// The types share their traversals, so one of them can stand for all on the rarer paths.
pub fn over_shapes<T: 'static>(check: impl Fn(&[usize])) {
    let thorough = std::any::TypeId::of::<T>() == std::any::TypeId::of::<f32>();
    if thorough {
        awkward_lengths().iter().for_each(|lengths| check(lengths));
    }
    check(&[3, 0, TILE - 2, 17, 0, 0, 2 * TILE + 40, 5]);
    check(&[8, 0, 7, 3].repeat(240));
    check(&mostly_short_lengths(1500));
    proptest!(seeded(if thorough { 10 } else { 2 }), |(lengths in lengths())| check(&lengths));
}

pub fn as_f64<T: Number>(rows: &[Vec<T>]) -> Vec<Vec<f64>> {
    rows.iter().map(|row| row.iter().map(|value| value.to_f64().unwrap()).collect()).collect()
}

/// Integers must be exact, and floats within some rounding of their own type.
#[track_caller]
pub fn assert_close<T: Number, L: Layout>(found: Result<DeviceArray<T, L>>, expected: &[f64]) {
    let is_integer = T::from(0.5) == Some(T::zero());
    let tolerance = match size_of::<T>() {
        _ if is_integer => 0.0,
        2 => 5e-3,
        4 => 5e-6,
        _ => 1e-11,
    };
    let found = as_f64(&[values(found)]).concat();
    assert_eq!(found.len(), expected.len());
    for (i, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let near =
            expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(
            near || found == expected || (found.is_nan() && expected.is_nan()),
            "result {i} is {found}, not {expected}"
        );
    }
}

/// Calls `check` with the same rows stored in each way that a kernel treats differently.
pub fn in_every_placement<T: Element>(rows: &[Vec<T>], mut check: impl FnMut(&RaggedRef<T>)) {
    let (device, junk) = (device(), bytemuck::pod_read_unaligned(&vec![0x4D; size_of::<T>()]));
    let packed = RaggedDeviceArray::<T>::from_rows(&device, rows).unwrap();
    check(&packed);

    let after_one =
        RaggedDeviceArray::<T>::from_rows(&device, [&vec![junk]].into_iter().chain(rows)).unwrap();
    check(&after_one.slice_rows(1..).unwrap());

    let reversed = RaggedDeviceArray::<T>::from_rows(&device, rows.iter().rev()).unwrap();
    check(&reversed.select_rows(&(0..rows.len()).rev().collect::<Vec<_>>()).unwrap());

    let width = packed.offsets().longest() + 1;
    if rows.len() * width < 1 << 18 {
        let padded = packed.to_pitched_with(junk, width, Pitch::Tight).unwrap();
        check(&padded.with_lengths(packed.offsets()).unwrap());
    }
}

/// Declares a test for each of the listed types. Those after `halves` need that feature.
macro_rules! for_types {
    ([$($element:ident)*] halves [$($half:ident)*] $check:ident) => {
        #[cfg(feature = "half")]
        $crate::support::for_types!([$($half)* $($element)*] $check);
        #[cfg(not(feature = "half"))]
        $crate::support::for_types!([$($element)*] $check);
    };
    ([$($element:ident)*] $check:ident) => {
        mod $check {
            #[allow(unused_imports)]
            use super::*;
            $(
                #[test]
                #[allow(non_snake_case)]
                fn $element() {
                    super::$check::<$element>();
                }
            )*
        }
    };
}
pub(crate) use for_types;

macro_rules! for_numbers {
    ($check:ident) => {
        $crate::support::for_types!([f32 f64 i8 i16 i32 i64 u8 u16 u32 u64] halves [f16 bf16] $check);
    };
}
pub(crate) use for_numbers;
