//! Bringing a pipeline's results back to the host.

use std::ops::Range;

use super::reserved;
use crate::rows::Shape;
use crate::{Device, DeviceArray, Element, Layout, PinnedArray, Result};

/// What a [`Pipeline`](crate::Pipeline) computed for some rows, now on the host. The next result
/// reuses its memory, so copy what you want to keep.
///
/// ```
/// # use serrate::*;
/// let scores = (vec![3, 9, 4, 1], vec![0, 3, 4]);
/// Pipeline::new(&Device::best()?, 1 << 20).run(
///     [Ok(scores)],
///     |scores| scores.filter(&scores.greater(3)?),
///     |high| {
///         assert_eq!(high.input_rows(), 0..2);
///         assert_eq!((high.values(), high.offsets()), (&[9, 4][..], &[0, 2, 2][..]));
///         Ok(())
///     },
/// )?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BatchOutput<'a, T> {
    input_rows: Range<usize>,
    values: &'a [T],
    offsets: &'a [usize],
}

impl<'a, T> BatchOutput<'a, T> {
    /// The rows that it was computed from, counted from the start of the stream.
    pub fn input_rows(&self) -> Range<usize> {
        self.input_rows.clone()
    }

    /// The result's values, row after row and without padding.
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// The offsets that cut the values into the result's rows, from zero. A vector is one row.
    pub fn offsets(&self) -> &'a [usize] {
        self.offsets
    }
}

/// The stream that downloads results, and the memory that they arrive in.
pub struct Downloader<T> {
    stream: Device,
    values: PinnedArray<T>,
    offsets: PinnedArray<usize>,
}

/// How much of a [`Downloader`] a result fills.
pub struct Downloaded {
    input_rows: Range<usize>,
    rows: usize,
    elements: usize,
}

impl<T: Element> Downloader<T> {
    pub fn new(device: &Device) -> Result<Self> {
        let (values, offsets) = (PinnedArray::zeros(device, 0)?, PinnedArray::zeros(device, 0)?);
        Ok(Self { stream: device.new_stream()?, values, offsets })
    }

    pub fn stream(&self) -> &Device {
        &self.stream
    }

    /// Downloads a result that is on our stream, and frees it. Waits, even if it is empty.
    pub fn fetch(
        &mut self,
        input_rows: Range<usize>,
        result: DeviceArray<T, impl Layout>,
    ) -> Result<Downloaded> {
        let (rows, elements) = (result.rows(), result.elements());
        result.download(reserved(&mut self.values, &self.stream, elements)?)?;
        match *result.shape() {
            Shape::Ragged(ref offsets) => {
                offsets
                    .bounds()
                    .read_into(0, reserved(&mut self.offsets, &self.stream, rows + 1)?)?;
            }
            Shape::Uniform { width, .. } => {
                // No copy touches these, so they need no pinning.
                let offsets = reserved(&mut self.offsets, &Device::cpu(), rows.saturating_add(1))?;
                offsets.iter_mut().enumerate().for_each(|(row, offset)| *offset = row * width);
            }
        }
        drop(result);
        self.stream.synchronize()?;
        Ok(Downloaded { input_rows, rows, elements })
    }

    pub fn output(
        &self,
        Downloaded { input_rows, rows, elements }: Downloaded,
    ) -> BatchOutput<'_, T> {
        BatchOutput {
            input_rows,
            values: &self.values[..elements],
            offsets: &self.offsets[..=rows],
        }
    }
}
