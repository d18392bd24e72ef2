//! Whether to pad, worked out from the row lengths alone.

use std::fmt;

use crate::array::padded_width;
use crate::device::tuning::TILE;
use crate::error::checked_size;
use crate::{Device, Lengths, Offsets, Pitch, Result};

/// What `cuMemAllocPitch` rounds a row up to on an H100.
pub(super) const DRIVER_PITCH_BYTES: usize = 512;

/// Whether some rows are best kept ragged or pitched on a GPU, and the memory that each would take.
///
/// Row operations run at the speed of memory, so padding pays only if it saves more than it adds:
/// when every row has one length, and the padding takes no more room than the offsets would. Nothing
/// is timed. It prints as one line, with the reason.
///
/// ```
/// use serrate::{Pitch, layouts::Advice};
///
/// let uneven = Advice::from_lengths(&[3, 0, 900, 12], size_of::<f32>())?;
/// assert_eq!(uneven.pitch(), None);
/// assert!(uneven.ragged_bytes() < uneven.pitched_bytes(Pitch::Tight));
///
/// let even = Advice::from_lengths(&[64; 1000], size_of::<f32>())?;
/// assert_eq!(even.pitch(), Some(Pitch::Tight));
/// # Ok::<(), serrate::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Advice {
    rows: usize,
    elements: usize,
    longest: usize,
    element_bytes: usize,
}

#[derive(Clone, Copy)]
enum Reason {
    NoValues,
    Uneven,
    PaddingOutweighsOffsets,
    Even,
}

impl Advice {
    /// For the rows of an array that exists, on any device. It does not wait.
    ///
    /// ```
    /// # use serrate::{*, layouts::Advice};
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0f64; 99], vec![]])?;
    /// assert_eq!(Advice::new(rows.offsets(), size_of::<f64>())?.pitch(), None);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) if the values would fit no memory.
    pub fn new(offsets: &Offsets, element_bytes: usize) -> Result<Self> {
        let (rows, elements, longest) = (offsets.rows(), offsets.elements(), offsets.longest());
        checked_size(elements, element_bytes)?;
        Ok(Self { rows, elements, longest, element_bytes })
    }

    /// For rows with these lengths, which are on the host.
    ///
    /// # Errors
    /// Those of [`Offsets::from_lengths`] and of [`new`](Self::new).
    pub fn from_lengths(lengths: &(impl Lengths + ?Sized), element_bytes: usize) -> Result<Self> {
        Self::new(&Offsets::from_lengths(&Device::cpu(), lengths)?, element_bytes)
    }

    /// The pitch to pad to, or `None` to stay ragged.
    pub fn pitch(&self) -> Option<Pitch> {
        matches!(self.reason(), Reason::Even).then_some(Pitch::Tight)
    }

    /// What a ragged array takes: its values, offsets and work plan. The row-pointer table, which
    /// is made only if it is used, adds 8 bytes a row.
    pub fn ragged_bytes(&self) -> usize {
        let tiles = self.elements.div_ceil(TILE).max(1);
        let plan = (tiles + 1) * size_of::<[u64; 3]>() + self.rows * size_of::<u16>();
        self.value_bytes() + (self.rows + 1) * size_of::<u64>() + plan
    }

    /// What a rectangle as wide as the longest row takes, or `usize::MAX` if that is more.
    /// [`Pitch::Driver`] is taken to be an H100's.
    pub fn pitched_bytes(&self, pitch: Pitch) -> usize {
        let multiple = match pitch {
            Pitch::Driver => DRIVER_PITCH_BYTES,
            Pitch::Tight => 1,
        };
        let bytes = || {
            let row_bytes = padded_width(self.longest).ok()?.checked_mul(self.element_bytes)?;
            row_bytes.checked_next_multiple_of(multiple)?.checked_mul(self.rows)
        };
        bytes().unwrap_or(usize::MAX)
    }

    /// The part of [`pitched_bytes`](Self::pitched_bytes) that holds no values.
    pub fn padding_bytes(&self, pitch: Pitch) -> usize {
        self.pitched_bytes(pitch) - self.value_bytes()
    }

    fn value_bytes(&self) -> usize {
        self.elements * self.element_bytes
    }

    fn reason(&self) -> Reason {
        if self.value_bytes() == 0 {
            Reason::NoValues
        } else if self.rows.checked_mul(self.longest) != Some(self.elements) {
            Reason::Uneven
        } else if self.pitched_bytes(Pitch::Tight) > self.ragged_bytes() {
            Reason::PaddingOutweighsOffsets
        } else {
            Reason::Even
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.longest;
        let growth = self.pitched_bytes(Pitch::Tight) as f64 / self.ragged_bytes() as f64;
        match self.reason() {
            Reason::NoValues => write!(f, "ragged, since there are no values to pad"),
            Reason::Uneven => write!(
                f,
                "ragged, since the rows differ in length: padded, they would take {growth:.2}× \
                 the memory and still need their lengths"
            ),
            Reason::PaddingOutweighsOffsets => write!(
                f,
                "ragged, since padding rows of {width} to a multiple of 16 would take {growth:.2}× \
                 the memory"
            ),
            Reason::Even => write!(
                f,
                "pitched with the tight pitch, since rows that are all {width} long need no \
                 offsets, and take {growth:.2}× the memory of ragged ones"
            ),
        }
    }
}
