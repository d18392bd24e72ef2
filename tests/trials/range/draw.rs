//! Rows of values that are hard on arithmetic.

use fastrand::Rng;
use serrate::{Float, Number};

use crate::support::TILE;

/// Lengths on each side of every threshold of the kernels and the CPU's loops, in sets that take one
/// way through them. The longest are only in the `full` list.
pub fn shapes(full: bool) -> Vec<Vec<usize>> {
    let mut shapes = vec![
        (0..1100).map(|row| row % 9).collect(),
        [0, 1, 2, 9, 15, 16, 17, 31, 33, 64].repeat(24),
        [65, 127, 129].repeat(12),
        [511, 512, 513, 2049].repeat(2),
        vec![7, TILE - 1, TILE, 0, TILE + 1, 40, 2 * TILE + 3, 3, 1, 600],
        vec![4 * TILE + 1, 3 * TILE],
    ];
    if full {
        shapes.extend([
            vec![4 * TILE; 3],
            vec![16 * TILE + 1, 5, 32 * TILE, 9],
            vec![3, 32 * TILE + 1, 0, 1],
        ]);
    }
    shapes
}

/// Each row is of a kind of its own, and some have zeros, infinities or NaN among them.
pub fn floats<T: Float>(random: &mut Rng, length: usize) -> Vec<T> {
    let wide = |value: T| value.to_f64().unwrap();
    let (greatest, step) =
        (wide(<T as serrate::num_traits::Float>::max_value()), wide(T::epsilon()));
    let least = wide(T::min_positive_value()) * step;
    let any_size =
        |random: &mut Rng| (least.log2() + random.f64() * (greatest.log2() - least.log2())).exp2();
    let (kind, size, other_size) = (random.u8(..11), any_size(random), any_size(random));
    let (stretch, signed) = (1 << random.u8(..12), random.bool());
    let mut row: Vec<f64> = (0..length)
        .map(|at| {
            let sign = if signed && random.bool() { -1.0 } else { 1.0 };
            let (fraction, is_odd_stretch) = (random.f64(), at / stretch % 2 == 1);
            match kind {
                0 => sign * fraction,
                1 => sign * any_size(random),
                2 => sign * greatest * (1.0 - fraction / 2.0),
                3 => sign * least * f64::from(random.u8(1..9)),
                4 => size * (1.0 - step * f64::from(random.u8(..4))),
                5 => sign * size * fraction,
                6 if random.u8(..8) == 0 => sign * greatest,
                6 => sign * fraction,
                7 => {
                    if is_odd_stretch {
                        -greatest
                    } else {
                        greatest
                    }
                }
                8 => sign * if is_odd_stretch { 1.0 / size } else { size },
                9 => sign * fraction * if is_odd_stretch { other_size } else { size },
                _ => {
                    if signed {
                        greatest
                    } else {
                        size
                    }
                }
            }
            .clamp(-greatest, greatest)
        })
        .collect();
    for special in [0.0, 0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        if length > 0 && random.u8(..14) == 0 {
            let at = random.usize(..length);
            let end = if special == 0.0 { length.min(at + stretch) } else { at + 1 };
            row[at..end].fill(special);
        }
    }
    row.into_iter().map(|value| T::from(value).unwrap()).collect()
}

pub fn integers<T: Number>(random: &mut Rng, length: usize) -> Vec<T> {
    let [least, greatest] = [T::min_value(), T::max_value()].map(|end| end.to_i128().unwrap());
    let any_size =
        |random: &mut Rng| random.i128(least..=greatest) >> random.usize(..8 * size_of::<T>());
    let (kind, offset, stretch) =
        (random.u8(..7), random.i128(least..=greatest), 1 << random.u8(..12));
    let value = |at: usize| match kind {
        0 => random.i128(-9..=9),
        1 => any_size(random),
        2 => greatest - random.i128(0..3),
        3 => least + random.i128(0..3),
        4 => offset + random.i128(0..5),
        5 => {
            if at / stretch % 2 == 1 {
                -greatest
            } else {
                greatest
            }
        }
        // Products about the edge of 64 bits.
        _ if random.usize(..length) < 63 => {
            if least < 0 && random.bool() {
                -2
            } else {
                2
            }
        }
        _ => 1,
    };
    (0..length).map(value).map(|value| T::from(value.clamp(least, greatest)).unwrap()).collect()
}
