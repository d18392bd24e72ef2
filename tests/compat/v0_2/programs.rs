use serrate::program::{Outcome, Summary, Term, Wanted};
use serrate::*;

#[test]
fn sequences_and_maybes() -> Result<()> {
    let device = Device::best()?;
    let x = RaggedDeviceArray::from_rows(&device, [vec![2i64, 1, 3], vec![]])?;
    let tens = DeviceVector::from_slice(&device, &[0i64, 10, 20, 30])?;
    let p = Program::new(&device).with_first_row(5).step_by_step();
    let row = p.zip(&x);
    let (least, greatest) = (row.min_by_key(|x| x), row.max_by_key(|x| x));
    let cases = [
        (row.pairs().map(|(a, b)| a * b).sum(), [11, 0]),
        (row.combinations().map(|[a, b, c]| a + b + c).product(), [6, 1]),
        (row.cross(&row.take(1)).map(|(a, b)| a - b).wrapping_sum(), [0, 0]),
        (row.zip(&row.skip(1)).map(|(a, b)| b - a).wrapping_product(), [-2, 1]),
        (row.chain(&row).nth(4).or(row.last()).unwrap_or(-1), [1, -1]),
        (row.filter_map(|x| x.greater(1).then(p.lookup(&tens).at(x))).sum(), [50, 0]),
        (least.zip(greatest).and_then(|(a, b)| (b - a).only_if(a.less(b))).unwrap_or(9), [2, 9]),
        (row.min().filter(|x| x.greater(1)).is_some().select(p.scalar(1i64), 0), [0, 0]),
        (row.max().is_some_and(|x| x.equal(3)).select(p.row_number().cast(), 0), [5, 0]),
        (row.all(|_| p.random::<f32>(7).less(1.0)).select(p.scalar(1i64), 0), [1, 1]),
    ];
    assert!(!p.plan(row.count())?.is_fused());
    for (found, (_, expected)) in p.eval(cases.map(|(value, _)| value))?.iter().zip(cases) {
        assert_eq!(found.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn histograms() -> Result<()> {
    let (device, bins) = (Device::best()?, Bins::uniform(2, 0.0..10.0)?);
    let x = RaggedDeviceArray::from_rows(&device, [vec![1.0f32, 7.5], vec![10.0]])?;
    let mut all = Histogram::<u64>::new(&device, &bins)?;
    all.add_in_place(&x.histogram(&bins)?)?;
    let Binned { bins: counts, underflow, overflow, nan } = all.totals()?;
    assert_eq!((counts, underflow, overflow, nan), (vec![1, 1], 0, 1, 0));
    assert_eq!(x.row_histogram(&bins)?.to_rows()?, [[1, 1], [0, 0]]);
    Ok(())
}

#[test]
fn terms() -> Result<()> {
    let device = Device::best()?;
    let hits = Term::rows(RaggedDeviceArray::from_rows(&device, [vec![2, 5], vec![4]])?.into())?;
    let hit = hits.each()?;
    let strong = hit.filter(Term::apply(Function::Less, &[Term::number(3.into()), hit.item()])?)?;
    let found =
        Program::new(&device).eval_terms(&[Wanted::Array(strong.summary(Summary::Sum)?)])?;
    assert!(matches!(&found[..], [Outcome::Array(total)] if total.to_string() == "[5, 4]"));
    Ok(())
}

#[test]
fn integers_and_operands() -> Result<()> {
    let device = Device::best()?;
    let hashes = DeviceVector::from_slice(&device, &[1, 2, u64::MAX, 3])?.into_ragged(&[2, 2])?;
    assert!(matches!(hashes.row_sum(), Err(Error::Overflow { row: 1, .. })));
    assert_eq!(hashes.wrapping().row_sum()?.to_vec()?, [3, 2]);
    let x = DeviceVector::from_slice(&device, &[-7i16, 6])?;
    assert!(matches!(x.div(0), Err(Error::DivisionByZero { .. })));
    assert_eq!(x.rem_euclid(4)?.shl(1)?.bitxor(x.bitand(1)?)?.to_vec()?, [3, 4]);
    assert_eq!(x.cast::<f32>()?.mul_add(0.0, 3.0)?.hypot(4.0)?.to_vec()?, [5.0, 5.0]);
    assert_eq!(("i16".parse().ok(), i16::DTYPE.name()), (Some(DType::I16), "i16"));
    Ok(())
}
