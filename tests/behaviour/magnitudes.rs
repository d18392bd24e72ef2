//! Inputs on which plain arithmetic goes wrong. `trials::range` draws many more.

use serrate::*;

use crate::support::*;

/// Within a few roundings of each value's own size, however small.
#[track_caller]
fn assert_near<T: Float, L: Layout>(found: Result<DeviceArray<T, L>>, expected: &[f64]) {
    let (found, step) = (as_f64(&[values(found)]).concat(), T::epsilon().to_f64().unwrap());
    approx::assert_relative_eq!(found[..], expected, epsilon = 0.0, max_relative = 4.0 * step);
}

fn column<T: Element>(values: &[T]) -> PitchedDeviceArray<T> {
    PitchedDeviceArray::from_slice(&device(), values, values.len(), 1).unwrap()
}

#[test]
fn a_product_may_be_regrouped() {
    let counting = vector(&(0..400).map(f64::from).collect::<Vec<_>>());
    assert_eq!(values(counting.row_product()), [0.0]);
    assert_eq!(values(counting.row_cumprod()), [0.0; 400]);
    assert_eq!(values(vector(&[0.5, 2.0].repeat(1100)).row_product()), [1.0]);
    let there_and_back = vector(&[[0.5f32; 3000], [2.0; 3000]].concat());
    assert_eq!(values(there_and_back.row_cumprod())[5998..], [0.5, 1.0]);
}

#[test]
fn a_part_of_a_sum_may_overflow() {
    assert_near(vector(&[1.2e308, 1.4e308]).row_mean(), &[1.3e308]);
    assert_near(vector(&[2.5e38f32, 2.9e38]).row_mean(), &[2.7e38]);
    assert_near(column(&[1.2e308, 1.4e308]).column_mean(), &[1.3e308]);
    assert_eq!(values(vector(&[1.5e308, -1.5e308, 1.5e308]).row_sum()), [1.5e308]);
    let (max, inf) = (f32::MAX, f32::INFINITY);
    let there_and_back = vector(&[max, max, -max, -max]);
    assert_eq!(values(there_and_back.row_sum()), [0.0]);
    assert_eq!(values(there_and_back.row_cumsum()), [max, inf, max, 0.0]);
    assert_eq!(values(column(&[max, max, -max, -max]).column_sum()), [0.0]);
    assert_near(vector(&[-3.4e38f32, 2.55e38]).row_dot(&[-1.0, -2.0]), &[-1.7e38]);
}

#[test]
fn the_greatest_value_is_everyday_data() {
    fn check<T: Float<Real = T>>(max: T) {
        let wide = max.to_f64().unwrap();
        let masks = RaggedDeviceArray::full(&device(), &[1, 2, 3, 7, 49, 5000], max).unwrap();
        assert_near(masks.row_mean(), &[wide; 6]);
        assert_eq!(values(masks.row_std(0)), [T::zero(); 6]);
        for pairs in [1, 3, 7, 3000] {
            assert!(values(vector(&[max, -max].repeat(pairs)).row_std(0))[0].is_finite());
        }
    }
    check(f32::MAX);
    check(f64::MAX);
}

#[test]
fn terms_too_small_for_their_type_still_add_up() {
    let tiny = vector(&[2f32.powi(-80); 4096]);
    assert_eq!(values(tiny.row_dot(&tiny)), [f32::from_bits(2)]);
}

#[test]
fn a_sparse_update_may_overflow_on_the_way() {
    fn check<T: Float<Total = T>>(max: T) {
        let (weights, columns) = (ragged(&[&[max, max]]), ragged(&[&[0u32, 0]]));
        let (matrix, two) =
            (SparseMatrix::new(&weights, &columns, 1).unwrap(), T::one() + T::one());
        for (a, b) in [(two.recip(), T::zero()), (two, -T::from(3).unwrap())] {
            let mut y = vector(&[max]);
            matrix.dot_into(a, &[T::one()], b, &mut y).unwrap();
            assert_eq!(y.to_vec().unwrap(), [max]);
        }
    }
    check(2f32.powi(127));
    check(2f64.powi(1023));
}

#[test]
fn squares_may_overflow() {
    let (single, double) = (vector(&[1e20f32, 0.77]), vector(&[1e170, 3e170]));
    assert_near(single.row_std(0), &[5e19]);
    assert_near(double.row_std(0), &[1e170]);
    assert_near(column(&[1e170, 3e170]).column_std(0), &[1e170]);
    assert_near(single.row_standardize(), &[1.0, -1.0]);
    assert_near(double.row_standardize(), &[-1.0, 1.0]);
    assert_near(vector(&[3e153, -3e153].repeat(100)).row_var(0), &[9e306]);
    assert_near(vector(&[3e180, 4e180]).row_norm_l2(), &[5e180]);
    assert_near(vector(&[1e308, 1e308]).row_normalize_l1(), &[0.5, 0.5]);
}

