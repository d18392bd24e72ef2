use serrate::sprs::{CsMat, CsMatI, CsMatViewI, SpIndex, TriMat};
use serrate::*;

use crate::support::*;

/// Checks an upload against what `sprs` itself says each row holds, and the way back.
#[track_caller]
fn check_round_trip<J: SpIndex, P: SpIndex>(matrix: CsMatViewI<f32, J, P>) {
    let mut expected = vec![Vec::new(); matrix.rows()];
    let mut triplets = TriMat::new(matrix.shape());
    for (&value, (row, column)) in matrix.iter() {
        expected[row.index()].push((column.index() as u32, value));
        triplets.add_triplet(row.index(), column.index(), value);
    }
    let (columns, values): (Vec<Vec<u32>>, Vec<Vec<f32>>) =
        expected.into_iter().map(|row| row.into_iter().unzip()).unzip();

    let (found, at) = RaggedDeviceArray::from_sprs::<u32>(&device(), matrix).unwrap();
    assert_eq!((found.to_rows().unwrap(), at.to_rows().unwrap()), (values, columns));
    assert_eq!(found.to_csr(&at, matrix.cols()), Ok(triplets.to_csr::<usize>()));
    assert_eq!(found.to_csc(&at, matrix.cols()), Ok(triplets.to_csc::<usize>()));
}

/// 40 by 23, with empty rows and columns at both ends and in the middle.
fn scattered() -> TriMat<f32> {
    let mut triplets = TriMat::new((40, 23));
    for entry in 0..200 {
        let (row, column) =
            (1 + hash(entry) as usize % 19 * 2, 1 + hash(entry + 999) as usize % 21);
        triplets.add_triplet(row, column, small(hash(entry + 500)));
    }
    triplets
}

#[test]
fn both_storages_go_both_ways_whole_or_sliced() {
    for matrix in [scattered().to_csr::<usize>(), scattered().to_csc()] {
        check_round_trip(matrix.view());
        check_round_trip(matrix.transpose_view());
        check_round_trip(matrix.to_other_types::<i16, f32, u64>().view());
        assert!(!matrix.slice_outer(7..19).indptr().is_proper());
        check_round_trip(matrix.slice_outer(7..19));
        check_round_trip(matrix.slice_outer(7..7));
    }
}

#[test]
fn matrices_with_no_entries_keep_their_shape() {
    for shape in [(0, 0), (0, 3), (3, 0), (2, 3)] {
        check_round_trip(CsMat::zero(shape).view());
        check_round_trip(CsMat::zero(shape).transpose_view());
    }
}

#[test]
fn a_column_need_not_fit_the_type_that_numbers_the_rows() {
    let mut pointers = vec![0usize; 70_001];
    pointers[70_000] = 1;
    let matrix = CsMatI::new_csc((2, 70_000), pointers, vec![1u16], vec![5.0]);
    let (values, columns) = RaggedDeviceArray::from_sprs::<u32>(&device(), matrix.view()).unwrap();
    assert_eq!(columns.to_rows().unwrap(), [vec![], vec![69_999]]);
    assert_eq!(values.to_csc(&columns, 70_000), Ok(matrix));
}

#[test]
fn columns_are_sorted_and_repeats_added() {
    let columns = ragged(&[&[3i64, 0, 3, 1, 3], &[], &[2, 2]]);
    let expected = CsMat::new((3, 4), vec![0, 3, 3, 4], vec![0, 1, 3, 2], vec![2, 0, 21, i32::MAX]);
    in_every_placement(&[vec![1, 2, 4, 0, 16], vec![], vec![i32::MAX - 1, 1]], |values| {
        assert_eq!(values.to_csr(&columns, 4).unwrap(), expected);
        assert_eq!(values.to_csc(&columns, 4).unwrap(), expected.to_csc());
    });
}

#[test]
fn the_sum_of_a_repeated_column_is_exact_or_an_error() {
    let columns = ragged(&[&[], &[1u32, 1, 1]]);
    let sum = |values: &[i8]| ragged(&[&[], values]).to_csr::<u32, u32>(&columns, 2);
    assert_eq!(sum(&[100, 100, -90]).unwrap().data(), [110]);
    assert!(matches!(sum(&[100, 20, 8]), Err(Error::Overflow { row: 1, column: Some(1), .. })));

    let huge = ragged(&[&[], &[f64::MAX, f64::MAX, f64::MIN]]);
    assert_eq!(huge.to_csc::<u32, u32>(&columns, 2).unwrap().data(), [f64::MAX]);
}

#[test]
fn bad_columns_and_narrow_types_are_named() {
    let values = ragged(&[&[], &[1f32, 2.0]]);
    let csr =
        |columns: &[&[i32]], width| message(values.to_csr::<u16, u16>(&ragged(columns), width));
    assert_eq!(csr(&[&[], &[0, 3]], 3), "row 1 names column 3, but there are 3");
    assert_eq!(csr(&[&[], &[-1, 0]], 3), "row 1 names column -1, but there are 3");
    assert_eq!(csr(&[&[0], &[1]], 3), "expected 1 elements in row 0, found 0");
    assert_eq!(csr(&[&[], &[0, 1]], 65_536), "65536 does not fit the index type u16");

    let columns = ragged(&[&[], &[0u32, 1]]);
    let csc = |width| values.to_csc::<u16, u16>(&columns, width);
    assert_eq!(message(csc(65_535)), "65536 does not fit the index type u16");
    assert_eq!(csc(usize::MAX), Err(Error::TooLarge));

    let wide = CsMat::new((1, 1 << 33), vec![0, 1], vec![1 << 32], vec![1f32]);
    let narrow = RaggedDeviceArray::from_sprs::<u32>(&device(), wide.view());
    assert_eq!(message(narrow), "4294967296 does not fit the index type u32");
    let (_, columns) = RaggedDeviceArray::from_sprs::<u64>(&device(), wide.view()).unwrap();
    assert_eq!(columns.to_vec().unwrap(), [1 << 32]);
}
