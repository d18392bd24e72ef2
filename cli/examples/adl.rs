//! The eight queries of the ADL benchmark, on generated events or on a NanoAOD file.
//!
//! ```sh
//! cargo run --release --features cuda --example adl [NANOAOD.parquet]
//! ```

#[path = "../../benches/adl/events.rs"]
mod events;
#[path = "../../benches/adl/queries.rs"]
mod queries;

use std::iter::zip;

use anyhow::{Context, Result, ensure};
use serrate::*;
use serrate_files::Reader;

use self::events::{Events, Particles};

#[rustfmt::skip]
const COLUMNS: [&str; 17] = [
    "MET_pt", "MET_phi",
    "Jet_pt", "Jet_eta", "Jet_phi", "Jet_mass", "Jet_btag*",
    "Muon_pt", "Muon_eta", "Muon_phi", "Muon_mass", "Muon_charge",
    "Electron_pt", "Electron_eta", "Electron_phi", "Electron_mass", "Electron_charge",
];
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
        Some(path) => {
            for table in Reader::new(path).batches(&device, &COLUMNS)? {
                fill(events_of(&table?)?)?;
            }
        }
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

fn events_of(table: &Table) -> Result<Events> {
    // Each version of NanoAOD has other taggers.
    let btag =
        table.names().filter(|name| name.starts_with("Jet_btag")).min().context("no `Jet_btag`")?;
    Ok(Events {
        met: table.vector("MET_pt")?.to_array()?,
        met_phi: table.vector("MET_phi")?.to_array()?,
        jets: particles(table, "Jet", btag)?,
        muons: particles(table, "Muon", "Muon_charge")?,
        electrons: particles(table, "Electron", "Electron_charge")?,
    })
}

fn particles<Tag: Number>(table: &Table, kind: &str, tag: &str) -> Result<Particles<Tag>> {
    let column = |field| table.ragged(&format!("{kind}_{field}"))?.to_array();
    Ok(Particles {
        pt: column("pt")?,
        eta: column("eta")?,
        phi: column("phi")?,
        mass: column("mass")?,
        tag: table.ragged(tag)?.to_array()?,
    })
}
