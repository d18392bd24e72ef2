//! The scope that lets a copy borrow host memory after its call has returned.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use super::cuda::Marker;
use super::{Device, Transfer};
use crate::{Error, Result};

/// Runs `work`, and then waits for the copies that it started with
/// [`upload_async`](crate::ArrayRef::upload_async) and
/// [`download_async`](crate::ArrayRef::download_async), on any devices. It does not wait for
/// operations queued after them.
///
/// It also waits if `work` fails or panics, and there is no guard to forget.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let input = PinnedArray::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
/// let mut output = PinnedArray::zeros(&device, 3)?;
/// let mut values = DeviceVector::zeros(&device, 3)?;
/// copy_scope(|scope| {
///     values.upload_async(scope, &input)?;
///     values.row_cumsum()?.download_async(scope, &mut output)
///     // The host is free until the scope ends.
/// })?;
/// assert_eq!(*output, [1.0, 3.0, 6.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// Until then, nothing else can use a copy's destination on the host:
///
/// ```compile_fail,E0502
/// # use serrate::*;
/// let (values, mut output) = (DeviceVector::full(&Device::cpu(), 1, 7)?, [0]);
/// copy_scope(|scope| {
///     values.download_async(scope, &mut output)?;
///     Ok::<_, Error>(output.to_vec())
/// })?;
/// # Ok::<(), Error>(())
/// ```
///
/// Nor can its source be freed:
///
/// ```compile_fail,E0597
/// # use serrate::*;
/// let mut values = DeviceVector::full(&Device::cpu(), 1, 7)?;
/// copy_scope(|scope| {
///     let input = vec![8];
///     values.upload_async(scope, &input)
/// })?;
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// That of `work`, or [`Error::Driver`] if a copy or the work before it failed.
pub fn copy_scope<'host, R, E: From<Error>>(
    work: impl FnOnce(&CopyScope<'host>) -> Result<R, E>,
) -> Result<R, E> {
    let scope = CopyScope { last_copies: RefCell::default(), host: PhantomData };
    let result = work(&scope)?;
    scope.wait()?;
    Ok(result)
}

/// The copies of one [`copy_scope`]. They borrow host memory for `'host`, which outlasts it.
pub struct CopyScope<'host> {
    /// The end of the last copy on each stream.
    last_copies: RefCell<Vec<(Device, Marker)>>,
    /// Invariant, so that no shorter borrow can pass for `'host`.
    host: PhantomData<fn(&'host ()) -> &'host ()>,
}

impl CopyScope<'_> {
    /// # Safety
    /// As for [`Device::transfer`], and on the host for all of `'host`.
    pub(crate) unsafe fn start(&self, device: &Device, transfer: Transfer) -> Result<()> {
        // SAFETY: the caller's promise. Either the scope waits for the marker, or this call waits.
        let queued = unsafe { device.queue_transfer(transfer) };
        let Some(gpu) = device.gpu() else { return queued };
        let marker = queued.and_then(|()| gpu.mark()).inspect_err(|_| drop(gpu.synchronize()))?;
        let mut last_copies = self.last_copies.borrow_mut();
        last_copies.retain(|(other, _)| other != device);
        last_copies.push((device.clone(), marker));
        Ok(())
    }

    /// Waits for every stream, whichever of them fail.
    fn wait(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (_, marker) in self.last_copies.take() {
            outcome = outcome.and(marker.wait());
        }
        outcome
    }
}

impl Drop for CopyScope<'_> {
    fn drop(&mut self) {
        // Copies are left only if the work failed, and that failure is the one to report.
        let _ = self.wait();
    }
}

impl fmt::Debug for CopyScope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CopyScope").finish_non_exhaustive()
    }
}
