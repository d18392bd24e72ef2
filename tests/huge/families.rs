//! Every family of operations past 2^32 elements: in many rows, in one, and in over 2^31.
//!
//! Every value is 5, but for a 9 and a 2 at the very end. An index that wraps misses those, or writes
//! near the start, which changes a total.

use serrate::*;

use crate::device;

struct Sample {
    x: RaggedDeviceArray<u8>,
    rows: usize,
    length: usize,
}

fn last<T: Element>(values: &VectorRef<T>) -> Result<T> {
    values.get(values.len() - 1)
}

/// The last value, and the sum of all.
fn ends<T: Number<Total = u64>>(values: &VectorRef<T>) -> Result<(T, usize)> {
    Ok((last(values)?, values.row_sum()?.get(0)? as usize))
}

impl Sample {
    fn new(rows: usize, length: usize) -> Result<Self> {
        let device = device();
        let offsets = Offsets::from_lengths(&device, &DeviceVector::full(&device, rows, length)?)?;
        let mut x = RaggedDeviceArray::full(&device, &offsets, 5)?;
        x.values_mut().slice_mut(rows * length - 2..)?.upload(&[9, 2])?;
        Ok(Self { x, rows, length })
    }

    fn reduce(self) -> Result<()> {
        let Self { x, rows, length } = self;
        assert_eq!(ends(&x.row_sum()?)?, (5 * length as u64 + 1, 5 * rows * length + 1));
        assert_eq!(ends(&x.row_max()?)?, (9, 5 * rows + 4));
        assert_eq!(last(&x.row_argmax()?)?.get(), Some(length - 2));
        assert_eq!(ends(&x.row_count_nonzero()?)?, (length as u64, rows * length));
        assert_eq!(last(&x.row_dot(&x)?)?, 25 * length as u64 + 35);
        let squares = last(&x.row_var(0)?)? * length as f64;
        approx::assert_relative_eq!(squares, 25.0 - 1.0 / length as f64, max_relative = 1e-6);
        Ok(())
    }

    fn scan(self) -> Result<()> {
        let Self { x, rows, length } = self;
        assert_eq!(ends(&x.row_cummax()?.values())?, (9, 5 * rows * length + 8));
        assert_eq!(last(&x.row_cumsum()?.values())?, 5 * length as u64 + 1);
        Ok(())
    }

    fn normalize(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let shares = x.cast::<f32>()?.row_softmax()?;
        let expected = 4f64.exp() / ((length - 2) as f64 + 4f64.exp() + (-3f64).exp());
        let (share, total) =
            (shares.get(rows - 1, length - 2)?, shares.values().row_sum()?.get(0)?);
        approx::assert_relative_eq!(f64::from(share), expected, max_relative = 1e-4);
        approx::assert_relative_eq!(total, rows as f32, max_relative = 1e-4);
        Ok(())
    }

    fn program(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let p = Program::new(x.device());
        let row = p.zip(&x);
        let greatest = row.max().unwrap_or(0);
        let least = row.enumerate().min_by_key(|(_, x)| x).map(|(position, _)| position);
        let (gaps, least) = p.eval((row.map(|x| greatest - x), least.unwrap_or(0)))?;
        assert_eq!(ends(&gaps.values())?, (7, 4 * length - 1));
        assert_eq!(ends(&least)?, (length as u64 - 1, length - 1));
        let counts = x.histogram(&Bins::uniform(1, 5.0..6.0)?)?.totals()?;
        assert_eq!((counts.underflow, counts.bins[0] as usize), (1, rows * length - 2));
        Ok(())
    }

    fn elementwise(self) -> Result<()> {
        let Self { mut x, rows, length } = self;
        assert_eq!(ends(&x.less(5)?.values())?, (1, 1));
        let greatest = x.row_max()?;
        x.add_in_place(greatest.per_row())?;
        assert_eq!(ends(&x.values())?, (11, 10 * rows * length + 4 * length + 1));
        Ok(())
    }

