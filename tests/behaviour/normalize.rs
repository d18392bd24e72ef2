use serrate::*;

use crate::support::*;

const INF: f32 = f32::INFINITY;

fn check_against_loops<T: Float>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>]) {
    let rows = as_f64(rows);
    // `totals` gives what to take off each value, and what to divide by.
    let rescaled = |totals: &dyn Fn(&[f64]) -> (f64, f64)| -> Vec<f64> {
        let rescale = |row: &Vec<f64>| {
            let (shift, scale) = totals(row);
            row.iter()
                .map(|value| (value - shift) / if scale == 0.0 { 1.0 } else { scale })
                .collect::<Vec<_>>()
        };
        rows.iter().flat_map(rescale).collect()
    };
    let sum =
        |row: &[f64], term: &dyn Fn(f64) -> f64| row.iter().map(|&value| term(value)).sum::<f64>();

    let logs = rescaled(&|row| (sum(row, &f64::exp).ln(), 1.0));
    assert_close(array.row_log_softmax(), &logs);
    assert_close(array.row_softmax(), &logs.iter().map(|log| log.exp()).collect::<Vec<_>>());
    assert_close(array.row_normalize_l1(), &rescaled(&|row| (0.0, sum(row, &f64::abs))));
    assert_close(
        array.row_normalize_l2(),
        &rescaled(&|row| (0.0, sum(row, &|value| value * value).sqrt())),
    );
    let standardized = rescaled(&|row| {
        let mean = sum(row, &|value| value) / row.len() as f64;
        (mean, (sum(row, &|value| (value - mean).powi(2)) / row.len() as f64).sqrt())
    });
    assert_close(array.row_standardize(), &standardized);
}

fn rows_match_plain_loops<T: Float>() {
    let value = |bits| small::<T>(bits) / T::from(32).unwrap();
    over_shapes::<T>(|lengths| {
        let rows = rows_of(lengths, value);
        in_every_placement(&rows, |array| check_against_loops(array, &rows));
    });
    for (count, width) in [(4200, 1), (300, 16), (90, 100), (3, 4099), (5, 0)] {
        let rows = rows_of(&vec![width; count], value);
        check_against_loops(
            &PitchedDeviceArray::from_slice(&device(), &rows.concat(), count, width).unwrap(),
            &rows,
        );
    }
}
for_types!([f32 f64] halves [f16 bf16] rows_match_plain_loops);

/// On each side of the lengths at which a GPU gives rows teams, from a quarter of a warp to the widest block.
#[test]
fn rows_of_like_lengths_match_plain_loops() {
    for longest in [64, 65, 128, 129, 512, 513, 1025, 4 * TILE, 4 * TILE + 1] {
        let full_rows = vec![longest; if longest < TILE { 24 } else { 1 }];
        let lengths = [&full_rows[..], &[0, longest - 1, 1, longest / 2]].concat();
        let rows = rows_of(&lengths, |bits| small::<f32>(bits) / 32.0);
        in_every_placement(&rows, |array| check_against_loops(array, &rows));
    }
}

/// Rows that are alike but too long for a team, which a GPU cuts into pieces.
fn rows_in_pieces_match_plain_loops<T: Float>() {
    let value = |bits| small::<T>(bits) / T::from(32).unwrap();
    let rows = rows_of(&[5 * TILE, 0, 4 * TILE + 1, 3 * TILE - 1], value);
    in_every_placement(&rows, |array| check_against_loops(array, &rows));
    let rows = rows_of(&[4 * TILE + 3; 2], value);
    let pitched = PitchedDeviceArray::from_slice(&device(), &rows.concat(), 2, 4 * TILE + 3);
    check_against_loops(&pitched.unwrap(), &rows);
}
for_types!([f32 f64] halves [f16] rows_in_pieces_match_plain_loops);

/// Enough pieces that some blocks both read one and write another, and more to a row than a warp has lanes.
#[test]
fn each_piece_takes_its_own_rows_total() {
    let rows: Vec<Vec<f32>> = (1..15).map(|row| vec![row as f32; 33 * TILE + row]).collect();
    let shares = RaggedDeviceArray::from_rows(&device(), rows).unwrap().row_normalize_l1();
    assert_close(shares.unwrap().row_sum(), &[1.0; 14]);
}

