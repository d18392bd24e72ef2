use serrate::*;

#[test]
fn bags_dots_and_runs() -> Result<()> {
    let device = Device::best()?;
    let edges: CheckedIndices<u32, Ragged> =
        RaggedDeviceArray::from_rows(&device, [vec![0u32, 1], vec![1]])?.checked_below(2)?;
    let x = PitchedDeviceArray::from_slice(&device, &[1f32, 2.0, 3.0, 0.0], 2, 2)?;
    let bias = DeviceVector::from_slice(&device, &[10.0, 0.0])?;
    let (dots, runs) = (x.entry_dots(&x, &edges)?, edges.offsets());
    assert_eq!(dots.to_vec()?, [5.0, 3.0, 9.0]);
    let (transposed, messages) = (TransposedPattern::new(&edges, 2)?, x.gather_rows(&edges)?);
    let even = x.head_dots(&x, &edges, 2)?.mul(0.0)?.run_softmax(runs)?;

    for (found, expected) in [
        (x.bags(&edges).weighted(&dots).sum()?, [14.0, 10.0, 27.0, 0.0]),
        (SparseMatrix::new(&dots, &edges, 2)?.dot_matrix(&x)?, [14.0, 10.0, 27.0, 0.0]),
        (x.bags(&edges).weighted_by_head(&even).sum()?, [2.0, 1.0, 3.0, 0.0]),
        (x.bags(&edges).skipping(0).mean()?.add(bias.per_column())?, [13.0, 0.0, 13.0, 0.0]),
        (x.bags(&edges).max_with_positions()?.0, [3.0, 2.0, 3.0, 0.0]),
        (x.transposed_bags(&transposed).min()?, [1.0, 2.0, 1.0, 0.0]),
        (messages.bags(transposed.entries()).sum()?, [1.0, 2.0, 6.0, 0.0]),
        (messages.pool_var(runs, 0)?, [1.0, 1.0, 0.0, 0.0]),
        (Nested::from_lengths(x.repeat_rows(runs)?, runs)?.pool_sum()?, [2.0, 4.0, 3.0, 0.0]),
    ] {
        approx::assert_abs_diff_eq!(found.to_vec()?[..], expected[..], epsilon = 1e-4);
    }
    let best = dots.row_top_k(1)?.1.checked_within(runs)?;
    assert_eq!(edges.row_take(&best)?.to_vec()?, [0, 1]);
    Ok(())
}
