use serrate::*;

use crate::support::*;

fn running(rows: &[Vec<f64>], step: fn(f64, f64) -> f64) -> Vec<f64> {
    let along = |row: &Vec<f64>| {
        let mut row = row.clone();
        (1..row.len()).for_each(|i| row[i] = step(row[i - 1], row[i]));
        row
    };
    rows.iter().flat_map(along).collect()
}

fn check_against_loops<T: Number>(array: &ArrayRef<T, impl Layout>, rows: &[Vec<T>]) {
    let rows = as_f64(rows);
    let sums = running(&rows, |a, b| a + b);
    assert_close(array.row_cumsum(), &sums);
    let before: Vec<f64> = sums.iter().zip(rows.concat()).map(|(sum, own)| sum - own).collect();
    assert_close(array.row_cumsum_exclusive(), &before);
    assert_close(array.row_cummin(), &running(&rows, f64::min));
    assert_close(array.row_cummax(), &running(&rows, f64::max));
}

fn rows_match_plain_loops<T: Number>() {
    over_shapes::<T>(|lengths| {
        let rows = rows_of(lengths, small::<T>);
        in_every_placement(&rows, |array| check_against_loops(array, &rows));
    });
    for (count, width) in [(4200, 1), (300, 16), (90, 100), (3, 4099), (5, 0)] {
        let rows = rows_of(&vec![width; count], small::<T>);
        check_against_loops(
            &PitchedDeviceArray::from_slice(&device(), &rows.concat(), count, width).unwrap(),
            &rows,
        );
    }
    let rows = rows_of(&[5, 0, 2 * TILE + 3, 17], factor::<T>);
    assert_close(
        RaggedDeviceArray::<T>::from_rows(&device(), &rows).unwrap().row_cumprod(),
        &running(&as_f64(&rows), |a, b| a * b),
    );
}
for_numbers!(rows_match_plain_loops);

#[test]
fn rows_that_span_groups_of_tiles() {
    // They start and end inside groups of 32 and 1,024 tiles, and exactly on their edges.
    let lengths = [31 * TILE, TILE, 3, 70 * TILE, 922 * TILE - 3, 1100 * TILE + 9, 0, 40 * TILE];
    let rows = rows_of(&lengths, small::<i32>);
    let array = RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap();
    assert_close(array.row_cumsum(), &running(&as_f64(&rows), |a, b| a + b));
}

#[test]
fn no_row_leaks_into_the_next() {
    let rows = ragged(&[&[f32::INFINITY, 2.0], &[3.0, 4.0], &[1.0, f32::NAN, 5.0], &[6.0]]);
    assert_eq!(
        format!("{:?}", values(rows.row_cumsum())),
        "[inf, inf, 3.0, 7.0, 1.0, NaN, NaN, 6.0]"
    );
    assert_eq!(
        format!("{:?}", values(rows.row_cumsum_exclusive())),
        "[0.0, inf, 0.0, 3.0, 0.0, 1.0, NaN, 0.0]"
    );
    assert_eq!(
        format!("{:?}", values(rows.row_cummin())),
        "[inf, 2.0, 3.0, 3.0, 1.0, NaN, NaN, 6.0]"
    );
}

#[test]
fn a_running_sum_does_not_stall() {
    let sums = DeviceVector::full(&device(), 20_000_000, 1f32).unwrap().row_cumsum().unwrap();
    assert_eq!(sums.get(19_999_999).unwrap(), 2e7);
}

#[test]
fn running_integers_widen() {
    assert_eq!(values(vector(&[200u8, 200, 200]).row_cumsum()), [200, 400, 600]);
}

#[test]
fn scans_repeat_bit_for_bit() {
    let cancelling = vector(&[1e8f32, 1.0, -1e8].repeat(20_000));
    let bits = || bytemuck::cast_vec::<f32, u32>(values(cancelling.row_cumsum()));
    let first = bits();
    assert!((0..50).all(|_| bits() == first));
}
