//! Reductions beyond the sum and the extremes.

use serrate::*;

use crate::support::*;

const INF: f32 = f32::INFINITY;

fn check_against_loops<T: Number>(array: &RaggedRef<T>, rows: &[Vec<T>]) {
    let rows = as_f64(rows);
    let each =
        |of: &dyn Fn(&[f64]) -> f64| -> Vec<f64> { rows.iter().map(|row| of(row)).collect() };
    let mean = |row: &[f64]| row.iter().sum::<f64>() / row.len() as f64;
    let variance = |row: &[f64], ddof: usize| {
        let squares: f64 = {
            let mean = mean(row);
            row.iter().map(|value| (value - mean).powi(2)).sum()
        };
        if row.len() > ddof { squares / (row.len() - ddof) as f64 } else { f64::NAN }
    };
    let squares = |row: &[f64]| row.iter().map(|value| value * value).sum::<f64>();
    assert_close(array.row_mean(), &each(&mean));
    assert_close(array.row_var(0), &each(&|row| variance(row, 0)));
    assert_close(array.row_std(2), &each(&|row| variance(row, 2).sqrt()));
    assert_close(array.row_norm_l1(), &each(&|row| row.iter().map(|value| value.abs()).sum()));
    assert_close(array.row_norm_l2(), &each(&|row| squares(row).sqrt()));
    assert_close(array.row_dot(&array.to_array().unwrap()), &each(&squares));

    let nonzero = |row: &[f64]| row.iter().filter(|&&value| value != 0.0).count();
    assert_close(array.row_count_nonzero(), &each(&|row| nonzero(row) as f64));
    assert_close(array.row_any(), &each(&|row| (nonzero(row) > 0).into()));
    assert_close(array.row_all(), &each(&|row| (nonzero(row) == row.len()).into()));

    let first = |pick: fn(f64, f64) -> f64| -> Vec<Option<usize>> {
        let position = |row: &Vec<f64>| {
            let best = row.iter().copied().reduce(pick)?;
            row.iter().position(|&value| value == best)
        };
        rows.iter().map(position).collect()
    };
    assert_eq!(array.row_argmin().unwrap().to_options().unwrap(), first(f64::min));
    assert_eq!(array.row_argmax().unwrap().to_options().unwrap(), first(f64::max));
}

fn rows_match_plain_loops<T: Number>() {
    over_shapes::<T>(|lengths| {
        let rows = rows_of(lengths, small::<T>);
        in_every_placement(&rows, |array| check_against_loops(array, &rows));
    });
}
for_numbers!(rows_match_plain_loops);

fn products_match_plain_loops<T: Number>() {
    over_shapes::<T>(|lengths| {
        let rows = rows_of(lengths, factor::<T>);
        let expected: Vec<f64> = as_f64(&rows).iter().map(|row| row.iter().product()).collect();
        assert_close(
            RaggedDeviceArray::<T>::from_rows(&device(), &rows).unwrap().row_product(),
            &expected,
        );
    });
}
for_numbers!(products_match_plain_loops);

#[test]
fn rows_on_each_side_of_the_longest_that_one_thread_joins() {
    for longest in [32 * TILE, 32 * TILE + 1] {
        let rows = rows_of(&[TILE - 1, longest, 1], small::<f32>);
        check_against_loops(&RaggedDeviceArray::from_rows(&device(), &rows).unwrap(), &rows);
    }
}

#[test]
fn an_empty_row_has_no_position() {
    let argmax = |rows: &[&[i32]]| ragged(rows).row_argmax().unwrap().to_options().unwrap();
    assert_eq!(argmax(&[&[4, 9], &[6], &[]]), [Some(1), Some(0), None]);
    assert_eq!(argmax(&[&[], &[4, 9], &[6]]), [None, Some(1), Some(0)]);
    assert_eq!(argmax(&[&[], &[]]), [None, None]);
}

#[test]
fn the_first_nan_and_the_first_of_equals_win() {
    let mut long = vec![1.0; 3 * TILE];
    (long[9], long[TILE + 5], long[2 * TILE]) = (INF, -f32::NAN, f32::NAN);
    let rows = ragged(&[
        &[2.0, f32::NAN, 8.0, f32::NAN],
        &[7.0; 5000],
        &long,
        &[-0.0, 0.0, -0.0],
        &[-INF; 20],
        &[INF; 20],
    ]);
    let expected = [1, 0, TILE + 5, 0, 0, 0].map(Some);
    assert_eq!(rows.row_argmax().unwrap().to_options().unwrap(), expected);
    assert_eq!(rows.row_argmin().unwrap().to_options().unwrap(), expected);
    let lowest = ragged(&[&[0u64; 40], &[u64::MAX; 5000]]);
    assert_eq!(lowest.row_argmax().unwrap().to_options().unwrap(), [Some(0); 2]);
    assert_eq!(lowest.row_argmin().unwrap().to_options().unwrap(), [Some(0); 2]);
}

