use super::*;

/// `each` of every column of every run, laid out as a matrix. It gives as many values for each column.
fn down_runs<R: Copy>(
    rows: &[Vec<f64>],
    lengths: &[usize],
    width: usize,
    each: impl Fn(&[f64]) -> Vec<R>,
) -> Vec<R> {
    let (mut rows, mut all) = (rows.iter(), Vec::new());
    for &length in lengths {
        let run: Vec<_> = rows.by_ref().take(length).collect();
        let columns: Vec<_> =
            (0..width).map(|at| each(&run.iter().map(|row| row[at]).collect::<Vec<_>>())).collect();
        all.extend(
            (0..columns.first().map_or(0, Vec::len))
                .flat_map(|row| columns.iter().map(move |column| column[row])),
        );
    }
    all
}

fn check_softmax<T: Float>(lengths: &[usize], width: usize, skip: usize) {
    let mut scores = Matrix::<T>::new(lengths.iter().sum(), width, skip, digit);
    let logarithms = down_runs(&scores.rows, lengths, width, |column| {
        let total = column.iter().map(|value| value.exp()).sum::<f64>().ln();
        column.iter().map(|value| value - total).collect()
    });
    let runs = Nested::from_lengths(scores.view(), lengths).unwrap();
    assert_close(runs.run_log_softmax().map(|result| result.into_parts().0), &logarithms);
    scores.whole.slice_mut(.., skip..).unwrap().run_softmax_in_place(lengths).unwrap();
    assert_close(
        scores.view().to_array(),
        &logarithms.iter().map(|value| value.exp()).collect::<Vec<_>>(),
    );
}

fn softmax_matches_plain_loops<T: Float>() {
    for (width, skip) in [(0, 0), (1, 0), (8, 0), (3, 1), (24, 0)] {
        check_softmax::<T>(&MIXED, width, skip);
    }
}
for_floats!(softmax_matches_plain_loops);

#[test]
fn softmax_of_runs_of_any_length() {
    over_shapes::<f32>(|lengths| check_softmax::<f32>(lengths, [1, 2, 4][lengths.len() % 3], 0));
    check_softmax::<f32>(&[512, 511, 1, 1024, 0, 513, 511], 8, 0);
    check_softmax::<f32>(&[300, 70 * 512, 9], 2, 0);
}

#[test]
fn softmax_treats_strange_values_as_rows_do() {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    for filler in [0, 2000] {
        for (first, rest) in
            [(nan, 0.0), (infinity, 0.0), (-infinity, 0.0), (-infinity, -infinity), (3e38, -3e38)]
        {
            let rows = [vec![1.0], [vec![first], vec![rest; filler + 1]].concat(), vec![2.0; 2]];
            let rows = RaggedDeviceArray::<f32>::from_rows(&device(), rows).unwrap();
            let (all, expected) = (rows.values(), as_f64(&[values(rows.row_softmax())]).concat());
            assert_close(
                all.as_pitched(all.len(), 1, 1).unwrap().run_softmax(rows.offsets()),
                &expected,
            );
        }
    }
}

fn positions_and_variances_match_plain_loops<T: Number>() {
    let lengths = [0, 3, 1, 0, 700, 32, 1300, 0];
    for (width, skip) in [(16, 0), (3, 1)] {
        let vectors = Matrix::<T>::new(lengths.iter().sum(), width, skip, small);
        let runs = Nested::from_lengths(vectors.view(), &lengths).unwrap();
        for (found, sign) in [(runs.pool_argmin(), 1.0), (runs.pool_argmax(), -1.0)] {
            let first = |column: &[f64]| {
                vec![
                    (0..column.len())
                        .reduce(|a, b| if sign * column[b] < sign * column[a] { b } else { a }),
                ]
            };
            assert_eq!(
                found.unwrap().to_options().unwrap(),
                down_runs(&vectors.rows, &lengths, width, first)
            );
        }
        let variances = down_runs(&vectors.rows, &lengths, width, |column| {
            let mean = column.iter().sum::<f64>() / column.len() as f64;
            let squares: f64 = column.iter().map(|value| (value - mean).powi(2)).sum();
            vec![if column.len() > 1 { squares / (column.len() - 1) as f64 } else { f64::NAN }]
        });
        assert_close(runs.pool_var(1), &variances);
        assert_close(
            runs.pool_std(1),
            &variances.iter().map(|variance| variance.sqrt()).collect::<Vec<_>>(),
        );
    }
}
for_numbers!(positions_and_variances_match_plain_loops);

