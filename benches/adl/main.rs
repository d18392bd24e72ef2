//! The ADL queries as row programs, by the wall clock. With `nvrtc` and a GPU, each is timed beside the
//! best hand-written kernel, whose histogram it must match.
//!
//! `cargo bench --features nvrtc --bench adl [-- --save FOLDER]`
//!
//! `--save` writes the events' columns for `benches/peers/adl_peers.py`.

#[cfg(feature = "nvrtc")]
mod by_hand;
mod events;
mod queries;

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serrate::{Device, Number, VectorRef};

use self::events::{Events, Particles};

fn main() -> Result<()> {
    let device = Device::best()?;
    let count = if device.is_cuda() { 1 << 24 } else { 1 << 20 };
    println!("{count} events on {}, in milliseconds", device.name());
    for crowded in [0, 16].into_iter().take(1 + usize::from(device.is_cuda())) {
        let events = Events::generate(&device, count, crowded)?;
        if let (Some(folder), 0) =
            (std::env::args().skip_while(|it| it != "--save").nth(1), crowded)
        {
            save(&events, folder.as_ref())?;
        }
        #[cfg(feature = "nvrtc")]
        let by_hand = device.is_cuda().then(|| by_hand::Kernels::new(&events)).transpose()?;
        println!(
            "With {crowded} events of 60 jets\n      first  on host   median  by hand  on host  ratio"
        );
        for query in 1..=8 {
            let started = Instant::now();
            let found = queries::run(query, &events)?[0].totals()?;
            let first = started.elapsed().as_secs_f64() * 1e3;
            let [on_host, whole] = median_milliseconds(&device, || queries::run(query, &events))?;
            print!("Q{query} {first:8.1} {on_host:8.3} {whole:8.3}");
            #[cfg(feature = "nvrtc")]
            if let Some(kernels) = &by_hand {
                let [launching, best] = kernels.best_milliseconds(query, &found)?;
                print!(" {best:8.3} {launching:8.3} {:6.2}", whole / best);
            }
            println!(
                "   {} entries",
                found.bins.iter().sum::<u64>() + found.underflow + found.overflow
            );
        }
    }
    Ok(())
}

fn save(events: &Events, folder: &Path) -> Result<()> {
    fn column<T: Number>(path: &Path, values: &VectorRef<T>) -> Result<()> {
        Ok(fs::write(path, bytemuck::cast_slice(&values.to_vec()?))?)
    }
    fn particles<Tag: Number>(path: &Path, of: &Particles<Tag>) -> Result<()> {
        for (field, values) in
            [("pt", &of.pt), ("eta", &of.eta), ("phi", &of.phi), ("mass", &of.mass)]
        {
            column(&path.with_extension(field), &values.values())?;
        }
        column(&path.with_extension("tag"), &of.tag.values())?;
        Ok(fs::write(
            path.with_extension("offsets"),
            bytemuck::cast_slice(&of.pt.offsets().to_vec()?),
        )?)
    }
    fs::create_dir_all(folder)?;
    column(&folder.join("met"), &events.met)?;
    column(&folder.join("met_phi"), &events.met_phi)?;
    particles(&folder.join("jets"), &events.jets)?;
    particles(&folder.join("muons"), &events.muons)?;
    particles(&folder.join("electrons"), &events.electrons)
}

/// Until the call returns, and until the device is done. Each is the median of seven.
fn median_milliseconds<R>(
    device: &Device,
    work: impl Fn() -> serrate::Result<R>,
) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..7 {
        device.synchronize()?;
        let started = Instant::now();
        let _result = work()?;
        times[0].push(started.elapsed());
        device.synchronize()?;
        times[1].push(started.elapsed());
    }
    Ok(times.map(|mut times| times.select_nth_unstable(3).1.as_secs_f64() * 1e3))
}
