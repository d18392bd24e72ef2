//! Terms build what the typed front does. The Python package's tests cover each kind of them.

use serrate::program::{Outcome, Summary, Term, Wanted};
use serrate::*;

use crate::programs;
use crate::support::*;

/// In each row, how far above the mean of the positive values its greatest value is.
fn lead(values: &AnyArray) -> Result<Term> {
    let values = Term::rows(values.clone())?;
    let (each, zero) = (values.each()?, Term::number(0f32.into()));
    let positive = each.filter(Term::apply(Function::Less, &[zero, each.item()])?)?;
    let (each, mean) = (values.each()?, positive.summary(Summary::Mean)?);
    each.map(Term::apply(Function::Sub, &[each.item(), mean])?)?.summary(Summary::Max)
}

#[test]
fn give_the_bits_of_the_typed_front() {
    let rows = rows_of(&crate::linear_lengths(), |bits| small::<f32>(bits) / 3.0);
    let any = AnyArray::from(RaggedDeviceArray::from_rows(&device(), &rows).unwrap());
    let view = any.view::<RaggedView<f32>>().unwrap();
    for (p, of_terms) in programs().into_iter().zip(programs()) {
        let items = p.zip(&view);
        let mean = items.filter(|value| value.greater(0.0)).mean();
        let expected = values(p.eval(items.map(move |value| value - mean).max()));
        let found = of_terms.eval_terms(&[Wanted::Array(lead(&any).unwrap())]).unwrap();
        let [Outcome::Array(found)] = &found[..] else { panic!("{found:?}") };
        let found = found.view::<VectorView<f32>>().unwrap().to_vec().unwrap();
        assert_eq!(
            bytemuck::cast_slice::<_, u32>(&found),
            bytemuck::cast_slice::<_, u32>(&expected)
        );
    }
}

#[test]
fn of_the_wrong_kind_are_refused() {
    let items = Term::rows(ragged(&[&[1i32, 2]]).into()).unwrap();
    let (pairs, each) = (items.combinations(2).unwrap(), items.each().unwrap());
    assert_eq!(message(pairs.summary(Summary::Sum)), "expected items of a value, found a record");
    assert_eq!(message(items.chain(&pairs)), "expected items of i32, found a record");
    assert_eq!(message(each.filter(each.item())), "expected items of bool, found i32");
    assert_eq!(
        message(items.take(Term::number(0.5.into()))),
        "expected items of an integer type, found f64"
    );
    let run = |wanted| message(Program::new(&device()).eval_terms(&[wanted]));
    assert!(run(Wanted::Array(each.item())).contains("outside the function"));
    assert!(run(Wanted::Histogram(pairs, Vec::new())).contains("one or two axes"));
}
