//! An array whose type is known only at run time.

use std::ops::Range;
use std::sync::Arc;

use super::ValueType;
use super::memory::Memory;
use crate::rows::{Rows, Shape};
use crate::{
    DType, Device, DeviceArray, DeviceVector, Error, Flat, Inner, Layout, Nested, Number, Offsets,
    PitchedDeviceArray, Position, RaggedDeviceArray, RaggedView, Result, View,
};

/// A vector, or a ragged, pitched or nested array, of any [`Number`]. Clones share its memory, which
/// never changes.
///
/// To a [`Table`](crate::Table) it has an item for each row: a value, a row of values, and so on.
///
/// ```
/// # use serrate::*;
/// let any = AnyArray::from(RaggedDeviceArray::from_rows(&Device::best()?, [vec![2u8, 5], vec![]])?);
/// assert_eq!((any.dtype(), any.depth(), any.rows()), (DType::U8, 1, 2));
/// assert_eq!(any.view::<RaggedView<u8>>()?.row_sum()?.to_vec()?, [7, 0]);
/// let error = any.view::<VectorView<f32>>().unwrap_err();
/// assert_eq!(error.to_string(), "expected items of f32, found [u8]");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct AnyArray {
    /// From the outermost. The last one's elements are the items of `values`.
    pub(crate) levels: Vec<Offsets>,
    pub(crate) values: Values,
}

/// What is left of an array without its levels: a vector, or a rectangle whose items are its rows.
#[derive(Clone)]
pub(crate) struct Values {
    pub dtype: DType,
    pub is_mask: bool,
    pub is_pitched: bool,
    /// They lie within `memory`, which we never write. A vector's are packed.
    pub(super) rows: Rows,
    pub(super) memory: Arc<Memory>,
}

/// Fails for `f16` and `bf16` without the `half` feature.
pub fn expect_supported(dtype: DType) -> Result<()> {
    if cfg!(feature = "half") || !dtype.is_half() {
        return Ok(());
    }
    let expected = "a type that needs no `half` feature".into();
    Err(Error::ItemType { expected, found: dtype.to_string() })
}

impl Values {
    /// Takes a vector or a pitched array whose elements have the size of `dtype`.
    pub fn new<T: Number, L: Layout>(array: DeviceArray<T, L>, dtype: DType) -> Self {
        assert!(size_of::<T>() == dtype.bytes() && (L::FLAT || L::PADDED));
        let rows = array.placement().clone();
        let memory = Memory::new(&rows.device, array, false);
        Self { dtype, is_mask: false, is_pitched: L::PADDED, rows, memory }
    }

    /// Other values with the same type, which are a mask if these are.
    pub fn like<T: Number, L: Layout>(&self, array: DeviceArray<T, L>) -> Self {
        Self { is_mask: self.is_mask, ..Self::new(array, self.dtype) }
    }

    pub fn device(&self) -> &Device {
        &self.rows.device
    }

    pub fn items(&self) -> usize {
        if self.is_pitched { self.rows.shape.rows() } else { self.rows.shape.elements() }
    }

    pub fn width(&self) -> Option<usize> {
        self.is_pitched.then(|| self.rows.shape.longest())
    }

    /// A view of the values as any type of the same size.
    pub fn view<T: Number, L: Layout>(&self) -> View<'_, T, L> {
        assert!(
            size_of::<T>() == self.dtype.bytes()
                && if self.is_pitched { L::PADDED } else { L::FLAT }
        );
        // SAFETY: the rows suit the layout and outlive the view, and any bytes make a number.
        unsafe { View::from_rows(self.rows.clone()) }
    }

    /// A vector's values in rows that take all of them.
    pub fn in_rows<T: Number>(&self, offsets: &Offsets) -> RaggedView<'_, T> {
        assert_eq!(offsets.elements(), self.view::<T, Flat>().len());
        let rows = self.rows.rearranged(Shape::Ragged(offsets.clone()), self.rows.starts.clone());
        // SAFETY: likewise, and they lie back to back.
        unsafe { View::from_rows(rows) }
    }

    /// Some neighbouring items, in the same memory.
    pub fn part(&self, items: Range<usize>) -> Result<Self> {
        let rows = if self.is_pitched {
            self.rows.slice(items)?
        } else {
            self.rows.part_of_row(0, items)?
        };
        Ok(Self { rows, memory: self.memory.clone(), ..*self })
    }
}

