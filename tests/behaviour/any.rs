//! What an `AnyArray` refuses, and when it lets go of foreign memory. The Python package's tests compare
//! its results with NumPy's.

use std::sync::Arc;

use serrate::AnyOperand::{Array, Number};
use serrate::*;

use crate::support::*;

#[test]
fn operands_of_less_depth_go_with_all_that_lies_within() {
    let rows = [vec![vec![1, 2], vec![3]], vec![], vec![vec![4]]];
    let nested =
        AnyArray::from(Nested::<RaggedDeviceArray<i32>>::from_rows(&device(), &rows).unwrap());
    let sum = |other: AnyArray| AnyArray::apply(Function::Add, &[Array(&other), Array(&nested)]);
    assert_eq!(
        sum(vector(&[10, 20, 30]).into()).unwrap().to_string(),
        "[[[11, 12], [13]], [], [[34]]]"
    );
    assert_eq!(
        sum(ragged(&[&[10, 20], &[], &[30]]).into()).unwrap().to_string(),
        "[[[11, 12], [23]], [], [[34]]]"
    );
    assert_eq!(
        message(sum(ragged(&[&[10], &[20], &[30]]).into())),
        "expected 2 elements in row 0, found 1"
    );
}

#[test]
fn a_function_takes_only_its_own_types_and_number_of_operands() {
    let (whole, mask) = (AnyArray::from(vector(&[1i32])), Number(true.into()));
    let refusal = |function, operands: &[AnyOperand]| message(AnyArray::apply(function, operands));
    assert_eq!(refusal(Function::Sqrt, &[Array(&whole)]), "Sqrt is not defined on (i32)");
    assert_eq!(refusal(Function::Add, &[Array(&whole)]), "Add is not defined on (i32)");
    assert_eq!(
        refusal(Function::Add, &[Array(&whole), Number(1i64.into())]),
        "Add is not defined on (i32, i64)"
    );
    assert_eq!(refusal(Function::Add, &[mask, mask]), "Add is not defined on (bool, bool)");
    assert_eq!(refusal(Function::And, &[mask, mask]), "expected items of an array, found numbers");
    assert!(AnyArray::select(Array(&whole), mask, mask).is_err());
    assert!(whole.reinterpreted(DType::F64).is_err());
}

#[test]
fn a_number_fills_a_shape_in_any_type() {
    let shape = AnyArray::from(ragged(&[&[1u8; 20], &[], &[2]]));
    for number in [AnyNumber::from(7u8), 7i16.into(), 7f32.into(), 7u64.into()] {
        let sevens = shape.full_like(number).unwrap().cast(ValueType::Number(DType::U8)).unwrap();
        assert_eq!(
            sevens.view::<RaggedView<u8>>().unwrap().to_rows().unwrap(),
            [vec![7; 20], vec![], vec![7]]
        );
    }
}

#[test]
fn a_foreign_owner_lives_as_long_as_any_part() {
    let owner = Arc::new(vector(&[1u16, 2, 3, 4, 5]));
    let address = owner.as_device_ptr().address();
    let parts = RawParts { dtype: DType::U16, address, rows: 2, width: Some(2), pitch_bytes: 6 };
    // SAFETY: the vector holds both rows, and nothing writes it.
    let whole = unsafe { AnyArray::from_raw_parts(&device(), parts, owner.clone()) }.unwrap();
    assert_eq!(whole.lend(), parts);
    let last = whole.slice_rows(1..).unwrap().flatten().unwrap();
    drop(whole);
    assert_eq!((last.to_string(), Arc::strong_count(&owner)), ("[4, 5]".into(), 2));
    drop(last);
    assert_eq!(Arc::strong_count(&owner), 1);
}
