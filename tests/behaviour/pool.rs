use proptest::prelude::*;
use serrate::*;

use crate::support::*;

fn rectangle<T: Element>(rows: usize, width: usize, values: &[T]) -> PitchedDeviceArray<T> {
    PitchedDeviceArray::from_slice_with_pitch(&device(), values, rows, width, Pitch::Tight).unwrap()
}

/// Sums, means, minima and maxima, each run after run.
type Pooled = [Vec<f64>; 4];

fn plain_loops<T: Number>(runs: &[Vec<&[T]>], width: usize) -> Pooled {
    let bound = |infinity: f64, integer: T| T::from(infinity).unwrap_or(integer).to_f64().unwrap();
    let (highest, lowest) =
        (bound(f64::INFINITY, T::max_value()), bound(f64::NEG_INFINITY, T::min_value()));
    let mut pooled = Pooled::default();
    for run in runs {
        for column in 0..width {
            let values = || run.iter().map(|row| row[column].to_f64().unwrap());
            let sum: f64 = values().sum();
            let mean = num_traits::cast::<_, T::Real>(sum / run.len() as f64).unwrap();
            pooled[0].push(sum);
            pooled[1].push(num_traits::cast(mean).unwrap());
            pooled[2].push(values().fold(highest, f64::min));
            pooled[3].push(values().fold(lowest, f64::max));
        }
    }
    pooled
}

fn widened<T: Number, L: Layout>(result: Result<DeviceArray<T, L>>) -> Vec<f64> {
    values(result).iter().map(|value| value.to_f64().unwrap()).collect()
}

fn assert_same(found: &[Vec<f64>], expected: &[Vec<f64>]) {
    for (which, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found.len(), expected.len());
        for (i, (a, b)) in found.iter().zip(expected).enumerate() {
            assert!(a == b || (a.is_nan() && b.is_nan()), "result {i} of {which} is {a}, not {b}");
        }
    }
}

/// Pools all but the first `skip` columns, which leaves the rows unaligned.
fn check_runs<T: Number>(lengths: &[usize], width: usize, skip: usize) {
    let count = lengths.iter().sum();
    let all = rows_of(&[count * (skip + width)], small::<T>).concat();
    let whole = rectangle(count, skip + width, &all);
    let array = whole.slice(.., skip..).unwrap();
    let mut rows = (0..count).map(|row| &all[row * (skip + width) + skip..][..width]);
    let runs: Vec<Vec<&[T]>> =
        lengths.iter().map(|&length| rows.by_ref().take(length).collect()).collect();
    let offsets = Offsets::from_lengths(&device(), lengths).unwrap();
    let found = [
        widened(array.pool_sum(&offsets)),
        widened(array.pool_mean(&offsets)),
        widened(array.pool_min(&offsets)),
        widened(array.pool_max(&offsets)),
    ];
    assert_same(&found, &plain_loops(&runs, width));
}

fn runs_match_plain_loops<T: Number>() {
    let lengths = [0, 3, 1, 0, 0, 700, 32, 31, 1, 1300, 5, 0];
    for (width, skip) in [(0, 0), (3, 0), (64, 0), (37, 1)] {
        check_runs::<T>(&lengths, width, skip);
    }
}
for_numbers!(runs_match_plain_loops);

#[test]
fn runs_of_any_length_match_plain_loops() {
    awkward_lengths().iter().for_each(|lengths| check_runs::<f32>(lengths, 5, 0));
    let widths = prop::sample::select(vec![1, 3, 16, 22]);
    proptest!(seeded(12), |(lengths in lengths(), width in widths, skip in 0..2usize)| {
        check_runs::<f32>(&lengths, width, skip);
    });
}

#[test]
fn runs_on_each_side_of_the_longest_that_a_thread_takes_whole() {
    for longest in [96, 97] {
        let lengths = [0, longest, 40, 0, 0, 1, 70, 33].repeat(20);
        check_runs::<f32>(&lengths, 128, 0);
        check_runs::<f32>(&[longest], 5, 1);
    }
    // Several runs to a strip, in more than one tile.
    for longest in [12, 13] {
        check_runs::<f32>(&[0, 0, longest, 3, 0, 8, 16 - longest, 5].repeat(150), 37, 0);
    }
}

#[test]
fn columns_on_each_side_of_a_wave_of_blocks() {
    // Blocks, their strips at this width, and the rows of the shortest strip.
    let (wave_rows, width) = (528 * 15 * 16, 33);
    for rows in [wave_rows, wave_rows + 1] {
        let numbers: Vec<u64> = (0..(rows * width) as u64).collect();
        let sums = values(rectangle(rows, width, &numbers).column_sum());
        let column = |first: usize| numbers[first..].iter().step_by(width).sum::<u64>();
        assert!(sums.into_iter().eq((0..width).map(column)));
    }
}

#[test]
fn wide_rows_are_cut_into_bands() {
    for (lengths, width) in [(&[2, 0, 1][..], 10_001), (&[40, 30], 600), (&[100, 300, 200], 300)] {
        check_runs::<f32>(lengths, width, 0);
    }
}

