//! Any kind of Arrow list, as plain values and offsets on the host.

use std::ops::Range;

use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray};
use arrow_buffer::{NullBuffer, ScalarBuffer};

use super::lists::{covering, take_apart, through_structs};
use super::numbers::{dtype_of, filled, plain_bytes};
use super::{ArrowElement, ArrowSource, Nulls};
use crate::device::host_vec;
use crate::{Device, Error, RaggedDeviceArray, Result};

/// The rows of an Arrow list on the host, without nulls or gaps: row `r` is
/// `values()[offsets()[r]..offsets()[r + 1]]`.
///
/// It shares Arrow's buffer of values, unless the rows lie apart or hold nulls.
///
/// ```
/// # use serrate::{*, arrow_60::{*, arrow_array::{ListArray, types::Int32Type}}};
/// let rows = [Some(vec![Some(2), None, Some(5)]), None, Some(vec![Some(4)])];
/// let list = ListArray::from_iter_primitive::<Int32Type, _, _>(rows);
/// let rain = ArrowRows::<i32>::new(&list, Nulls::Drop)?;
/// assert_eq!((rain.values(), rain.offsets()), (&[2, 5, 4][..], &[0, 2, 2, 3][..]));
/// assert_eq!((rain.rows(), rain.null_rows(), rain.null_items()), (3, 1, 1));
/// assert_eq!(rain.to_device(&Device::best()?)?.row_sum()?.to_vec()?, [7, 0, 4]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ArrowRows<T: ArrowElement> {
    values: ScalarBuffer<T>,
    offsets: Vec<usize>,
    null_rows: usize,
    null_items: usize,
}

impl<T: ArrowElement> ArrowRows<T> {
    /// Takes the rows of a list, whole or sliced.
    ///
    /// # Errors
    /// [`Error::ListType`] unless it is a list of `T`. With [`Nulls::Error`], [`Error::NullRow`] or
    /// [`Error::NullItem`], whose row counts from the start of the slice.
    pub fn new(list: &(impl ArrowSource + ?Sized), nulls: Nulls) -> Result<Self> {
        let list = list.array();
        Self::read(list, &[], list.nulls(), nulls, 0)
    }

    /// `route` leads through the structs that the list holds, `valid_rows` stands for the list's own
    /// nulls, and errors call its first row `first_row`.
    pub(super) fn read(
        list: &dyn Array,
        route: &[usize],
        valid_rows: Option<&NullBuffer>,
        nulls: Nulls,
        first_row: usize,
    ) -> Result<Self> {
        let wrong_type = |found: String| Error::ListType {
            expected: T::Primitive::DATA_TYPE.to_string(),
            found,
        };
        let (items, span_of) =
            take_apart(list).ok_or_else(|| wrong_type(list.data_type().to_string()))?;
        let mut offsets: Vec<usize> = host_vec(list.len().saturating_add(1))?;
        let reach = covering((0..list.len()).map(&span_of));
        let items = items.slice(reach.start, reach.len());
        let span_of = |row| match span_of(row) {
            span if span.is_empty() => 0..0,
            span => span.start - reach.start..span.end - reach.start,
        };
        let (field, mut valid, _) = through_structs(&items, route);
        let dtype = dtype_of(field.data_type())
            .filter(|&dtype| Some(dtype) == dtype_of(&T::Primitive::DATA_TYPE));
        let dtype = dtype.ok_or_else(|| match route {
            [] => wrong_type(list.data_type().to_string()),
            _ => wrong_type(format!("a list of {}", field.data_type())),
        })?;
        let mut values = plain_bytes(field, dtype)?;
        if let Nulls::Fill(fill) = nulls
            && let Some(valid) = valid.take().filter(|valid| valid.null_count() > 0)
        {
            values = filled(values, &valid, dtype, fill)?;
        }
        let items = &PrimitiveArray::<T::Primitive>::new(values.into(), valid);
        let span_of =
            |row| valid_rows.is_none_or(|valid| valid.is_valid(row)).then(|| span_of(row));

        let kept_items = KeptItems::<T>::new(items);
        let (mut null_rows, mut null_items) = (0, 0);
        // Where the values so far lie among the kept items, for as long as they are contiguous.
        let mut contiguous = Some(0..0);
        for index in 0..list.len() {
            let row = first_row + index;
            let span = match span_of(index) {
                Some(span) => span,
                None if nulls == Nulls::Error => return Err(Error::NullRow { row }),
                None => {
                    null_rows += 1;
                    0..0
                }
            };
            let kept = kept_items.within(&span);
            let dropped = span.len() - kept.len();
            if dropped > 0 && nulls == Nulls::Error {
                let position = span.take_while(|&item| items.is_valid(item)).count();
                return Err(Error::NullItem { row, position });
            }
            null_items += dropped;
            let Some(end) = offsets[index].checked_add(kept.len()) else {
                return Err(Error::TooLarge);
            };
            offsets[index + 1] = end;
            contiguous = contiguous.and_then(|so_far| join(so_far, kept));
        }

        let pool = kept_items.values()?;
        let values = if let Some(contiguous) = contiguous {
            pool.slice(contiguous.start, contiguous.len())
        } else {
            let mut values = host_vec(offsets[list.len()])?;
            for (row, ends) in offsets.windows(2).enumerate() {
                if let Some(span) = span_of(row) {
                    values[ends[0]..ends[1]].copy_from_slice(&pool[kept_items.within(&span)]);
                }
            }
            values.into()
        };
        Ok(Self { values, offsets, null_rows, null_items })
    }

