use proptest::prelude::*;
use serrate::num_traits::AsPrimitive;
use serrate::*;

use crate::support::*;

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

fn shown<T: Number, L: Layout>(result: Result<DeviceArray<T, L>>) -> String {
    format!("{:?}", values(result))
}

/// Each element with its row's number.
fn cells<T: Copy>(rows: &[Vec<T>]) -> impl Iterator<Item = (usize, T)> {
    rows.iter().enumerate().flat_map(|(row, values)| values.iter().map(move |&value| (row, value)))
}

fn check_lengths<T: Number>(lengths: &[usize]) {
    let rows = rows_of(lengths, small::<T>);
    let limits: Vec<T> = (0..rows.len()).map(|row| small(hash(!row >> 1))).collect();
    let (per_row, other) = (vector(&limits), rows_of(lengths, |bits| small::<T>(bits >> 9)));
    let packed = RaggedDeviceArray::<T>::from_rows(&device(), &other).unwrap();
    let (mask, chosen): (Vec<u8>, Vec<T>) = cells(&rows)
        .zip(other.concat())
        .map(|((row, value), other)| if value < limits[row] { (1, other) } else { (0, value) })
        .unzip();
    in_every_placement(&rows, |array| {
        let less = array.less(per_row.per_row()).unwrap();
        assert_eq!(less.to_vec().unwrap(), mask);
        assert_eq!(values(less.select(&packed, array)), chosen);
    });
}

fn operands_follow_their_rows<T: Number>() {
    awkward_lengths().iter().for_each(|lengths| check_lengths::<T>(lengths));
    proptest!(seeded(8), |(lengths in lengths())| check_lengths::<T>(&lengths));
}
for_types!([f32 i64 u8] operands_follow_their_rows);

#[test]
fn writing_in_place_touches_only_the_view() {
    proptest!(seeded(12), |(lengths in lengths())| {
        let mut rows = rows_of(&lengths, small::<i32>);
        let mut array = RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap();
        let numbers = vector(&(0..rows.len() as i32).collect::<Vec<_>>());
        array.trim_rows_mut(1, 0).unwrap().rsub_in_place(numbers.per_row()).unwrap();
        array.mul_in_place(3).unwrap();
        for (row, values) in rows.iter_mut().enumerate() {
            values.iter_mut().skip(1).for_each(|value| *value = row as i32 - *value);
            values.iter_mut().for_each(|value| *value *= 3);
        }
        assert_eq!(array.to_rows().unwrap(), rows);
    });
}

#[test]
fn rectangles_of_any_pitch_mix_with_ragged_rows() {
    for (count, width) in [(0, 5), (9, 0), (9000, 1), (700, 16), (300, 100), (3, 9001)] {
        let mut framed = rows_of(&vec![width + 2; count], small::<i32>);
        let mut array = PitchedDeviceArray::from_slice_with_pitch(
            &device(),
            &framed.concat(),
            count,
            width + 2,
            Pitch::Tight,
        )
        .unwrap();
        let inner = array.slice(.., 1..=width).unwrap().square().unwrap();
        let as_ragged = inner.with_lengths(&vec![width; count]).unwrap();
        let numbers = vector(&(0..count as i32).collect::<Vec<_>>());
        let mut view = array.slice_mut(.., 1..=width).unwrap();
        view.add_in_place(&as_ragged).unwrap();
        view.add_in_place(&inner).unwrap();
        view.sub_in_place(numbers.per_row()).unwrap();
        for (row, values) in framed.iter_mut().enumerate() {
            values[1..=width].iter_mut().for_each(|x| *x += 2 * *x * *x - row as i32);
        }
        assert_eq!(array.to_rows().unwrap(), framed);
    }
}

