use serrate::*;

#[test]
fn visits_from_clicks() -> Result<()> {
    let device = Device::best()?;
    let by_user = Grouping::new(&device, &[0u32, 2, 0, 0, 2, 0], 3)?;
    let times = by_user.apply(&DeviceVector::from_slice(&device, &[100i64, 7, 10, 110, 5, 20])?)?;
    let spent =
        by_user.apply(&DeviceVector::from_slice(&device, &[4f32, 6.0, 1.0, 8.0, 2.0, 3.0])?)?;
    let in_time = Selection::sort(&times, Order::Ascending)?;
    let (times, spent) = (in_time.apply(&times)?, in_time.apply(&spent)?);

    // A visit starts with a user's first click, or after a pause.
    let p = Program::new(&device);
    let clicks = p.zip(&times);
    let starts = clicks
        .enumerate()
        .map(|(i, time)| i.equal(0) | (time - clicks.at(i - 1).unwrap_or(0)).greater(30));
    let smooth = p.zip(&spent).windows().map(|[a, b]| (a + b) / 2.0);
    let (starts, smooth) = p.eval((starts, smooth))?;
    assert_eq!(smooth.to_rows()?, [vec![2.0, 3.5, 6.0], vec![], vec![4.0]]);

    let ids = starts.flatten()?.row_cumsum()?.sub(1)?;
    let lengths = ids.row_unique()?.1;
    let visits = Nested::from_lengths(spent.flatten()?.into_ragged(&lengths)?, &starts.row_sum()?)?;
    assert_eq!(
        visits.map_innermost(|visit| visit.row_sum())?.to_rows()?,
        [vec![4.0, 12.0], vec![], vec![8.0]]
    );
    Ok(())
}

#[test]
fn keywords() -> Result<()> {
    let device = Device::best()?;
    let texts =
        RaggedDeviceArray::from_rows(&device, [vec![0u32, 1, 0, 1, 2], vec![0, 3], vec![0, 2]])?;
    let (words, counts) = texts.row_unique()?;
    let texts_with = words.bincount(4)?;
    let rarity = texts_with.cast::<f32>()?.rdiv(3.0)?.ln()?;
    let scores = counts.cast::<f32>()?.mul(rarity.gather(&words)?)?.row_normalize_l2()?;
    assert_eq!(words.row_take(&scores.row_top_k(1)?.1)?.to_rows()?, [[1], [3], [2]]);
    let query = DeviceVector::from_slice(&device, &[0.0, 0.0, 1.0, 0.0])?;
    let ranks =
        SparseMatrix::new(&scores, &words, 4)?.dot(&query)?.row_argsort(Order::Descending)?;
    assert_eq!(ranks.to_vec()?, [2, 0, 1]);
    Ok(())
}
