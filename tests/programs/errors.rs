//! Mistakes are named, and only values that are used can fail.

use serrate::*;

use crate::programs;
use crate::support::*;

#[test]
fn an_input_that_does_not_fit_is_named() {
    let (a, b, three) = (ragged(&[&[1, 2], &[3]]), ragged(&[&[1], &[2, 3]]), vector(&[1, 2, 3]));
    let p = Program::new(&device());
    let said = message(p.eval(p.zip((&a, &a, &b)).count()));
    assert!(
        said.starts_with("array 2, counting from 0, of the `zip` at tests/programs/errors.rs:"),
        "{said}"
    );
    assert!(said.contains("row 0"), "{said}");

    let p = Program::new(&device());
    let said = message(p.eval(p.zip(&a).sum() + p.per_row(&three).cast::<i64>()));
    assert!(said.contains("`per_row`") && said.contains("expected 2 rows, found 3"), "{said}");
}

#[cfg(feature = "cuda")]
#[test]
fn an_input_on_another_device_is_named() {
    let (p, three) = (Program::new(&Device::cpu()), vector(&[1, 2, 3]));
    let Err(Error::BadInput { cause, .. }) = p.eval(p.per_row(&three)) else { panic!() };
    assert!(matches!(*cause, Error::DeviceMismatch { .. }));
}

#[test]
fn values_stay_in_their_program_and_their_closure() {
    let x = ragged(&[&[1i32, 2]]);
    let [p, other, third] = [(); 3].map(|()| Program::new(&device()));
    let gone = Program::new(&device()).zip(&x).sum();
    assert!(message(p.eval(p.zip(&x).sum() + (gone + 1))).contains("another program"));
    assert!(
        message(other.eval(other.zip(&x).cross(&third.zip(&x)).count()))
            .contains("another program")
    );

    let escaped = std::cell::Cell::new(third.scalar(0));
    let _ = third.zip(&x).any(|x| escaped.replace(x).equal(0));
    assert!(message(third.eval(escaped.get())).contains("outside the closure"));

    let p = Program::new(&device());
    assert!(message(p.eval(p.scalar(1))).contains("no input"));
    let long = (0..5000).fold(p.zip(&x).count(), |value, _| value + value);
    assert!(message(p.eval(long)).contains("1,000 operations"));
}

#[test]
fn only_a_divisor_that_is_used_can_be_zero() {
    let x = ragged(&[&[4i32, 2], &[], &[3, 0], &[0]]);
    for p in programs() {
        let row = p.zip(&x);
        assert!(matches!(p.eval(row.map(|x| 12 / x)), Err(Error::DivisionByZero { row: 2, .. })));
        let filtered = row.filter(|x| x.not_equal(0) & (12 / x).greater(0)).map(|x| 12 / x).sum();
        let chosen = row.map(|x| x.equal(0).select(0, 12 / x)).sum();
        assert_eq!(
            p.eval([filtered, chosen]).unwrap().map(|sums| values(Ok(sums))),
            [[9, 0, 4, 0]; 2]
        );
    }
}

#[test]
fn an_integer_total_is_exact_or_an_error() {
    let x = ragged(&[&[i64::MAX, 5, -6], &[i64::MAX, 1, 0]]);
    for p in programs() {
        let row = p.zip(&x);
        assert!(matches!(p.eval(row.sum()), Err(Error::Overflow { row: 1, .. })));
        assert!(matches!(p.eval(row.product()), Err(Error::Overflow { row: 0, .. })));
        let (wrapped, means) = p.eval((row.wrapping_sum(), row.mean())).unwrap();
        assert_eq!(
            (values(Ok(wrapped)), means),
            (vec![i64::MAX - 1, i64::MIN], x.row_mean().unwrap())
        );
    }
}

#[test]
fn an_index_out_of_range_is_named() {
    let (x, table) = (ragged(&[&[0, 1], &[-1, 1]]), vector(&[5u8, 6]));
    for p in programs() {
        let table = p.lookup(&table);
        let said = message(p.eval(p.zip(&x).map(|index| table.at(index))));
        assert!(
            said.starts_with("row 1 gives the `lookup` at tests/programs/errors.rs:"),
            "{said}"
        );
        assert!(message(p.eval(p.zip(&x).at(p.scalar(2)))).starts_with("row 0 gives the `at`"));
    }
}

#[test]
fn a_graph_refuses_a_program_that_waits() {
    let x = ragged(&[&[1i64, 2]]);
    let graph = Graph::capture(&device(), x.view(), |x| {
        let p = Program::new(x.device());
        p.eval(p.zip(&x).sum()).map(drop)
    });
    assert!(message(graph).contains("checks an index, a divisor or an overflow"));
}
