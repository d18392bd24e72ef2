use super::*;

#[test]
fn the_default_type_loses_nothing() {
    for (text, values) in [
        ("1 -2 +9007199254740993", Values::I64(vec![1, -2, 9007199254740993])),
        ("1 18446744073709551615 2", Values::U64(vec![1, u64::MAX, 2])),
        ("1 .5 2 0e-999", Values::F64(vec![1.0, 0.5, 2.0, 0.0])),
        ("3.0", Values::F64(vec![3.0])),
        ("-1.5 9223372036854775808", Values::F64(vec![-1.5, 2f64.powi(63)])),
    ] {
        assert_eq!(read_as(text, None).unwrap().values, values);
    }
    assert_eq!(rows(read_as("nan inf -Infinity -0", None)), "[[NaN, inf, -inf, -0.0]]");
}

#[test]
fn numbers_that_no_type_holds_are_refused() {
    for (text, place) in [
        ("9007199254740993\n0.5", "line 1, column 1"),
        ("0.5\n9007199254740993", "line 2, column 1"),
        ("-1 9223372036854775808", "line 1, column 2"),
        ("9223372036854775808 -1", "line 1, column 2"),
        ("-1 18446744073709551615", "line 1, column 2"),
        ("1 18446744073709551616", "line 1, column 2"),
        ("1 -9223372036854775809", "line 1, column 2"),
        ("1 1e-999", "line 1, column 2"),
    ] {
        assert_refused(read_as(text, None), &[place, "--dtype f64"]);
        read_as(text, Some(DType::F64)).unwrap();
    }
    assert_refused(read_as("1\n1e999", None), &["line 2", "does not fit f64"]);
}

#[test]
fn whole_numbers_fit_integer_types_in_any_notation() {
    let text = "3.0 -1e3 2.50e1 1200E-2 0e99 -0.0 9007199254740993.0";
    assert_eq!(
        rows(read_as(text, Some(DType::I64))),
        "[[3, -1000, 25, 12, 0, 0, 9007199254740993]]"
    );
}

#[test]
fn an_asked_for_type_refuses_what_does_not_fit() {
    for (word, dtype) in [
        ("300", DType::U8),
        ("-1", DType::U32),
        ("128", DType::I8),
        ("-32769", DType::I16),
        ("65536", DType::U16),
        ("1.5", DType::I32),
        ("1.00000000000000000001", DType::I32),
        ("1e-30", DType::I32),
        ("1e30", DType::U64),
        ("nan", DType::I64),
        ("inf", DType::I64),
        ("1e300", DType::F32),
    ] {
        assert_refused(read_as(format!("1\n{word}"), Some(dtype)), &["line 2", word, "not fit"]);
    }
}

#[test]
fn f32_is_rounded_once() {
    let table = read_as("1.00000005960464477539062501", Some(DType::F32)).unwrap();
    assert_eq!(table.values, Values::F32(vec![1.0 + f32::EPSILON]));
}

#[test]
fn negative_zero_keeps_its_sign_wherever_the_first_fraction_is() {
    assert_eq!(rows(read_as("1 -0 0 -00 0.5 -0", None)), "[[1.0, -0.0, 0.0, -0.0, 0.5, -0.0]]");
    assert_eq!(rows(read_as("1 -0", None)), "[[1, 0]]");
    assert_eq!(rows(read_as("1 -0", Some(DType::U8))), "[[1, 0]]");
}
