use serrate::*;

use crate::support::*;

fn counting(rows: usize, width: usize) -> PitchedDeviceArray<i32> {
    PitchedDeviceArray::from_slice(
        &device(),
        &(0..(rows * width) as i32).collect::<Vec<_>>(),
        rows,
        width,
    )
    .unwrap()
}

#[test]
fn the_width_is_padded_to_sixteen_elements() {
    for (width, padded) in [(0, 0), (1, 16), (16, 16), (17, 32), (129, 144)] {
        let tight =
            PitchedDeviceArray::<f32>::zeros_with_pitch(&device(), 3, width, Pitch::Tight).unwrap();
        assert_eq!(
            (tight.width(), tight.padded_width(), tight.pitch_bytes()),
            (width, padded, 4 * padded)
        );
        let driver = PitchedDeviceArray::<f32>::zeros(&device(), 3, width).unwrap();
        let alignment = if device().is_cuda() { 512 } else { 1 };
        assert_eq!(driver.pitch_bytes(), (4 * padded).next_multiple_of(alignment));
        assert_eq!(driver.memory_bytes(), 3 * driver.pitch_bytes());
        assert_eq!(driver.to_vec().unwrap(), vec![0.0; 3 * width]);
    }
}

#[test]
fn writing_a_sub_rectangle_leaves_the_rest() {
    let mut grid = PitchedDeviceArray::full(&device(), 4, 4, 9).unwrap();
    grid.slice_mut(1..3, 1..3).unwrap().assign(&counting(3, 3).slice(1.., ..2).unwrap()).unwrap();
    grid.slice_mut(.., 3..).unwrap().fill(-1).unwrap();
    grid.slice_mut(3.., ..2).unwrap().upload(&[20, 21]).unwrap();
    grid.set(0, 1, 5).unwrap();
    assert_eq!(
        grid.to_rows().unwrap(),
        [[9, 5, 9, -1], [9, 3, 4, -1], [9, 6, 7, -1], [20, 21, 9, -1]]
    );
    assert_eq!(grid.slice(1.., 1..).unwrap().slice(1.., 1..2).unwrap().to_vec().unwrap(), [7, 9]);
}

#[test]
fn bad_rectangles_are_named() {
    let mut grid = counting(2, 3);
    assert_eq!(message(grid.slice(..3, ..)), "the range 0..3 does not lie within 2 rows");
    assert_eq!(message(grid.slice(.., 2..=3)), "the range 2..4 does not lie within 3 columns");
    assert_eq!(message(grid.assign(&counting(2, 4))), "expected 3 elements in row 0, found 4");
    assert_eq!(
        message(PitchedDeviceArray::from_slice(&device(), &[1, 2, 3], 2, 2)),
        "expected 4 values, found 3"
    );
    assert_eq!(
        message(grid.with_lengths(&[3, 4])),
        "row 1 would take 4 elements from position 0, where there are 3"
    );
    assert_eq!(message(grid.with_lengths(&[3])), "expected 2 rows, found 1");
    let flat = vector(&[0; 6]);
    assert_eq!(
        message(flat.as_pitched(2, 3, 2)),
        "a pitch of 2 elements is less than the width, 3"
    );
    assert_eq!(message(flat.as_pitched(2, 3, 4)), "the range 0..7 does not lie within 6 elements");
}

#[test]
fn padding_cuts_and_fills() {
    let rows = ragged(&[&[1, 2, 3], &[], &[4]]);
    assert_eq!(
        rows.to_pitched(-1).unwrap().to_rows().unwrap(),
        [[1, 2, 3], [-1, -1, -1], [4, -1, -1]]
    );
    assert_eq!(values(rows.to_pitched_with(0, 2, Pitch::Tight)), [1, 2, 0, 0, 4, 0]);
    assert_eq!(values(rows.to_pitched_with(0, 0, Pitch::Driver)), []);
    assert_eq!(values(counting(2, 1).to_pitched_with(7, 2, Pitch::Tight)), [0, 7, 1, 7]);
}

#[test]
fn a_pitched_array_with_lengths_is_ragged() {
    let mut grid = counting(3, 3);
    assert_eq!(
        grid.to_ragged(&vector(&[2, 0, 3])).unwrap().to_rows().unwrap(),
        [vec![0, 1], vec![], vec![6, 7, 8]]
    );
    grid.with_lengths_mut(&[1, 2, 0]).unwrap().upload(&[-1, -2, -3]).unwrap();
    assert_eq!(grid.to_vec().unwrap(), [-1, 1, 2, -2, -3, 5, 6, 7, 8]);
}

#[test]
fn a_tall_narrow_array_round_trips() {
    let expected: Vec<u8> = (0..3_000_000).map(|i| hash(i) as u8).collect();
    assert!(
        values(PitchedDeviceArray::from_slice_with_pitch(
            &device(),
            &expected,
            1_500_000,
            2,
            Pitch::Tight
        )) == expected
    );
}

#[test]
fn a_pitch_above_the_drivers_largest_round_trips() {
    // The stand-in's largest pitch is 2 MiB, and a real driver's is tried among the huge arrays.
    let pitch = 3 << 20;
    let mut flat = DeviceVector::<u8>::zeros(&device(), 2 * pitch + 2).unwrap();
    flat.as_pitched_mut(3, 2, pitch).unwrap().upload(&[1, 2, 3, 4, 5, 6]).unwrap();
    assert_eq!(flat.as_pitched(3, 2, pitch).unwrap().to_vec().unwrap(), [1, 2, 3, 4, 5, 6]);
    assert_eq!(flat.get(pitch + 1).unwrap(), 4);
}

#[test]
fn a_width_and_a_pitch_may_be_equally_far_from_alignment() {
    let flat = vector(&(0..9000).collect::<Vec<i32>>());
    let sums = values(flat.as_pitched(1000, 5, 9).unwrap().row_sum());
    assert!(sums.into_iter().eq((0..1000).map(|row| 45 * row + 10)));
}

#[test]
fn with_no_rows_any_widths_match() {
    let none = |width| PitchedDeviceArray::<u8>::zeros(&device(), 0, width).unwrap();
    assert_eq!(none(3).add(none(5)).unwrap().width(), 3);
}
