use proptest::prelude::*;
use serrate::*;

use crate::support::*;

const INF: f32 = f32::INFINITY;

fn check_against_loops<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>]) {
    let widen = |value: &T| -> T::Total { num_traits::cast(*value).unwrap() };
    let sums: Vec<T::Total> = rows
        .iter()
        .map(|row| row.iter().map(widen).fold(num_traits::zero(), |a, b| a + b))
        .collect();
    assert_eq!(values(array.row_sum()), sums);

    let (lowest, highest) = (T::from(f64::NEG_INFINITY), T::from(f64::INFINITY));
    let pick = |start: T, better: fn(&T, &T) -> bool| -> Vec<T> {
        rows.iter()
            .map(|row| {
                row.iter()
                    .fold(start, |best, value| if better(value, &best) { *value } else { best })
            })
            .collect()
    };
    assert_eq!(values(array.row_min()), pick(highest.unwrap_or(T::max_value()), T::lt));
    assert_eq!(values(array.row_max()), pick(lowest.unwrap_or(T::min_value()), T::gt));
}

fn check_lengths<T: Number>(lengths: &[usize]) {
    let rows = rows_of(lengths, small::<T>);
    in_every_placement(&rows, |array| check_against_loops(array, &rows));
}

fn ragged_rows_match_plain_loops<T: Number>() {
    awkward_lengths().iter().for_each(|lengths| check_lengths::<T>(lengths));
    proptest!(seeded(12), |(lengths in lengths())| check_lengths::<T>(&lengths));
}
for_numbers!(ragged_rows_match_plain_loops);

fn pitched_rows_match_plain_loops<T: Number>() {
    for (rows, width) in
        [(0, 5), (40_000, 0), (9000, 1), (700, 16), (300, 100), (5, 4095), (3, 4096), (3, 9001)]
    {
        let framed = rows_of(&vec![width + 2; rows], small::<T>);
        let inner: Vec<Vec<T>> = framed.iter().map(|row| row[1..=width].to_vec()).collect();
        let array =
            PitchedDeviceArray::from_slice(&device(), &framed.concat(), rows, width + 2).unwrap();
        let view = array.slice(.., 1..=width).unwrap();
        check_against_loops(&view, &inner);
        check_against_loops(&view.to_array().unwrap(), &inner);
    }
}
for_numbers!(pitched_rows_match_plain_loops);

#[test]
fn a_vector_is_one_row() {
    for len in [0, 1, 3 * TILE + 1] {
        let rows = rows_of(&[len], small::<i32>);
        check_against_loops(&vector(&rows[0]), &rows);
    }
}

#[test]
fn rows_that_span_thousands_of_tiles() {
    let lengths = [5, 1030 * TILE + 7, 0, 3, 2100 * TILE, 1];
    let rows = rows_of(&lengths, small::<u8>);
    check_against_loops(&RaggedDeviceArray::<u8>::from_rows(&device(), &rows).unwrap(), &rows);
}

#[test]
fn empty_rows_are_kept() {
    let sums = |values: &[i32], offsets: &[usize]| {
        RaggedDeviceArray::from_offsets(&device(), values, offsets)?.row_sum()
    };
    assert_eq!(values(sums(&[3, 8], &[0, 0, 2, 2, 2])), [0, 11, 0, 0]);
    assert_eq!(values(sums(&[], &[0, 0, 0, 0])), [0, 0, 0]);
    assert_eq!(values(sums(&[], &[0])), []);
}

#[test]
fn a_result_never_shows_what_its_memory_held() {
    let rows = ragged::<f32>(&[&[], &[5.0, 6.0]]);
    drop(vector(&[99.0f32, 99.0]));
    let mut out = vector(&[99.0f32, 99.0]);
    out.assign(&rows.row_sum().unwrap()).unwrap();
    assert_eq!(out.to_vec().unwrap(), [0.0, 11.0]);
}

#[test]
fn the_identities_are_infinite() {
    assert_eq!(values(ragged(&[&[INF, INF], &[]]).row_min()), [INF, INF]);
    assert_eq!(values(ragged(&[&[-INF], &[]]).row_max()), [-INF, -INF]);
}

#[test]
fn nan_and_infinity_stay_in_their_row() {
    let mut long = vec![1.0; 3 * TILE];
    long[TILE + 9] = f32::NAN;
    let rows = ragged(&[&[2.0, f32::NAN, 8.0, f32::NAN], &[3.0, 4.0], &long, &[INF, 2.0], &[5.0]]);
    let shown = |result| format!("{:?}", values(result));
    assert_eq!(shown(rows.row_sum()), "[NaN, 7.0, NaN, inf, 5.0]");
    assert_eq!(shown(rows.row_min()), "[NaN, 3.0, NaN, 2.0, 5.0]");
    assert_eq!(shown(rows.row_max()), "[NaN, 4.0, NaN, inf, 5.0]");
}

