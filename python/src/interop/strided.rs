//! Dense arrays of any number of axes, as DLPack and the CUDA array interface describe them.

use std::any::Any;
use std::iter::zip;

use serrate::{AnyArray, Device, DeviceVector, RawParts, ValueType, VectorView};

use crate::array::{as_words, typed_like};
use crate::error::{Result, type_error, value_error};
use crate::offsets::uniform;

pub struct Strided {
    pub value_type: ValueType,
    pub address: u64,
    pub shape: Vec<usize>,
    /// In values, not bytes.
    pub strides: Vec<i64>,
}

impl Strided {
    /// The strides of values that lie row after row.
    pub fn compact_strides(shape: &[usize]) -> Vec<i64> {
        let within = |axis| {
            shape[axis + 1..].iter().fold(1i64, |all, &size| all.saturating_mul(size as i64))
        };
        (0..shape.len()).map(within).collect()
    }

    /// Lends an array's memory, unless some of its rows differ in length.
    pub fn lent_from(array: &AnyArray) -> Option<Self> {
        let mut shape = vec![array.rows()];
        for level in array.levels() {
            (level.rows().checked_mul(level.longest())? == level.elements()).then_some(())?;
            shape.push(level.longest());
        }
        let RawParts { address, width, pitch_bytes, dtype, .. } = array.lend();
        let pitch = (pitch_bytes / dtype.bytes()) as i64;
        let mut strides: Vec<_> =
            Self::compact_strides(&shape).iter().map(|it| it * pitch).collect();
        shape.extend(width);
        strides.extend(width.map(|_| 1));
        Some(Self { value_type: array.value_type(), address, shape, strides })
    }

    /// The last axis becomes pitched rows, and any between it and the first ragged levels. The memory is
    /// shared if it lies as ours can, and otherwise copied. Booleans are always copied.
    ///
    /// # Safety
    /// As for [`AnyArray::from_raw_parts`], for all the memory from the least address to the greatest.
    pub unsafe fn into_array(
        self,
        device: &Device,
        owner: impl Any + Send + Sync,
    ) -> Result<AnyArray> {
        let (outer, width) = match self.shape.split_last() {
            None => {
                return Err(type_error(
                    "an array needs at least one axis, and this is a single number",
                ));
            }
            Some((_, [])) => (&self.shape[..], None),
            Some((&width, outer)) => (outer, Some(width)),
        };
        let (rows, dtype) = (product(outer)?, self.value_type.dtype());
        // SAFETY: the caller's promise, and each use below names only memory that it covers.
        let share = |address, rows, width, pitch: usize| unsafe {
            let pitch_bytes = pitch.checked_mul(dtype.bytes()).ok_or(serrate::Error::TooLarge)?;
            AnyArray::from_raw_parts(
                device,
                RawParts { dtype, address, rows, width, pitch_bytes },
                owner,
            )
        };
        let mut array = match self.pitch(outer.len()) {
            Some(pitch) => share(self.address, rows, width, pitch)?,
            None => {
                let (before, len) = self.reach().ok_or(serrate::Error::TooLarge)?;
                let start =
                    self.address.wrapping_sub((before as u64).wrapping_mul(dtype.bytes() as u64));
                let values = self.gathered(&share(start, len, None, 1)?, before)?;
                width.map_or(Ok(values.clone()), |width| values.reshaped(rows, width))?
            }
        };
        for axis in (1..outer.len()).rev() {
            array = array.nested_in(&[uniform(device, product(&outer[..axis])?, outer[axis])?])?;
        }
        // To its owner any byte but 0 is true, and our sums and sorts count on 1. Checking would wait.
        Ok(array.cast(self.value_type)?)
    }

    /// The one distance between the items of the outer axes, if what lies within those has no gaps.
    fn pitch(&self, outer_axes: usize) -> Option<usize> {
        let width = self.shape.get(outer_axes).copied();
        if self.shape.contains(&0) {
            return Some(width.unwrap_or(1));
        }
        // The stride of an axis of one means nothing.
        let mut axes =
            zip(&self.shape, &self.strides).take(outer_axes).filter(|(size, _)| **size > 1);
        let Some((&size, &pitch)) = axes.next_back() else {
            return width
                .filter(|&width| width == 1 || self.strides[outer_axes] == 1)
                .or(width.is_none().then_some(1));
        };
        let next = |expected: i64, (&size, &stride): (&usize, &i64)| {
            (stride == expected).then(|| stride.saturating_mul(size as i64))
        };
        axes.try_rfold(pitch.saturating_mul(size as i64), next)?;
        let suits = match width {
            None => pitch == 1,
            Some(width) => pitch >= width as i64 && (width == 1 || self.strides[outer_axes] == 1),
        };
        suits.then_some(pitch as usize)
    }

    /// How many values lie before the first one, and how many from the least address to the greatest.
    fn reach(&self) -> Option<(i64, usize)> {
        let (mut before, mut len) = (0i64, 1i64);
        for (&size, &stride) in zip(&self.shape, &self.strides) {
            let distance = stride.checked_mul(size as i64 - 1)?;
            len = len.checked_add(distance.checked_abs()?)?;
            before -= distance.min(0);
        }
        Some((before, len as usize))
    }

    /// Its values in order, from all of the memory that they reach.
    fn gathered(&self, memory: &AnyArray, before: i64) -> Result<AnyArray> {
        let (device, count) = (memory.device(), product(&self.shape)?);
        let mut places = DeviceVector::full(device, count, before)?;
        let numbers = DeviceVector::arange(device, 0..count as i64)?;
        for (axis, within) in Self::compact_strides(&self.shape).into_iter().enumerate() {
            let positions = numbers.div(within)?.rem(self.shape[axis] as i64)?;
            places.add_in_place(&positions.mul(self.strides[axis])?)?;
        }
        let words = as_words(memory)?;
        with_word!(words.dtype(), W => typed_like(words.view::<VectorView<W>>()?.gather(&places)?, memory))
    }
}

fn product(sizes: &[usize]) -> Result<usize> {
    let product =
        sizes.iter().try_fold(1isize, |all, &size| all.checked_mul(size.try_into().ok()?));
    product.map(|it| it as usize).ok_or_else(|| value_error("the shape is larger than any memory"))
}
