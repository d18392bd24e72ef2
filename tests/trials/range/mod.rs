//! Every total, statistic and normalisation is right at every magnitude, beside exact arithmetic.

mod draw;
mod exact;
mod reference;

use std::iter::zip;

use fastrand::Rng;
use serrate::*;

use self::exact::{Exact, Expected};
use self::reference::{bound, exactly};
use crate::by_speed;
use crate::support::*;

/// Wide enough for both a whole piece of columns and a part of one.
const WIDTH: usize = 5;
/// Whole accesses of any type.
const PACK: usize = 8;

/// Rows, and as many again to multiply them by.
struct Case<T> {
    name: String,
    rows: Vec<Vec<T>>,
    others: Vec<Vec<T>>,
    exact: Vec<Vec<Exact>>,
}

impl<T: Number> Case<T> {
    fn draw(lengths: &[usize], seed: u64, row: fn(&mut Rng, usize) -> Vec<T>) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut draw =
            || lengths.iter().map(|&length| row(&mut random, length)).collect::<Vec<_>>();
        Self::new(format!("{}, seed {seed}", T::DTYPE), draw(), draw())
    }

    fn new(name: String, rows: Vec<Vec<T>>, others: Vec<Vec<T>>) -> Self {
        Self { name, exact: rows.iter().map(|row| exactly(row)).collect(), rows, others }
    }

    fn each<R>(&self, of: impl Fn(&[Exact]) -> R) -> Vec<R> {
        self.exact.iter().map(|row| of(row)).collect()
    }

    fn dots(&self) -> Vec<Expected> {
        let dot =
            |(a, b): (&Vec<T>, &Vec<T>)| reference::sum(&reference::terms(a, b), bound::<T>(2e-6));
        zip(&self.rows, &self.others).map(dot).collect()
    }

    /// Each row as a run of vectors, whose columns hold its values in different orders.
    fn matrix(rows: &[Vec<T>]) -> (PitchedDeviceArray<T>, Vec<usize>) {
        let turned = |row: &Vec<T>| {
            let cell = |i: usize| row[(i / WIDTH + i % WIDTH * 7) % row.len()];
            (0..row.len() * WIDTH).map(cell).collect::<Vec<_>>()
        };
        let values: Vec<T> = rows.iter().flat_map(turned).collect();
        let matrix =
            PitchedDeviceArray::from_slice(&device(), &values, values.len() / WIDTH, WIDTH);
        (matrix.unwrap(), rows.iter().map(Vec::len).collect())
    }

    /// The numbers of each row's elements, backwards.
    fn bags(&self) -> RaggedDeviceArray<u32> {
        let (_, lengths) = Self::matrix(&self.rows);
        let numbers =
            DeviceVector::arange(&device(), 0..lengths.iter().sum::<usize>() as u32).unwrap();
        numbers.with_lengths(&lengths).unwrap().row_reverse().unwrap()
    }

    /// `expected` has a list for each row, and each entry stands for `repeats` results.
    fn compare<U: Float>(
        &self,
        what: &str,
        found: &[U],
        expected: &[Vec<Expected>],
        repeats: usize,
    ) {
        let mut found = found.iter();
        for (row, expected) in expected.iter().enumerate() {
            for (at, expected) in expected.iter().enumerate() {
                for &found in found.by_ref().take(repeats) {
                    let values = &self.rows[row];
                    assert!(
                        expected.admits(found),
                        "{}: {what} gave {found:?} for {}, at {at} of row {row}, of {} values from {:?}",
                        self.name,
                        expected.rough(),
                        values.len(),
                        &values[..values.len().min(9)]
                    );
                }
            }
        }
        assert_eq!(found.len(), 0);
    }

    /// Compares a call's results on the rows in every placement.
    fn check<U: Float, L: Layout>(
        &self,
        what: &str,
        call: impl Fn(&RaggedRef<T>) -> Result<DeviceArray<U, L>>,
        expected: Vec<Vec<Expected>>,
    ) {
        let mut first = None;
        in_every_placement(&self.rows, |rows| {
            let found = values(call(rows));
            assert_eq!(found.len(), expected.iter().map(Vec::len).sum::<usize>());
            let bits = bytemuck::cast_slice::<U, u8>(&found).to_vec();
            if first.as_ref() != Some(&bits) {
                self.compare(what, &found, &expected, 1);
            }
            first.get_or_insert(bits);
        });
    }

    fn statistics(&self) {
        let relative = |single, of: &dyn Fn(&[Exact]) -> Exact| {
            self.each(|row| vec![Expected::relative(of(row), bound::<T>(single))])
        };
        let means = self.each(|row| vec![reference::mean::<T>(row)]);
        self.check("mean", |x| x.row_mean(), means.clone());
        self.check("l1", |x| x.row_norm_l1(), relative(1e-6, &|row| reference::norm(row, 1)));
        self.check("l2", |x| x.row_norm_l2(), relative(1e-6, &|row| reference::norm(row, 2)));
        let variances = relative(2e-5, &|row| reference::variance(row, 1));
        let deviations = relative(2e-5, &|row| reference::variance(row, 0).sqrt());
        self.check("var", |x| x.row_var(1), variances.clone());
        self.check("std", |x| x.row_std(0), deviations.clone());

        let (matrix, lengths) = Self::matrix(&self.rows);
        self.compare("pool_mean", &values(matrix.pool_mean(&lengths)), &means, WIDTH);
        self.compare("bag_mean", &values(matrix.bag_mean(&self.bags())), &means, WIDTH);
        self.compare("pool_var", &values(matrix.pool_var(&lengths, 1)), &variances, WIDTH);
        self.compare("pool_std", &values(matrix.pool_std(&lengths, 0)), &deviations, WIDTH);
        for row in 0..self.rows.len().min(12) {
            let (matrix, _) = Self::matrix(&self.rows[row..=row]);
            let only = |of: &[Vec<Expected>]| [vec![vec![]; row], vec![of[row].clone()]].concat();
            self.compare("column_mean", &values(matrix.column_mean()), &only(&means), WIDTH);
            self.compare("column_var", &values(matrix.column_var(1)), &only(&variances), WIDTH);
            self.compare("column_std", &values(matrix.column_std(0)), &only(&deviations), WIDTH);
        }
    }
}

