//! Every integer but `u8` serves wherever indices or lengths are taken.

use serrate::*;

use crate::support::*;

fn of<I: Number>(numbers: &[i64]) -> Vec<I> {
    numbers.iter().map(|&number| I::from(number).unwrap()).collect()
}

fn lengths_and_rows<I: Index + Number>() {
    let on_device = |numbers: &[i64]| vector(&of::<I>(numbers));
    let expected = [0, 127, 127, 254, 381];
    let offsets = Offsets::from_lengths(&device(), &on_device(&[127, 0, 127, 127])).unwrap();
    assert_eq!(offsets.to_vec().unwrap(), expected);
    let offsets = Offsets::new(&device(), &of::<I>(&[0, 2, 2, 3])).unwrap();
    assert!(
        offsets
            .same_as(&Offsets::from_row_ids(&device(), &on_device(&[0, 0, 2]), 3).unwrap())
            .unwrap()
    );

    let rows = RaggedDeviceArray::from_lengths(&device(), &[7u8, 8, 9], &offsets).unwrap();
    assert_eq!(rows.select_rows(&on_device(&[2, 0])).unwrap().to_vec().unwrap(), [9, 7, 8]);
    let [first, end] = of::<I>(&[120, 123])[..] else { unreachable!() };
    assert_eq!(values(DeviceVector::arange(&device(), first..end)), of(&[120, 121, 122]));
}
for_types!([i8 i16 i32 i64 u16 u32 u64] lengths_and_rows);

fn look_ups<I: Index + Number>() {
    // As many as the narrow types can name, so that the highest bit is used.
    let len = I::max_value().to_usize().unwrap().min(65_535) + 1;
    let rows = rows_of(&[5, 0, TILE + 9, 300], |bits| (bits as usize) % len);
    let typed: Vec<Vec<I>> =
        rows.iter().map(|row| row.iter().map(|&index| I::from(index).unwrap()).collect()).collect();
    let table = DeviceVector::arange(&device(), 0..len as u32).unwrap().cast::<f64>().unwrap();
    let sums: Vec<f64> = rows.iter().map(|row| row.iter().sum::<usize>() as f64).collect();
    let mut sorted = as_f64(&typed).concat();
    sorted.sort_by(f64::total_cmp);

    in_every_placement(&typed, |indices| {
        let found = table.gather(indices).unwrap();
        assert_eq!(found.to_rows().unwrap(), as_f64(&typed));
        assert_eq!(values(table.as_pitched(len, 1, 1).unwrap().bag_sum(indices)), sums);
        let ones = RaggedDeviceArray::full(&device(), indices.offsets(), 1.0).unwrap();
        assert_eq!(values(SparseMatrix::new(&ones, indices, len).unwrap().dot(&table)), sums);
        assert_eq!(values(found.group_by(indices, len)), sorted);

        let mut marked = DeviceVector::zeros(&device(), len).unwrap();
        marked.scatter(indices, &found).unwrap();
        assert_eq!(marked.gather(indices).unwrap(), found);
    });
}
for_types!([i8 i16 u16] look_ups);

fn negative_ones_are_named<I: Index + Number>() {
    let (table, bad) = (vector(&[0u8; 70_000]), vector(&of::<I>(&[3, -2])));
    assert_eq!(message(table.gather(&bad)), "entry 1 is -2, which is not an index below 70000");
    assert_eq!(message(Offsets::from_lengths(&device(), &bad)), "row 1 cannot have length -2");
}
for_types!([i8 i16 i32 i64] negative_ones_are_named);