    /// All values, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The row boundaries, which start at zero.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The number of rows, with those that were null.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// How many rows were null, and are now empty.
    pub fn null_rows(&self) -> usize {
        self.null_rows
    }

    /// How many null items the other rows have lost.
    pub fn null_items(&self) -> usize {
        self.null_items
    }

    /// The values and the offsets, with no copy.
    ///
    /// ```
    /// # use serrate::arrow_60::{*, arrow_array::{ListArray, types::UInt8Type}};
    /// let list = ListArray::from_iter_primitive::<UInt8Type, _, _>([Some([Some(4), Some(7)])]);
    /// let (values, offsets) = ArrowRows::<u8>::new(&list, Nulls::Error)?.into_parts();
    /// assert_eq!((values.as_ref(), offsets), (&[4, 7][..], vec![0, 2]));
    /// # Ok::<(), serrate::Error>(())
    /// ```
    pub fn into_parts(self) -> (ScalarBuffer<T>, Vec<usize>) {
        (self.values, self.offsets)
    }

    /// Uploads the rows. Waits.
    pub fn to_device(&self, device: &Device) -> Result<RaggedDeviceArray<T>> {
        RaggedDeviceArray::from_offsets(device, &self.values, &self.offsets)
    }
}

/// The items that are not null. Views may overlap, so a row must find its own without a search.
struct KeptItems<'a, T: ArrowElement> {
    items: &'a PrimitiveArray<T::Primitive>,
    /// For each 64 items: how many earlier items are kept, and a bit for each of these that is.
    /// Empty if all are kept.
    words: Vec<(usize, u64)>,
}

impl<'a, T: ArrowElement> KeptItems<'a, T> {
    fn new(items: &'a PrimitiveArray<T::Primitive>) -> Self {
        let (mut words, mut before) = (Vec::new(), 0);
        if let Some(valid) = items.nulls().filter(|valid| valid.null_count() > 0) {
            for bits in valid.inner().bit_chunks().iter_padded() {
                words.push((before, bits));
                before += bits.count_ones() as usize;
            }
        }
        Self { items, words }
    }

    /// Where the kept items of a row's span lie in `values`.
    fn within(&self, span: &Range<usize>) -> Range<usize> {
        if span.is_empty() {
            return 0..0;
        }
        if self.words.is_empty() {
            return span.clone();
        }
        let kept_before = |index: usize| {
            let (before, bits) = self.words[index / 64];
            before + (bits & !(u64::MAX << (index % 64))).count_ones() as usize
        };
        kept_before(span.start)..kept_before(span.end)
    }

    fn values(&self) -> Result<ScalarBuffer<T>> {
        if self.words.is_empty() {
            return Ok(self.items.values().clone());
        }
        let mut values = host_vec(self.within(&(0..self.items.len())).len())?;
        let kept = (0..self.items.len()).filter(|&item| self.items.is_valid(item));
        values.iter_mut().zip(kept).for_each(|(slot, item)| *slot = self.items.value(item));
        Ok(values.into())
    }
}

/// Both ranges as one, if nothing lies between them.
fn join(first: Range<usize>, second: Range<usize>) -> Option<Range<usize>> {
    match (first.is_empty(), second.is_empty()) {
        (_, true) => Some(first),
        (true, _) => Some(second),
        _ => (first.end == second.start).then_some(first.start..second.end),
    }
}
