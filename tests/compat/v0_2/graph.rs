use serrate::*;

/// A triangle with a tail, a lone node and a pair. One edge comes twice.
fn neighbours(device: &Device) -> Result<RaggedDeviceArray<u32>> {
    let from = DeviceVector::from_slice(device, &[0u32, 1, 2, 2, 1, 5])?;
    let to = DeviceVector::from_slice(device, &[1u32, 2, 0, 3, 0, 6])?;
    let ends = DeviceVector::concat(device, &[&to, &from])?;
    Ok(ends.group_by(&DeviceVector::concat(device, &[&from, &to])?, 7)?.row_unique()?.0)
}

#[test]
fn components() -> Result<()> {
    let device = Device::best()?;
    let neighbours = neighbours(&device)?.checked_below(7)?;
    let mut labels = DeviceVector::<u32>::arange(&device, 0..7)?;
    loop {
        let next = labels.gather(&neighbours)?.row_min()?.minimum(&labels)?;
        if next.equal(&labels)?.row_all()?.get(0)? == 1 {
            break;
        }
        labels = next;
    }
    let (roots, sizes) = labels.row_unique()?;
    assert_eq!((roots.to_vec()?, sizes.to_vec()?), (vec![0, 4, 5], vec![4, 1, 2]));
    Ok(())
}

#[test]
fn triangles() -> Result<()> {
    let device = Device::best()?;
    let neighbours = neighbours(&device)?;
    // A row for each edge: the neighbours of either end.
    let near = neighbours.select_rows(&neighbours.row_ids()?.flatten()?)?;
    let far = neighbours.select_rows(&neighbours.values())?;
    let p = Program::new(&device);
    let shared = p.eval(p.zip(&near).filter(|a| p.zip(&far).any(|b| a.equal(b))).count())?;
    let triangles = shared.into_ragged(neighbours.offsets())?.row_sum()?.div(2)?;
    assert_eq!(triangles.to_vec()?, [1, 1, 1, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn majority_vote() -> Result<()> {
    let device = Device::best()?;
    let neighbours = neighbours(&device)?;
    let party = DeviceVector::from_slice(&device, &[7u32, 7, 8, 9, 5, 1, 2])?;
    let (parties, votes) = party.gather(&neighbours)?.row_unique()?;
    let winner = parties.row_pick_or(&votes.row_argmax()?, 0)?;
    let next = neighbours.row_lengths()?.equal(0)?.select(&party, &winner)?;
    assert_eq!(next.to_vec()?, [7, 7, 7, 8, 5, 2, 1]);
    Ok(())
}
