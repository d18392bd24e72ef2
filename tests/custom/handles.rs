//! The header's handles, as kernels see them.

use std::collections::HashSet;
use std::sync::OnceLock;

use serrate::custom::*;
use serrate::*;

use crate::support::*;

const ONE: fn() -> Grid = || Grid::new([1; 3], [1; 3]);

#[track_caller]
fn launch(name: &str, grid: Grid, arguments: impl Arguments) {
    static MODULE: OnceLock<Module> = OnceLock::new();
    let module =
        MODULE.get_or_init(|| Module::compile(&device(), include_str!("handles.cu")).unwrap());
    // SAFETY: each test passes what its kernel takes, in the shapes that it expects.
    unsafe { module.kernel(name).unwrap().launch(grid, arguments) }.unwrap();
}

#[test]
fn rust_and_the_header_agree_on_sizes_which_tell_the_kinds_apart() {
    macro_rules! layouts {
        ($($argument:ty),*) => {
            [$(size_of::<Handle<$argument>>(),)* $(align_of::<Handle<$argument>>()),*]
        };
    }
    let expected = layouts![
        &VectorRef<i32>,
        &mut VectorRef<i32>,
        &PitchedRef<i32>,
        &mut PitchedRef<i32>,
        &RaggedRef<i32>,
        &mut RaggedRef<i32>,
        &mut Arena<i32>,
        &mut AppendedRows<i32>,
        &mut GrowableRows<i32>,
        &mut GrowableRows<i32>,
        &mut GrowableRows<i32>
    ];
    let mut found = DeviceVector::<usize>::zeros(&device(), expected.len()).unwrap();
    launch("measure_handles", ONE(), (&mut found,));
    assert_eq!(found.to_vec().unwrap(), expected);
    assert_eq!(expected[..9].iter().collect::<HashSet<_>>().len(), 9);
}

/// The fields that no method shows are those that the balanced loop and the containers' tests use.
#[test]
fn rust_and_the_header_agree_on_fields() {
    let (flat, ragged) = (vector(&[5, 6, 7, 8]), ragged(&[&[41], &[], &[42, 43, 44, 45]]));
    let mut pitched =
        PitchedDeviceArray::from_slice(&device(), &[1, 2, 3, 4, 5, 99], 2, 3).unwrap();
    fn table(array: &ArrayRef<i32, impl TwoDimensional>) -> u64 {
        array.row_table().unwrap().as_device_ptr().address()
    }
    let expected = [
        &[b'x'.into(), 300, 1][..],
        &[10, 4, flat.as_device_ptr().address(), 6],
        &[20, 2, 3, 3, 6],
        &[pitched.pitch_bytes() as u64, table(&pitched), pitched.as_device_ptr().address(), 99],
        &[30, 3, 4, 5, table(&ragged), 43, 41],
        &[2, 17, 18, 19],
    ]
    .concat();

    let mut growable = GrowableRows::<i32>::new(&device(), &[1, 17]).unwrap();
    let mut arena = Arena::<i32>::new(&device(), 18).unwrap();
    let mut appended = AppendedRows::<i32>::new(&device(), 19, 1).unwrap();
    let everything = Struct((
        b'x',
        numbered_from(10, &flat),
        300i16,
        numbered_from(20, &mut pitched),
        numbered_from(30, &ragged),
        &mut growable,
        &mut arena,
        &mut appended,
        true,
    ));
    let mut found = DeviceVector::<u64>::zeros(&device(), expected.len()).unwrap();
    launch("describe", ONE(), (everything, &mut found));
    assert_eq!(found.to_vec().unwrap(), expected);
}

fn stamps(first_row: usize, lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let rows = (first_row..).zip(lengths);
    rows.flat_map(|(row, length)| (1..=length).map(move |place| (row << 32) + place)).collect()
}

