use std::f64::consts::FRAC_PI_2;
use std::iter::zip;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Function, Sigmoid, of_doubles, of_singles};

type Apply = fn(Function, [&[u8]; 3], &mut [u8]) -> bool;
type Library = fn(f64, f64) -> f64;

const FUNCTIONS: [(Function, Library); 20] = [
    (Function::Exp, |x, _| x.exp()),
    (Function::Exp2, |x, _| x.exp2()),
    (Function::ExpM1, |x, _| x.exp_m1()),
    (Function::Ln, |x, _| x.ln()),
    (Function::Ln1p, |x, _| x.ln_1p()),
    (Function::Log2, |x, _| x.log2()),
    (Function::Log10, |x, _| x.log10()),
    (Function::Sin, |x, _| x.sin()),
    (Function::Cos, |x, _| x.cos()),
    (Function::Tan, |x, _| x.tan()),
    (Function::Asin, |x, _| x.asin()),
    (Function::Acos, |x, _| x.acos()),
    (Function::Atan, |x, _| x.atan()),
    (Function::Sinh, |x, _| x.sinh()),
    (Function::Cosh, |x, _| x.cosh()),
    (Function::Tanh, |x, _| x.tanh()),
    (Function::Sigmoid, |x, _| x.sigmoid()),
    (Function::Pow, f64::powf),
    (Function::Atan2, f64::atan2),
    (Function::Hypot, f64::hypot),
];

fn applied<T: Pod>(apply: Apply, function: Function, a: &[T], b: &[T]) -> Vec<T> {
    let mut out = a.to_vec();
    assert!(apply(function, [cast_slice(a), cast_slice(b), &[]], cast_slice_mut(&mut out)));
    out
}

/// Every two special values, and then random ones: of any bits, of modest size, near 1, and near
/// the zeros of the sine and the cosine.
fn operands() -> (Vec<f64>, Vec<f64>) {
    let special = [0.0, 1.0, 2.0, 0.5, 709.9, 1e-310, 1e-40, f64::MAX, f64::INFINITY, f64::NAN];
    let special = special.into_iter().flat_map(|x| [x, -x]);
    let pairs = special.clone().flat_map(|a| special.clone().map(move |b| (a, b)));
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = || {
        let (unit, scale) = (2.0 * random.f64() - 1.0, 2f64.powi(random.i32(-60..12)));
        match random.u8(..7) {
            0 => f64::from_bits(random.u64(..)),
            1 => f32::from_bits(random.u32(..)).into(),
            2 => unit * scale,
            3 => unit.signum() + unit * scale,
            4 => f64::from(random.i32(-400_000..400_000)) * FRAC_PI_2,
            5 => unit * 800.0,
            _ => unit * 4.0,
        }
    };
    pairs.chain((0..30_000).map(|_| (any(), any()))).unzip()
}

#[test]
fn singles_are_within_a_bit_of_the_wider_function() {
    let (a, b) = operands();
    let [a, b] = [a, b].map(|all| all.into_iter().map(|x| x as f32).collect::<Vec<_>>());
    for (function, library) in FUNCTIONS {
        for (found, (&a, &b)) in zip(applied(of_singles, function, &a, &b), zip(&a, &b)) {
            let expected = library(a.into(), b.into()) as f32;
            let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 1;
            let agrees = is_close || found.is_nan() && expected.is_nan();
            assert!(agrees, "{function:?} of {a:e} and {b:e} is {expected:e}, not {found:e}");
        }
    }
}

#[test]
fn doubles_are_within_two_bits_of_the_library() {
    let (a, b) = operands();
    for (function, library) in FUNCTIONS {
        for (found, (&a, &b)) in zip(applied(of_doubles, function, &a, &b), zip(&a, &b)) {
            let expected = library(a, b);
            let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 2;
            let agrees = is_close || found.is_nan() && expected.is_nan();
            assert!(agrees, "{function:?} of {a:e} and {b:e} is {expected:e}, not {found:e}");
        }
    }
}

#[test]
fn whole_powers_and_their_logarithms_are_exact() {
    let of = |function, a: f64, b: f64| applied(of_doubles, function, &[a], &[b])[0];
    for base in 1..2000u64 {
        let powers = (0..53).map_while(|power| Some((power, base.checked_pow(power)?)));
        for (power, whole) in powers.filter(|&(_, whole)| whole < 1 << 53) {
            assert_eq!(of(Function::Pow, base as f64, power.into()), whole as f64);
        }
        assert_eq!(of(Function::Pow, (base * base) as f64, 0.5), base as f64);
    }
    for power in (-1000..1000).map(f64::from) {
        assert_eq!(of(Function::Exp2, power, 0.0), power.exp2());
        assert_eq!(of(Function::Log2, power.exp2(), 0.0), power);
    }
    for power in 0..23 {
        assert_eq!(of(Function::Log10, 10f64.powi(power), 0.0), f64::from(power));
    }
    assert_eq!(of(Function::Hypot, 3.0, 4.0), 5.0);
}
