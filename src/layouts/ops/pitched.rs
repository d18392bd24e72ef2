//! Operations that only rectangles have.

use super::Case;
use crate::layouts::expected::{Expected, check_each};
use crate::layouts::trial::Traffic;
use crate::layouts::{Dataset, Skipped, Trial};
use crate::rows::{Shape, Starts};
use crate::{Offsets, PitchedView, RaggedRef};

/// The width of the vectors that `pool` adds up.
const VECTOR: usize = 128;
/// Our promise is 1e-6 of the magnitudes, which is this many roundings.
const ROUNDINGS: usize = 16;

/// Sums runs of vectors. The runs have the data's row lengths.
pub fn pool<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Case<'a> {
    let count = data.values().len() / VECTOR;
    let Some(base) = rows.placement().contiguous().filter(|_| count > 0) else {
        return Ok(Err(Skipped(format!("it needs a vector of {VECTOR} values"))));
    };
    // SAFETY: the vectors lie within the rows' values, which have no gaps.
    let vectors: PitchedView<f32> = unsafe {
        rows.lend(rows.placement().rearranged(
            Shape::Uniform { rows: count, width: VECTOR },
            Starts::Pitched { base, pitch_bytes: 4 * VECTOR },
        ))
    };
    let bounds = data.offsets_for(count)?;
    let (offsets, runs) = (Offsets::new(rows.device(), &bounds)?, bounds.len() - 1);
    let expected = move |i: usize| {
        let (run, column) = (i / VECTOR, i % VECTOR);
        let terms = (bounds[run]..bounds[run + 1]).map(|row| data.values()[row * VECTOR + column]);
        Expected::sum(terms.map(f64::from), ROUNDINGS)
    };
    Ok(Ok(Trial::new(
        rows.device(),
        Traffic::Reads(4 * ((count + runs) * VECTOR + runs)),
        (),
        move |()| vectors.pool_sum(&offsets),
        move |(), found| check_each(&found.to_vec()?, runs * VECTOR, &expected),
    )))
}

pub fn column_sum<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>, Skipped> {
    let (array, width) = (rectangle(rows)?, data.longest());
    let expected = move |column: usize| {
        let terms = data.values()[column..].iter().step_by(width);
        Expected::sum(terms.copied().map(f64::from), ROUNDINGS)
    };
    Ok(Trial::new(
        rows.device(),
        Traffic::Reads(4 * (data.values().len() + width)),
        (),
        move |()| array.column_sum(),
        move |(), found| check_each(&found.to_vec()?, width, expected),
    ))
}

pub fn transpose<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>, Skipped> {
    let array = rectangle(rows)?;
    let expected = |i: usize| Expected::exactly(data.row(i % data.rows())[i / data.rows()]);
    Ok(Trial::new(
        rows.device(),
        Traffic::Copies(8 * data.values().len()),
        (),
        move |()| array.transpose(),
        move |(), found| check_each(&found.to_vec()?, data.values().len(), expected),
    ))
}

pub fn rectangle(rows: &RaggedRef<f32>) -> Result<PitchedView<'_, f32>, Skipped> {
    match (rows.shape(), &rows.placement().starts) {
        (Shape::Uniform { .. }, Starts::Pitched { .. }) => {
            // SAFETY: they are these very rows, which make a rectangle.
            Ok(unsafe { rows.lend(rows.placement().clone()) })
        }
        _ => Err(Skipped("it needs rows of one length".into())),
    }
}
