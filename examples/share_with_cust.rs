//! A plain cust program hands its memory to serrate and takes results back, with no copy between
//! the two.
//!
//! ```sh
//! cargo run --release --features cuda --example share_with_cust
//! ```

use anyhow::{Result, ensure};
use serrate::cust::memory::{AsyncCopyDestination, DeviceBuffer, DevicePointer, DeviceSlice};
use serrate::cust::stream::{Stream, StreamFlags};
use serrate::{
    Device, DevicePtr, DeviceVector, Offsets, PitchedViewMut, RaggedView, VectorView, cust,
};

const ROWS: usize = 1000;

fn main() -> Result<()> {
    // Both use the GPU's primary context, so each can reach the other's memory.
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let device = Device::cuda(0)?;

    sum_borrowed_rows(&device, &stream)?;
    write_into_a_rectangle(&device, &stream)?;
    pass_ownership(&device)?;
    println!("cust and serrate shared rows, a rectangle and a buffer on {}.", device.name());
    Ok(())
}

/// cust owns values and offsets. serrate sums the rows, and lends the sums back.
fn sum_borrowed_rows(device: &Device, stream: &Stream) -> Result<()> {
    // Row `r` has `r` values.
    let bounds: Vec<i32> = (0..=ROWS as i32).map(|row| row * (row - 1) / 2).collect();
    let mut values = DeviceBuffer::<u32>::zeroed(bounds[ROWS] as usize)?;
    let bounds = DeviceBuffer::from_slice(&bounds)?;
    let mut found = vec![0u64; ROWS];

    // SAFETY: each stream is ordered after the other before it uses what that wrote, and all the
    // memory lives until the wait at the end.
    unsafe {
        values.set_32_async(3, stream)?;
        device.order_after(stream.as_inner().cast())?;
        let bounds = VectorView::from_raw_parts(device, start_of(&bounds), bounds.len())?;
        let rows = RaggedView::from_raw_parts(start_of(&values), &Offsets::new(device, &bounds)?)?;
        let sums = rows.row_sum()?;

        device.order_before(stream.as_inner().cast())?;
        let lent = DevicePointer::<u64>::from_raw(sums.as_device_ptr().address());
        DeviceSlice::from_raw_parts(lent, sums.len()).async_copy_to(&mut found, stream)?;
        stream.synchronize()?;
    }
    ensure!(found.into_iter().eq((0..ROWS as u64).map(|row| 3 * row)), "the sums are wrong");
    Ok(())
}

/// serrate writes the rows of cust's padded rectangle, and leaves the padding alone.
fn write_into_a_rectangle(device: &Device, stream: &Stream) -> Result<()> {
    let (width, pitch) = (5, 7);
    let mut grid = DeviceBuffer::<u32>::zeroed(ROWS * pitch)?;
    let mut found = vec![0; grid.len()];

    // SAFETY: as above.
    unsafe {
        grid.set_32_async(1, stream)?;
        device.order_after(stream.as_inner().cast())?;
        PitchedViewMut::from_raw_parts(device, start_of(&grid), ROWS, width, 4 * pitch)?.fill(9)?;
        device.order_before(stream.as_inner().cast())?;
        grid.async_copy_to(&mut found, stream)?;
        stream.synchronize()?;
    }
    ensure!(found == [9, 9, 9, 9, 9, 1, 1].repeat(ROWS), "the rectangle is wrong");
    Ok(())
}

/// Whole buffers change hands, which needs no `unsafe`.
fn pass_ownership(device: &Device) -> Result<()> {
    let mut theirs = DeviceBuffer::from_slice(&[1.0f32, 2.0, 3.0, 4.0])?;
    let ours = DeviceVector::take_from_cust(device, &mut theirs)?;
    let running = ours.row_cumsum()?.give_to_cust()?;
    ensure!(running.as_host_vec()? == [1.0, 3.0, 6.0, 10.0], "the running sums are wrong");
    DeviceBuffer::drop(running).map_err(|(error, _)| error)?;
    Ok(())
}

fn start_of<T: cust::memory::DeviceCopy>(buffer: &DeviceBuffer<T>) -> DevicePtr<T> {
    DevicePtr::new(buffer.as_device_ptr().as_raw())
}
