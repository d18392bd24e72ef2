//! Seeded random programs give what the same steps do on vectors.

use fastrand::Rng;
use serrate::*;

use crate::support::*;
use crate::{linear_lengths, nested_lengths, programs};

type Rows = Vec<Vec<i64>>;

/// A sequence, and the items that it should have.
#[derive(Clone)]
struct Twin {
    sequence: Sequence<'static, Expr<i64>>,
    rows: Rows,
}

impl Twin {
    fn with(
        &self,
        sequence: Sequence<'static, Expr<i64>>,
        each: impl Fn(&[i64], usize) -> Vec<i64>,
    ) -> Self {
        Self {
            sequence,
            rows: self.rows.iter().zip(0..).map(|(row, number)| each(row, number)).collect(),
        }
    }

    /// One more adaptor that keeps the work in proportion to a row's length.
    fn adapted(&self, other: &Self, random: &mut Rng) -> Self {
        let (s, k, count) = (&self.sequence, random.i64(2..6), random.usize(..20));
        match random.u32(..9) {
            0 => self.with(s.map(move |x| (x * k + 1) % 97), |row, _| {
                row.iter().map(|x| (x * k + 1) % 97).collect()
            }),
            1 | 2 => self.with(s.filter(move |x| (x % k).not_equal(0)), |row, _| {
                row.iter().copied().filter(|x| x % k != 0).collect()
            }),
            3 => self.with(s.take(count as u64 * 150), |row, _| {
                row.iter().copied().take(count * 150).collect()
            }),
            4 => self.with(s.skip(count as u64 / 4), |row, _| {
                row.iter().copied().skip(count / 4).collect()
            }),
            5 => self.with(s.enumerate().map(|(i, x)| x + i.cast::<i64>() % 7), |row, _| {
                row.iter().zip(0..).map(|(x, i)| x + i % 7).collect()
            }),
            6 => self.with(s.windows().map(|[a, b]| b - a), |row, _| {
                row.windows(2).map(|two| two[1] - two[0]).collect()
            }),
            7 => self.with(s.zip(&other.sequence).map(|(a, b)| a ^ b), |row, number| {
                row.iter().zip(&other.rows[number]).map(|(a, b)| a ^ b).collect()
            }),
            _ => {
                let top = s.max().unwrap_or(0);
                let chained = other.sequence.chain(&s.map(move |x| top - x));
                self.with(chained, |row, number| {
                    let top = row.iter().copied().max().unwrap_or(0);
                    other.rows[number].iter().copied().chain(row.iter().map(|x| top - x)).collect()
                })
            }
        }
    }

    /// One with a loop in a loop.
    fn nested(&self, other: &Self, random: &mut Rng) -> Self {
        let (s, theirs) = (&self.sequence, other.sequence.clone());
        match random.u32(..4) {
            0 => self.with(s.pairs().map(|(a, b)| a - 2 * b), |row, _| {
                (0..row.len())
                    .flat_map(|i| row[i + 1..].iter().map(move |b| row[i] - 2 * b))
                    .collect()
            }),
            1 => self.with(
                s.cross(&theirs).filter(|(a, b)| a.less(b)).map(|(a, b)| a + b),
                |row, number| {
                    row.iter()
                        .flat_map(|a| {
                            other.rows[number].iter().filter(move |b| a < b).map(move |b| a + b)
                        })
                        .collect()
                },
            ),
            2 => self.with(
                s.map(move |x| theirs.filter(|y| y.less(x)).skip(1).wrapping_sum()),
                |row, number| {
                    row.iter()
                        .map(|x| other.rows[number].iter().filter(|&y| y < x).skip(1).sum())
                        .collect()
                },
            ),
            _ => self.with(s.take(9).combinations().map(|[a, b, c]| a * b - c), |row, _| {
                let n = row.len().min(9);
                let pairs = (0..n).flat_map(|i| (i + 1..n).map(move |j| (i, j)));
                pairs.flat_map(|(i, j)| (j + 1..n).map(move |k| row[i] * row[j] - row[k])).collect()
            }),
        }
    }

    fn check(&self, p: &Program, seed: u64) {
        let s = &self.sequence;
        let found = [
            s.first(),
            s.last(),
            s.nth(2),
            s.min(),
            s.min_by_key(|x| x % 5),
            s.max_by_key(|x| (x % 3).cast::<f32>()),
        ];
        let (items, sums, counts, found) =
            p.eval((s, s.sum(), s.count(), found.map(|item| item.unwrap_or(-999)))).unwrap();
        assert!(items.to_rows().unwrap() == self.rows, "seed {seed}");
        let each = |of: &dyn Fn(&[i64]) -> Option<i64>| {
            self.rows.iter().map(|row| of(row).unwrap_or(-999)).collect::<Vec<_>>()
        };
        assert_eq!(values(Ok(sums)), each(&|row| Some(row.iter().sum())), "seed {seed}");
        assert_eq!(
            values(counts.cast::<i64>()),
            each(&|row| Some(row.len() as i64)),
            "seed {seed}"
        );
        let expected = [
            each(&|row| row.first().copied()),
            each(&|row| row.last().copied()),
            each(&|row| row.get(2).copied()),
            each(&|row| row.iter().copied().min()),
            each(&|row| row.iter().copied().min_by_key(|x| x % 5)),
            each(&|row| row.iter().copied().min_by_key(|x| -(x % 3))),
        ];
        assert_eq!(found.map(|found| values(Ok(found))), expected, "seed {seed}");
    }
}

fn check(seed: u64) {
    let is_nested = seed % 2 == 1;
    let lengths = if is_nested { nested_lengths() } else { linear_lengths() };
    let others: Vec<_> = lengths.iter().rev().map(|length| length % 23).collect();
    let rows =
        [&lengths, &others].map(|lengths| rows_of(lengths, |bits| small::<i64>(bits ^ seed)));
    let arrays =
        rows.each_ref().map(|rows| RaggedDeviceArray::<i64>::from_rows(&device(), rows).unwrap());
    for p in programs() {
        let mut random = Rng::with_seed(seed);
        let [mut twin, other] =
            [0, 1].map(|k| Twin { sequence: p.zip(&arrays[k]), rows: rows[k].clone() });
        for _ in 0..if is_nested { 1 } else { 3 } {
            twin = twin.adapted(&other, &mut random);
        }
        if is_nested {
            twin = twin.nested(&other, &mut random).adapted(&other, &mut random);
        }
        twin.check(&p, seed);
    }
}

#[test]
fn a_few_agree_with_plain_loops() {
    (0..4).for_each(check);
}

#[test]
#[ignore = "takes minutes"]
fn many_agree_with_plain_loops() {
    std::thread::scope(|threads| {
        for first in 0..8 {
            threads.spawn(move || (first..64).step_by(8).for_each(check));
        }
    });
}