fn arithmetic_matches_the_types_own<T: Number>() {
    let of = |numbers: [u8; 4]| numbers.map(|number| T::from(number).unwrap());
    let (left, right) = (of([9, 10, 7, 11]), of([2, 10, 3, 4]));
    let (a, b) = (vector(&left), vector(&right));
    let each = |formula: fn(T, T) -> T| [0, 1, 2, 3].map(|i| formula(left[i], right[i]));
    assert_eq!(values(&a + &b), each(|a, b| a + b));
    assert_eq!(values(&a - &b), each(|a, b| a - b));
    assert_eq!(values(&a * &b), each(|a, b| a * b));
    assert_eq!(values(&a / &b), each(|a, b| a / b));
    assert_eq!(values(&a % &b), each(|a, b| a % b));
    assert_eq!(values(b.rsub(&a)), each(|a, b| a - b));
    assert_eq!(values(b.rdiv(&a)), each(|a, b| a / b));
    assert_eq!(values(b.rrem(&a)), each(|a, b| a % b));
    assert_eq!(values(a.square()), each(|a, _| a * a));
    assert_eq!(values(a.abs()), left);
    assert_eq!(values(a.neg().unwrap().add(&a)), of([0; 4]));
    assert_eq!(values(a.minimum(left[0])), of([9, 9, 7, 9]));
    assert_eq!(values(a.maximum(left[0])), of([9, 10, 9, 11]));
    assert_eq!(values(a.clamp(left[0], left[1])), of([9, 10, 9, 10]));
    assert_eq!(values(a.clamp(left[1], left[0])), of([9; 4]));

    let pivot = left[0];
    let masks = [
        a.equal(pivot),
        a.not_equal(pivot),
        a.less(pivot),
        a.less_equal(pivot),
        a.greater(pivot),
        a.greater_equal(pivot),
    ];
    assert_eq!(
        masks.map(values),
        [[1, 0, 0, 0], [0, 1, 1, 1], [0, 0, 1, 0], [1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 1]]
    );
    assert_eq!(values(a.greater(pivot).unwrap().select(&b, pivot)), of([9, 10, 9, 4]));
}
for_numbers!(arithmetic_matches_the_types_own);

#[test]
fn integers_wrap_and_have_their_bits() {
    macro_rules! check {
        ($($integer:ty)*) => {$(
            let edges = [<$integer>::MIN, <$integer>::MAX, 0, 1, 7, !0, !6, <$integer>::BITS as _];
            let pairs = || edges.into_iter().flat_map(|a| edges.map(|b| (a, b)));
            let (left, right): (Vec<_>, Vec<_>) = pairs().unzip();
            let (a, b) = (vector(&left), vector(&right));
            let each = |formula: fn($integer, $integer) -> $integer| {
                pairs().map(|(a, b)| formula(a, b)).collect::<Vec<_>>()
            };
            assert_eq!(values(&a + &b), each(<$integer>::wrapping_add));
            assert_eq!(values(&a - &b), each(<$integer>::wrapping_sub));
            assert_eq!(values(&a * &b), each(<$integer>::wrapping_mul));
            assert_eq!(values(&a & &b), each(|a, b| a & b));
            assert_eq!(values(&a | &b), each(|a, b| a | b));
            assert_eq!(values(&a ^ &b), each(|a, b| a ^ b));
            assert_eq!(values(a.bitnot()), each(|a, _| !a));
            assert_eq!(values(&a << &b), each(|a, b| a.unbounded_shl(b.try_into().unwrap_or(!0))));
            assert_eq!(values(&a >> &b), each(|a, b| a.unbounded_shr(b.try_into().unwrap_or(!0))));
            assert_eq!(values(1 << &b), each(|_, b| <$integer>::unbounded_shl(1, b.try_into().unwrap_or(!0))));

            let divisors = b.equal(0).unwrap().select::<$integer>(3, &b).unwrap();
            let divided = |formula: fn($integer, $integer) -> $integer| {
                pairs().map(|(a, b)| formula(a, if b == 0 { 3 } else { b })).collect::<Vec<_>>()
            };
            assert_eq!(values(&a / &divisors), divided(<$integer>::wrapping_div));
            assert_eq!(values(&a % &divisors), divided(<$integer>::wrapping_rem));
            assert_eq!(values(a.rem_euclid(&divisors)), divided(<$integer>::wrapping_rem_euclid));
            assert_eq!(values(-&a), each(|a, _| a.wrapping_neg()));
            assert_eq!(values(a.abs()), each(|a, _| a.abs_diff(0) as $integer));
        )*};
    }
    check!(i8 i16 i32 i64 u8 u16 u32 u64);
}

