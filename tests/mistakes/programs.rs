//! Ordinary mistakes. `scripts/try-mistakes` looks for each `Says` in the compiler's errors.

use serrate::*;

pub fn scale_floats_by_an_integer(x: RaggedDeviceArray<f32>) {
    // Says: expected a `f32` or an array of them, found `{integer}`
    let _ = x.mul(2);
}

pub fn compare_with_an_operator(x: Expr<f32>) {
    // Says: binary operation `>` cannot be applied to type `serrate::Expr<f32>`
    let _ = x > 40.0;
}

pub fn branch_on_a_condition(x: Expr<f32>) {
    // Says: expected `bool`, found `Expr<bool>`
    if x.greater(40.0) {}
}

pub fn mix_types(x: Expr<f32>, n: Expr<u64>) {
    // Says: expected an `Expr<f32>` or a `f32`, found `serrate::Expr<u64>`
    let _ = x * n;
}

pub fn forget_that_a_row_may_be_empty(x: Expr<f64>, row: Sequence<Expr<f64>>) {
    // Says: a `Maybe` gives its value through `unwrap_or` or `map`
    let _ = x - row.max();
}

pub fn forget_to_borrow(p: Program, x: RaggedDeviceArray<f32>) {
    // Says: is not an array that a program can read
    let _ = p.zip(x);
}

pub fn ask_for_pairs(p: Program, row: Sequence<'static, Expr<f32>>) {
    // Says: a result has one number for each item
    let _ = p.eval(row.pairs());
}

pub fn give_two_values_one_axis(row: Sequence<'static, Expr<f32>>, bins: Bins) {
    // Says: a histogram of 2 values takes as many `&Bins`
    let _ = row.pairs().histogram(&bins);
}

#[derive(Clone, Copy)]
pub struct Jet(Expr<f32>);

pub fn chain_structs(jets: Sequence<'static, Jet>) {
    // Says: a program cannot choose between two `Jet`s
    let _ = jets.chain(&jets);
}
