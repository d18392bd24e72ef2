use serrate::*;

#[test]
fn rows_and_columns() -> Result<()> {
    let device = Device::best()?;
    let grid = PitchedDeviceArray::from_slice(&device, &[1, 2, 3, 0], 2, 2)?;
    let mut table = Table::new(&device).with("hits.cell", grid.trim_padding(0)?)?;
    table.insert("grid", grid)?;
    assert!(matches!(table.column("grod"), Err(Error::NoSuchColumn { .. })));

    let twice = Table::concat(&device, &[&table, &table.select_rows(&[1, 0])?])?;
    let some =
        twice.slice_rows(1..)?.filter_rows(&[true, false, true])?.to_device(&Device::cpu())?;
    assert_eq!(some.pitched::<i32>("grid")?.to_rows()?, [[3, 0], [1, 2]]);
    assert_eq!(some.select_columns(&["hi*"])?.names().collect::<Vec<_>>(), ["hits.cell"]);

    let cells: RaggedView<i32> = table.view("hits.cell")?;
    let last = RaggedDeviceArray::from_rows(&device, [[1u32], [0]])?;
    assert_eq!(Selection::take(cells.offsets(), &last)?.apply(&cells)?.to_rows()?, [[2], [3]]);
    let any: &AnyArray = table.column("hits.cell")?;
    let sum =
        AnyArray::apply(Function::Add, &[AnyOperand::Array(any), AnyOperand::Number(1.into())])?;
    assert_eq!(sum.cast(ValueType::Number(DType::F32))?.flatten()?.to_string(), "[2, 3, 4]");

    #[cfg(feature = "arrow-60")]
    {
        let back = Table::from_arrow(&device, &table.to_arrow()?, &[], arrow_60::Nulls::Fill(0.0))?;
        assert_eq!(back.to_string(), table.to_string());
    }
    Ok(())
}

#[test]
fn nested_rows() -> Result<()> {
    let device = Device::best()?;
    let polygons = [vec![vec![0, 4], vec![1]], vec![vec![7]]];
    let x = Nested::<RaggedDeviceArray<i32>>::from_rows(&device, &polygons)?;
    assert_eq!(x.merge_levels()?.to_rows()?, [vec![0, 4, 1], vec![7]]);
    assert_eq!(x.spread(&[5, 6])?.to_vec()?, [5, 5, 6]);
    assert_eq!(x.select_rows(&[1])?.to_rows()?, [[[7]]]);
    let p = Program::new(&device);
    let tops = p.zip_nested(x.offsets(), x.inner()).map(|ring| ring.max().unwrap_or(0));
    assert_eq!(p.eval(tops.sum())?.to_vec()?, [5, 7]);
    assert_eq!(Table::new(&device).with("x", x)?.nested::<i32>("x")?.to_rows()?, polygons);
    Ok(())
}