fn division_by_zero_names_the_place_and_writes_nothing<T: Integer>() {
    let place = |result: Result<()>| match result {
        Err(Error::DivisionByZero { row, position: Some(position), .. }) => (row, position),
        other => panic!("{other:?}"),
    };
    let mut divisors = rows_of(&[0, 3, TILE + 9, 5], |_| T::one() + T::one());
    let mut x = RaggedDeviceArray::<T>::from_rows(&device(), &divisors).unwrap();
    let before = x.to_vec().unwrap();
    (divisors[2][TILE], divisors[3][1]) = (T::zero(), T::zero());
    in_every_placement(&divisors, |divisors| {
        assert_eq!(place(x.div_in_place(divisors)), (2, TILE));
        assert_eq!(place(x.rem_euclid(divisors).map(drop)), (2, TILE));
        assert_eq!(place(divisors.rrem(T::one()).map(drop)), (2, TILE));
    });
    assert_eq!(place(x.rem_in_place(T::zero())), (1, 0));
    let per_row = |numbers: [u8; 4]| vector(&numbers).cast::<T>().unwrap();
    assert_eq!(place(x.div_in_place(per_row([0, 1, 1, 0]).per_row())), (3, 0));
    // An empty row's value divides nothing.
    assert_eq!(values(x.div(per_row([0, 1, 1, 1]).per_row())), before);
    assert_eq!(x.to_vec().unwrap(), before);
}
for_types!([i8 i16 i32 i64 u8 u16 u32 u64] division_by_zero_names_the_place_and_writes_nothing);

#[test]
fn operators_are_bitwise_and_their_names_logical() {
    let flags = vector(&[1u8, 2, 4, 6]);
    assert_eq!([&flags & 2, 2 | &flags].map(values), [[0, 2, 0, 2], [3, 2, 6, 6]]);
    assert_eq!([flags.and(2), flags.or(0), !&flags].map(values), [[1; 4], [1; 4], [0; 4]]);
    assert_eq!(
        message(&vector(&[6, 4]) / &vector(&[2, 0])),
        "position 1 of row 0 would be divided by zero"
    );
}

#[test]
fn nan_spreads_and_compares_unequal() {
    let (a, b) = (vector(&[NAN, 1.0, -INF, -0.0]), vector(&[2.0, NAN, 3.0, 0.0]));
    assert_eq!(shown(a.minimum(&b)), "[NaN, NaN, -inf, -0.0]");
    assert_eq!(shown(a.maximum(&b)), "[NaN, NaN, 3.0, -0.0]");
    assert_eq!(shown(a.clamp(-1.0, 0.5)), "[NaN, 0.5, -1.0, -0.0]");
    assert_eq!(shown(a.abs()), "[NaN, 1.0, inf, 0.0]");
    assert_eq!(shown(-&b), "[-2.0, NaN, -3.0, -0.0]");
    assert_eq!(shown(&b / 0.0), "[inf, NaN, inf, NaN]");
    assert_eq!(values(a.not_equal(&b)), [1, 1, 1, 0]);
    assert_eq!(values(a.greater_equal(&b)), [0, 0, 0, 1]);
    assert_eq!(
        [a.is_nan(), a.is_infinite(), a.is_finite()].map(values),
        [[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1]]
    );
}

