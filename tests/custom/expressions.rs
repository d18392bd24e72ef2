//! One-liners.

use serrate::*;

use crate::support::*;

/// A `u64` holds the map `x -> high * x + low`. Composing those is associative, and does not commute.
const COMPOSE: &str = "u64(u32(a >> 32) * u32(b >> 32)) << 32 | (u32(a) * u32(b >> 32) + u32(b))";

fn compose(a: u64, &b: &u64) -> u64 {
    let factor = (b >> 32) as u32;
    let low = (a as u32).wrapping_mul(factor).wrapping_add(b as u32);
    u64::from(((a >> 32) as u32).wrapping_mul(factor)) << 32 | u64::from(low)
}

#[test]
fn a_reduction_keeps_the_order_of_its_row() {
    over_shapes::<f32>(|lengths| {
        let rows = rows_of(lengths, |bits| bits | 1 << 32);
        let expected: Vec<u64> = rows.iter().map(|row| row.iter().fold(1 << 32, compose)).collect();
        in_every_placement(&rows, |array| {
            // SAFETY: the expression touches no memory.
            assert!(values(unsafe { array.row_reduce_expr(1 << 32, COMPOSE) }) == expected);
        });
    });
}

#[test]
fn maps_see_each_value_with_its_place() {
    over_shapes::<i32>(|lengths| {
        let rows = rows_of(lengths, small::<i32>);
        let tag = |(i, row): (i64, &Vec<i32>)| -> Vec<i64> {
            (0..).zip(row).map(|(j, &x)| i64::from(x) + (i << 32) + (j << 8)).collect()
        };
        let tagged: Vec<_> = (0..).zip(&rows).map(tag).collect();
        let last = |(i, row): (i32, &Vec<i32>)| f64::from(row.last().copied().unwrap_or(i)) / 2.0;
        let halves: Vec<f64> = (0..).zip(&rows).map(last).collect();
        // SAFETY: the expressions stay within their rows.
        in_every_placement(&rows, |array| unsafe {
            assert_rows(array.map_expr("x + (i << 32) + (j << 8) // a remark"), &tagged);
            let expression = "(row.len() ? row[row.len() - 1] : int(i)) / 2.0";
            assert!(values(array.row_map_expr::<f64>(expression)) == halves);
        });
    });
}

fn every_layout_and_type_works<T: Number>() {
    let of = |numbers: &[u8]| -> Vec<T> { numbers.iter().map(|&n| T::from(n).unwrap()).collect() };
    let grid = PitchedDeviceArray::from_slice(&device(), &of(&[1, 9, 4, 16, 0, 25]), 2, 3).unwrap();
    let (flat, least) = (grid.flatten().unwrap(), "a < b ? a : b");
    // SAFETY: the expressions touch no memory.
    unsafe {
        assert_eq!(values(grid.map_expr::<T>("sqrt(double(x)) + j")), of(&[1, 4, 4, 4, 1, 7]));
        assert_eq!(values(flat.map_expr::<T>("sqrt(double(x)) + j")), of(&[1, 4, 4, 7, 4, 10]));
        assert_eq!(values(grid.row_reduce_expr(T::max_value(), least)), of(&[1, 0]));
        assert_eq!(
            values(flat.slice(..0).unwrap().row_reduce_expr(T::max_value(), least)),
            [T::max_value()]
        );
        assert_eq!(values(grid.slice(..0, ..).unwrap().row_reduce_expr(T::max_value(), least)), []);
    }
}
for_types!([f32 i64 u8] halves [f16] every_layout_and_type_works);

#[test]
fn a_bad_expression_is_named_in_the_log() {
    // SAFETY: neither runs.
    unsafe {
        let log = message(vector(&[1f32]).map_expr::<f32>("x + misspelt"));
        assert!(log.contains("expression") && log.contains("misspelt"), "{log}");
        let on_cpu = DeviceVector::from_slice(&Device::cpu(), &[1f32]).unwrap();
        assert_eq!(on_cpu.map_expr::<f32>("x").unwrap_err(), Error::NeedsGpu);
    }
}
