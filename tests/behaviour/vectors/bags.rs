use super::*;

const PADDING: i32 = 7;

/// Each bag's terms in each column, with their positions.
fn terms(
    table: &[Vec<f64>],
    members: &[Vec<i32>],
    weights: &[Vec<f64>],
    padding: Option<i32>,
) -> Vec<Vec<(usize, f64)>> {
    let (width, mut weights, mut all) = (table[0].len(), weights.iter(), Vec::new());
    for bag in members {
        let entries: Vec<_> = bag
            .iter()
            .zip(weights.by_ref())
            .enumerate()
            .filter(|(_, (row, _))| Some(**row) != padding)
            .collect();
        all.extend((0..width).map(|column| {
            let term = |&(at, (&row, heads)): &(usize, (&i32, &Vec<f64>))| {
                (at, heads[column * heads.len() / width] * table[row as usize][column])
            };
            entries.iter().map(term).collect()
        }));
    }
    all
}

fn sums(terms: &[Vec<(usize, f64)>]) -> Vec<f64> {
    terms.iter().map(|terms| terms.iter().map(|term| term.1).sum()).collect()
}

fn check_all<T: Float>(bags: Bags<T>, terms: &[Vec<(usize, f64)>]) {
    assert_close(bags.sum(), &sums(terms));
    let means: Vec<_> =
        sums(terms).iter().zip(terms).map(|(sum, terms)| sum / terms.len() as f64).collect();
    assert_close(bags.mean(), &means);
    for (found, sign) in [(bags.min_with_positions(), 1.0), (bags.max_with_positions(), -1.0)] {
        let first = |terms: &Vec<(usize, f64)>| {
            terms.iter().copied().reduce(|a, b| if sign * b.1 < sign * a.1 { b } else { a })
        };
        let (extremes, positions) = found.unwrap();
        assert!(
            positions
                .to_options()
                .unwrap()
                .into_iter()
                .eq(terms.iter().map(|terms| Some(first(terms)?.0)))
        );
        let expected: Vec<_> = terms
            .iter()
            .map(|terms| first(terms).map_or(sign * f64::INFINITY, |best| best.1))
            .collect();
        assert_close(Ok(extremes), &expected);
    }
}

fn every_reduction_matches_plain_loops<T: Float>() {
    let members = members_of(&MIXED);
    let pattern = RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap();
    for (width, skip, heads) in [(16, 0, 1), (3, 0, 3), (80, 0, 2), (37, 1, 1)] {
        let (table, weights) = (
            Matrix::<T>::new(NODES, width, skip, digit),
            Matrix::<T>::new(pattern.elements(), heads, 0, digit),
        );
        let (view, by_head) = (table.view(), weights.view());
        let bags = view.bags(&pattern).weighted_by_head(&by_head);
        match heads {
            1 => check_all(bags, &terms(&table.rows, &members, &weights.rows, None)),
            _ => check_all(
                bags.skipping(PADDING.into()),
                &terms(&table.rows, &members, &weights.rows, Some(PADDING)),
            ),
        }
    }
}
for_floats!(every_reduction_matches_plain_loops);

#[test]
fn bags_of_any_length_match_plain_loops() {
    over_shapes::<f32>(|lengths| {
        let (members, weights) = (members_of(lengths), rows_of(lengths, digit::<f32>));
        let pattern = RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap();
        let values =
            RaggedDeviceArray::from_lengths(&device(), &weights.concat(), pattern.offsets())
                .unwrap();
        let by_entry: Vec<_> =
            as_f64(&weights).concat().into_iter().map(|weight| vec![weight]).collect();
        let table = Matrix::<f32>::new(NODES, [1, 4, 8][lengths.len() % 3], 0, digit);
        let expected = sums(&terms(&table.rows, &members, &by_entry, None));
        assert_close(table.view().bags(&pattern).weighted(&values).sum(), &expected);
        assert_close(
            SparseMatrix::new(&values, &pattern, NODES).unwrap().dot_matrix(&table.view()),
            &expected,
        );
    });
}

