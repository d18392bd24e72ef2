//! Random chains of views and operations, beside the same on `Vec<Vec<i64>>`.

use std::cmp::Reverse;

use fastrand::Rng;
use serrate::*;

use crate::by_speed;
use crate::support::{TILE, device};

type Model = Vec<Vec<i64>>;
type Array = RaggedDeviceArray<i64>;

/// Keeps a chain from outgrowing the stand-in driver.
const MOST_ELEMENTS: usize = 4 * TILE;

struct Chain {
    random: Rng,
    steps: Vec<&'static str>,
}

fn each_row(model: &Model, change: impl Fn(&[i64]) -> Vec<i64>) -> Model {
    model.iter().map(|row| change(row)).collect()
}

fn running(row: &[i64], merge: fn(i64, i64) -> i64) -> Vec<i64> {
    let step = |last: &mut Option<i64>, &value| {
        Some(*last.insert(last.map_or(value, |last| merge(last, value))))
    };
    row.iter().scan(None, step).collect()
}

fn sorted<K: Ord>(row: &[i64], key: fn(&i64) -> K) -> Vec<i64> {
    let mut row = row.to_vec();
    row.sort_by_key(key);
    row
}

fn total(row: &[i64]) -> i64 {
    row.iter().copied().fold(0, i64::wrapping_add)
}

impl Chain {
    fn fresh(&mut self) -> Model {
        let longest = [2, 20, 300, 2 * TILE][self.random.usize(..4)];
        let rows = self.random.usize(..=(2 * TILE / longest + 2).min(600));
        let row = |_| (0..self.random.usize(..longest)).map(|_| self.random.i64(-50..50)).collect();
        (0..rows).map(row).collect()
    }

    /// Stacks some views on `array`, and then makes a new array from the last.
    fn advance(&mut self, array: &RaggedRef<i64>, model: &Model) -> Result<(Array, Model)> {
        assert!(array.to_rows()? == *model, "after {:?}", self.steps);
        assert!(array.row_sum()?.to_vec()?.into_iter().eq(model.iter().map(|row| total(row))));
        let (rows, random) = (model.len(), &mut self.random);
        let (a, b) = (random.usize(..3), random.usize(..3));
        let (name, view, model): (_, _, Model) = match random.usize(..10) {
            0 => {
                let part = random.usize(..=rows / 3)..rows - random.usize(..=rows / 3);
                ("slice_rows", array.slice_rows(part.clone())?, model[part].to_vec())
            }
            1 => {
                let picks: Vec<_> = (0..rows).map(|_| random.usize(..rows)).collect();
                let picked = picks.iter().map(|&row| model[row].clone()).collect();
                ("select_rows", array.select_rows(&picks)?, picked)
            }
            2 => {
                let trim =
                    |row: &[i64]| row.get(a..row.len().saturating_sub(b)).unwrap_or(&[]).into();
                ("trim_rows", array.trim_rows(a, b)?, each_row(model, trim))
            }
            3 => {
                let most = random.usize(..=array.offsets().longest());
                let cut = |row: &[i64]| row[..most.min(row.len())].into();
                ("truncate_rows", array.truncate_rows(most)?, each_row(model, cut))
            }
            4 => {
                let mask: Vec<_> = (0..rows).map(|_| random.u8(..4)).collect();
                let kept = model.iter().zip(&mask).filter(|(_, keep)| **keep != 0);
                (
                    "filter_rows",
                    array.filter_rows(&mask)?,
                    kept.map(|(row, _)| row.clone()).collect(),
                )
            }
            _ => return self.operate(array, model),
        };
        self.steps.push(name);
        self.advance(&view, &model)
    }