    fn sort(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let sorted = x.row_sort(Order::Ascending)?;
        assert_eq!(
            (sorted.get(rows - 1, 0)?, ends(&sorted.values())?),
            (2, (9, 5 * rows * length + 1))
        );
        let nines = DeviceVector::full(x.device(), rows, 9)?;
        assert_eq!(last(&sorted.row_search_sorted_one(&nines, Side::Left)?)?, length as u64 - 1);
        drop((sorted, nines));
        assert_eq!(last(&x.row_quantile(1.0)?)?, 9.0);
        let (values, counts) = x.row_unique()?;
        assert_eq!((last(&values.values())?, ends(&counts.values())?), (9, (1, rows * length)));
        Ok(())
    }

    fn argsort(self) -> Result<()> {
        let Self { x, rows, length } = self;
        assert_eq!(x.row_argsort(Order::Descending)?.get(rows - 1, 0)?, length as u64 - 2);
        let (values, positions) = x.row_top_k(1)?;
        assert_eq!(ends(&values.values())?, (9, 5 * rows + 4));
        assert_eq!(ends(&positions.values())?, (length as u64 - 2, length - 2));
        Ok(())
    }

    fn filter(self) -> Result<()> {
        let Self { x, rows, length } = self;
        assert_eq!(ends(&x.filter(&x.not_equal(2)?)?.values())?, (9, 5 * rows * length - 1));
        assert_eq!(x.equal(2)?.row_nonzero()?.to_vec()?, [length as u64 - 1]);
        Ok(())
    }

    fn take(self) -> Result<()> {
        let Self { mut x, rows, length } = self;
        assert_eq!(ends(&x.row_pick_or(&x.row_argmax()?, 0)?)?, (9, 5 * rows + 4));
        assert_eq!(x.values().gather(&[rows * length - 2, 0])?.to_vec()?, [9, 5]);
        x.values_mut().scatter(&[rows * length - 1], &[4])?;
        assert_eq!(ends(&x.values())?, (4, 5 * rows * length + 3));
        Ok(())
    }

    fn reshape(self) -> Result<()> {
        let Self { x, rows, length } = self;
        assert_eq!(x.row_reverse()?.get(rows - 1, 1)?, 9);
        assert_eq!(last(&x.row_positions()?.values())?, length as u64 - 1);
        assert_eq!(last(&x.row_ids()?.values())?, rows as u64 - 1);
        let tail = x.select_rows(&[rows - 1])?;
        let longer = RaggedDeviceArray::concat(x.device(), &[&x, &tail.trim_rows(length - 2, 0)?])?;
        assert_eq!(ends(&longer.values())?, (2, 5 * rows * length + 12));
        drop(longer);
        assert_eq!(ends(&x.slice_rows(rows / 8..)?.row_min()?)?, (2, 5 * (rows - rows / 8) - 3));
        Ok(())
    }

    fn pad(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let padded = x.to_pitched_with(1, length + 1, Pitch::Tight)?;
        assert_eq!(ends(&padded.row_min()?)?, (1, rows));
        assert_eq!(padded.get(rows - 1, length - 1)?, 2);
        let back = padded.slice(.., ..length)?.flatten()?;
        assert_eq!(ends(&back)?, (2, 5 * rows * length + 1));
        Ok(())
    }

    fn columns(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let values = x.values();
        let grid = values.as_pitched(rows, length, length)?;
        assert_eq!(ends(&grid.column_min()?)?, (2, 5 * length - 3 + if rows > 1 { 0 } else { 4 }));
        assert_eq!(grid.pool_max(&[rows - 1, 1])?.get(1, length - 2)?, 9);
        let bags = RaggedDeviceArray::from_rows(x.device(), [[0, rows - 1]])?;
        assert_eq!(grid.bag_min(&bags as &RaggedRef<usize>)?.get(0, length - 1)?, 2);
        // A single row would be padded to 16 times its size.
        let pairs = values.as_pitched(rows * length / 2, 2, 2)?.transpose()?;
        assert_eq!(
            pairs.row_sum()?.to_vec()?,
            [4, -3].map(|odd| (5 * (rows * length) as i64 / 2 + odd) as u64)
        );
        Ok(())
    }

