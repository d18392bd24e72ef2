//! The eight queries of the ADL benchmark, on generated events or on a NanoAOD file.
//!
//! ```sh
//! cargo run --release --features cuda --example adl [NANOAOD.parquet]
//! ```

#[path = "../../benches/adl/events.rs"]
mod events;
#[path = "../../benches/adl/queries.rs"]
mod queries;

use std::fs::File;
use std::iter::zip;

use anyhow::{Context, Result, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serrate::arrow_60::arrow_array::{Array, Float32Array, RecordBatch};
use serrate::arrow_60::{ArrowElement, ArrowRows, Nulls};
use serrate::*;

use self::events::{Events, Particles};

const NAMES: [&str; 9] = ["Q1", "Q2", "Q3", "Q4", "Q5", "Q6 pt", "Q6 b-tag", "Q7", "Q8"];

fn main() -> Result<()> {
    let (device, mut all) = (Device::best()?, Vec::<Histogram<u64>>::new());
    let (mut events, mut jets) = (0, 0);
    let mut fill = |batch: Events| -> Result<()> {
        (events, jets) = (events + batch.met.len(), jets + batch.jets.pt.elements());
        let found = (1..=8).map(|query| queries::run(query, &batch));
        let found = found.collect::<serrate::Result<Vec<_>>>()?.into_iter().flatten();
        if all.is_empty() {
            all.extend(found);
            return Ok(());
        }
        Ok(zip(&mut all, found).try_for_each(|(so_far, more)| so_far.add_in_place(&more))?)
    };
    match std::env::args().nth(1) {
        Some(path) => read(&device, &path, &mut fill).context(path)?,
        None => fill(Events::generate(&device, 2000, 1)?)?,
    }

    println!("On {}: each histogram's entries, underflow, overflow and bins", device.name());
    let mut entries = Vec::new();
    for (name, histogram) in zip(NAMES, &all) {
        let Binned { bins, underflow, overflow, nan } = histogram.totals()?;
        let count = bins.iter().sum::<u64>() + underflow + overflow + nan;
        println!("{name}: {count} {underflow} {overflow} {bins:?}");
        entries.push(count as usize);
    }
    ensure!(all.is_empty() || [entries[0], entries[1], entries[7]] == [events, jets, events]);
    Ok(())
}

fn read(device: &Device, path: &str, fill: &mut impl FnMut(Events) -> Result<()>) -> Result<()> {
    let file = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?;
    let names = file.schema().fields().iter().map(|field| field.name().clone());
    let btag = names.filter(|name| name.starts_with("Jet_btag")).min().context("no `Jet_btag`")?;
    let of_particles = ["Jet", "Muon", "Electron"]
        .map(|kind| ["pt", "eta", "phi", "mass", "charge"].map(|field| format!("{kind}_{field}")));
    let wanted = of_particles.as_flattened().iter().map(String::as_str);
    let wanted =
        ProjectionMask::columns(file.parquet_schema(), wanted.chain([&*btag, "MET_pt", "MET_phi"]));
    for batch in file.with_projection(wanted).with_batch_size(1 << 22).build()? {
        let batch = batch?;
        let per_event = |name: &str| -> Result<_> {
            let column = batch
                .column_by_name(name)
                .and_then(|it| it.as_any().downcast_ref::<Float32Array>());
            let column = column.filter(|it| it.null_count() == 0);
            Ok(DeviceVector::from_slice(
                device,
                column.with_context(|| format!("no `{name}` of `f32`"))?.values(),
            )?)
        };
        fill(Events {
            met: per_event("MET_pt")?,
            met_phi: per_event("MET_phi")?,
            jets: particles(device, &batch, "Jet", &btag)?,
            muons: particles(device, &batch, "Muon", "Muon_charge")?,
            electrons: particles(device, &batch, "Electron", "Electron_charge")?,
        })?;
    }
    Ok(())
}

fn particles<Tag: ArrowElement>(
    device: &Device,
    batch: &RecordBatch,
    kind: &str,
    tag: &str,
) -> Result<Particles<Tag>> {
    let column = |field| {
        ArrowRows::from_batch(batch, &format!("{kind}_{field}"), Nulls::Error)?.to_device(device)
    };
    let tag = ArrowRows::from_batch(batch, tag, Nulls::Error)?.to_device(device)?;
    Ok(Particles {
        pt: column("pt")?,
        eta: column("eta")?,
        phi: column("phi")?,
        mass: column("mass")?,
        tag,
    })
}