impl<T: Float<Total: Float>> Case<T> {
    fn float_totals(&self) {
        let sums = self.each(|row| vec![reference::sum(row, bound::<T>(1e-6))]);
        self.check("sum", |x| x.row_sum(), sums.clone());
        let running =
            |exclusive| self.each(|row| reference::running_sum(row, exclusive, bound::<T>(2e-6)));
        self.check("cumsum", |x| x.row_cumsum(), running(false));
        self.check("exclusive", |x| x.row_cumsum_exclusive(), running(true));
        let products = self.each(reference::running_product::<T>);
        self.check(
            "product",
            |x| x.row_product(),
            products.iter().map(|row| row[row.len() - 1..].to_vec()).collect(),
        );
        self.check(
            "cumprod",
            |x| x.row_cumprod(),
            products.iter().map(|row| row[1..].to_vec()).collect(),
        );
        let others = RaggedDeviceArray::<T>::from_rows(&device(), &self.others).unwrap();
        self.check(
            "dot",
            |x| x.row_dot(&others),
            self.dots().into_iter().map(|dot| vec![dot]).collect(),
        );

        let (matrix, lengths) = Self::matrix(&self.rows);
        self.compare("pool_sum", &values(matrix.pool_sum(&lengths)), &sums, WIDTH);
        self.compare("bag_sum", &values(matrix.bag_sum(&self.bags())), &sums, WIDTH);
        let (first, _) = Self::matrix(&self.rows[..1]);
        self.compare("column_sum", &values(first.column_sum()), &sums[..1], WIDTH);
    }

    fn normalisations(&self) {
        let logs = self.rows.iter().map(|row| vec![reference::log_sum_exp(row, bound::<T>(2e-5))]);
        self.check("log_sum_exp", |x| x.row_log_sum_exp(), logs.collect());

        // A half also rounds its result.
        let bound = |single| {
            bound::<T>(single)
                + if T::DTYPE.is_half() { T::epsilon().to_f64().unwrap() } else { 0.0 }
        };
        self.check(
            "unit l1",
            |x| x.row_normalize_l1(),
            self.each(|row| reference::normalized(row, 1, bound(5e-6))),
        );
        self.check(
            "unit l2",
            |x| x.row_normalize_l2(),
            self.each(|row| reference::normalized(row, 2, bound(5e-6))),
        );
        self.check(
            "standardize",
            |x| x.row_standardize(),
            self.each(|row| reference::standardized(row, bound(2e-5))),
        );
        let softmax = |logarithm| -> Vec<_> {
            self.rows.iter().map(|row| reference::softmax(row, logarithm, bound(2e-5))).collect()
        };
        self.check("softmax", |x| x.row_softmax(), softmax(false));
        self.check("log_softmax", |x| x.row_log_softmax(), softmax(true));
        let (matrix, lengths) = (Self::alike_columns(&self.rows), self.each(<[_]>::len));
        self.compare("run_softmax", &values(matrix.run_softmax(&lengths)), &softmax(false), PACK);
        self.compare(
            "run_log_softmax",
            &values(matrix.run_log_softmax(&lengths)),
            &softmax(true),
            PACK,
        );
    }

