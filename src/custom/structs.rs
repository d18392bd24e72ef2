//! Arrays of structs whose fields point into pools.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, ptr};

use super::argument::{LaunchDevice, sealed::Argument};
use super::field::has_field;
use super::grow::restart::sealed::Restore;
use super::handle::{RawFlat, Writable};
use crate::device::Address;
use crate::error::expect_count;
use crate::{
    Device, DevicePtr, DeviceVector, Element, Error, Lengths, PitchedView, RaggedDeviceArray,
    RaggedRef, Result, VectorRef,
};

/// Structs on a device, with the pools that their [`DevicePtr`] fields point into. It owns both, so
/// no pointer can outlive its pool. A kernel takes it as a `serrate::Flat<S>`.
///
/// A closure names a field, as `|series| &series.input` does.
///
/// ```
/// # use serrate::{custom::*, *};
/// #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
/// #[bytemuck(crate = "serrate::bytemuck")]
/// #[repr(C)]
/// struct Series {
///     input: DevicePtr<f32>,
///     output: DevicePtr<f32>,
///     size: u64,
/// }
///
/// let device = Device::best()?;
/// let mut all = StructArray::from_slice(&device, &[2, 1].map(|size| Series { size, ..Series::default() }))?;
/// all.point(|series| &series.input, RaggedDeviceArray::from_rows(&device, [vec![1.0, 2.0], vec![3.0]])?)?;
/// all.allocate(|series| &series.output, &[2, 1])?;
/// assert_eq!(all.pool(|series| &series.output)?.to_rows()?, [vec![0.0, 0.0], vec![0.0]]);
/// # Ok::<(), Error>(())
/// ```
pub struct StructArray<S> {
    structs: DeviceVector<S>,
    /// The pools, by the offset of their field.
    pools: BTreeMap<usize, Box<dyn Pool>>,
    /// Replaced whenever a pool is, so that `restore` can tell whether the saved pointers still
    /// hold.
    generation: Arc<()>,
}

/// A `RaggedDeviceArray` of any type.
trait Pool: Any + Send + Sync {
    fn copy(&self) -> Result<Box<dyn Pool>>;
    /// Takes the values of a copy of itself.
    fn refill(&mut self, copy: &dyn Pool) -> Result<()>;
    /// Where each row starts, as a column.
    fn pointers(&self) -> Result<PitchedView<'_, Address>>;
}

impl<T: Element> Pool for RaggedDeviceArray<T> {
    fn copy(&self) -> Result<Box<dyn Pool>> {
        Ok(Box::new(self.to_array()?))
    }

    fn refill(&mut self, copy: &dyn Pool) -> Result<()> {
        self.assign((copy as &dyn Any).downcast_ref::<Self>().expect("a copy has the same type"))
    }

    fn pointers(&self) -> Result<PitchedView<'_, Address>> {
        // SAFETY: they are the pointers of the table, which lives as long as `self` and never changes.
        Ok(unsafe { self.lend(self.row_table()?.field::<Address>(0).placement().clone()) })
    }
}

impl<S: Element> StructArray<S> {
    /// Uploads structs, with their pointers as they are: most often null. Waits.
    pub fn from_slice(device: &Device, structs: &[S]) -> Result<Self> {
        DeviceVector::from_slice(device, structs).map(Self::from)
    }

    /// Points a field of struct `i` at row `i` of `pool`, and keeps the pool. Any that the field had
    /// before is freed.
    ///
    /// # Errors
    /// [`Error::RowCount`] unless there is a row for each struct, [`Error::NotAField`] or
    /// [`Error::DeviceMismatch`].
    pub fn point<T: Element>(
        &mut self,
        field: impl FnOnce(&S) -> &DevicePtr<T>,
        pool: RaggedDeviceArray<T>,
    ) -> Result<()> {
        let offset = offset_of(field)?;
        self.structs.device().expect_same(pool.device())?;
        expect_count!(RowCount, self.structs.len(), pool.rows())?;
        self.attach(offset, Box::new(pool))
    }

