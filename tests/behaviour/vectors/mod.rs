//! Rows of vectors, against plain loops.

mod bags;
mod checked;
mod dots;
mod runs;

use serrate::*;

use crate::support::*;

const NODES: usize = 50;

/// Whole numbers from -4 to 4, so that products and their sums are exact.
fn digit<T: Number>(bits: u64) -> T {
    T::from((bits % 9) as i64 - 4).unwrap()
}

/// A matrix on the host, and on the device after `skip` columns that leave its rows unaligned.
struct Matrix<T: Number> {
    rows: Vec<Vec<f64>>,
    whole: PitchedDeviceArray<T>,
    skip: usize,
}

impl<T: Number> Matrix<T> {
    fn new(rows: usize, width: usize, skip: usize, value: impl Fn(u64) -> T) -> Self {
        let all = rows_of(&vec![skip + width; rows], value);
        let whole = PitchedDeviceArray::from_slice_with_pitch(
            &device(),
            &all.concat(),
            rows,
            skip + width,
            Pitch::Tight,
        );
        let rows = as_f64(&all).into_iter().map(|row| row[skip..].to_vec()).collect();
        Self { rows, whole: whole.unwrap(), skip }
    }

    fn view(&self) -> PitchedView<'_, T> {
        self.whole.slice(.., self.skip..).unwrap()
    }
}

fn matrix<T: Element>(width: usize, values: &[T]) -> PitchedDeviceArray<T> {
    PitchedDeviceArray::from_slice(&device(), values, values.len() / width, width).unwrap()
}

fn members_of(lengths: &[usize]) -> Vec<Vec<i32>> {
    rows_of(lengths, |bits| (bits / 9 % NODES as u64) as i32)
}

fn shown<T: Number, L: Layout>(result: Result<DeviceArray<T, L>>) -> String {
    format!("{:?}", values(result))
}

/// Runs that end within strips, span strips, and span tiles.
const MIXED: [usize; 13] = [0, 3, 1, 0, 0, 700, 32, 31, 1, TILE + 300, 5, 16, 0];

macro_rules! for_floats {
    ($check:ident) => {
        for_types!([f32 f64] halves [f16 bf16] $check);
    };
}
use for_floats;