#[test]
fn a_long_rows_weights_add_up_to_one() {
    let rows = RaggedDeviceArray::from_rows(
        &device(),
        rows_of(&[7, 1100 * TILE, 9000], |bits| small::<f32>(bits) / 8.0),
    )
    .unwrap();
    assert_close(rows.row_softmax().unwrap().row_sum(), &[1.0; 3]);
    assert_close(rows.row_normalize_l2().unwrap().row_norm_l2(), &[1.0; 3]);
}

#[test]
fn softmax_does_not_overflow() {
    let rows = ragged(&[&[800f32, 801.0, 802.0], &[-900.0, -900.0]]);
    assert_close(rows.row_softmax(), &[0.090_030_6, 0.244_728_5, 0.665_241_0, 0.5, 0.5]);
}

#[test]
fn a_norm_above_the_greatest_float_still_scales_its_row() {
    for (before, empty_rows) in [(1, 0), (TILE, 0), (TILE, 2)] {
        let rows = [vec![vec![0.0; before], vec![3e38f32; 4]], vec![vec![]; empty_rows]].concat();
        let rows = RaggedDeviceArray::from_rows(&device(), rows).unwrap();
        assert_close(rows.row_normalize_l1().unwrap().row(1).unwrap().to_array(), &[0.25; 4]);
        assert_close(rows.row_normalize_l2().unwrap().row(1).unwrap().to_array(), &[0.5; 4]);
    }
}

/// Each case as a row within a tile, and again stretched over several, between two ordinary rows.
/// With the long row twice, a GPU gives each row a team of threads, or cuts it into pieces.
fn check_special_rows(
    op: fn(&RaggedRef<f32>) -> Result<RaggedDeviceArray<f32>>,
    cases: &[(f32, f32, &str)],
) {
    let ordinary = values(op(&ragged(&[&[1.0, 2.0]])));
    let sizes = [(2, 3), (2 * TILE, 3), (2 * TILE, 4), (5 * TILE, 4)];
    for (&(first, rest, expected), (length, count)) in
        cases.iter().flat_map(|case| sizes.map(|size| (case, size)))
    {
        let row = [vec![first], vec![rest; length - 1]].concat();
        let rows: [&[f32]; 4] = [&[1.0, 2.0], &row, &[1.0, 2.0], &row];
        let found = op(&ragged(&rows[..count])).unwrap().to_rows().unwrap();
        assert_eq!(
            format!("{:.3} {:.3}", found[1][0], found[1][length - 1]),
            expected,
            "{first} {rest} x {length}"
        );
        approx::assert_abs_diff_eq!(found[0][..], ordinary[..], epsilon = 1e-6);
        approx::assert_abs_diff_eq!(found[2][..], ordinary[..], epsilon = 1e-6);
    }
}

#[test]
fn special_values_do_the_same_in_short_and_long_rows() {
    let spoiled = [(f32::NAN, 1.0, "NaN NaN"), (INF, 1.0, "NaN NaN")];
    let with = |more: &[(f32, f32, &'static str)]| [&spoiled, more].concat();
    check_special_rows(
        RaggedRef::row_softmax,
        &with(&[(3.0, -INF, "1.000 0.000"), (-INF, -INF, "NaN NaN")]),
    );
    check_special_rows(
        RaggedRef::row_log_softmax,
        &with(&[(3.0, -INF, "0.000 -inf"), (-INF, -INF, "NaN NaN")]),
    );
    check_special_rows(
        RaggedRef::row_normalize_l1,
        &with(&[(0.0, 0.0, "0.000 0.000"), (-1e30, 0.0, "-1.000 0.000")]),
    );
    check_special_rows(
        RaggedRef::row_normalize_l2,
        &with(&[(1e-30, 0.0, "1.000 0.000"), (-1e30, 0.0, "-1.000 0.000")]),
    );
    check_special_rows(
        RaggedRef::row_standardize,
        &with(&[(0.1, 0.1, "0.000 0.000"), (-INF, 1.0, "NaN NaN")]),
    );
}
