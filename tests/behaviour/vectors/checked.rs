use super::*;

#[test]
fn the_first_bad_index_is_named() {
    let indices = ragged(&[&[0i16, 2], &[], &[-1, 5]]);
    assert_eq!(message(indices.checked_below(3)), "entry 2 is -1, which is not an index below 3");
    assert_eq!(
        message(indices.checked_within(&[2, 0, 9])),
        "row 0 has no position 2: its length is 2"
    );
    assert_eq!(message(indices.checked_within(&[3])), "expected 1 rows, found 3");
}

#[test]
fn a_tighter_bound_is_checked_again() {
    let (indices, short) = (ragged(&[&[0, 2]]).checked_below(3).unwrap(), matrix(1, &[1f32, 2.0]));
    assert_eq!(
        message(vector(&[1, 2]).gather(&indices)),
        "entry 1 is 2, which is not an index below 2"
    );
    assert_eq!(message(short.gather_rows(&indices)), "entry 1 is 2, which is not an index below 2");
    assert_eq!(message(short.bag_sum(&indices)), "bag 0 names row 2, but the array has 2");
    assert_eq!(message(short.bags(&indices).sum()), "bag 0 names row 2, but the array has 2");
    assert_eq!(
        message(matrix(2, &[1, 2]).row_take(&indices)),
        "row 0 has no position 2: its length is 2"
    );

    let within = indices.checked_within(&[3]).unwrap();
    assert_eq!(
        message(ragged(&[&[1, 2]]).row_take(&within)),
        "row 0 has no position 2: its length is 2"
    );
    assert_eq!(
        message(vector(&[1, 2]).gather(&within)),
        "entry 1 is 2, which is not an index below 2"
    );
}

#[test]
fn what_is_made_of_them_is_not_taken_as_checked() {
    let indices = vector(&[0u32, 1]).checked_below(2).unwrap();
    let mut copy = indices.to_array().unwrap();
    copy.add_in_place(1).unwrap();
    assert_eq!(
        message(vector(&[1, 2]).gather(&copy)),
        "entry 1 is 2, which is not an index below 2"
    );
}

#[test]
fn a_whole_layer_goes_in_a_graph() -> Result<()> {
    let edges = ragged(&[&[0u32, 1], &[1]]).checked_below(2)?;
    let (back, first) = (
        TransposedPattern::new(&edges, 2)?,
        ragged(&[&[1], &[0]]).checked_within(edges.offsets())?,
    );
    let (mut x, mut out) = (matrix(2, &[0f32; 4]), matrix(2, &[0f32; 4]));
    let messages = Nested::from_lengths(matrix(2, &[1f32; 6]), edges.offsets())?;
    let arrays =
        (edges.clone(), back, first, messages.slice_rows(..)?, x.view_mut(), out.view_mut());
    let mut graph =
        Graph::capture(&device(), arrays, |(edges, back, first, messages, x, mut out)| {
            let attention = x.head_dots(&x, &edges, 2)?.mul(0.0)?.run_softmax(edges.offsets())?;
            let ones = x.entry_dots(&x, &edges)?.clamp(1.0, 1.0)?;
            let mut sum = x.bags(&edges).weighted_by_head(&attention).mean()?;
            sum.add_in_place(&x.transposed_bags(&back).weighted(&ones).sum()?)?;
            sum.add_in_place(
                &x.gather_rows(&edges)?.pool_sum(edges.offsets())?.sub(&x.bag_sum(&edges)?)?,
            )?;
            sum.mul_in_place(
                ones.row_take(&first)?.row_sum()?.gather(&edges)?.row_max()?.per_row(),
            )?;
            out.assign(&sum.add(&messages.pool_sum()?)?)
        })?;
    graph.arrays().4.upload(&[4.0, 8.0, 40.0, 80.0])?;
    graph.replay()?;
    assert_close(graph.arrays().5.to_array(), &[17.0, 32.0, 85.0, 169.0]);
    Ok(())
}
