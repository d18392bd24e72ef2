//! The invariant mass of each event that has exactly two muons, of opposite charge.
//!
//! ```sh
//! cargo run --release --features cuda --example dimuon_mass [NANOAOD.parquet]
//! ```

use std::iter::zip;

use anyhow::{Result, ensure};
use serrate::{Device, DeviceVector, Program, RaggedDeviceArray, RaggedView, Table};

const COLUMNS: [&str; 5] = ["Muon_charge", "Muon_pt", "Muon_eta", "Muon_phi", "Muon_mass"];

/// A row for each event, and in it a value for each muon.
struct Muons<'a> {
    charge: RaggedView<'a, i32>,
    pt: RaggedView<'a, f32>,
    eta: RaggedView<'a, f32>,
    phi: RaggedView<'a, f32>,
    mass: RaggedView<'a, f32>,
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let events = match std::env::args_os().nth(1) {
        Some(path) => serrate_files::read(&device, path, &COLUMNS)?,
        None => built_in_events(&device)?,
    };
    let muons = Muons {
        charge: events.ragged("Muon_charge")?,
        pt: events.ragged("Muon_pt")?,
        eta: events.ragged("Muon_eta")?,
        phi: events.ragged("Muon_phi")?,
        mass: events.ragged("Muon_mass")?,
    };
    println!("Masses in GeV, computed on {} and checked against plain loops:", device.name());
    let (masses, expected) = (pair_masses(&muons)?.to_vec()?, with_loops(&muons)?);
    ensure!(masses.len() == expected.len(), "{} pairs, not {}", masses.len(), expected.len());
    for (found, expected) in zip(masses, expected) {
        ensure!((found - expected).abs() < 1e-4, "a mass is {found}, not {expected}");
        println!("  {found:.2}");
    }
    Ok(())
}

/// Sums each pair's four-momenta, and takes the length of the sum.
fn pair_masses(muons: &Muons) -> serrate::Result<DeviceVector<f64>> {
    let Muons { charge, pt, eta, phi, mass } = muons;
    let p = Program::new(charge.device());
    let muons = p.zip((charge, [pt, eta, phi, mass])).map(|(charge, columns)| {
        // The mass is a small difference of large squares, which `f32` would lose.
        let [pt, eta, phi, mass] = columns.map(|value| value.cast::<f64>());
        (charge, [(pt * eta.cosh()).hypot(mass), pt * phi.cos(), pt * phi.sin(), pt * eta.sinh()])
    });
    let pair = muons.pairs().first().filter(|(a, b)| (a.0 * b.0).less(0));
    let mass = pair.map(|((_, a), (_, b))| {
        let [energy, x, y, z] = [0, 1, 2, 3].map(|k| (a[k] + b[k]).square());
        (energy - x - y - z).maximum(0.0).sqrt()
    });
    p.eval(mass.only_if(muons.count().equal(2)))
}

/// By another formula, from transverse masses and the pair's differences in rapidity and angle.
fn with_loops(muons: &Muons) -> Result<Vec<f64>> {
    let (pt, eta) = (muons.pt.to_rows()?, muons.eta.to_rows()?);
    let (phi, mass) = (muons.phi.to_rows()?, muons.mass.to_rows()?);
    let mut masses = Vec::new();
    for (event, charges) in muons.charge.to_rows()?.iter().enumerate() {
        if !matches!(charges[..], [first, second] if first * second < 0) {
            continue;
        }
        let [pt, eta, phi, mass] =
            [&pt, &eta, &phi, &mass].map(|column| [0, 1].map(|i| f64::from(column[event][i])));
        let transverse = [0, 1].map(|i| pt[i].hypot(mass[i]));
        let rapidity = [0, 1].map(|i| (pt[i] * eta[i].sinh() / transverse[i]).asinh());
        let product = transverse[0] * transverse[1] * (rapidity[0] - rapidity[1]).cosh()
            - pt[0] * pt[1] * (phi[0] - phi[1]).cos();
        masses.push((mass[0].powi(2) + mass[1].powi(2) + 2.0 * product).max(0.0).sqrt());
    }
    Ok(masses)
}

/// A Z boson, no muon, a pair of one charge, three muons, and a J/psi.
fn built_in_events(device: &Device) -> serrate::Result<Table> {
    let lengths = [2, 0, 2, 3, 2];
    let charges =
        RaggedDeviceArray::from_lengths(device, &[1i32, -1, 1, 1, -1, 1, -1, -1, 1], &lengths)?;
    let floats = |values: [f32; 9]| RaggedDeviceArray::from_lengths(device, &values, &lengths);
    Table::new(device)
        .with("Muon_charge", charges)?
        .with("Muon_pt", floats([44.1, 42.9, 25.0, 11.5, 31.2, 18.4, 5.3, 9.6, 7.1])?)?
        .with("Muon_eta", floats([0.41, -0.2, 1.7, 0.3, -2.1, 0.8, 0.1, 1.12, 0.9])?)?
        .with("Muon_phi", floats([0.35, -2.8, 1.1, -0.6, 2.9, -1.4, 0.2, -1.5, -1.2])?)?
        .with("Muon_mass", floats([0.10566; 9])?)
}
