//! A reduction that serrate lacks, in one line: the greatest common divisor of each row.

use anyhow::{Result, ensure};
use serrate::{Device, RaggedDeviceArray};

const GCD: &str = "[](u32 a, u32 b) { while (b) { u32 r = a % b; a = b; b = r; } return a; }(a, b)";

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    // Row `r` holds multiples of `r`: from two of them up to many thousands.
    let rows = (0..200u32).map(|r| (2..4 + r * r).map(move |multiple| r * multiple));
    let multiples = RaggedDeviceArray::from_rows(&device, rows)?;

    // SAFETY: the expression touches no memory, and never divides by zero.
    let divisors = unsafe { multiples.row_reduce_expr(0, GCD)? };

    ensure!(divisors.to_vec()?.into_iter().eq(0..200), "some row has another divisor");
    println!("reduced {} values on {}", multiples.elements(), device.name());
    Ok(())
}
