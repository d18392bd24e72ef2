//! What each operation should give for one row, within the bounds of docs/basics.md.

use std::iter::zip;

use serrate::Number;

use super::exact::{Exact, Expected};

/// Picks the bound for results that are worked out as `f32`s, or else gives that for `f64`s.
pub fn bound<T: Number>(single: f64) -> f64 {
    if size_of::<T::Real>() == 4 { single } else { 1e-11 }
}

pub fn exactly<T: Number>(row: &[T]) -> Vec<Exact> {
    row.iter().copied().map(Exact::of).collect()
}

fn magnitudes(terms: &[Exact]) -> Exact {
    terms.iter().map(Exact::abs).sum()
}

fn squares(terms: &[Exact]) -> Exact {
    terms.iter().map(|term| term * term).sum()
}

pub fn sum(terms: &[Exact], bound: f64) -> Expected {
    Expected::near(terms.iter().cloned().sum(), bound, &magnitudes(terms))
}

pub fn mean<T: Number>(row: &[Exact]) -> Expected {
    let (total, length) = (row.iter().cloned().sum::<Exact>(), Exact::of(row.len() as u64));
    let size = if T::DTYPE.is_float() { magnitudes(row) } else { total.clone() };
    Expected::near(&total / &length, bound::<T>(2e-6), &(&size / &length))
}

pub fn running_sum(row: &[Exact], exclusive: bool, bound: f64) -> Vec<Expected> {
    let (mut total, mut size) = (Exact::default(), Exact::default());
    let step = |value: &Exact| {
        let before = Expected::near(total.clone(), bound, &size);
        (total, size) = (&total + value, &size + &value.abs());
        if exclusive { before } else { Expected::near(total.clone(), bound, &size) }
    };
    row.iter().map(step).collect()
}

/// From that of no values on.
pub fn running_product<T: Number>(row: &[Exact]) -> Vec<Expected> {
    let mut products = vec![Exact::of(1)];
    row.iter().for_each(|value| products.push((products.last().unwrap() * value).shortened()));
    let bound = |count: usize| if size_of::<T::Real>() == 4 { 1e-6 } else { 2e-16 * count as f64 };
    zip(products, 0..).map(|(product, count)| Expected::relative(product, bound(count))).collect()
}

/// Those of `f64`s are rounded first.
pub fn terms<T: Number>(left: &[T], right: &[T]) -> Vec<Exact> {
    let is_double = T::DTYPE == serrate::DType::F64;
    let term =
        |(&a, &b)| if is_double { Exact::of::<T>(a * b) } else { &Exact::of(a) * &Exact::of(b) };
    zip(left, right).map(term).collect()
}

pub fn norm(row: &[Exact], power: u8) -> Exact {
    if power == 1 { magnitudes(row) } else { squares(row).sqrt() }
}

/// Each value's distance from the mean, times the length.
fn deviations(row: &[Exact]) -> Vec<Exact> {
    let (total, length) = (row.iter().cloned().sum(), Exact::of(row.len() as u64));
    row.iter().map(|value| (&(value * &length) - &total).shortened()).collect()
}

pub fn variance(row: &[Exact], ddof: usize) -> Exact {
    if row.len() <= ddof || !row.iter().all(Exact::is_finite) {
        return Exact::of(f64::NAN);
    }
    let length = row.len() as u64;
    &squares(&deviations(row)) / &Exact::of(length * length * (length - ddof as u64))
}

/// Each value over the divisor, or zeros if that is zero.
fn divided(row: &[Exact], divisor: &Exact) -> Vec<Exact> {
    let quotient = |value| match (divisor.is_finite(), divisor.is_zero()) {
        (false, _) => Exact::of(f64::NAN),
        (_, true) => Exact::default(),
        _ => value / divisor,
    };
    row.iter().map(quotient).collect()
}

pub fn normalized(row: &[Exact], power: u8, bound: f64) -> Vec<Expected> {
    divided(row, &norm(row, power))
        .into_iter()
        .map(|value| Expected::relative(value, bound))
        .collect()
}

pub fn standardized(row: &[Exact], bound: f64) -> Vec<Expected> {
    let spread = &variance(row, 0).sqrt() * &Exact::of(row.len() as u64);
    let scores = divided(&deviations(row), &spread);
    let greatest = scores
        .iter()
        .map(Exact::abs)
        .fold(Exact::default(), |a, b| if b.exceeds(&a) { b } else { a });
    scores.into_iter().map(|score| Expected::near(score, bound, &greatest)).collect()
}

/// Its logarithm too. Exponentials are not exact, but `f64`s of differences are near enough.
pub fn softmax<T: serrate::Float>(row: &[T], logarithm: bool, bound: f64) -> Vec<Expected> {
    let wide: Vec<f64> = row.iter().map(|value| value.to_f64().unwrap()).collect();
    let greatest = wide.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = wide.iter().map(|value| (value - greatest).exp()).sum();
    let least_normal = <T::Real as serrate::num_traits::Float>::min_positive_value();
    let expected = |&value: &f64| {
        if total.is_nan() {
            Expected::nan()
        } else if logarithm {
            let result = &(&Exact::of(value) - &Exact::of(greatest)) - &Exact::of(total.ln());
            Expected::near(result.clone(), bound, &(&result.abs() + &Exact::of(1)))
        } else {
            let share = Exact::of((value - greatest).exp() / total);
            let floor = &Exact::of(least_normal) / &Exact::of(bound);
            Expected::near(share.clone(), bound, &(&share + &floor))
        }
    };
    wide.iter().map(expected).collect()
}

pub fn log_sum_exp<T: serrate::Float>(row: &[T], bound: f64) -> Expected {
    let wide = row.iter().map(|value| value.to_f64().unwrap());
    let greatest = wide.clone().fold(f64::MIN, f64::max).min(f64::MAX);
    let total: f64 = wide.map(|value| (value - greatest).exp()).sum();
    let result = &Exact::of(greatest) + &Exact::of(total.ln());
    Expected::near(result.clone(), bound, &(&result.abs() + &Exact::of(1)))
}

pub fn quantile<T: Number>(row: &[T], quantile: f64) -> Expected {
    let mut sorted = row.to_vec();
    if row.is_empty() {
        return Expected::nan();
    }
    sorted.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let place = quantile * (row.len() - 1) as f64;
    let [low, high] = [place.floor(), place.ceil()].map(|at| Exact::of(sorted[at as usize]));
    Expected::relative(&low + &(&(&high - &low) * &Exact::of(place.fract())), 1e-11)
}