    fn sparse(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let (device, columns) = (device(), x.cast::<u32>()?);
        drop(x);
        let weights = RaggedDeviceArray::full(&device, columns.offsets(), 1f32)?;
        let vector = DeviceVector::from_slice(&device, &[0., 0., 3., 0., 0., 0., 0., 0., 0., 4.])?;
        let product = SparseMatrix::new(&weights, &columns, 10)?.dot(&vector)?;
        assert_eq!((product.get(rows - 1)?, product.row_sum()?.get(0)?), (7.0, 7.0));
        assert_eq!(columns.get(rows - 1, length - 1)?, 2);
        Ok(())
    }

    /// A result with a row for each of 2^31 runs would not fit, so those are put into one.
    fn vectors(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let (device, members) = (device(), x.cast::<i8>()?.into_parts().0);
        drop(x);
        let (rows, length) = if length == 2 { (1, rows * length) } else { (rows, length) };
        let pattern = members.with_lengths(&vec![length; rows])?;
        let table = PitchedDeviceArray::from_slice(
            &device,
            &[0., 0., 3., 0., 0., 0., 0., 0., 0., 4f32],
            10,
            1,
        )?;
        assert_eq!(table.bags(&pattern).sum()?.column_sum()?.to_vec()?, [7.0]);
        let winners = table.bags(&pattern).max_with_positions()?.1;
        assert_eq!(winners.get(rows - 1, 0)?.get(), Some(length - 2));

        let ones = PitchedDeviceArray::full_with_pitch(&device, rows, 1, 1.0, Pitch::Tight)?;
        let mut dots = ones.entry_dots(&table, &pattern)?.into_parts().0;
        assert_eq!((last(&dots)?, dots.row_sum()?.get(0)?), (3.0, 7.0));
        dots.as_pitched_mut(rows * length, 1, 1)?.run_softmax_in_place(pattern.offsets())?;
        let expected = 3f64.exp() / ((length - 2) as f64 + 4f64.exp() + 3f64.exp());
        approx::assert_relative_eq!(f64::from(last(&dots)?), expected, max_relative = 1e-4);
        Ok(())
    }

    /// Grouping 2^32 keys would take more memory than a GPU has, so only the groups are many.
    fn group(self) -> Result<()> {
        let Self { x, rows, length } = self;
        let values = x.values();
        let grouped =
            values.slice(rows * length - 3..)?.group_by(&[rows - 1, 0, rows - 1], rows)?;
        assert_eq!(
            ends(&grouped.row_max()?)?,
            (if rows > 1 { 5 } else { 9 }, if rows > 1 { 14 } else { 9 })
        );
        drop(grouped);
        let offsets = Offsets::from_row_ids(x.device(), &[0, rows - 1], rows)?;
        assert_eq!(last(&RaggedDeviceArray::full(x.device(), &offsets, 1u8)?.row_max()?)?, 1);
        Ok(())
    }
}

/// The number of rows and their length, for a little over `elements`.
fn many_rows(elements: usize) -> (usize, usize) {
    (elements / 1000 + 2, 1000)
}

fn one_row(elements: usize) -> (usize, usize) {
    (1, elements + 8)
}

fn countless_rows(elements: usize) -> (usize, usize) {
    (elements / 2 + 4, 2)
}

macro_rules! families {
    ($($family:ident)*) => {
        families!(@shape many_rows $($family)*);
        families!(@shape one_row $($family)*);
        families!(@shape countless_rows $($family)*);
    };
    (@shape $shape:ident $($family:ident)*) => {
        mod $shape {
            use super::*;

            fn sample(elements: usize) -> Sample {
                let (rows, length) = $shape(elements);
                Sample::new(rows, length).unwrap()
            }

            /// Keeps the expected values right where there is no room for the real thing.
            #[test]
            fn in_miniature() {
                $(sample(1 << 13).$family().unwrap();)*
            }

            $(
                #[test]
                #[ignore = "takes up to 75 GiB"]
                fn $family() {
                    sample(1 << 32).$family().unwrap();
                }
            )*
        }
    };
}
families!(reduce scan normalize program elementwise sort argsort filter take reshape pad columns sparse vectors group);