#[test]
fn squares_may_vanish() {
    assert_near(vector(&[3e-25f32, 1e-25]).row_std(0), &[1e-25]);
    assert_near(vector(&[3e-180, 4e-180]).row_norm_l2(), &[5e-180]);
    assert_near(vector(&[3e-180, 4e-180]).row_normalize_l2(), &[0.6, 0.8]);
}

#[test]
fn large_integers_cancel_before_they_round() {
    let times = [1, 3, 5].map(|tick: i64| 1_700_000_000_000_000_000 + tick);
    assert_near(vector(&times).row_var(0), &[8.0 / 3.0]);
    assert_near(column(&times).column_var(0), &[8.0 / 3.0]);
    let apart = [-9_000_000_000_000_000_000i64, 9_000_000_000_000_000_006];
    assert_eq!(values(vector(&apart).row_mean()), [3.0]);
    assert_eq!(values(vector(&apart).row_median()), [3.0]);
    assert_eq!(values(column(&apart).column_mean()), [3.0]);
}

#[test]
fn a_columns_centre_is_not_rounded() {
    for value in [0.1, 1e200, f64::MAX] {
        assert_eq!(values(column(&[value; 3]).column_var(0)), [0.0]);
    }
    let close = [16777216.000000022, 16777216.000000004];
    assert_near(column(&close).column_std(1), &[(close[0] - close[1]) / 2f64.sqrt()]);
}

#[cfg(feature = "half")]
#[test]
fn a_cast_to_a_half_rounds_once() {
    let above_a_tie = 2.0 + 2f64.powi(-10) + 2f64.powi(-35);
    let halves = vector(&[65519.999, above_a_tie, -above_a_tie, 1e300, -1e-300]).cast::<f16>();
    assert_eq!(
        as_f64(&[values(halves)]),
        [[65504.0, 2.001953125, -2.001953125, f64::INFINITY, 0.0]]
    );
    assert_eq!(as_f64(&[values(vector(&[33685505]).cast::<bf16>())]), [[33816576.0]]);
    let (tie, step) = ((1i64 << 62) + (1 << 54), 2f64.powi(55));
    let brains = vector(&[tie, tie + 1, -tie - 1]).cast::<bf16>();
    assert_eq!(as_f64(&[values(brains)]), [[128.0 * step, 129.0 * step, -129.0 * step]]);
}

#[test]
fn a_total_is_exact_or_names_its_row() {
    let time = 1_700_000_000_000_000_000i64;
    let times = ragged(&[&[time; 5], &[], &[time; 6], &[time; 7]]);
    let said =
        "the total of row 2 does not fit i64. Cast to a float first, or go through `wrapping()`";
    assert_eq!([message(times.row_sum()), message(times.row_cumsum())], [said; 2]);
    assert!(matches!(times.row_cumsum_exclusive(), Err(Error::Overflow { row: 3, .. })));
    assert!(message(column(&[time; 6]).column_sum()).contains("in column 0"));

    let counting = |last: u8| vector(&(1..=last).collect::<Vec<_>>());
    assert_eq!(values(counting(20).row_product()), [2_432_902_008_176_640_000]);
    assert!(matches!(counting(21).row_product(), Err(Error::Overflow { row: 0, .. })));
}

#[test]
fn only_the_total_itself_has_to_fit() {
    let (min, max) = (i64::MIN, i64::MAX);
    assert_eq!(values(ragged(&[&[max, max, -max], &[min, -1, 1]]).row_sum()), [max, min]);
    assert_eq!(values(ragged(&[&[max, max, 0], &[min, -1, -1]]).row_product()), [0, min]);
    assert_eq!(values(vector(&[max, min + 1, min]).row_dot(&[max, max, 1])), [min]);
    // These terms come to 2^128.
    assert!(matches!(vector(&[min; 4]).row_dot(&[min; 4]), Err(Error::Overflow { .. })));
}

#[test]
fn every_total_wraps_if_asked_to() {
    let big = u64::MAX;
    let (rows, matrix) = (ragged(&[&[big, 3, big]]), column(&[big, 3, big]));
    let (x, grid) = (rows.wrapping(), matrix.wrapping());
    assert_eq!(
        [x.row_sum(), x.row_product(), x.row_dot(&rows), grid.column_sum()].map(values),
        [[1], [3], [11], [1]]
    );
    assert_eq!(
        [x.row_cumsum(), x.row_cumsum_exclusive(), x.row_cumprod()].map(values),
        [[big, 2, 1], [0, big, 2], [big, big - 2, 3]]
    );
    assert_eq!(
        [grid.pool_sum(&[2, 1]), grid.bag_sum(&ragged(&[&[0, 1], &[2]]))].map(values),
        [[2, big]; 2]
    );
}
