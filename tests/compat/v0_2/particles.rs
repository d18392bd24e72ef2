use serrate::*;

fn events(device: &Device) -> Result<Table> {
    let rows = |rows: [&[f32]; 3]| RaggedDeviceArray::from_rows(device, rows);
    Table::new(device)
        .with("weight", DeviceVector::from_slice(device, &[0.5f32, 1.0, 2.0])?)?
        .with("muons.pt", rows([&[20.0, 50.0, 40.0], &[], &[30.0]])?)?
        .with("muons.eta", rows([&[-1.0, 0.0, 1.0], &[], &[2.0]])?)?
        .with("tracks.pt", rows([&[30.0, 2.0], &[9.0], &[]])?)?
        .with("tracks.eta", rows([&[0.1, 1.1], &[0.0], &[]])?)
}

#[test]
fn isolated_muons() -> Result<()> {
    let device = Device::best()?;
    let events = events(&device)?;

    let column = |name| events.ragged::<f32>(name);
    let (pt, eta) = (column("muons.pt")?, column("muons.eta")?);
    let (track_pt, track_eta) = (column("tracks.pt")?, column("tracks.eta")?);
    let p = Program::new(&device);
    let (muons, tracks) = (p.zip((&pt, &eta)), p.zip((&track_pt, &track_eta)));
    let isolation = muons.map(|(pt, eta)| {
        tracks.filter(|(_, other)| (eta - other).abs().less(0.4)).map(|(pt, _)| pt).sum() / pt
    });
    let (isolation, alone) = p.eval((&isolation, isolation.map(|share| share.less(0.15))))?;

    let events = events.with("muons.isolation", isolation)?;
    let events = events.select_within(&["muons"], &Selection::filter(&alone)?)?;
    let by_pt = Selection::sort(&events.ragged::<f32>("muons.pt")?, Order::Descending)?;
    let events = events.select_within(&["muons"], &by_pt)?;
    assert_eq!(
        events.ragged::<f32>("muons.isolation")?.to_rows()?,
        [vec![0.05, 0.0], vec![], vec![0.0]]
    );

    let (pt, eta) = (events.ragged::<f32>("muons.pt")?, events.ragged::<f32>("muons.eta")?);
    let weight = events.vector::<f32>("weight")?;
    let p = Program::new(&device);
    let (pt_bins, eta_bins) = (Bins::from_edges(&[0.0, 35.0, 100.0])?, Bins::uniform(2, 0.0..3.0)?);
    let leading = p.zip((&pt, &eta)).first();
    let map =
        leading.map(|muon| Weighted(muon, p.per_row(&weight))).histogram((&pt_bins, &eta_bins));
    let (map, leading_pt) = p.eval((map, leading.map(|(pt, _)| pt)))?;
    let totals = map.totals()?;
    assert_eq!(
        (totals.bins[0].bins[1], totals.bins[1].bins[0], totals.overflow.nan),
        (2.0, 0.5, 0.0)
    );
    assert_eq!(leading_pt.to_vec()?, [40.0, 30.0]);
    Ok(())
}

#[test]
fn straight_tracks() -> Result<()> {
    let device = Device::best()?;
    let hits = [vec![vec![1.0, 3.0, 5.0], vec![0.0, 4.0, 0.0]], vec![vec![2.0, 1.0]]];
    let y = Nested::<RaggedDeviceArray<f64>>::from_rows(&device, &hits)?;
    let slopes = y.map_innermost(|y| {
        let p = Program::new(&device);
        let hits = p.zip(y).enumerate().map(|(layer, y)| (layer.cast::<f64>(), y));
        let middle = hits.map(|(x, _)| x).mean();
        p.eval(
            hits.map(|(x, y)| (x - middle) * y).sum()
                / hits.map(|(x, _)| (x - middle).square()).sum(),
        )
    })?;
    assert_eq!(slopes.to_rows()?, [vec![2.0, 0.0], vec![-1.0]]);
    Ok(())
}