#[test]
fn no_position_is_missed() {
    const LEN: usize = 4099;
    // Every row is a window over one signal, so that its only 1 comes at each position in turn.
    let mut signal = vec![0.0f32; 2 * LEN - 1];
    signal[LEN - 1] = 1.0;
    let signal = vector(&signal);
    let windows = signal.spans(&(0..LEN).collect::<Vec<_>>(), &[LEN; LEN]).unwrap();
    assert_eq!(values(windows.to_array().unwrap().row_max()), [1.0; LEN]);
}

#[test]
fn integer_sums_widen() {
    assert_eq!(values(ragged(&[&[200u8, 200, 200]]).row_sum()), [600]);
    assert_eq!(
        values(ragged(&[&[2_000_000_000i32; 2], &[-2_000_000_000; 2]]).row_sum()),
        [4_000_000_000, -4_000_000_000]
    );
    assert_eq!(values(ragged(&[&[u32::MAX; 2]]).row_sum()), [2 * u64::from(u32::MAX)]);
}

#[test]
fn a_long_sum_does_not_stall() {
    let ones = DeviceVector::full(&device(), 20_000_000, 1f32).unwrap();
    assert_eq!(values(ones.row_sum()), [2e7]);
}

#[test]
fn an_f32_sum_is_within_a_millionth_of_its_magnitudes() {
    let mut swamped = vec![f32::EPSILON / 2.0; 300_000];
    swamped[0] = 1.0;
    let rows = [
        swamped,
        vec![0.1; 1_000_003],
        rows_of(&[500_000], |bits| (bits % 1000) as f32 / 7.0).concat(),
    ];
    let sums = values(RaggedDeviceArray::<f32>::from_rows(&device(), &rows).unwrap().row_sum());
    for (row, sum) in rows.iter().zip(sums) {
        let exact: f64 = row.iter().copied().map(f64::from).sum();
        assert!((f64::from(sum) - exact).abs() <= 1e-6 * exact, "{sum} against {exact}");
    }
}

#[test]
fn sums_repeat_bit_for_bit() {
    let cancelling = [1e8f32, 1.0, -1e8].repeat(20_000);
    let first = values(vector(&cancelling).row_sum())[0];
    for _ in 0..50 {
        assert_eq!(values(vector(&cancelling).row_sum())[0].to_bits(), first.to_bits());
    }
}

#[test]
fn the_cpu_gives_the_same_bits_at_any_thread_count() {
    let rows = rows_of(&[300_000, 5, 70_000], |bits| bits as f64 / 3.0);
    let array = RaggedDeviceArray::<f64>::from_rows(&Device::cpu(), &rows).unwrap();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| values(array.row_sum()))
    };
    assert_eq!(on(1), on(5));
}

/// Short rows are read a group at a time, with their neighbours masked out, and long ones in parts.
fn extremes_are_found_at_every_place<T: Float>() {
    let (nan, inf) = (T::nan(), T::infinity());
    let mut rows = Vec::new();
    for length in (1..=34).chain([48, 49, 63, 64, 65, 81, 2049, 4100]) {
        for at in (0..length).filter(|at| length < 99 || [0, 1, 2047].contains(&(at % 2048))) {
            for (usual, odd) in [(-T::one(), T::one()), (T::one(), nan), (-inf, inf), (inf, -inf)] {
                // The odd value comes again at the end, where it must not be preferred.
                let mut row = vec![usual; length];
                (row[at], row[length - 1]) = (odd, odd);
                rows.extend([row, vec![]]);
            }
        }
    }
    let first = |wins: fn(&T, &T) -> bool| -> Vec<Option<usize>> {
        let best = |row: &Vec<T>| {
            let first_nan = row.iter().position(|value| value.is_nan());
            first_nan.or((0..row.len()).reduce(|a, b| if wins(&row[b], &row[a]) { b } else { a }))
        };
        rows.iter().map(best).collect()
    };
    let wide = as_f64(&rows);
    let at = |positions: &[Option<usize>], none: f64| -> Vec<f64> {
        wide.iter().zip(positions).map(|(row, at)| at.map_or(none, |at| row[at])).collect()
    };
    let (least, greatest) = (first(T::lt), first(T::gt));
    let sums: Vec<f64> = wide.iter().map(|row| row.iter().sum()).collect();
    in_every_placement(&rows, |array| {
        assert_eq!(array.row_argmin().unwrap().to_options().unwrap(), least);
        assert_eq!(array.row_argmax().unwrap().to_options().unwrap(), greatest);
        assert_close(array.row_min(), &at(&least, f64::INFINITY));
        assert_close(array.row_max(), &at(&greatest, f64::NEG_INFINITY));
        assert_close(array.row_sum(), &sums);
    });
}
for_types!([f32 f64] halves [f16] extremes_are_found_at_every_place);

#[test]
fn the_cpu_gives_the_same_bits_wherever_a_row_lies() {
    let rows = rows_of(&(0..40).rev().collect::<Vec<_>>(), |bits| bits as f64 / 3.0);
    let sums = |rows: &[Vec<f64>]| {
        values(RaggedDeviceArray::<f64>::from_rows(&Device::cpu(), rows).unwrap().row_sum())
    };
    assert_eq!(sums(&rows), rows.chunks(1).flat_map(sums).collect::<Vec<_>>());
}