#[test]
fn the_balanced_loop_visits_each_ragged_element_once() {
    over_shapes::<f32>(|lengths| {
        let mut packed = RaggedDeviceArray::<usize>::zeros(&device(), lengths).unwrap();
        launch("stamp_ragged", Grid::balanced(&packed), (&mut packed,));
        assert!(packed.to_vec().unwrap() == stamps(0, lengths.iter().copied()));

        let longer: Vec<usize> = lengths.iter().map(|length| length + 1).collect();
        let mut gapped = RaggedDeviceArray::<usize>::zeros(&device(), &longer).unwrap();
        let mut view = gapped.trim_rows_mut(1, 0).unwrap();
        launch("stamp_ragged", Grid::new([2, 1, 3], [5, 3, 3]), (numbered_from(7, &mut view),));
        let expected = stamps(7, lengths.iter().copied());
        assert!(view.to_vec().unwrap() == expected);
        assert_eq!(
            gapped.to_vec().unwrap().iter().filter(|&&stamp| stamp > 0).count(),
            expected.len()
        );
    });
}

#[test]
fn the_balanced_loop_visits_each_pitched_or_flat_element_once() {
    for (rows, width) in
        [(3, 0), (0, 3), (700, 1), (300, 5), (40, 31), (40, 32), (40, 33), (3, 5000)]
    {
        for grid in [Grid::covering(rows * width), ONE()] {
            let mut whole = PitchedDeviceArray::<usize>::zeros(&device(), rows, width + 1).unwrap();
            let mut part = whole.slice_mut(.., 1..).unwrap();
            launch("stamp_pitched", grid, (numbered_from(2, &mut part),));
            assert!(part.to_vec().unwrap() == stamps(2, vec![width; rows]));
        }
        let mut flat = DeviceVector::<usize>::zeros(&device(), rows * width).unwrap();
        launch("stamp_flat", Grid::balanced(&flat), (numbered_from(4, &mut flat),));
        assert!(flat.to_vec().unwrap().into_iter().eq(5..5 + rows * width));
    }
}

#[test]
fn indexing_iterating_and_the_table_agree_on_every_view() {
    let rows = rows_of(&[3, 0, 70, 1, 0, 500], small::<i32>);
    let tripled: Vec<i32> = rows.concat().iter().map(|value| 3 * value).collect();
    in_every_placement(&rows, |from| {
        let mut to = RaggedDeviceArray::<i32>::zeros(&device(), from.offsets()).unwrap();
        launch("copy_three_ways", Grid::covering(from.rows()), (from, &mut to));
        assert_eq!(to.to_vec().unwrap(), tripled);
    });
}

#[test]
fn a_pitch_is_not_taken_for_the_width() {
    fn check<const BYTES: usize>() {
        for (width, pitch) in
            [127, 128, 129].into_iter().flat_map(|w| [(w, Pitch::Driver), (w, Pitch::Tight)])
        {
            let cell = |i| std::array::from_fn(|byte| hash(i * BYTES + byte) as u8);
            let cells: Vec<[u8; BYTES]> = (0..5 * width).map(cell).collect();
            let from =
                PitchedDeviceArray::from_slice_with_pitch(&device(), &cells, 5, width, pitch)
                    .unwrap();
            let mut to = DeviceVector::<[u8; BYTES]>::zeros(&device(), cells.len()).unwrap();
            launch(&format!("read_cells_{BYTES}"), Grid::covering(5), (&from, &mut to));
            assert!(to.to_vec().unwrap() == cells);
        }
    }
    [check::<1>, check::<2>, check::<4>, check::<8>, check::<12>].iter().for_each(|check| check());
}

#[test]
fn atomic_adds_from_many_threads_all_count() {
    let (mut a, mut b, mut c, mut d) =
        (vector(&[0f32]), vector(&[0f64]), vector(&[0i32]), vector(&[0i64]));
    launch("count", Grid::covering(10_240), (&mut a, &mut b, &mut c, &mut d));
    let found = (a.get(0).unwrap(), b.get(0).unwrap(), c.get(0).unwrap(), d.get(0).unwrap());
    assert_eq!(found, (10_240.0, 5120.0, -10_240, -10_240 << 32));
}