#[test]
fn patterns_and_weights_may_lie_anywhere() {
    let lengths = [5, 0, 300, 2];
    let (members, weights) = (members_of(&lengths), rows_of(&lengths, digit::<f32>));
    let by_entry: Vec<_> =
        as_f64(&weights).concat().into_iter().map(|weight| vec![weight]).collect();
    let table = Matrix::<f32>::new(NODES, 8, 0, digit);
    let (view, expected) = (table.view(), sums(&terms(&table.rows, &members, &by_entry, None)));
    in_every_placement(&members, |pattern| {
        in_every_placement(&weights, |weights| {
            assert_close(view.bags(pattern).weighted(weights).sum(), &expected)
        });
        let flat = vector(&weights.concat());
        assert_close(view.bags(&pattern.cast::<u64>().unwrap()).weighted(&flat).sum(), &expected);
        assert_close(view.bags(&pattern.cast::<i8>().unwrap()).weighted(&flat).sum(), &expected);
    });
}

#[test]
fn a_padded_batch_skips_its_padding() {
    let members =
        rows_of(&[13; 700], |bits| if bits % 3 == 0 { -1 } else { (bits % NODES as u64) as i32 });
    let (table, batch) = (Matrix::<f32>::new(NODES, 8, 0, digit), matrix(13, &members.concat()));
    let ones = vec![vec![1.0]; batch.elements()];
    check_all(
        table.view().bags(&batch).skipping(-1),
        &terms(&table.rows, &members, &ones, Some(-1)),
    );

    let (table, pattern) = (matrix(1, &[f32::NAN, 2.0]), ragged(&[&[0, 1, 0], &[0]]));
    let weights = vector(&[f32::NAN, 3.0, 1.0, 1.0]);
    let bags = table.bags(&pattern).weighted(&weights).skipping(0);
    assert_eq!(
        [bags.sum(), bags.mean(), bags.max()].map(shown),
        ["[6.0, 0.0]", "[6.0, NaN]", "[6.0, -inf]"]
    );
}

#[test]
fn one_bag_spans_groups_of_tiles() {
    let members = members_of(&[9, 70 * TILE, 3]);
    let (table, pattern) = (
        Matrix::<f32>::new(NODES, 4, 0, digit),
        RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap(),
    );
    check_all(
        table.view().bags(&pattern),
        &terms(&table.rows, &members, &vec![vec![1.0]; pattern.elements()], None),
    );
}

fn many_runs_that_are_alike<T: Float>() {
    for (longest, width, heads) in [(150, 8, 1), (200, 48, 2)] {
        let lengths: Vec<_> = (0..520).map(|run| hash(run) as usize % longest).collect();
        let members = members_of(&lengths);
        let pattern = RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap();
        let (table, weights) = (
            Matrix::<T>::new(NODES, width, 0, digit),
            Matrix::<T>::new(pattern.elements(), heads, 0, digit),
        );
        let expected = sums(&terms(&table.rows, &members, &weights.rows, Some(PADDING)));
        assert_close(
            table
                .view()
                .bags(&pattern)
                .weighted_by_head(&weights.view())
                .skipping(PADDING.into())
                .sum(),
            &expected,
        );
    }
    let greatest = <T as num_traits::Bounded>::max_value();
    let (huge, pattern) = (
        matrix(8, &[[greatest; 8], [-greatest; 8]].concat()),
        matrix(81, &[&[0; 41][..], &[1; 40]].concat().repeat(520)),
    );
    let means = values(huge.bags(&pattern).mean());
    assert_close(Ok(vector(&means)), &[greatest.to_f64().unwrap() / 81.0; 8 * 520]);
}
for_types!([f32 f64] halves [bf16] many_runs_that_are_alike);

#[test]
fn the_transposed_product_takes_weights_in_their_own_order() {
    let members = members_of(&MIXED);
    let pattern = RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap();
    let transposed = TransposedPattern::new(&pattern, NODES + 1).unwrap();
    let table = Matrix::<f32>::new(MIXED.len(), 8, 0, digit);
    for heads in [1, 2] {
        let weights = Matrix::<f32>::new(pattern.elements(), heads, 0, digit);
        let mut expected = vec![0.0; (NODES + 1) * 8];
        let entries = members
            .iter()
            .enumerate()
            .flat_map(|(row, bag)| bag.iter().map(move |&column| (row, column as usize)));
        for ((row, column), weights) in entries.zip(&weights.rows) {
            (0..8).for_each(|at| {
                expected[column * 8 + at] += weights[at * heads / 8] * table.rows[row][at]
            });
        }
        let view = table.view();
        assert_close(
            view.transposed_bags(&transposed).weighted_by_head(&weights.view()).sum(),
            &expected,
        );
        if heads == 1 {
            let values = RaggedDeviceArray::from_parts(
                weights.whole.flatten().unwrap(),
                pattern.offsets().clone(),
            )
            .unwrap();
            assert_close(view.transposed_bags(&transposed).weighted(&values).sum(), &expected);
        }
    }
}

