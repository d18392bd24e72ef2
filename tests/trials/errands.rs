//! The rest of the tour: calls that go through the host, whose waits are not counted.

use serrate::custom::*;
use serrate::*;

use crate::tour::{Inputs, Operation, operations};

pub fn whole_tour(inputs: &Inputs) -> Vec<Operation<'_>> {
    let (x, device) = (&inputs.x, inputs.x.device());
    let mut tour = inputs.operations().unwrap();
    tour.extend(operations![
        0: RaggedDeviceArray::<f32>::from_rows(device, &x.to_rows()?)?,
        0: RaggedDeviceArray::<f32>::from_rows(device, x.to_ndarray_rows()?.iter().map(|row| row.iter().filter(|_| true)))?,
        0: PitchedDeviceArray::from_ndarray(device, &x.truncate_rows(5)?.to_ndarray(0.0)?.t())?,
        0: vec![x.row_argmax()?.to_options()?.into_iter().flatten().sum::<usize>()],
        0: x.offsets().to_lengths()?,
        0: vec![x.get(x.rows() / 2, 1)?],
        0: DeviceVector::full(device, x.elements(), [1u8, 2, 3])?,
        0: x.to_device(&Device::cpu())?.to_device(device)?,
        0: x.to_device(&device.new_stream()?)?.row_sum()?,
        0: device.time(|| x.row_sum())?.0,
        0: through_pinned_memory(x)?,
        0: streamed(x)?,
        0: replayed(x)?,
        0: GrowableRows::<u32>::new(device, x.offsets())?.freeze_repeatable()?,
        0: AppendedRows::<u32>::new(device, x.rows(), x.elements())?.freeze()?,
    ]);
    #[cfg(feature = "sprs")]
    tour.extend(operations![0: through_sprs(x)?,]);
    tour
}

fn through_pinned_memory(x: &RaggedRef<f32>) -> Result<RaggedDeviceArray<f32>> {
    let mut pinned = PinnedArray::zeros(x.device(), x.elements())?;
    let mut copy = RaggedDeviceArray::zeros(x.device(), x.offsets())?;
    x.download(&mut pinned)?;
    copy_scope(|scope| copy.upload_async(scope, &pinned))?;
    Ok(copy)
}

fn streamed(x: &RaggedRef<f32>) -> Result<Vec<usize>> {
    let (batch, mut positive) = (x.to_values_and_offsets()?, 0);
    let count = |sums: BatchOutput<f32>| {
        positive += sums.values().iter().filter(|&&sum| sum > 0.0).count();
        Ok(())
    };
    let pipeline = Pipeline::new(x.device(), 1 << 30).with_batch_bytes(2 * x.elements());
    pipeline.run([Ok(batch)], |rows| rows.row_sum(), count).map(|()| vec![positive])
}

fn replayed(x: &RaggedRef<f32>) -> Result<RaggedDeviceArray<f32>> {
    let mut total = RaggedDeviceArray::zeros(x.device(), x.offsets())?;
    Graph::capture(x.device(), (x.view(), total.view_mut()), |(x, mut total)| {
        total.add_in_place(&x.row_cumsum()?)
    })?
    .replay()?;
    Ok(total)
}

#[cfg(feature = "sprs")]
fn through_sprs(x: &RaggedRef<f32>) -> Result<RaggedDeviceArray<f32>> {
    let matrix: sprs::CsMat<f32> = x.to_csc(&x.row_positions()?, x.offsets().longest())?;
    Ok(RaggedDeviceArray::from_sprs::<u32>(x.device(), matrix.view())?.0)
}
