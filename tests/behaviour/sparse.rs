use serrate::*;

use crate::support::*;

fn products_match_plain_loops<T: Float<Total = T>, I: Index + Number>() {
    const WIDTH: usize = 77;
    let x = rows_of(&[WIDTH], |bits| T::from(bits % 5).unwrap()).concat();
    over_shapes::<T>(|lengths| {
        let (entries, columns) = (
            rows_of(lengths, small::<T>),
            rows_of(lengths, |bits| I::from(bits % WIDTH as u64).unwrap()),
        );
        let term =
            |(value, column): (&T, &I)| (*value * x[column.to_usize().unwrap()]).to_f64().unwrap();
        let expected: Vec<f64> = entries
            .iter()
            .zip(&columns)
            .map(|(row, at)| row.iter().zip(at).map(term).sum())
            .collect();
        let packed = RaggedDeviceArray::<T>::from_rows(&device(), &entries).unwrap();
        in_every_placement(&columns, |columns| {
            let matrix = SparseMatrix::new(&packed, columns, WIDTH).unwrap();
            assert_close(matrix.dot(&vector(&x)), &expected);
        });
        let columns = RaggedDeviceArray::<I>::from_rows(&device(), &columns).unwrap();
        let matrix = SparseMatrix::new(&packed, &columns, WIDTH).unwrap();
        in_every_placement(&entries, |entries| {
            assert_close(matrix.with_values(entries).unwrap().dot(&vector(&x)), &expected)
        });
    });
}

#[test]
fn every_type_matches_plain_loops() {
    products_match_plain_loops::<f32, i32>();
    products_match_plain_loops::<f32, u64>();
    products_match_plain_loops::<f64, u32>();
    products_match_plain_loops::<f64, i64>();
}

#[test]
fn the_old_y_counts_only_if_asked() {
    let (entries, columns) =
        (ragged(&[&[2f32, 3.0], &[], &[4.0]]), ragged(&[&[1u32, 1], &[], &[0]]));
    let (matrix, x) = (SparseMatrix::new(&entries, &columns, 2).unwrap(), vector(&[10.0, 1.0]));
    let mut y = vector(&[f32::NAN; 3]);
    matrix.dot_into(1.0, &x, 0.0, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), [5.0, 0.0, 40.0]);
    y.set(1, 8.0).unwrap();
    matrix.dot_into(2.0, &x, -0.5, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), [7.5, -4.0, 60.0]);
}

#[test]
fn bad_columns_and_sizes_are_named() {
    let entries = ragged(&[&[], &[1f32], &[2.0, 3.0]]);
    let refuse =
        |columns: &[&[i32]], width| message(SparseMatrix::new(&entries, &ragged(columns), width));
    assert_eq!(refuse(&[&[], &[0], &[3, 1]], 3), "row 2 names column 3, but there are 3");
    assert_eq!(refuse(&[&[], &[-1], &[2, 1]], 3), "row 1 names column -1, but there are 3");
    assert_eq!(refuse(&[&[], &[0, 1], &[2]], 3), "expected 2 elements in row 1, found 1");
    // An empty row's maximum must not be taken for a column.
    let unsigned = ragged(&[&[], &[0u32], &[0, 0]]);
    assert_eq!(
        message(SparseMatrix::new(&entries, &unsigned, 0)),
        "row 1 names column 0, but there are 0"
    );

    let matrix = SparseMatrix::new(&entries, &unsigned, 1).unwrap();
    let mut y = vector(&[7.0; 2]);
    assert_eq!(message(matrix.dot(&y)), "expected 1 values, found 2");
    assert_eq!(
        message(matrix.dot_into(1.0, &vector(&[1.0]), 0.0, &mut y)),
        "expected 3 values, found 2"
    );
    assert_eq!(y.to_vec().unwrap(), [7.0; 2]);
}
