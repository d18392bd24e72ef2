//! Operations on two arrays give the same result however each of the two lies.

use serrate::*;

use crate::support::*;

/// Enough for several full tiles, whose fast paths depend on the layout.
const ROWS: usize = 2000;

fn results(
    a: &ArrayRef<i32, impl Layout>,
    b: &ArrayRef<i32, impl Layout>,
    mask: &ArrayRef<u8, impl Layout>,
) -> Vec<Vec<i32>> {
    let (mut assigned, mut scattered) = (a.to_array().unwrap(), vector(&[0; 300]));
    assigned.assign(b).unwrap();
    scattered.scatter(a, b).unwrap();
    vec![
        values(a.row_dot(b).unwrap().cast()),
        values(a.sub(b)),
        values(mask.select(a, b)),
        values(a.filter(mask).unwrap().flatten()),
        values(a.row_sort_by_key(b, Order::Ascending)),
        values(a.row_cross_pairs(b).map(|pairs| pairs.1)),
        values(Ok(assigned)),
        values(Ok(scattered)),
    ]
}

#[test]
fn ragged_and_pitched_operands_mix() {
    for width in [5, 8] {
        let left = rows_of(&[width; ROWS], |bits| (bits % 300) as i32);
        let right = rows_of(&[width; ROWS], |bits| (bits / 300 % 300) as i32);
        let [a, b] =
            [left, right].map(|rows| RaggedDeviceArray::<i32>::from_rows(&device(), rows).unwrap());
        let mask = b.less(150).unwrap();
        let (padded_a, padded_b) = (a.to_pitched(-1).unwrap(), b.to_pitched(-1).unwrap());
        let padded_mask = mask.to_pitched(1).unwrap();
        let (scattered_a, scattered_b) =
            (padded_a.trim_rows(0, 0).unwrap(), padded_b.trim_rows(0, 0).unwrap());

        let expected = results(&a, &b, &mask);
        assert!(results(&a, &padded_b, &padded_mask) == expected);
        assert!(results(&padded_a, &b, &mask) == expected);
        assert!(results(&scattered_a, &padded_b, &padded_mask) == expected);
        assert!(
            results(&padded_a, &scattered_b, &padded_mask.trim_rows(0, 0).unwrap()) == expected
        );
    }
}

#[test]
fn a_second_array_may_be_on_the_host_or_in_rows() {
    let x = vector(&[1.0f32, 2.0, 4.0]);
    assert_eq!(values(x.row_dot(&[1.0, 0.0, 2.0])), [9.0]);
    assert_eq!(values(x.row_sort_by_key(&[3, 1, 2], Order::Ascending)), [2.0, 4.0, 1.0]);
    assert_eq!(values(x.row_search_sorted(&[3.0, 0.0], Side::Left)), [2, 0]);
    assert_eq!(values(x.row_search_sorted_one(&[2.0], Side::Right)), [2]);

    let (rows, keys) = (ragged(&[&[1.0f32, 2.0], &[4.0]]), ragged(&[&[1u32, 0], &[1]]));
    assert_rows(rows.group_by(&keys, 2), &[vec![2.0], vec![1.0, 4.0]]);
    assert_rows(
        Grouping::new(&device(), &keys, 2).unwrap().apply(&[7, 8, 9]),
        &[vec![8], vec![7, 9]],
    );
    assert_eq!(values(SparseMatrix::new(&rows, &keys, 2).unwrap().dot(&[10.0, 1.0])), [21.0, 4.0]);
    let other_rows = ragged(&[&[1u32], &[0, 1]]);
    assert!(matches!(rows.group_by(&other_rows, 2), Err(Error::RowLength { row: 0, .. })));
}

#[test]
fn a_value_for_each_row_is_pointed_to_the_call_that_takes_one() {
    let x = ragged(&[&[1i64, 2], &[], &[3]]);
    assert_eq!(
        message(x.add(x.row_sum().unwrap())),
        "expected 3 rows, found 1: to use a vector's values one to a row, pass its `per_row()`"
    );
    assert_eq!(
        message(x.filter(&[true, false, true])),
        "expected 3 rows, found 1: for a mask with an entry for each row, use `filter_rows`"
    );
    assert_eq!(message(x.add(vector(&[1, 2]))), "expected 3 rows, found 1");
}
