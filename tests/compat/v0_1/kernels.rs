use serrate::custom::*;
use serrate::*;

#[test]
fn the_header_and_launching() -> Result<()> {
    let device = Device::cuda(0)?;
    let module = Compiler::new().with_checks(true).compile(&device, include_str!("kernels.cu"))?;
    let mut rows = RaggedDeviceArray::<i32>::zeros(&device, &[2, 1])?;
    let (grid, mut out) =
        (PitchedDeviceArray::full(&device, 2, 3, 4)?, DeviceVector::<i32>::zeros(&device, 4)?);
    // SAFETY: the parameters match, and each kernel stays within its handles.
    unsafe {
        module.kernel("number")?.launch(Grid::balanced(&rows), (&mut rows,))?;
        let arguments = (numbered_from(5, &rows), &grid, &mut out);
        module.kernel("read_handles")?.launch(Grid::covering(2), arguments)?;
        assert_eq!(rows.map_expr::<i32>("x + i + j")?.to_vec()?, [0, 2, 11]);
        assert_eq!(rows.row_reduce_expr(0, "a ^ b")?.to_vec()?, [1, 10]);
    }
    assert_eq!(out.to_vec()?, [11, 11, 8, 3]);

    let (mut pushed, mut stacks) =
        (GrowableRows::<i32>::new(&device, &[1, 0])?, GrowableRows::<i32>::uniform(&device, 2, 1)?);
    let (mut appended, mut arena) =
        (AppendedRows::<i32>::new(&device, 1, 1)?, Arena::<i32>::new(&device, 1)?);
    let grow = module.kernel("grow")?;
    // SAFETY: likewise.
    unsafe {
        grow_until_it_fits((&mut pushed, &mut appended, &mut arena), |all| {
            grow.launch(Grid::covering(2), all)
        })?;
        module.kernel("shrink")?.launch(Grid::covering(2), (&mut pushed, &mut stacks))?;
    }
    assert_eq!(stacks.freeze()?.to_rows()?, [[2], [2]]);
    assert_eq!(appended.freeze_repeatable()?.to_rows()?, [[7, 7]]);
    assert_eq!(arena.by_owner(2)?.to_rows()?, [[0], [1]]);
    Ok(())
}
