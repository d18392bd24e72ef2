//! Uploading Arrow's lists.

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, FixedSizeListArray, GenericListArray, GenericListViewArray, OffsetSizeTrait,
};

use super::{ArrowElement, ArrowRows, Nulls};
use crate::array::common_length;
use crate::{Device, PitchedDeviceArray, RaggedDeviceArray, Result};

/// An Arrow array that may hold lists: a list, a list view, a large one of either, a fixed-size list,
/// or any of them as a `dyn Array` or an [`ArrayRef`](arrow_array::ArrayRef).
///
/// ```
/// # use serrate::arrow_60::{*, arrow_array::{ArrayRef, ListArray, types::UInt8Type}};
/// let list = ListArray::from_iter_primitive::<UInt8Type, _, _>([Some([Some(4)])]);
/// let column: ArrayRef = std::sync::Arc::new(list);
/// assert_eq!(ArrowRows::<u8>::new(&column, Nulls::Error)?.values(), [4]);
/// # Ok::<(), serrate::Error>(())
/// ```
pub trait ArrowSource: sealed::ArrowSource {}

impl<A: sealed::ArrowSource + ?Sized> ArrowSource for A {}

mod sealed {
    pub trait ArrowSource {
        fn array(&self) -> &dyn arrow_array::Array;
    }
}

macro_rules! sources {
    ($($array:ty $(where $offset:ident)?),*) => {$(
        impl$(<$offset: OffsetSizeTrait>)? sealed::ArrowSource for $array {
            fn array(&self) -> &dyn Array {
                self
            }
        }
    )*};
}
sources!(GenericListArray<O> where O, GenericListViewArray<O> where O, FixedSizeListArray);
sources!(dyn Array + '_, arrow_array::ArrayRef);

impl<T: ArrowElement> RaggedDeviceArray<T> {
    /// Uploads any kind of Arrow list, whole or sliced. Waits.
    ///
    /// ```
    /// # use serrate::{*, arrow_60::{Nulls, arrow_array::{ListArray, types::Int32Type}}};
    /// let rows = [Some(vec![Some(1)]), Some(vec![Some(2), None, Some(3)]), None];
    /// let list = ListArray::from_iter_primitive::<Int32Type, _, _>(rows).slice(1, 2);
    /// let kept = RaggedDeviceArray::<i32>::from_arrow(&Device::best()?, &list, Nulls::Drop)?;
    /// assert_eq!(kept.to_rows()?, [vec![2, 3], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`ArrowRows::new`].
    pub fn from_arrow(
        device: &Device,
        list: &(impl ArrowSource + ?Sized),
        nulls: Nulls,
    ) -> Result<Self> {
        ArrowRows::new(list, nulls)?.to_device(device)
    }
}

impl<T: ArrowElement> PitchedDeviceArray<T> {
    /// Uploads a fixed-size list, or any list whose rows are equally long, into a rectangle with the
    /// driver's pitch. A rectangle cannot drop a null, so each is an error. Waits.
    ///
    /// ```
    /// # use serrate::{*, arrow_60::arrow_array::{FixedSizeListArray, types::Float32Type}};
    /// let rows = [Some([Some(0.5), Some(2.0)]); 3];
    /// let list = FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(rows, 2);
    /// let vectors = PitchedDeviceArray::<f32>::from_arrow(&Device::best()?, &list)?;
    /// assert_eq!((vectors.rows(), vectors.width()), (3, 2));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`ArrowRows::new`], or [`RowLength`](crate::Error::RowLength) for a row unlike the first.
    pub fn from_arrow(device: &Device, list: &(impl ArrowSource + ?Sized)) -> Result<Self> {
        let rows = ArrowRows::new(list, Nulls::Error)?;
        let width = match list.array().as_fixed_size_list_opt() {
            Some(fixed) => fixed.value_length() as usize,
            None => common_length(rows.offsets())?,
        };
        Self::from_slice(device, rows.values(), rows.rows(), width)
    }
}