fn maths_matches_the_standard_library<T: Float>() {
    let points = [-f64::INFINITY, -2.5, -0.75, 0.0, 0.125, 0.5, 1.0, 3.5, f64::INFINITY, f64::NAN];
    let x = vector(&points.map(|point| T::from(point).unwrap()));
    let (two, tolerance) = (T::from(2).unwrap(), 4.0 * T::epsilon().to_f64().unwrap());
    let check = |name: &str, found: Result<DeviceVector<T>>, exact: fn(f64) -> f64| {
        for (point, found) in points.into_iter().zip(values(found)) {
            let (found, exact) = (found.to_f64().unwrap(), exact(point));
            let close = approx::relative_eq!(found, exact, max_relative = tolerance);
            assert!(close || (found.is_nan() && exact.is_nan()), "{name}({point}) gave {found}");
        }
    };
    macro_rules! check {
        ($($name:ident)*) => {$(check(stringify!($name), x.$name(), f64::$name);)*};
    }
    check!(recip sqrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh);
    check!(floor ceil round trunc);
    check("sigmoid", x.sigmoid(), |x| 1.0 / (1.0 + (-x).exp()));
    check("pow", x.pow(two), |x| x.powf(2.0));
    check("rpow", x.rpow(two), f64::exp2);
    check("atan2", x.atan2(two), |x| x.atan2(2.0));
    check("ratan2", x.ratan2(two), |x| 2f64.atan2(x));
    check("rem", x.rem(two), |x| x % 2.0);
    check("rem_euclid", x.rem_euclid(-two), |x| x.rem_euclid(2.0));
}
for_types!([f32 f64] halves [f16 bf16] maths_matches_the_standard_library);

#[test]
fn casts_follow_as() {
    fn check<T: Number + AsPrimitive<U>, U: Number>(from: &[T]) {
        let expected: Vec<U> = from.iter().map(|value| value.as_()).collect();
        assert_eq!(shown(vector(from).cast::<U>()), format!("{expected:?}"));
    }
    let floats =
        [f64::NAN, -1e300, -3e9, -1.9, -0.5, 0.1, 255.9, 256.0, 2147483648.0, 5e9, 1e19, 2e19];
    let integers = [i64::MIN, -3_000_000_000, -1, 0, 200, 300, (1 << 53) + (1 << 29) + 1, i64::MAX];
    macro_rules! check {
        ($seeds:ident: $($from:ty)*) => {$(
            let from = $seeds.map(AsPrimitive::<$from>::as_);
            check!(@to from: f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);
            #[cfg(feature = "half")]
            {
                let through = from.map(AsPrimitive::<f32>::as_);
                assert_eq!(shown(vector(&from).cast::<f16>()), format!("{:?}", through.map(f16::from_f32)));
                assert_eq!(shown(vector(&from).cast::<bf16>()), format!("{:?}", through.map(bf16::from_f32)));
            }
        )*};
        (@to $from:ident: $($to:ty)*) => {$(check::<_, $to>(&$from);)*};
    }
    check!(floats: f32 f64);
    check!(integers: i8 i16 i32 i64 u8 u16 u32 u64);
    #[cfg(feature = "half")]
    {
        let (halves, brains) = (floats.map(f16::from_f64), floats.map(bf16::from_f64));
        check!(@to halves: f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);
        check!(@to brains: f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);
    }
}

#[test]
fn any_nonzero_byte_sets_a_mask() {
    let (mut a, b) = (vector(&[0u8, 0, 2, 255]), vector(&[0u8, 4, 0, 1]));
    assert_eq!([a.and(&b), a.or(&b), !&a].map(values), [[0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 0, 0]]);
    assert_eq!(values(a.select(1.5f32, -1.0)), [-1.0, -1.0, 1.5, 1.5]);
    a.not_in_place().unwrap();
    a.and_in_place(&b).unwrap();
    assert_eq!(a.to_vec().unwrap(), [0, 1, 0, 0]);

    let mut rows = ragged(&[&[1, 2], &[], &[3]]);
    rows.assign_where(vector(&[7u8, 1, 0]).per_row(), 9).unwrap();
    assert_eq!(rows.to_vec().unwrap(), [9, 9, 3]);
}

#[test]
fn operators_take_scalars_and_row_values_on_either_side() {
    use std::ops::Sub;
    let rows = ragged(&[&[1.0f32, 2.0], &[4.0]]);
    let totals = rows.row_sum().unwrap();
    assert_eq!(values(8.0 / &rows), [8.0, 4.0, 2.0]);
    assert_eq!(values(totals.per_row() - &rows.view()), [2.0, 1.0, 0.0]);
    assert_eq!(values(rows.sub(1.0)), values(Sub::sub(&rows, 1.0)));
    assert_eq!(values(&totals - totals.row_max().unwrap().per_row()), [-1.0, 0.0]);
}