    /// Points a field of struct `i` at `lengths[i]` new zeros. Waits, unless given
    /// [`Offsets`](crate::Offsets).
    ///
    /// # Errors
    /// Those of [`point`](Self::point) and of [`RaggedDeviceArray::zeros`].
    pub fn allocate<T: Element>(
        &mut self,
        field: impl FnOnce(&S) -> &DevicePtr<T>,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<()> {
        self.point(field, RaggedDeviceArray::zeros(self.structs.device(), lengths)?)
    }

    /// What a field was pointed at, with a row for each struct: to download, or to compute with.
    ///
    /// # Errors
    /// [`Error::NoPool`] or [`Error::NotAField`].
    pub fn pool<T: Element>(
        &self,
        field: impl FnOnce(&S) -> &DevicePtr<T>,
    ) -> Result<&RaggedDeviceArray<T>> {
        let offset = offset_of(field)?;
        let pool = self.pools.get(&offset).map(|pool| &**pool as &dyn Any);
        pool.and_then(<dyn Any>::downcast_ref).ok_or(Error::NoPool { offset })
    }

    /// As [`pool`](Self::pool), for writing.
    pub fn pool_mut<T: Element>(
        &mut self,
        field: impl FnOnce(&S) -> &DevicePtr<T>,
    ) -> Result<&mut RaggedRef<T>> {
        let offset = offset_of(field)?;
        let pool = self.pools.get_mut(&offset).map(|pool| &mut **pool as &mut dyn Any);
        let pool = pool.and_then(<dyn Any>::downcast_mut::<RaggedDeviceArray<T>>);
        Ok(pool.ok_or(Error::NoPool { offset })?)
    }

    /// The structs themselves.
    pub fn structs(&self) -> &VectorRef<S> {
        &self.structs
    }

    fn attach(&mut self, offset: usize, pool: Box<dyn Pool>) -> Result<()> {
        self.structs.field_mut(offset).assign(&pool.pointers()?)?;
        self.pools.insert(offset, pool);
        self.generation = Arc::default();
        Ok(())
    }
}

/// Takes structs that are on the device already.
impl<S> From<DeviceVector<S>> for StructArray<S> {
    fn from(structs: DeviceVector<S>) -> Self {
        Self { structs, pools: BTreeMap::new(), generation: Arc::default() }
    }
}

fn offset_of<S: Element, T>(field: impl FnOnce(&S) -> &DevicePtr<T>) -> Result<usize> {
    let sample = S::zeroed();
    let offset = ptr::from_ref(field(&sample)).addr().wrapping_sub(ptr::from_ref(&sample).addr());
    has_field::<S, DevicePtr<T>>(offset).then_some(offset).ok_or(Error::NotAField)
}

impl<S: Element> Argument for &StructArray<S> {
    type Raw = RawFlat;

    fn name() -> &'static str {
        <&VectorRef<S>>::name()
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<RawFlat> {
        Argument::raw(&self.structs(), device)
    }
}

impl<S: Element> Argument for &mut StructArray<S> {
    type Raw = Writable<RawFlat>;

    fn name() -> &'static str {
        <&mut VectorRef<S>>::name()
    }

    fn raw(&self, device: &mut LaunchDevice) -> Result<Self::Raw> {
        Argument::raw(&self.structs(), device).map(Writable::new)
    }
}

impl<S: Element> Restore for StructArray<S> {
    type Saved = Self;

    fn save(&self) -> Result<Self> {
        let pools = self.pools.iter().map(|(&offset, pool)| Ok((offset, pool.copy()?)));
        let (structs, generation) = (self.structs.to_array()?, self.generation.clone());
        Ok(Self { structs, pools: pools.collect::<Result<_>>()?, generation })
    }

    /// The pools stay where they are, and so every pointer into them holds, unless the attempt
    /// replaced one. The saved pointers then lead nowhere, and each field starts again at its row.
    fn restore(&mut self, saved: &Self) -> Result<()> {
        if Arc::ptr_eq(&self.generation, &saved.generation) {
            self.structs.assign(&saved.structs)?;
            let mut pairs = self.pools.values_mut().zip(saved.pools.values());
            return pairs.try_for_each(|(pool, copy)| pool.refill(&**copy));
        }
        let mut rebuilt = Self::from(saved.structs.to_array()?);
        saved.pools.iter().try_for_each(|(&offset, pool)| rebuilt.attach(offset, pool.copy()?))?;
        *self = rebuilt;
        Ok(())
    }
}

impl<S: Element> fmt::Debug for StructArray<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("StructArray");
        out.field("structs", &self.structs).field("pools", &self.pools.len()).finish()
    }
}