#[test]
fn the_first_of_equals_wins_across_thousands_of_tiles() {
    let mut ones = DeviceVector::full(&device(), 2100 * TILE, 1.0f32).unwrap();
    ones.set(0, 0.0).unwrap();
    assert_eq!(ones.row_argmax().unwrap().to_options().unwrap(), [Some(1)]);
}

#[test]
fn an_extreme_is_found_at_every_position_of_a_short_row() {
    let places = (1..=80).flat_map(|len| (0..len).map(move |at| (len, at)));
    let row = |(len, at)| (0..len).map(move |i| f32::from(i == at || i == at + 9));
    let rows = RaggedDeviceArray::<f32>::from_rows(&device(), places.clone().map(row)).unwrap();
    let found = rows.row_argmax().unwrap().to_options().unwrap();
    assert!(found.into_iter().eq(places.map(|(_, at)| Some(at))));
}

#[test]
fn every_byte_but_zero_counts_at_every_position() {
    for length in [5, 21] {
        let row = |(byte, at)| (0..length).map(|k| if k == at { byte } else { 0 }).collect();
        let places = || (0..=u8::MAX).flat_map(|byte| (0..length).map(move |at| (byte, at)));
        let rows: Vec<Vec<u8>> = places().map(row).collect();
        let lone = RaggedDeviceArray::from_rows(&device(), &rows).unwrap();
        let counts: Vec<_> = places().map(|(byte, _)| u64::from(byte != 0)).collect();
        assert_eq!(values(lone.row_count_nonzero()), counts);
        let all: Vec<_> = places().map(|(byte, _)| u8::from(byte != u8::MAX)).collect();
        assert_eq!(values(lone.add(1).unwrap().row_all()), all);
    }
}

#[test]
fn variance_is_centred() {
    let offset: Vec<f32> = (0..30_000).map(|i| 1e7 + (i % 3) as f32).collect();
    let rows = ragged(&[&offset, &offset[..3], &[0.1; 9000], &[1.0, INF], &[5.0]]);
    assert_close(rows.row_var(0), &[2.0 / 3.0, 2.0 / 3.0, 0.0, f64::NAN, 0.0]);
    assert_eq!(values(rows.row_var(1))[2], 0.0);
    assert!(values(rows.row_var(1))[4].is_nan());
}

#[test]
fn integers_and_squares_do_not_overflow() {
    assert_close(
        ragged(&[&[i64::MAX; 3], &[i64::MIN; 2]]).row_mean(),
        &[i64::MAX as f64, i64::MIN as f64],
    );
    assert_close(ragged(&[&[0, u64::MAX]]).row_std(0), &[u64::MAX as f64 / 2.0]);
    assert_close(ragged(&[&[3e30f32, 4e30]]).row_norm_l2(), &[5e30]);
    assert_eq!(values(ragged(&[&[i32::MIN, i32::MIN]]).row_product()), [1 << 62]);
}

#[test]
fn log_sum_exp_takes_extremes() {
    let mut long = vec![-INF; 2 * TILE];
    long[TILE + 1] = 3.0;
    let rows = ragged(&[
        &[800.0, 800.0],
        &[],
        &[-INF],
        &[INF, 1.0],
        &[f32::NAN, 1.0],
        &long,
        &[-900.0; 9000],
    ]);
    let infinity = f64::INFINITY;
    assert_close(
        rows.row_log_sum_exp(),
        &[800.0 + 2f64.ln(), -infinity, -infinity, infinity, f64::NAN, 3.0, 9000f64.ln() - 900.0],
    );
}

#[test]
fn dot_takes_any_two_layouts_of_one_shape() {
    let pitched = PitchedDeviceArray::from_slice(&device(), &[1i32, 2, 3, 4], 2, 2).unwrap();
    assert_eq!(values(pitched.row_dot(&ragged(&[&[10, 100], &[-1, 1]]))), [210, 1]);
    assert_eq!(
        message(pitched.row_dot(&ragged(&[&[1, 2], &[3]]))),
        "expected 2 elements in row 1, found 1"
    );
}

#[cfg(feature = "half")]
#[test]
fn halves_accumulate_in_f32() {
    let ones = vector(&[f16::ONE; 3000]);
    assert_eq!(values(ones.row_sum()), [3000.0]);
    assert_eq!(values(ones.row_cumsum())[2999], 3000.0);
    assert_eq!(values(vector(&[bf16::ONE; 3000]).row_mean()), [1.0]);
    assert_eq!(values(ragged(&[&[f16::ONE, f16::NAN], &[]]).row_min())[1], f16::INFINITY);
}