    /// A row for each element, which holds it in every column.
    fn alike_columns(rows: &[Vec<T>]) -> PitchedDeviceArray<T> {
        let values: Vec<T> = rows.concat().into_iter().flat_map(|value| [value; PACK]).collect();
        PitchedDeviceArray::from_slice(&device(), &values, values.len() / PACK, PACK).unwrap()
    }

    /// These may work with the exact terms of `f64`s, so only rows whose terms fit are sure.
    fn products_of_matrices(&self) {
        let fitting = |(row, others): (&Vec<T>, &Vec<T>)| {
            let fits = |(&a, &b): (&T, &T)| T::DTYPE != DType::F64 || (a * b).is_finite();
            if zip(row, others).all(fits) {
                (row.clone(), others.clone())
            } else {
                Default::default()
            }
        };
        let (rows, others) = zip(&self.rows, &self.others).map(fitting).unzip();
        let case = Self::new(self.name.clone(), rows, others);
        let bound = bound::<T>(2e-6)
            + if T::DTYPE.is_half() { T::epsilon().to_f64().unwrap() } else { 0.0 };
        let dots: Vec<_> = zip(&case.rows, &case.others)
            .map(|(a, b)| vec![reference::sum(&reference::terms(a, b), bound)])
            .collect();

        let (matrix, weights) = (Self::alike_columns(&case.rows), vector(&case.others.concat()));
        let sums = matrix.bags(&case.bags().row_reverse().unwrap()).weighted(&weights).sum();
        case.compare("weighted bags", &values(sums), &dots, PACK);
        for row in 0..case.rows.len().min(12) {
            let [left, right] = [&case.rows, &case.others].map(|rows| {
                PitchedDeviceArray::from_slice(&device(), &rows[row], 1, rows[row].len()).unwrap()
            });
            let only = [vec![vec![]; row], vec![dots[row].clone()]].concat();
            case.compare(
                "entry_dots",
                &values(left.entry_dots(&right, &ragged(&[&[0]]))),
                &only,
                1,
            );
        }
    }
}

impl<T: Float<Total = T>> Case<T> {
    fn sparse_products(&self) {
        let (x, columns) = (vector(&self.others.concat()), self.bags().row_reverse().unwrap());
        let dots = self.dots().into_iter().map(|dot| vec![dot]).collect();
        self.check("sparse", |rows| SparseMatrix::new(rows, &columns, x.len())?.dot(&x), dots);
    }
}

impl<T: Integer> Case<T> {
    /// A call names the first row with a total that does not fit, and is exact without such rows.
    fn check_total(
        &self,
        what: &str,
        call: impl Fn(&RaggedRef<T>, &Self) -> Result<Vec<T::Total>>,
        totals: impl Fn(&Self) -> Vec<Vec<Expected>>,
    ) {
        let narrowed =
            |row: Vec<Expected>| row.iter().map(|total| total.value.to_integer()).collect();
        let expected: Vec<Option<Vec<T::Total>>> = totals(self).into_iter().map(narrowed).collect();
        let without = |first: usize| {
            let kept = |rows: &[Vec<T>]| {
                let keep = |(at, row): (usize, &Vec<T>)| {
                    if at < first && expected[at].is_none() { vec![] } else { row.clone() }
                };
                rows.iter().enumerate().map(keep).collect()
            };
            Self::new(self.name.clone(), kept(&self.rows), kept(&self.others))
        };
        // The first few in turn, and then the last.
        let bad: Vec<_> = (0..expected.len()).filter(|&row| expected[row].is_none()).collect();
        for &first in bad.iter().take(3).chain(bad.last()) {
            let case = without(first);
            let found = call(&RaggedDeviceArray::from_rows(&device(), &case.rows).unwrap(), &case);
            assert!(
                matches!(found, Err(Error::Overflow { row, .. }) if row == first),
                "{}: {what} missed row {first}: {:?}",
                self.name,
                found.err()
            );
        }
        let case = without(usize::MAX);
        let exact: Vec<_> =
            totals(&case).into_iter().flat_map(|row| narrowed(row).unwrap()).collect();
        in_every_placement(&case.rows, |rows| {
            assert!(call(rows, &case).as_ref() == Ok(&exact), "{}: {what} is wrong", self.name)
        });
    }

