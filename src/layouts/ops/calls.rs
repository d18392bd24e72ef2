//! The calls that are timed in every element type, with what each takes beside the values.

use super::output::Output;
use super::reference::{self, Row};
use super::{Coverage, hashed, input_bytes, numbered};
use crate::layouts::dataset::tabulate;
use crate::layouts::trial::Traffic;
use crate::layouts::{Dataset, Op, Trial};
use crate::ops::number::cast;
use crate::{
    DType, Device, DeviceVector, Float, Number, Order, RaggedDeviceArray, RaggedRef, Result,
};

type Outputs = Vec<Box<dyn Output>>;

/// A call, ready to be made again and again, and the bytes that it reads beside the values.
pub struct Call<'a> {
    run: Box<dyn Fn() -> Result<Outputs> + 'a>,
    other_input_bytes: usize,
}

impl<'a> Call<'a> {
    pub fn new<O: Output + 'static>(run: impl Fn() -> Result<O> + 'a) -> Self {
        Self { run: Box::new(move || Ok(vec![Box::new(run()?)])), other_input_bytes: 0 }
    }

    fn also_reading(self, other_input_bytes: usize) -> Self {
        Self { other_input_bytes, ..self }
    }

    /// A trial of this call, which does `op` on `data` converted to `T`.
    pub fn trial<T: Number>(
        self,
        op: Op,
        data: &'a Dataset,
        device: &Device,
        coverage: Coverage,
    ) -> Result<Trial<'a>> {
        self.trial_in(T::DTYPE, |value| cast(cast::<f32, T>(value)), op, data, device, coverage)
    }

    fn trial_in(
        self,
        dtype: DType,
        rounded: fn(f32) -> f64,
        op: Op,
        data: &'a Dataset,
        device: &Device,
        coverage: Coverage,
    ) -> Result<Trial<'a>> {
        let written: usize = (self.run)()?.iter().map(|output| output.bytes()).sum();
        let has_new_offsets =
            matches!(op, Op::Filter | Op::Concat | Op::GroupBy) || op.kept().is_some();
        let read = input_bytes(data, dtype) + self.other_input_bytes;
        let bytes = read + written + usize::from(has_new_offsets) * 4 * data.rows();
        let traffic =
            if op.mostly_reads() { Traffic::Reads(bytes) } else { Traffic::Copies(bytes) };
        let row = move |number| Row { data, number, dtype, rounded };
        Ok(Trial::new(
            device,
            traffic,
            (),
            move |()| (self.run)(),
            move |(), outputs| reference::check(op, data, coverage, row, outputs),
        ))
    }
}

pub fn of_numbers<'a, T: Number>(op: Op, rows: &'a RaggedRef<T>) -> Result<Call<'a>> {
    let (device, elements, value_bytes) =
        (rows.device(), rows.elements(), rows.elements() * size_of::<T>());
    if let Some(k) = op.kept() {
        let run = move || {
            rows.row_top_k(k).map(|(top, at)| vec![Box::new(top) as Box<dyn Output>, Box::new(at)])
        };
        return Ok(Call { run: Box::new(run), other_input_bytes: 0 });
    }
    Ok(match op {
        Op::Sum => Call::new(|| rows.row_sum()),
        Op::Max => Call::new(|| rows.row_max()),
        Op::Mean => Call::new(|| rows.row_mean()),
        Op::Count => Call::new(|| rows.row_count_nonzero()),
        Op::Any => Call::new(|| rows.row_any()),
        Op::Argmax => Call::new(|| rows.row_argmax()),
        Op::Var => Call::new(|| rows.row_var(0)),
        Op::Norm => Call::new(|| rows.row_norm_l2()),
        Op::Scan => Call::new(|| rows.row_cumsum()),
        Op::Sort => Call::new(|| rows.row_sort(Order::Ascending)),
        Op::Argsort => Call::new(|| rows.row_argsort(Order::Ascending)),
        Op::Median => Call::new(|| rows.row_median()),
        Op::Reverse => Call::new(|| rows.row_reverse()),
        Op::Cast if T::DTYPE == DType::F32 => Call::new(|| rows.cast::<i32>()),
        Op::Cast => Call::new(|| rows.cast::<f32>()),
        Op::Add | Op::Less | Op::Dot | Op::Concat => {
            let other = rows.row_reverse()?;
            match op {
                Op::Add => Call::new(move || rows.add(&other)),
                Op::Less => Call::new(move || rows.less(&other)),
                Op::Dot => Call::new(move || rows.row_dot(&other)),
                _ => Call::new(move || RaggedDeviceArray::row_concat(device, &[rows, &other])),
            }
            .also_reading(value_bytes)
        }
        Op::Broadcast => {
            let shifts = DeviceVector::from_slice(
                device,
                &tabulate(rows.rows(), |row| cast::<_, T>(reference::shift(row)))?,
            )?;
            Call::new(move || rows.sub(shifts.per_row())).also_reading(rows.rows() * size_of::<T>())
        }
        Op::Filter => {
            let mask = hashed(rows.offsets(), 2)?.cast::<u8>()?;
            Call::new(move || rows.filter(&mask)).also_reading(elements)
        }
        Op::Take => {
            let positions = rows.row_positions()?.cast::<u32>()?;
            Call::new(move || rows.row_take(&positions)).also_reading(4 * elements)
        }
        Op::Gather => {
            let (values, indices) = (rows.flatten()?, numbered(rows.offsets())?.cast::<u32>()?);
            Call::new(move || values.gather(&indices)).also_reading(4 * elements)
        }
        Op::GroupBy => {
            let keys = hashed(rows.offsets(), rows.rows())?.cast::<u32>()?;
            Call::new(move || rows.group_by(&keys, rows.rows())).also_reading(4 * elements)
        }
        _ => unreachable!("{op} does not run in every type"),
    })
}

pub fn of_floats<'a, T: Float>(op: Op, rows: &'a RaggedRef<T>) -> Result<Call<'a>> {
    Ok(match op {
        Op::Exp => Call::new(|| rows.exp()),
        Op::Tanh => Call::new(|| rows.tanh()),
        Op::LogSumExp => Call::new(|| rows.row_log_sum_exp()),
        Op::Softmax => Call::new(|| rows.row_softmax()),
        Op::Standardize => Call::new(|| rows.row_standardize()),
        _ => return of_numbers(op, rows),
    })
}

/// The data's values in another type. Integers are scaled, so that they differ.
pub fn converted<T: Number>(rows: &RaggedRef<f32>) -> Result<RaggedDeviceArray<T>> {
    let (offset, scale) = reference::conversion(T::DTYPE);
    rows.add(offset)?.mul(scale)?.cast()
}
