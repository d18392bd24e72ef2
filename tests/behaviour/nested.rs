use serrate::*;

use crate::support::*;

type Rings = Nested<RaggedDeviceArray<i32>>;

/// Three levels, with empty rows in each.
fn countries() -> Vec<Vec<Vec<Vec<i32>>>> {
    let length = |seed: usize, most: u64| (hash(seed) % most) as usize;
    let ring = |seed: usize| (0..length(seed, 9)).map(|k| small(hash(seed + k))).collect();
    let polygon = |seed: usize| (0..length(seed, 4)).map(|k| ring(seed * 7 + k)).collect();
    (0..60).map(|seed| (0..length(seed, 5)).map(|k| polygon(seed * 5 + k)).collect()).collect()
}

#[test]
fn outer_rows_are_sliced_picked_and_filtered() {
    let rows = countries();
    let nested = Nested::<Rings>::from_rows(&device(), &rows).unwrap();
    assert_eq!(nested.to_rows().unwrap(), rows);
    let slice = nested.slice_rows(7..31).unwrap();
    assert_eq!(slice.to_rows().unwrap(), rows[7..31]);
    let picked = slice.select_rows(&[9, 0, 9, 23]).unwrap();
    assert_eq!(picked.to_rows().unwrap(), [16, 7, 16, 30].map(|row| rows[row].clone()));
    let mask: Vec<_> = (0..60).map(|row| row % 3 == 1).collect();
    let kept: Vec<_> = rows.iter().skip(1).step_by(3).cloned().collect();
    assert_eq!(nested.filter_rows(&mask).unwrap().to_rows().unwrap(), kept);
    assert_eq!(nested.filter_rows(&[false; 60]).unwrap().rows(), 0);

    assert!(matches!(nested.select_rows(&[3, -1]), Err(Error::RowOutOfRange { row: -1, .. })));
    assert!(matches!(nested.slice_rows(..61), Err(Error::RangeOutOfBounds { .. })));
    assert!(matches!(nested.filter_rows(&[true]), Err(Error::RowCount { .. })));
}

#[test]
fn levels_are_kept_taken_off_and_merged() {
    let rows = countries();
    let nested = Nested::<Rings>::from_rows(&device(), &rows).unwrap();
    let merged: Vec<_> = rows.iter().map(|country| country.concat()).collect();
    let rings = nested.merge_levels().unwrap();
    assert_eq!(rings.to_rows().unwrap(), merged);
    let points: Vec<_> = merged.iter().map(|rings| rings.concat()).collect();
    assert_rows(rings.merge_levels(), &points);

    let of_rings = nested.map_innermost(|rings| rings.row_sum()).unwrap();
    let of_polygons = of_rings.map_innermost(|polygons| polygons.row_sum()).unwrap();
    let sums: Vec<i64> =
        points.iter().map(|points| points.iter().map(|&x| i64::from(x)).sum()).collect();
    assert_eq!(values(of_polygons.row_sum()), sums);

    let heads = nested.map_innermost(|rings| rings.truncate_rows(1)).unwrap();
    assert_eq!(heads.offsets().as_device_ptr(), nested.offsets().as_device_ptr());
    assert!(matches!(
        nested.map_innermost(|rings| rings.slice_rows(1..)),
        Err(Error::RowCount { .. })
    ));
}

#[test]
fn runs_of_vectors_keep_their_width() {
    let rows = [vec![[1u8, 2], [3, 4]], vec![], vec![[5, 6]]];
    let tokens = Nested::<PitchedDeviceArray<u8>>::from_rows(&device(), &rows).unwrap();
    assert_eq!(tokens.select_rows(&[2, 0]).unwrap().to_string(), "[[[5, 6]], [[1, 2], [3, 4]]]");
    assert_eq!(tokens.select_rows(&[1]).unwrap().inner().width(), 2);
    assert_eq!(values(tokens.spread(&[7, 8, 9])), [7, 7, 9]);
    assert!(matches!(tokens.spread(&[7]), Err(Error::RowCount { .. })));
    let uneven = Nested::<PitchedDeviceArray<u8>>::from_rows(&device(), [[vec![1], vec![2, 3]]]);
    assert!(matches!(uneven, Err(Error::RowLength { row: 1, .. })));
    assert!(matches!(
        Nested::from_offsets(tokens.inner().view(), &[0, 2]),
        Err(Error::RowCount { .. })
    ));
}

#[test]
fn a_large_one_shows_its_ends() {
    let nested = Rings::from_rows(&device(), [vec![0..200, 0..1]]).unwrap();
    assert_eq!(nested.to_string(), "[[[0, 1, ..., 198, 199], [0]]]");
    assert_eq!(format!("{nested:#}"), format!("{:?}", nested.to_rows().unwrap()));
}
