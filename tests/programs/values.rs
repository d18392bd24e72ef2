//! Functions and totals give what the plain calls do.

use serrate::*;

use crate::programs;
use crate::support::*;

fn bits(found: Result<DeviceVector<f32>>) -> Vec<u32> {
    values(found)
        .into_iter()
        .map(|value| if value.is_nan() { 0 } else { value.to_bits() })
        .collect()
}

#[test]
fn functions_have_the_bits_of_plain_calls() {
    let specials = [0.0, -0.0, f32::NAN, f32::INFINITY, f32::MAX, 1e-40];
    let x =
        vector(&(0..300).map(|i| small::<f32>(hash(i)) / 37.0).chain(specials).collect::<Vec<_>>());
    let y = x.row_reverse().unwrap();
    for p in programs() {
        let (a, b) = (p.per_row(&x), p.per_row(&y));
        macro_rules! compare {
            ($($one:ident)*; $($two:ident)*; $($written:expr => $plain:expr),*) => {
                let found = p.eval([$(a.$one(),)* $(a.$two(b),)* $($written),*]).unwrap();
                assert_eq!(found.map(|found| bits(Ok(found))), [$(x.$one(),)* $(x.$two(&y),)* $($plain),*].map(bits));
            };
        }
        compare! {
            abs square recip sqrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh sigmoid floor ceil round trunc;
            minimum maximum rem_euclid pow hypot;
            a * b + a => x.mul(&y).unwrap().add(&x), a.mul_add(b, a) => x.mul_add(&y, &x), 2.0 / -a => x.neg().unwrap().rdiv(2.0),
            a % b => x.rem(&y), a.clamp(-1.0, 0.5) => x.clamp(-1.0, 0.5),
            (a * 99.0).cast::<u8>().cast::<f32>() => x.mul(99.0).unwrap().cast::<u8>().unwrap().cast()
        }
        // Versions of CUDA differ in this one.
        let angles = bits(p.eval(a.atan2(b))).into_iter().zip(bits(x.atan2(&y)));
        assert!(angles.into_iter().all(|(found, plain)| found.abs_diff(plain) <= 1));
    }
}

#[test]
fn a_long_chain_of_shared_values_compiles() {
    let x = vector(&[0u32, 1, 5]);
    let expected =
        [0u32, 1, 5].map(|x| (0..200).fold(x, |x, _| x.wrapping_mul(x) ^ x.wrapping_add(1)));
    for p in programs() {
        let chain = (0..200).fold(p.per_row(&x), |x, _| (x * x) ^ (x + 1));
        assert_eq!(values(p.eval(chain.less(u32::MAX).then(chain))), expected);
    }
}

#[cfg(feature = "half")]
#[test]
fn halves_round_at_each_step() {
    let x = ragged(&[&[0.1f32, 300.0, 7.3], &[]]).cast::<half::f16>().unwrap();
    for p in programs() {
        let row = p.zip(&x);
        let (found, sums, least) =
            p.eval((row.map(|x| (x * x).sqrt()), row.sum(), row.min())).unwrap();
        assert_eq!(found, x.mul(&x).unwrap().sqrt().unwrap());
        assert_eq!((sums, values(Ok(least))), (x.row_sum().unwrap(), vec![x.get(0, 0).unwrap()]));
    }
}

#[test]
fn totals_are_right_at_every_magnitude() {
    let (huge, tiny) = (2f64.powi(1023), 2f64.powi(-1000));
    let long = [vec![huge; 3000], vec![-huge; 2999]].concat();
    let x = ragged(&[
        &[huge, huge, -huge],
        &[huge, huge, 0.0],
        &[tiny, tiny, huge, huge],
        &[f64::MAX; 3],
        &long,
    ]);
    for p in programs() {
        let row = p.zip(&x);
        let [sums, products, means] =
            p.eval([row.sum(), row.product(), row.mean()]).unwrap().map(|found| values(Ok(found)));
        let infinity = f64::INFINITY;
        assert_eq!(sums, [huge, infinity, infinity, infinity, huge]);
        assert_eq!(products, [-infinity, 0.0, 2f64.powi(46), infinity, -infinity]);
        assert_eq!(means, [huge / 3.0, huge / 1.5, huge / 2.0, f64::MAX, huge / 5999.0]);
    }
}

#[test]
fn nan_spreads_and_wins() {
    let long: Vec<_> = (0..5000).map(|i| if i % 2100 == 2099 { f32::NAN } else { -0.0 }).collect();
    let x = ragged(&[&[1.0, f32::NAN, 0.0, f32::NAN], &[f32::INFINITY; 2], &long[..50], &long]);
    for p in programs() {
        let row = p.zip(&x);
        let position = row.enumerate().min_by_key(|(_, x)| x).map(|(position, _)| position);
        let (positions, nans) =
            p.eval((position, row.max().is_some_and(|max| max.is_nan()))).unwrap();
        assert_eq!(
            (values(Ok(positions)), values(Ok(nans))),
            (vec![1, 0, 0, 2099], vec![1, 0, 0, 1])
        );
    }
}

#[test]
fn random_numbers_depend_only_on_seed_and_place() {
    let draw = |device: &Device, rows: usize, first_row, seed| {
        let x = RaggedDeviceArray::<u8>::zeros(device, &vec![20; rows]).unwrap();
        let p = Program::new(device).with_first_row(first_row);
        values(
            p.eval(p.zip(&x).enumerate().map(|(position, _)| p.random_at::<f32>(seed, position))),
        )
    };
    let all = draw(&device(), 500, 0, 7);
    assert_eq!(all[400 * 20..], draw(&Device::cpu(), 100, 400, 7));
    assert_ne!(all, draw(&device(), 500, 0, 8));
    let tenths = Bins::uniform(10, 0.0..1.0).unwrap();
    let counts = vector(&all).histogram(&tenths).unwrap().totals().unwrap().bins;
    assert!(
        counts.iter().sum::<u64>() == 10_000
            && counts.iter().all(|count| count.abs_diff(1000) < 120)
    );
}
