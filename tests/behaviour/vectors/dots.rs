use super::*;

fn plain_loops(
    left: &[Vec<f64>],
    right: &[Vec<f64>],
    members: &[Vec<i32>],
    heads: usize,
) -> Vec<f64> {
    let mut dots = Vec::new();
    for (left, bag) in left.iter().zip(members) {
        for right in bag.iter().map(|&row| &right[row as usize]) {
            let each = left.len() / heads;
            dots.extend((0..heads).map(|head| {
                (head * each..(head + 1) * each).map(|at| left[at] * right[at]).sum::<f64>()
            }));
        }
    }
    dots
}

fn dots_match_plain_loops<T: Float>() {
    let lengths = [0, 3, 1, 0, 200, 0];
    let members = members_of(&lengths);
    let pattern = RaggedDeviceArray::<i32>::from_rows(&device(), &members).unwrap();
    for (width, skip, heads) in
        [(0, 0, 2), (16, 0, 2), (3, 0, 3), (120, 0, 3), (74, 1, 2), (600, 0, 300)]
    {
        let (left, right) = (
            Matrix::<T>::new(lengths.len(), width, 0, |bits| digit(bits / 9)),
            Matrix::<T>::new(NODES, width, skip, digit),
        );
        let expected = |heads| plain_loops(&left.rows, &right.rows, &members, heads);
        assert_close(left.view().entry_dots(&right.view(), &pattern), &expected(1));
        assert_close(left.view().head_dots(&right.view(), &pattern, heads), &expected(heads));
    }
}
for_floats!(dots_match_plain_loops);

#[test]
fn rows_of_any_length_and_placement() {
    let check = |lengths: &[usize], pattern: &RaggedRef<i32>| {
        let (left, right) = (
            Matrix::<f32>::new(lengths.len(), 4, 0, |bits| digit(bits / 9)),
            Matrix::<f32>::new(NODES, 4, 0, digit),
        );
        assert_close(
            left.view().entry_dots(&right.view(), pattern),
            &plain_loops(&left.rows, &right.rows, &members_of(lengths), 1),
        );
    };
    for lengths in awkward_lengths() {
        check(
            &lengths,
            &RaggedDeviceArray::<i32>::from_rows(&device(), members_of(&lengths)).unwrap(),
        );
    }
    in_every_placement(&members_of(&MIXED), |pattern| check(&MIXED, pattern));
}

#[test]
fn terms_may_leave_the_range_on_the_way() {
    let pattern = ragged(&[&[0]]);
    let dot = |left: &[f32], right: &[f32]| {
        values(matrix(left.len(), left).entry_dots(&matrix(left.len(), right), &pattern))[0]
    };
    assert_eq!(dot(&[f32::MAX, f32::MAX, 3.0, 0.0], &[4.0, -4.0, 1.0, 0.0]), 3.0);
    assert_eq!(dot(&[2f32.powi(-80); 4096], &[2f32.powi(-80); 4096]), f32::from_bits(2));
    let huge = matrix(4, &[f64::MAX, f64::MAX, -f64::MAX, 0.0]);
    assert_eq!(values(huge.entry_dots(&matrix(4, &[1.0; 4]), &pattern)), [f64::MAX]);
}

#[test]
fn what_does_not_fit_is_refused() {
    let (two, pattern) = (matrix(4, &[0f32; 8]), ragged(&[&[0], &[1, 2]]));
    assert_eq!(message(two.entry_dots(&two, &pattern)), "row 1 names column 2, but there are 2");
    assert_eq!(
        message(matrix(4, &[0f32; 4]).entry_dots(&two, &pattern)),
        "expected 1 rows, found 2"
    );
    assert_eq!(
        message(two.entry_dots(&matrix(2, &[0f32; 6]), &pattern)),
        "expected 4 elements in row 0, found 2"
    );
    assert_eq!(
        message(two.head_dots(&two, &pattern, 0)),
        "0 heads cannot share a width of 4 equally"
    );
}
