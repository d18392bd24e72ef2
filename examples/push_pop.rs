//! Lists that threads push to and pop from, with no allocation in the kernel.

use anyhow::{Result, ensure};
use serrate::custom::{Grid, GrowableRows, Module, grow_until_it_fits};
use serrate::{Device, DeviceVector};

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Module::from_ptx(&device, include_str!("ptx/push_pop.ptx"))?;
    let factorise = module.kernel("factorise")?;

    let numbers = DeviceVector::<u32>::arange(&device, 2..3000)?;
    // Too little room at first. A full row refuses and counts, so the host knows what to grow.
    let mut pending = GrowableRows::<u32>::uniform(&device, numbers.len(), 2)?;
    let mut primes = GrowableRows::<u32>::uniform(&device, numbers.len(), 2)?;
    let mut attempts = 0;
    grow_until_it_fits((&mut pending, &mut primes), |(pending, primes)| {
        attempts += 1;
        // SAFETY: the parameters match, and both have a row for each number.
        unsafe { factorise.launch(Grid::covering(numbers.len()), (&numbers, pending, primes)) }
    })?;

    for (number, found) in (2..).zip(primes.freeze_repeatable()?.to_rows()?) {
        ensure!(found == factors(number), "{number} is not the product of {found:?}");
    }
    println!("factorised {} numbers in {attempts} attempts on {}", numbers.len(), device.name());
    Ok(())
}

fn factors(number: u32) -> Vec<u32> {
    match (2..=number).find(|&divisor| number.is_multiple_of(divisor)) {
        Some(least) => [vec![least], factors(number / least)].concat(),
        None => Vec::new(),
    }
}
