use serrate::ndarray::{Array1, Array2, ArrayView2, array, s};
use serrate::*;

use crate::support::*;

fn counting(rows: usize, width: usize) -> Array2<i32> {
    Array2::from_shape_fn((rows, width), |(row, column)| (100 * row + column) as i32)
}

#[test]
fn any_strides_upload_their_logical_values() {
    let (matrix, line) = (counting(6, 7), array![1, 2, 3]);
    let mut sliced_in_place = matrix.clone();
    sliced_in_place.slice_collapse(s![2..5, 1..4]);
    let sources: [ArrayView2<i32>; 10] = [
        matrix.view(),
        matrix.t(),
        matrix.slice(s![..;-1, ..]),
        matrix.slice(s![.., ..;-1]),
        matrix.slice(s![..;2, 1..5]),
        matrix.slice(s![1..;2, ..;3]),
        matrix.slice(s![.., 2..3]),
        matrix.slice(s![..0, ..]),
        line.broadcast((4, 3)).unwrap(),
        sliced_in_place.view(),
    ];
    for source in sources {
        for pitch in [Pitch::Driver, Pitch::Tight] {
            let pitched =
                PitchedDeviceArray::from_ndarray_with_pitch(&device(), &source, pitch).unwrap();
            assert_eq!(pitched.to_ndarray().unwrap(), source);
        }
        let rows: Vec<Array1<i32>> = source.rows().into_iter().map(|row| row.to_owned()).collect();
        assert_eq!(
            RaggedDeviceArray::from_ndarray(&device(), &source).unwrap().to_ndarray_rows().unwrap(),
            rows
        );
        assert_eq!(
            RaggedDeviceArray::from_rows(&device(), source.rows())
                .unwrap()
                .to_ndarray_rows()
                .unwrap(),
            rows
        );
        for column in source.columns() {
            assert_eq!(
                DeviceVector::from_ndarray(&device(), &column).unwrap().to_ndarray().unwrap(),
                column
            );
        }
    }
    assert_eq!(
        PitchedDeviceArray::from_ndarray(&device(), &sliced_in_place).unwrap().get(0, 0).unwrap(),
        201
    );
}

#[test]
fn a_download_changes_only_its_destination() {
    let source = counting(2, 3);
    let pitched = PitchedDeviceArray::from_ndarray(&device(), &source).unwrap();
    for part in [s![1..3, 2..5], s![..;2, ..3], s![2..;-1, ..;-2], s![..2, ..;2]] {
        let (mut found, mut expected) =
            (Array2::from_elem((4, 6), -1), Array2::from_elem((4, 6), -1));
        pitched.download_ndarray(&mut found.slice_mut(part)).unwrap();
        expected.slice_mut(part).assign(&source);
        assert_eq!(found, expected);
    }

    let mut grid = Array2::zeros((3, 3));
    vector(&[1, 2, 3]).download_ndarray(&mut grid.column_mut(1)).unwrap();
    assert_eq!(grid, array![[0, 1, 0], [0, 2, 0], [0, 3, 0]]);
    pitched.slice(.., ..1).unwrap().download_ndarray(&mut grid.slice_mut(s![1.., 2..])).unwrap();
    assert_eq!(grid, array![[0, 1, 0], [0, 2, 0], [0, 3, 100]]);
    ragged(&[&[7], &[], &[8, 9]]).download_ndarray(&mut grid.view_mut().reversed_axes()).unwrap();
    assert_eq!(grid, array![[7, 1, 8], [0, 2, 9], [0, 3, 100]]);
}

#[test]
fn a_host_stride_above_the_drivers_largest_pitch_round_trips() {
    let mut wide = Array2::<u8>::zeros((2, 3 << 20));
    wide.slice_mut(s![.., ..2]).assign(&array![[1, 2], [3, 4]]);
    let pitched = PitchedDeviceArray::from_ndarray(&device(), &wide.slice(s![.., ..2])).unwrap();
    pitched.download_ndarray(&mut wide.slice_mut(s![.., 2..4])).unwrap();
    assert_eq!(wide.slice(s![.., ..5]), array![[1, 2, 1, 2, 0], [3, 4, 3, 4, 0]]);
}

#[test]
fn shapes_must_agree() {
    let mut pitched = PitchedDeviceArray::from_ndarray(&device(), &counting(2, 3)).unwrap();
    assert_eq!(message(pitched.upload_ndarray(&counting(3, 2))), "expected 2 rows, found 3");
    assert_eq!(
        message(pitched.download_ndarray(&mut counting(2, 2))),
        "expected 3 elements in row 0, found 2"
    );
    assert_eq!(
        message(vector(&[1, 2]).download_ndarray(&mut array![0])),
        "expected 2 values, found 1"
    );
    let too_long = ragged(&[&[1], &[2, 3]]).download_ndarray(&mut counting(2, 1));
    assert_eq!(message(too_long), "row 1 would take 2 elements from position 0, where there are 1");
}