impl AnyArray {
    /// The type of its values.
    pub fn dtype(&self) -> DType {
        self.values.dtype
    }

    /// The same, unless it is a mask.
    pub fn value_type(&self) -> ValueType {
        if self.is_mask() { ValueType::Mask } else { ValueType::Number(self.dtype()) }
    }

    /// How many levels of rows each item has: 0 for a vector, 1 for a ragged or pitched array, and so on.
    pub fn depth(&self) -> usize {
        self.levels.len() + usize::from(self.values.is_pitched)
    }

    /// The number of its items: its outermost rows, or a vector's values.
    pub fn rows(&self) -> usize {
        self.levels.first().map_or(self.values.items(), Offsets::rows)
    }

    /// The offsets of each ragged level, from the outermost.
    pub fn levels(&self) -> &[Offsets] {
        &self.levels
    }

    /// The width of its innermost rows, if they are pitched.
    pub fn width(&self) -> Option<usize> {
        self.values.width()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// Whether its `u8`s stand for booleans, and are written as those.
    pub fn is_mask(&self) -> bool {
        self.values.is_mask
    }

    /// Marks its `u8`s as booleans.
    ///
    /// # Errors
    /// [`Error::ItemType`] for any other type.
    pub fn into_mask(mut self) -> Result<Self> {
        if self.dtype() != DType::U8 {
            return Err(self.not_of_type(self.type_name_with("u8")));
        }
        self.values.is_mask = true;
        Ok(self)
    }

    /// The type of an item, as in `f32`, `[f32]`, `[[bool]]` or, for a row of pitched ones, `[[f32; 3]]`.
    pub fn type_name(&self) -> String {
        self.type_name_with(self.value_type().name())
    }

    fn type_name_with(&self, value: &str) -> String {
        let innermost = self.width().map_or(value.into(), |width| format!("[{value}; {width}]"));
        self.levels.iter().fold(innermost, |inner, _| format!("[{inner}]"))
    }

    pub(crate) fn not_of_type(&self, expected: String) -> Error {
        Error::ItemType { expected, found: self.type_name() }
    }
}

impl From<Values> for AnyArray {
    fn from(values: Values) -> Self {
        Self { levels: Vec::new(), values }
    }
}

/// They become `i64`s, which are -1 where a position is missing.
impl From<DeviceVector<Position>> for AnyArray {
    fn from(positions: DeviceVector<Position>) -> Self {
        DeviceVector::<i64>::from_buffer(positions.into_buffer()).into()
    }
}

/// Likewise.
impl From<PitchedDeviceArray<Position>> for AnyArray {
    fn from(positions: PitchedDeviceArray<Position>) -> Self {
        let rows = positions.placement().clone();
        let memory = Memory::new(&rows.device, positions, false);
        Values { dtype: DType::I64, is_mask: false, is_pitched: true, rows, memory }.into()
    }
}

impl<T: Number> From<DeviceVector<T>> for AnyArray {
    fn from(vector: DeviceVector<T>) -> Self {
        Values::new(vector, T::DTYPE).into()
    }
}

impl<T: Number> From<PitchedDeviceArray<T>> for AnyArray {
    fn from(rectangle: PitchedDeviceArray<T>) -> Self {
        Values::new(rectangle, T::DTYPE).into()
    }
}

impl<T: Number> From<RaggedDeviceArray<T>> for AnyArray {
    fn from(rows: RaggedDeviceArray<T>) -> Self {
        let (values, offsets) = rows.into_parts();
        Self { levels: vec![offsets], values: Values::new(values, T::DTYPE) }
    }
}

impl<A: Inner + Into<Self>> From<Nested<A>> for AnyArray {
    fn from(nested: Nested<A>) -> Self {
        let (inner, offsets) = nested.into_parts();
        let mut array: Self = inner.into();
        array.levels.insert(0, offsets);
        array
    }
}