#[test]
fn terms_and_sums_may_leave_the_range_on_the_way() {
    let product = |values: &[f32], weights: &[f32]| {
        let pattern = DeviceVector::arange(&device(), 0..values.len()).unwrap();
        let table =
            matrix(4, &values.iter().flat_map(|&value| [value, 1.0, 0.0, 0.0]).collect::<Vec<_>>());
        let weights = vector(weights);
        table
            .bags(&pattern.with_lengths(&[values.len()]).unwrap())
            .weighted(&weights)
            .sum()
            .unwrap()
            .get(0, 0)
            .unwrap()
    };
    assert_eq!(product(&[f32::MAX, f32::MAX, 3.0], &[4.0, -4.0, 1.0]), 3.0);
    assert_eq!(product(&[f32::MAX; 2], &[1.0; 2]), f32::INFINITY);
    let tiny = 2f32.powi(-80);
    assert_eq!(product(&[tiny; 4096], &[tiny; 4096]), f32::from_bits(2));

    let (huge, pattern) =
        (matrix(2, &[f64::MAX, 1.0, -f64::MAX, 1.0]), ragged(&[&[1], &[0, 0, 1], &[0, 0]]));
    assert_eq!(values(huge.bags(&pattern).sum())[2..], [f64::MAX, 3.0, f64::INFINITY, 2.0]);
    assert_eq!(values(huge.bags(&pattern).mean())[4..], [f64::MAX, 1.0]);
}

#[test]
fn a_long_sum_does_not_stall() {
    let table = matrix(128, &[[1.0; 128], [f32::EPSILON / 2.0; 128]].concat());
    let pattern = ragged(&[&[vec![0], vec![1; 4000]].concat()]);
    approx::assert_relative_eq!(
        values(table.bags(&pattern).sum())[0],
        1.0 + 2000.0 * f32::EPSILON,
        max_relative = 2e-6
    );
}

#[test]
fn nan_stays_in_its_bag_and_column() {
    let (table, pattern) =
        (matrix(2, &[1.0, 5.0, f32::NAN, 3.0]), ragged(&[&[0], &[0, 1, 1], &[0]]));
    let bags = table.bags(&pattern);
    assert_eq!(shown(bags.sum()), "[1.0, 5.0, NaN, 11.0, 1.0, 5.0]");
    let (least, positions) = bags.min_with_positions().unwrap();
    assert_eq!(shown(Ok(least)), "[1.0, 5.0, NaN, 3.0, 1.0, 5.0]");
    assert_eq!(positions.to_options().unwrap(), [0, 0, 1, 1, 0, 0].map(Some));
}

#[test]
fn what_does_not_fit_is_refused() {
    let (table, pattern) = (matrix(4, &[0f32; 8]), ragged(&[&[0, 1], &[1]]));
    assert_eq!(
        message(table.bags(&ragged(&[&[0], &[-1, 2]])).skipping(-1).sum()),
        "bag 1 names row 2, but the array has 2"
    );
    let bags = table.bags(&pattern);
    assert_eq!(message(bags.weighted(&vector(&[1.0; 2])).sum()), "expected 3 values, found 2");
    assert_eq!(
        message(bags.weighted(&ragged(&[&[1.0], &[1.0; 2]])).sum()),
        "expected 2 elements in row 0, found 1"
    );
    assert_eq!(
        message(bags.weighted_by_head(&matrix(3, &[1.0; 9])).sum()),
        "3 heads cannot share a width of 4 equally"
    );
    assert_eq!(
        message(bags.weighted_by_head(&matrix(2, &[1.0; 4])).sum()),
        "expected 3 rows, found 2"
    );
    let transposed = TransposedPattern::new(&pattern, 2).unwrap();
    assert_eq!(
        message(matrix(1, &[0f32; 3]).transposed_bags(&transposed).sum()),
        "expected 2 rows, found 3"
    );
    assert_eq!(
        message(TransposedPattern::new(&pattern, 1)),
        "row 0 names column 1, but there are 1"
    );
}
