//! The area of each multipolygon on the globe, without its holes.
//!
//! ```sh
//! cargo run --release --features cuda --example country_areas [GEOPARQUET.parquet]
//! ```
//!
//! The file's `geometry` is GeoArrow's own encoding: polygons of rings of points, in degrees.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use serrate::*;

const EARTH_RADIUS_KM: f64 = 6371.0;

type Coordinates<'a> = Nested<Nested<RaggedView<'a, f64>>>;

fn main() -> Result<()> {
    let device = Device::best()?;
    let Some(path) = std::env::args_os().nth(1) else { return check_known_areas(&device) };
    let countries = serrate_files::read(&device, path, &["geometry"])?;
    println!("Areas in km², computed on {}:", device.name());
    areas(&countries)?.to_vec()?.iter().for_each(|area| println!("{area:.3}"));
    Ok(())
}

fn areas(countries: &Table) -> serrate::Result<DeviceVector<f64>> {
    let (x, y): (Coordinates, Coordinates) =
        (countries.view("geometry.x")?, countries.view("geometry.y")?);

    // A ring's last point repeats its first. Its edges are straight on an equal-area map.
    let of_rings = x.map_innermost(|longitudes| {
        let p = Program::new(x.device());
        let points = p
            .zip((longitudes, y.innermost()))
            .map(|(x, y)| (x * (PI / 180.0), (y * (PI / 180.0)).sin()));
        let strips = points.windows().map(|[a, b]| (b.0 - a.0) * (a.1 + b.1) / 2.0);
        p.eval(strips.sum().abs() * EARTH_RADIUS_KM.powi(2))
    })?;
    // A polygon's first ring is its outline, and the others are holes.
    let of_polygons = of_rings.map_innermost(|rings| {
        let p = Program::new(x.device());
        let rings = p.zip(rings);
        p.eval(rings.take(1).sum() - rings.skip(1).sum())
    })?;
    of_polygons.row_sum()
}

/// A quarter of the globe, the same with half of it cut out, and two eighths.
fn check_known_areas(device: &Device) -> Result<()> {
    let between = |[west, east]: [f64; 2], north| {
        [[west, 0.0], [east, 0.0], [east, north], [west, north], [west, 0.0]]
    };
    let (quarter, hole) = (between([0.0, 180.0], 90.0), between([0.0, 180.0], 30.0));
    let eighth = |west| vec![between([west, west + 90.0], -90.0)];
    let shapes =
        [vec![vec![quarter]], vec![vec![quarter, hole]], vec![eighth(-180.0), eighth(10.0)]];
    let coordinate = |axis: usize| {
        let of_polygon = |rings: &Vec<[[f64; 2]; 5]>| {
            rings.iter().map(|ring| ring.map(|point| point[axis])).collect::<Vec<_>>()
        };
        Nested::<Nested<RaggedDeviceArray<f64>>>::from_rows(
            device,
            shapes.iter().map(|shape| shape.iter().map(of_polygon)),
        )
    };
    let table = Table::new(device)
        .with("geometry.x", coordinate(0)?)?
        .with("geometry.y", coordinate(1)?)?;
    let shares = areas(&table)?.div(4.0 * PI * EARTH_RADIUS_KM.powi(2))?;
    println!("Shares of the globe, computed on {}: {shares:.3}", device.name());
    ensure!(
        shares
            .to_vec()?
            .iter()
            .zip([0.25, 0.125, 0.25])
            .all(|(found, known)| (found - known).abs() < 1e-12)
    );
    Ok(())
}