#[test]
fn the_first_nan_wins_and_each_run_has_its_own_scale() {
    let vectors = matrix(2, &[1.0, 0.0, f32::NAN, -0.0, f32::NAN, 0.0]);
    assert_eq!(vectors.pool_argmin(&[3]).unwrap().to_options().unwrap(), [Some(1), Some(0)]);
    let (huge, tiny) = (2f64.powi(1000), 2f64.powi(-1000));
    assert_eq!(
        values(matrix(1, &[huge, -huge, tiny, -tiny, 1.0, 3.0]).pool_std(&[2; 3], 0)),
        [huge, tiny, 1.0]
    );
}

fn check_moves<T: Element + PartialEq>(
    lengths: &[usize],
    width: usize,
    skip: usize,
    value: impl Fn(u64) -> T,
) {
    let rows = rows_of(&vec![skip + width; lengths.len().max(NODES)], value);
    let whole = PitchedDeviceArray::from_slice(&device(), &rows.concat(), rows.len(), skip + width)
        .unwrap();
    let members = members_of(lengths);
    let gathered: Vec<_> =
        members.concat().iter().map(|&row| rows[row as usize][skip..].to_vec()).collect();
    let table = whole.slice(.., skip..).unwrap();
    in_every_placement(&members, |pattern| {
        assert!(table.gather_rows(pattern).unwrap().to_rows().unwrap() == gathered)
    });
    let spread: Vec<_> = rows
        .iter()
        .zip(lengths)
        .flat_map(|(row, &length)| vec![row[skip..].to_vec(); length])
        .collect();
    assert!(
        table.slice_rows(..lengths.len()).unwrap().repeat_rows(lengths).unwrap().to_rows().unwrap()
            == spread
    );
}

#[test]
fn rows_are_gathered_and_spread() {
    for (width, skip) in [(0, 0), (1, 0), (8, 0), (7, 1)] {
        check_moves(&MIXED, width, skip, |bits| bits as u32);
    }
    check_moves(&[2, 0, 9], 1100, 0, |bits| bits as u32);
    check_moves(&MIXED, 3, 0, |bits| bits as u8);
    check_moves(&MIXED, 37, 1, |bits| bits as u8);
    check_moves(&MIXED, 100, 0, |bits| bits as u16);
    check_moves(&[40, 0, 9], 5, 1, |bits| [bits as u16; 3]);
    check_moves(&[vec![0; 20_000], vec![3]].concat(), 2, 0, |bits| bits);

    let two = matrix(1, &[1, 2]);
    assert_eq!(message(two.gather_rows(&[0, 2])), "entry 1 is 2, which is not an index below 2");
    assert_eq!(message(two.repeat_rows(&[1])), "expected 1 rows, found 2");
}

#[test]
fn a_value_for_each_column() {
    for (rows, width, skip) in [(1, 5, 0), (900, 16, 0), (2000, 3, 1), (3, 5000, 0), (0, 4, 0)] {
        let mut vectors = Matrix::<f32>::new(rows, width, skip, small);
        let bias: Vec<_> = (0..width).map(|at| at as f32).collect();
        let expected: Vec<_> = vectors
            .rows
            .iter()
            .flat_map(|row| row.iter().zip(&bias).map(|(value, &bias)| f64::from(bias) - value))
            .collect();
        let bias = vector(&bias);
        assert_close(bias.per_column() - &vectors.view(), &expected);
        vectors.whole.slice_mut(.., skip..).unwrap().rsub_in_place(bias.per_column()).unwrap();
        assert_close(vectors.view().to_array(), &expected);
    }
    let scales = vector(&[1, 0]);
    assert_eq!(values(ragged(&[&[3, 4], &[5, 6]]).mul(scales.per_column())), [3, 0, 5, 0]);
    assert_eq!(
        message(matrix(3, &[0; 6]).add(scales.per_column())),
        "expected 3 elements in row 0, found 2"
    );
    assert_eq!(
        message(matrix(2, &[0; 6]).div(scales.per_column())),
        "position 1 of row 0 would be divided by zero"
    );
}