#[test]
fn runs_that_span_hundreds_of_blocks() {
    let (lengths, width) = ([300, 27_000, 0, 9000, 5], 64);
    let rows: usize = lengths.iter().sum();
    let numbers: Vec<i64> = (0..(rows * width) as i64).collect();
    let sums = values(rectangle(rows, width, &numbers).pool_sum(&lengths));
    let mut rows = numbers.chunks(width);
    for (length, sums) in lengths.into_iter().zip(sums.chunks(width)) {
        let first_column: i64 = rows.by_ref().take(length).map(|row| row[0]).sum();
        assert!(sums.iter().zip(0..).all(|(&sum, c)| sum == first_column + c * length as i64));
    }
}

#[test]
fn columns_match_plain_loops() {
    for (count, width) in
        [(0, 5), (7, 0), (1, 1), (20_000, 1), (9000, 3), (5000, 16), (700, 100), (3, 5000)]
    {
        let all = rows_of(&[count * width], small::<f32>).concat();
        let run = (0..count).map(|row| &all[row * width..][..width]).collect();
        let expected = plain_loops(&[run], width);
        let (padded, flat) = (rectangle(count, width, &all), vector(&all));
        for array in [padded.view(), flat.as_pitched(count, width, width).unwrap()] {
            let found = [
                widened(array.column_sum()),
                widened(array.column_mean()),
                widened(array.column_min()),
                widened(array.column_max()),
            ];
            assert_same(&found, &expected);
        }
    }
}

#[test]
fn variance_is_centred() {
    let rows: Vec<f32> = (0..3000).flat_map(|row| [1e8 + (row % 2 * 8) as f32, 0.1]).collect();
    let array = rectangle(3000, 2, &rows);
    assert_eq!(values(array.column_var(0)), [16.0, 0.0]);
    assert_eq!(values(array.column_std(0)), [4.0, 0.0]);
    assert_eq!(values(array.column_var(1000)), [24.0, 0.0]);
    assert!(values(array.column_var(3000)).iter().all(|variance| variance.is_nan()));
}

#[test]
fn bags_match_plain_loops() {
    let (count, width) = (50, 6);
    let all = rows_of(&[count * width], small::<f32>).concat();
    let array = rectangle(count, width, &all);
    proptest!(seeded(4), |(lengths in lengths())| {
        let members = rows_of(&lengths, |bits| (bits % count as u64) as u32);
        let runs: Vec<Vec<&[f32]>> = members
            .iter()
            .map(|bag| bag.iter().map(|&row| &all[row as usize * width..][..width]).collect())
            .collect();
        let expected = plain_loops(&runs, width);
        in_every_placement(&members, |bags| assert_same(&[widened(array.bag_sum(bags))], &expected));
        let bags = RaggedDeviceArray::<u32>::from_rows(&device(), &members).unwrap();
        let found = [array.bag_mean(&bags), array.bag_min(&bags), array.bag_max(&bags)];
        assert_same(&found.map(widened), &expected[1..]);
    });
}

#[test]
fn what_names_no_row_is_refused() {
    let array = rectangle(3, 1, &[1, 2, 3]);
    assert_eq!(message(array.pool_sum(&[1, 1])), "expected 2 rows, found 3");
    assert_eq!(message(array.pool_max(&[4, -1])), "row 1 cannot have length -1");
    assert_eq!(
        message(array.bag_sum(&ragged(&[&[0u64], &[], &[3, 9]]))),
        "bag 2 names row 3, but the array has 3"
    );
    assert_eq!(
        message(array.bag_max(&ragged(&[&[2, -1]]))),
        "bag 0 names row -1, but the array has 3"
    );
    if device().is_cuda() {
        let elsewhere = RaggedDeviceArray::<u32>::zeros(&Device::cpu(), &[1]).unwrap();
        assert_eq!(
            message(array.bag_sum(&elsewhere)),
            "one array is on cuda:0 and the other on cpu"
        );
    }
}

#[test]
fn nan_stays_in_its_run_and_column() {
    let array = rectangle(3, 2, &[f32::NAN, 1.0, 2.0, 3.0, 4.0, f32::INFINITY]);
    let shown = |result| format!("{:?}", values(result));
    assert_eq!(shown(array.pool_sum(&[2, 1])), "[NaN, 4.0, 4.0, inf]");
    assert_eq!(shown(array.pool_min(&[2, 1])), "[NaN, 1.0, 4.0, inf]");
    assert_eq!(shown(array.pool_max(&[2, 1])), "[NaN, 3.0, 4.0, inf]");
}

#[test]
fn totals_neither_stall_nor_overflow() {
    let mut swamped = vec![f32::EPSILON / 2.0; 300_001];
    swamped[0] = 1.0;
    let sum = values(vector(&swamped).as_pitched(swamped.len(), 1, 1).unwrap().column_sum())[0];
    approx::assert_relative_eq!(sum, 1.0 + 150_000.0 * f32::EPSILON, max_relative = 1e-6);
    assert_eq!(values(rectangle(3, 1, &[200u8; 3]).column_sum()), [600]);
    assert_eq!(values(rectangle(2, 1, &[u64::MAX; 2]).column_mean()), [u64::MAX as f64]);
    #[cfg(feature = "half")]
    assert_eq!(values(rectangle(3000, 1, &[f16::ONE; 3000]).column_sum()), [3000.0]);
}

#[test]
fn the_cpu_gives_the_same_bits_at_any_thread_count() {
    let all = rows_of(&[400_000], |bits| bits as f64 / 3.0).concat();
    let array = PitchedDeviceArray::from_slice(&Device::cpu(), &all, 100_000, 4).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| values(array.pool_sum(&[70_000, 5, 29_995])))
    };
    assert_eq!(on(1), on(5));
}
