//! What right answers at every magnitude cost: each sum, product and statistic on ordinary values,
//! and then on values that take its slow paths, as a multiple of that time.
//!
//! `cargo bench --features cuda --bench range -- tiny f32 var` runs only what it names of the shapes,
//! types and operations.

mod timing;

use anyhow::Result;
use serrate::layouts::{Dataset, Shape};
use serrate::*;

use self::timing::median_microseconds;

const WIDTH: usize = 128;
const COLUMNS: usize = 1 << 16;
const OPS: [&str; 18] = [
    "sum",
    "mean",
    "product",
    "dot",
    "var",
    "norm_l1",
    "norm_l2",
    "cumsum",
    "cumprod",
    "softmax",
    "unit_l2",
    "standardize",
    "spmv",
    "pool_sum",
    "pool_mean",
    "bag_sum",
    "column_sum",
    "column_var",
];
const KINDS: [&str; 5] = ["zeros", "nan", "infinite", "huge", "tiny"];

/// What the operations need besides their values.
struct Structure {
    offsets: Offsets,
    /// The same rows, as many as cover the values taken as vectors.
    runs: Offsets,
    columns: RaggedDeviceArray<u32>,
    bags: RaggedDeviceArray<u32>,
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let wanted = |names: &[&str]| -> Vec<String> {
        let named = |name: &&str| words.iter().any(|word| word == name);
        let all = !names.iter().any(named);
        names.iter().filter(|name| all || named(name)).map(|&name| name.into()).collect()
    };
    let device = Device::best()?;
    let elements = if device.is_cuda() { 1 << 27 } else { 1 << 22 };
    let names: Vec<_> = Shape::STANDARD.iter().map(Shape::to_string).collect();
    let shapes = wanted(&names.iter().map(String::as_str).collect::<Vec<_>>());
    println!("On {}", device.name());
    println!("{:28}{:>9}{}", "", "µs", KINDS.map(|kind| format!("{kind:>9}")).concat());

    for &shape in Shape::STANDARD.iter().filter(|shape| shapes.contains(&shape.to_string())) {
        let data = Dataset::generate(shape, elements)?;
        let values = DeviceVector::from_slice(&device, data.values())?;
        let structure = Structure::new(&values, data.offsets())?;
        for dtype in wanted(&["f32", "f64"]) {
            let compare = if dtype == "f32" { compare::<f32> } else { compare::<f64> };
            compare(&format!("{shape:9} {dtype}"), &values, &structure, &wanted(&OPS))?;
        }
    }
    Ok(())
}

impl Structure {
    fn new(values: &VectorRef<f32>, bounds: &[usize]) -> Result<Self> {
        let (device, vectors) = (values.device(), values.len() / WIDTH);
        let mut runs: Vec<_> = bounds.iter().copied().take_while(|&end| end < vectors).collect();
        runs.push(vectors);
        let (offsets, runs) = (Offsets::new(device, bounds)?, Offsets::new(device, &runs)?);
        let counting = |len| DeviceVector::arange(device, 0..len as u32);
        let columns = counting(values.len())?.rem(COLUMNS as u32)?;
        let scattered = counting(vectors)?.mul(2_654_435_761)?.rem(vectors as u32)?;
        Ok(Self {
            columns: RaggedDeviceArray::from_parts(columns, offsets.clone())?,
            bags: RaggedDeviceArray::from_parts(scattered, runs.clone())?,
            offsets,
            runs,
        })
    }
}

fn compare<T: Float<Total = T>>(
    label: &str,
    values: &VectorRef<f32>,
    structure: &Structure,
    ops: &[String],
) -> Result<()> {
    let ordinary = values.cast::<T>()?;
    let signs = ordinary.div(&ordinary.abs()?)?;
    let strange: [_; KINDS.len()] = [
        ordinary.mul(T::zero())?,
        ordinary.mul(T::nan())?,
        ordinary.mul(T::infinity())?,
        signs.mul(<T as num_traits::Float>::max_value())?,
        ordinary.mul(T::min_positive_value())?,
    ];
    for op in ops {
        let usual = time(op, &ordinary, structure)?;
        print!("{label} {op:14}{usual:9.1}");
        for values in &strange {
            print!("{:9.2}", time(op, values, structure)? / usual);
        }
        println!();
    }
    Ok(())
}

fn time<T: Float<Total = T>>(op: &str, values: &VectorRef<T>, of: &Structure) -> Result<f64> {
    let rows = values.with_lengths(&of.offsets)?;
    let vectors = values.as_pitched(values.len() / WIDTH, WIDTH, WIDTH)?;
    let x = values.slice(..COLUMNS)?;
    let matrix =
        (op == "spmv").then(|| SparseMatrix::new(&rows, &of.columns, COLUMNS)).transpose()?;
    let other = (op == "dot").then(|| rows.to_array()).transpose()?;
    Ok(median_microseconds(values.device(), || match (op, &matrix, &other) {
        (_, Some(matrix), _) => matrix.dot(&x).map(drop),
        (_, _, Some(other)) => rows.row_dot(other).map(drop),
        ("sum", ..) => rows.row_sum().map(drop),
        ("mean", ..) => rows.row_mean().map(drop),
        ("product", ..) => rows.row_product().map(drop),
        ("var", ..) => rows.row_var(0).map(drop),
        ("norm_l1", ..) => rows.row_norm_l1().map(drop),
        ("norm_l2", ..) => rows.row_norm_l2().map(drop),
        ("cumsum", ..) => rows.row_cumsum().map(drop),
        ("cumprod", ..) => rows.row_cumprod().map(drop),
        ("softmax", ..) => rows.row_softmax().map(drop),
        ("unit_l2", ..) => rows.row_normalize_l2().map(drop),
        ("standardize", ..) => rows.row_standardize().map(drop),
        ("pool_sum", ..) => vectors.pool_sum(&of.runs).map(drop),
        ("pool_mean", ..) => vectors.pool_mean(&of.runs).map(drop),
        ("bag_sum", ..) => vectors.bag_sum(&of.bags).map(drop),
        ("column_sum", ..) => vectors.column_sum().map(drop),
        ("column_var", ..) => vectors.column_var(0).map(drop),
        _ => unreachable!("these are all of `OPS`"),
    })?)
}
