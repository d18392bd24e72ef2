//! Checking the row numbers of embedding bags, and turning them into addresses.

use super::Runs;
use crate::device::{Address, Buffer, Grid, Kernel, tuning};
use crate::ops::locate::locate;
use crate::rows::{FirstBad, Integers, List, Shape};
use crate::{Element, Error, Index, PitchedRef, RaggedRef, Result};

/// Waits once.
pub fn runs<T: Element, I: Index>(array: &PitchedRef<T>, bags: &RaggedRef<I>) -> Result<Runs> {
    array.device().expect_same(bags.device())?;
    let Some(address) = bags.placement().contiguous() else {
        return runs(array, &bags.to_array()?);
    };
    // SAFETY: these are the bags' own values, which are borrowed for as long as the list.
    let members = unsafe { List::on_device::<I>(bags.device(), address, bags.elements()) };
    let (base, pitch_bytes) = (array.as_device_ptr().address(), array.pitch_bytes());
    let table =
        point_at(&members.on(bags.device())?, bags.shape(), array.rows(), base, pitch_bytes)?;
    Ok(Runs { shape: bags.shape().clone(), table: Some(table) })
}

fn point_at(
    members: &Integers,
    bags: &Shape,
    rows: usize,
    base: Address,
    pitch_bytes: usize,
) -> Result<Buffer> {
    let (device, count) = (members.device(), members.len());
    let mut table = Buffer::new::<Address>(device, count)?;
    let first_bad = if let Some(gpu) = device.gpu() {
        let first_bad = FirstBad::new(device)?;
        let kernel = Kernel::new("bags", "point_at_members");
        let arguments =
            (members.raw(), count, rows, base, pitch_bytes, table.address(), first_bad.address());
        // SAFETY: the kernel takes these arguments, and the table has room for every member.
        unsafe { gpu.launch(kernel, Grid::striding(count, tuning::THREADS), arguments)? };
        first_bad.read()?
    } else {
        table.on_host_mut::<Address>().iter_mut().enumerate().position(|(i, start)| {
            let row = members.on_host(i);
            *start = base.wrapping_add(row.wrapping_mul(pitch_bytes as u64));
            row >= rows as u64
        })
    };
    let Some(entry) = first_bad else { return Ok(table) };
    let (bag, _) = locate(bags, entry)?;
    Err(Error::BagOutOfRange { bag, row: members.fetch(entry)?, rows })
}