    fn integer_totals(&self) {
        let sums = |case: &Self| case.each(|row| vec![reference::sum(row, 0.0)]);
        self.check_total("sum", |x, _| x.row_sum()?.to_vec(), sums);
        let running = |exclusive| {
            move |case: &Self| case.each(|row| reference::running_sum(row, exclusive, 0.0))
        };
        self.check_total("cumsum", |x, _| x.row_cumsum()?.to_vec(), running(false));
        self.check_total("exclusive", |x, _| x.row_cumsum_exclusive()?.to_vec(), running(true));
        let products = |case: &Self| {
            case.each(|row| reference::running_product::<T>(row).split_off(row.len()))
        };
        self.check_total("product", |x, _| x.row_product()?.to_vec(), products);
        let products =
            |case: &Self| case.each(|row| reference::running_product::<T>(row).split_off(1));
        self.check_total("cumprod", |x, _| x.row_cumprod()?.to_vec(), products);
        let dot = |x: &RaggedRef<T>, case: &Self| {
            x.row_dot(&RaggedDeviceArray::<T>::from_rows(&device(), &case.others)?)?.to_vec()
        };
        self.check_total("dot", dot, |case| case.dots().into_iter().map(|dot| vec![dot]).collect());

        let wide_sums = |case: &Self| case.each(|row| vec![reference::sum(row, 0.0); WIDTH]);
        let pooled = |x: &RaggedRef<T>, case: &Self| {
            Self::matrix(&case.rows).0.pool_sum(x.offsets())?.to_vec()
        };
        self.check_total("pool_sum", pooled, wide_sums);
        let bagged = |_: &RaggedRef<T>, case: &Self| {
            Self::matrix(&case.rows).0.bag_sum(&case.bags())?.to_vec()
        };
        self.check_total("bag_sum", bagged, wide_sums);
    }

    fn quantiles(&self) {
        let of_row =
            |row: &Vec<T>| [0.5, 0.3].map(|quantile| reference::quantile(row, quantile)).to_vec();
        let rows = RaggedDeviceArray::<T>::from_rows(&device(), &self.rows).unwrap();
        let expected: Vec<_> = self.rows.iter().map(of_row).collect();
        self.compare("quantiles", &values(rows.row_quantiles(&[0.5, 0.3])), &expected, 1);
    }
}

/// In a short run, the types that stand for the rest take every shape, and each other type two.
fn cases<T: Number>(
    long: bool,
    row: fn(&mut Rng, usize) -> Vec<T>,
) -> impl Iterator<Item = Case<T>> {
    let is_thorough = long || matches!(T::DTYPE, DType::F32 | DType::F64 | DType::I64);
    let shapes = draw::shapes(long).into_iter().enumerate();
    let shapes =
        shapes.filter(move |(number, _)| is_thorough || number % 3 == T::DTYPE as usize % 3);
    shapes.flat_map(move |(number, lengths)| {
        let seeds = 0..if long { by_speed(1, 6) } else { 1 };
        seeds.map(move |seed| Case::draw(&lengths, 100 * number as u64 + seed, row))
    })
}

fn check_floats<T: Float<Total: Float>>(long: bool) {
    for case in cases(long, draw::floats::<T>) {
        case.float_totals();
        case.statistics();
        case.normalisations();
        case.products_of_matrices();
    }
}

fn check_sparse<T: Float<Total = T>>(long: bool) {
    cases(long, draw::floats::<T>).for_each(|case| case.sparse_products());
}

fn check_integers<T: Integer>(long: bool) {
    for case in cases(long, draw::integers::<T>) {
        case.integer_totals();
        case.statistics();
        case.quantiles();
    }
}

macro_rules! trials {
    ($($name:ident = $check:ident: $($(#[$gate:meta])? $type:ident)*;)*) => {$(
        mod $name {$(
            $(#[$gate])?
            mod $type {
                use super::super::*;

                #[test]
                fn briefly() {
                    $check::<$type>(false);
                }

                #[test]
                #[ignore = "takes minutes"]
                fn at_length() {
                    $check::<$type>(true);
                }
            }
        )*}
    )*};
}

trials! {
    floats = check_floats: f32 f64 #[cfg(feature = "half")] f16 #[cfg(feature = "half")] bf16;
    sparse = check_sparse: f32 f64;
    integers = check_integers: i8 i16 i32 i64 u8 u16 u32 u64;
}