    fn operate(&mut self, x: &RaggedRef<i64>, model: &Model) -> Result<(Array, Model)> {
        let (device, k) = (x.device(), self.random.usize(1..12));
        let by_row = |change: &dyn Fn(&[i64]) -> Vec<i64>| each_row(model, change);
        let (name, array, model) = match self.random.usize(..17) {
            0 => ("cumsum", x.row_cumsum()?, by_row(&|row| running(row, i64::wrapping_add))),
            1 => ("cummax", x.row_cummax()?, by_row(&|row| running(row, i64::max))),
            2 => ("sort", x.row_sort(Order::Ascending)?, by_row(&|row| sorted(row, |&v| v))),
            3 => ("reverse", x.row_reverse()?, by_row(&|row| row.iter().rev().copied().collect())),
            4 => {
                let greatest =
                    |row: &[i64]| sorted(row, |&v| Reverse(v))[..k.min(row.len())].into();
                ("top_k", x.row_top_k(k)?.0, by_row(&greatest))
            }
            5 => {
                let distinct = |row: &[i64]| {
                    sorted(row, |&v| v).chunk_by(PartialEq::eq).map(|run| run[0]).collect()
                };
                ("unique", x.row_unique()?.0, by_row(&distinct))
            }
            6 => {
                let kept = |row: &[i64]| row.iter().copied().filter(|v| v % 3 != 0).collect();
                ("filter", x.filter(&x.rem(3)?.not_equal(0)?)?, by_row(&kept))
            }
            7 => {
                let shifted = |row: &[i64]| {
                    let total = total(row);
                    row.iter().map(|v| v.wrapping_sub(total)).collect()
                };
                ("broadcast", x.sub(x.row_sum()?.per_row())?, by_row(&shifted))
            }
            8 => {
                let order = x.rem(5)?.row_argsort(Order::Descending)?;
                (
                    "argsort, take",
                    x.row_take(&order)?,
                    by_row(&|row| sorted(row, |v| Reverse(v % 5))),
                )
            }
            9 => {
                let array = x.row_sort_by_key(&x.rem(7)?, Order::Ascending)?;
                ("sort_by_key", array, by_row(&|row| sorted(row, |v| v % 7)))
            }
            10 => ("row_concat", Array::row_concat(device, &[x, x])?, by_row(&|row| row.repeat(2))),
            11 => {
                let more = self.fresh();
                let array = Array::concat(device, &[x, &Array::from_rows(device, &more)?])?;
                ("concat", array, [model.clone(), more].concat())
            }
            12 => {
                let padded = x.to_pitched_with(-1, k, Pitch::Tight)?.transpose()?.transpose()?;
                let array = padded.to_ragged(&x.row_lengths()?.minimum(k as u64)?)?;
                ("pad, unpad", array, by_row(&|row| row[..k.min(row.len())].into()))
            }
            13 => {
                let (flat, key) = (x.flatten()?, |value: &i64| (value % k as i64).unsigned_abs());
                let all = model.concat();
                let group = |group| all.iter().copied().filter(|v| key(v) == group).collect();
                let array = flat.group_by(&flat.rem(k as i64)?.abs()?, k)?;
                ("group_by", array, (0..k as u64).map(group).collect())
            }
            14 => {
                let least = |row: &[i64]| row.iter().min().into_iter().copied().collect();
                let array = Array::row_concat(device, &[x, &x.row_pick(&x.row_argmin()?)?])?;
                ("argmin, pick", array, by_row(&|row| [row.to_vec(), least(row)].concat()))
            }
            15 => {
                let mut copy = x.to_array()?;
                copy.trim_rows_mut(1, 0)?.neg_in_place()?;
                let flip =
                    |(at, &value): (usize, &i64)| if at > 0 { value.wrapping_neg() } else { value };
                ("in place", copy, by_row(&|row| row.iter().enumerate().map(flip).collect()))
            }
            _ => ("new stream", x.to_device(&device.new_stream()?)?, model.clone()),
        };
        self.steps.push(name);
        Ok((array, model))
    }
}

#[test]
fn operations_compose() {
    for seed in 0..by_speed(20, 300) {
        let mut chain = Chain { random: Rng::with_seed(seed), steps: Vec::new() };
        let mut model = chain.fresh();
        let mut array = Array::from_rows(&device(), &model).unwrap();
        while chain.steps.len() < 16 && array.elements() < MOST_ELEMENTS {
            (array, model) = chain.advance(&array, &model).unwrap();
        }
        assert!(array.to_rows().unwrap() == model, "after {:?}", chain.steps);
    }
}
