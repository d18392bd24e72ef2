//! The invariant mass of each event that has exactly two muons, of opposite charge.
//!
//! ```sh
//! cargo run --release --features cuda --example dimuon_mass [NANOAOD.parquet]
//! ```

use std::fs::File;
use std::iter::zip;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serrate::arrow_60::arrow_array::{ArrayRef, ListArray, RecordBatch};
use serrate::arrow_60::{ArrowElement, ArrowRows, Nulls};
use serrate::{Device, DeviceVector, Program, RaggedDeviceArray};

const COLUMNS: [&str; 5] = ["Muon_charge", "Muon_pt", "Muon_eta", "Muon_phi", "Muon_mass"];

/// A row for each event, and in it a value for each muon.
struct Muons {
    charge: RaggedDeviceArray<i32>,
    pt: RaggedDeviceArray<f32>,
    eta: RaggedDeviceArray<f32>,
    phi: RaggedDeviceArray<f32>,
    mass: RaggedDeviceArray<f32>,
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let batches = match std::env::args_os().nth(1) {
        Some(path) => read(path.as_ref()).with_context(|| path.display().to_string())?,
        None => vec![built_in_events()?],
    };
    println!("Masses in GeV, computed on {} and checked against plain loops:", device.name());
    for batch in &batches {
        let [charge, pt, eta, phi, mass] = COLUMNS;
        let muons = Muons {
            charge: upload(&device, batch, charge)?,
            pt: upload(&device, batch, pt)?,
            eta: upload(&device, batch, eta)?,
            phi: upload(&device, batch, phi)?,
            mass: upload(&device, batch, mass)?,
        };
        let (masses, expected) = (pair_masses(&muons)?.to_vec()?, with_loops(&muons)?);
        ensure!(masses.len() == expected.len(), "{} pairs, not {}", masses.len(), expected.len());
        for (found, expected) in zip(masses, expected) {
            ensure!((found - expected).abs() < 1e-4, "a mass is {found}, not {expected}");
            println!("  {found:.2}");
        }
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

fn upload<T: ArrowElement>(
    device: &Device,
    batch: &RecordBatch,
    column: &str,
) -> serrate::Result<RaggedDeviceArray<T>> {
    ArrowRows::from_batch(batch, column, Nulls::Error)?.to_device(device)
}

fn read(path: &Path) -> Result<Vec<RecordBatch>> {
    let file = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?;
    let muon_columns = ProjectionMask::columns(file.parquet_schema(), COLUMNS);
    let reader = file.with_projection(muon_columns).with_batch_size(1 << 20).build()?;
    Ok(reader.collect::<Result<_, _>>()?)
}

/// A Z boson, no muon, a pair of one charge, three muons, and a J/psi.
fn built_in_events() -> Result<RecordBatch> {
    fn column<T: ArrowElement>(values: [T; 9]) -> Result<ArrayRef> {
        let rows = RaggedDeviceArray::from_lengths(&Device::cpu(), &values, &[2, 0, 2, 3, 2])?;
        Ok(Arc::new(rows.to_arrow::<ListArray>()?))
    }
    let columns = [
        column([1i32, -1, 1, 1, -1, 1, -1, -1, 1])?,
        column([44.1f32, 42.9, 25.0, 11.5, 31.2, 18.4, 5.3, 9.6, 7.1])?,
        column([0.41f32, -0.2, 1.7, 0.3, -2.1, 0.8, 0.1, 1.12, 0.9])?,
        column([0.35f32, -2.8, 1.1, -0.6, 2.9, -1.4, 0.2, -1.5, -1.2])?,
        column([0.10566f32; 9])?,
    ];
    Ok(RecordBatch::try_from_iter(zip(COLUMNS, columns))?)
}