#[test]
fn a_gap_is_not_data() {
    let pool = vector(&[1, 2, 50, 4]);
    let negated = pool.spans(&[0, 3], &[2, 1]).unwrap().neg().unwrap();
    assert_eq!(negated.to_rows().unwrap(), [vec![-1, -2], vec![-4]]);
}

#[test]
fn an_operand_that_does_not_fit_changes_nothing() {
    let mut rows = ragged(&[&[1, 2], &[3]]);
    assert_eq!(
        message(rows.add_in_place(ragged(&[&[1], &[2, 3]]))),
        "expected 2 elements in row 0, found 1"
    );
    assert_eq!(message(rows.add_in_place(vector(&[1, 2, 3]))), "expected 2 rows, found 1");
    assert_eq!(message(rows.add_in_place(vector(&[1]).per_row())), "expected 2 rows, found 1");
    if device().is_cuda() {
        let elsewhere = DeviceVector::from_slice(&Device::cpu(), &[1, 2]).unwrap();
        assert_eq!(
            message(rows.add_in_place(elsewhere.per_row())),
            "one array is on cuda:0 and the other on cpu"
        );
    }
    assert_eq!(rows.to_vec().unwrap(), [1, 2, 3]);
}

macro_rules! every_pair_of_bytes {
    ($($name:ident: $byte:ty),*) => {$(
        #[test]
        fn $name() {
            let pairs = || (0..=u16::MAX).map(|bits| (bits as $byte, (bits >> 8) as $byte));
            let (a, b): (Vec<_>, Vec<_>) = pairs().unzip();
            let (a, b) = (vector(&a), vector(&b));
            assert!(values(a.add(&b)).into_iter().eq(pairs().map(|(a, b)| a.wrapping_add(b))));
            assert!(values(a.sub(&b)).into_iter().eq(pairs().map(|(a, b)| a.wrapping_sub(b))));
            let check = |found, holds: fn(&$byte, &$byte) -> bool| {
                assert!(values(found).into_iter().eq(pairs().map(|(a, b)| u8::from(holds(&a, &b)))));
            };
            check(a.equal(&b), <$byte>::eq);
            check(a.not_equal(&b), <$byte>::ne);
            check(a.less(&b), <$byte>::lt);
            check(a.less_equal(&b), <$byte>::le);
        }
    )*};
}
every_pair_of_bytes!(every_pair_of_signed_bytes: i8, every_pair_of_unsigned_bytes: u8);

/// A result's rows are completed to whole sectors, which its inputs need not have.
fn rows_of_any_width_and_alignment<T: Number + AsPrimitive<f64>>() {
    let cases =
        [(700, 1, 0), (600, 7, 1), (300, 24, 8), (200, 12, 2), (90, 100, 0), (3, 2 * TILE + 9, 3)];
    for (rows, width, skipped) in cases {
        let flat = rows_of(&[skipped + rows * width], small::<T>).concat();
        let (all, flat) = (vector(&flat), &flat[skipped..]);
        let tail = all.slice(skipped..).unwrap();
        let matrix = tail.as_pitched(rows, width, width).unwrap();
        let (first_row, limits) = (tail.slice(..width).unwrap(), tail.slice(..rows).unwrap());
        let cells = || flat.iter().enumerate().map(|(i, &value)| (i / width, i % width, value));

        let less = matrix.less(limits.per_row()).unwrap();
        let chosen = less.select(first_row.per_column(), &matrix);
        let expected: Vec<_> = cells()
            .map(|(row, column, value)| if value < flat[row] { flat[column] } else { value })
            .collect();
        assert_eq!(values(chosen), expected);
        assert!(values(matrix.cast::<f64>()).into_iter().eq(flat.iter().map(|value| value.as_())));
        assert_eq!(values(matrix.to_array().unwrap().maximum(&matrix)), flat);
        let positive = all.maximum(T::one()).unwrap();
        let positive = positive.slice(skipped..).unwrap();
        let divisors = positive.as_pitched(rows, width, width).unwrap();
        assert_eq!(values(divisors.div(&divisors)), vec![T::one(); flat.len()]);
    }
}
for_types!([u8 i16 f32 f64] rows_of_any_width_and_alignment);
