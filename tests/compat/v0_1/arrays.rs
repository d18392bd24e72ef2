use serrate::layouts::{Advice, Bench, Dataset, Op, Pattern, Shape, Storage, Verdict};
use serrate::ndarray::array;
use serrate::*;

#[test]
fn devices_and_errors() -> Result<()> {
    let device: Device = Device::best()?;
    let why: Option<Fallback> = device.fallback();
    assert_eq!(why.is_none(), device.is_cuda());
    assert!(Device::cuda(1000).is_err() && Device::cpu().name() == "CPU");
    let (mut ones, _) = device.time(|| DeviceVector::full(&device, 3, 1u8))?;
    ones.move_to(&device.new_stream()?)?;
    device.synchronize()?;
    device.release_unused_memory()?;
    let _: usize = device.pool_bytes()?;
    assert!(matches!(Offsets::new(&device, &[0, 2, 1]), Err(Error::BackwardRow { row: 1, .. })));
    assert!(matches!(ones.upload(&[1]), Err(Error::ValueCount { expected: 3, found: 1, .. })));
    Ok(())
}

#[test]
fn ragged_arrays_and_views() -> Result<()> {
    let device = Device::best()?;
    let mut x = RaggedDeviceArray::from_rows(&device, [vec![2, 5], vec![], vec![4]])?;
    assert_eq!(x, RaggedDeviceArray::from_offsets(&device, &[2, 5, 4], &[0, 2, 2, 3])?);
    assert_eq!(x, RaggedDeviceArray::from_lengths(&device, &[2, 5, 4], &[2, 0, 1])?);
    assert_eq!((x.rows(), x.elements(), x.offsets().longest()), (3, 3, 2));
    x.set(0, 0, 3)?;
    x.upload_row(2, &[6])?;
    x.trim_rows_mut(1, 0)?.fill(7)?;
    assert_eq!((x.get(0, 1)?, x.row(2)?.to_vec()?), (7, vec![6]));
    assert_eq!(x.to_values_and_offsets()?, (vec![3, 7, 6], vec![0, 2, 2, 3]));

    let picked: RaggedView<'_, i32> = x.select_rows(&[2, 0])?;
    assert_eq!(picked.truncate_rows(1)?.to_rows()?, [[6], [3]]);
    assert_eq!(x.slice_rows(1..)?.flatten()?.to_vec()?, [6]);
    assert_eq!(x.values().spans(&[1], &[2])?.to_array()?.to_rows()?, [[7, 6]]);
    let table: Vec<DevicePtr<i32>> = x.row_table()?.to_vec()?;
    assert_eq!(table[0], x.values().as_device_ptr());

    let (values, offsets) = x.to_device(&Device::cpu())?.into_parts();
    assert_eq!(RaggedDeviceArray::from_parts(values, offsets)?.offsets().to_lengths()?, [2, 0, 1]);
    Ok(())
}

#[test]
fn pitched_arrays_and_ndarray() -> Result<()> {
    let device = Device::best()?;
    let mut image = PitchedDeviceArray::from_ndarray(&device, &array![[1u8, 2], [3, 4]].t())?;
    assert_eq!((image.width(), image.padded_width(), image.pitch_bytes() % 16), (2, 16, 0));
    image.slice_mut(1.., ..1)?.assign(&PitchedDeviceArray::full(&device, 1, 1, 9)?)?;
    assert_eq!(image.to_ndarray()?, array![[1, 3], [9, 4]]);
    let ragged = image.to_ragged(&[1, 2])?;
    assert_eq!(ragged.to_pitched(0)?.to_vec()?, [1, 0, 9, 4]);
    assert_eq!(ragged.to_pitched_with(0, 1, Pitch::Tight)?.to_vec()?, [1, 9]);
    assert_eq!(image.with_lengths(&[0, 1])?.to_ndarray(7)?, array![[7], [9]]);
    Ok(())
}

#[test]
fn transfers_and_graphs() -> Result<()> {
    let device = Device::best()?;
    let (pinned, mut x) =
        (PinnedArray::from_slice(&device, &[1u32, 2])?, DeviceVector::zeros(&device, 2)?);
    copy_scope(|scope| x.upload_async(scope, &pinned))?;
    Graph::capture(&device, x.view_mut(), |mut x| x.mul_in_place(3))?.replay()?;
    // SAFETY: `x` holds two values, and outlives the download.
    let foreign = unsafe { VectorView::from_raw_parts(&device, x.as_device_ptr(), 2)? };
    assert_eq!(foreign.to_vec()?, [9, 18]);

    let mut totals = Vec::new();
    let keep = |sums: BatchOutput<'_, u64>| {
        totals.extend_from_slice(sums.values());
        Ok::<_, Error>(())
    };
    Pipeline::new(&device, 1 << 20).run([Ok(([1u8, 2, 3], [0, 2, 3]))], |x| x.row_sum(), keep)?;
    assert_eq!(totals, [3, 3]);
    Ok(())
}

#[test]
fn layouts() -> Result<()> {
    assert_eq!(Advice::from_lengths(&[16, 16], 4)?.pitch(), Some(Pitch::Tight));
    let data = Dataset::generate(Shape::Short, 1000)?;
    let bench = Bench::new(&Device::best()?, &data)?;
    let results = bench.run(Storage::Ragged, &[Op::Sum], &[Pattern::Balanced], |_| ())?;
    assert_eq!(Verdict::of(&results).map(|verdict| verdict.storage()), Some(Storage::Ragged));
    Ok(())
}

#[cfg(all(feature = "arrow-60", feature = "sprs"))]
#[test]
fn arrow_and_sprs() -> Result<()> {
    let (device, eye) = (Device::best()?, sprs::CsMat::<f32>::eye(2));
    let (values, columns) = RaggedDeviceArray::from_sprs::<u32>(&device, eye.view())?;
    assert_eq!(values.to_csr::<usize, usize>(&columns, 2)?, eye);
    let list: arrow_60::arrow_array::ListArray = values.to_arrow()?;
    assert_eq!(RaggedDeviceArray::from_arrow(&device, &list, arrow_60::Nulls::Error)?, values);
    Ok(())
}
