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
