//! Capturing a pipeline once, and replaying it for the cost of one launch.

use std::convert::Infallible;
use std::fmt;

use self::sealed::{Lend, Placement};
use crate::device::Replay;
use crate::rows::Rows;
use crate::{
    CheckedIndices, Device, Element, Index, Inner, Layout, Nested, Number, Result, SparseMatrix,
    TransposedPattern, View, ViewMut,
};

/// Operations that do not wait, captured as a CUDA graph. On small arrays, launching takes longer
/// than computing, and a replay launches them all at once.
///
/// A graph borrows its arrays. It reads the values that they hold at each replay, and leaves its
/// results in the writable ones. It keeps the memory of every intermediate result until it is dropped.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let mut scores = RaggedDeviceArray::<f32>::zeros(&device, &[2, 4])?;
/// let mut best = DeviceVector::zeros(&device, 2)?;
/// let arrays = (scores.view_mut(), best.view_mut());
/// let mut graph = Graph::capture(&device, arrays, |(scores, mut best)| {
///     best.assign(&scores.mul(2.0)?.row_max()?)
/// })?;
///
/// graph.arrays().0.upload(&[1.0, 2.0, 6.0, 5.0, 4.0, 3.0])?;
/// graph.replay()?;
/// assert_eq!(graph.arrays().1.to_vec()?, [4.0, 12.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// Its arrays cannot be freed under it:
///
/// ```compile_fail,E0505
/// # use serrate::*;
/// let mut counts = DeviceVector::<u32>::zeros(&Device::cpu(), 2)?;
/// let mut graph = Graph::capture(&Device::cpu(), counts.view_mut(), |mut c| c.add_in_place(1))?;
/// drop(counts);
/// graph.replay()?;
/// # Ok::<(), Error>(())
/// ```
///
/// Nor can the work borrow any others, which a replay would know nothing of:
///
/// ```compile_fail,E0373
/// # use serrate::*;
/// let mut counts = DeviceVector::<u32>::zeros(&Device::cpu(), 2)?;
/// let steps = counts.add(1)?;
/// Graph::capture(&Device::cpu(), counts.view_mut(), |mut c| c.add_in_place(&steps))?;
/// # Ok::<(), Error>(())
/// ```
pub struct Graph<A: GraphArrays> {
    device: Device,
    /// `None` on the CPU, which calls the work again.
    replay: Option<Replay>,
    work: Box<Work<A>>,
    arrays: A,
}

type Work<A> = dyn for<'b> Fn(Lent<'b, A>) -> Result<()> + Send;

/// What a [`Graph`] works on: a [`View`], a [`ViewMut`], a [`Nested`] view,
/// [`CheckedIndices`], a [`SparseMatrix`], a [`TransposedPattern`], or a tuple of up to
/// eight of any of these. Safe code cannot call what is behind it:
///
/// ```compile_fail,E0133
/// fn peek(arrays: &mut impl serrate::GraphArrays) {
///     let _ = arrays.lend(&|_| Err(()));
/// }
/// ```
pub trait GraphArrays: for<'b> Lend<'b> {}

impl<A: for<'b> Lend<'b>> GraphArrays for A {}

/// The same [`GraphArrays`], borrowed again for `'b`.
pub type Lent<'b, A> = <A as Lend<'b>>::Lent;

impl<A: GraphArrays> Graph<A> {
    /// Runs `work` once on `arrays`, and records it. Does not wait.
    ///
    /// Scalars and shapes are fixed from then on. Within `work`, make any new array on the device of
    /// one that it is given: that handle does the recording, and mixes with no other.
    ///
    /// # Errors
    /// That of `work`, where any call that would wait, or that uses none of the arrays that it is
    /// given or has made, gives [`NotInGraph`](crate::Error::NotInGraph).
    /// [`OutlivesCapture`](crate::Error::OutlivesCapture) if it keeps an array or its device for later.
    /// The CPU refuses the same. After an error, the arrays hold whatever `work` had done by then.
    pub fn capture(
        device: &Device,
        mut arrays: A,
        work: impl for<'b> Fn(Lent<'b, A>) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let replay = device.record(|recorder| {
            let place = |Placement(rows): Placement| {
                device.expect_same(&rows.device)?;
                rows.for_recorder(recorder).map(Placement)
            };
            // SAFETY: the recorder is a handle of the arrays' own stream.
            let lent = unsafe { arrays.lend(&place)? };
            recorder.alone(|| work(lent))
        })?;
        Ok(Self { device: device.clone(), replay, work: Box::new(work), arrays })
    }

    /// Does the work again, on the values that the arrays now hold. Does not wait.
    pub fn replay(&mut self) -> Result<()> {
        match &mut self.replay {
            // SAFETY: `self` has borrowed the arrays ever since, and none is lent out now.
            Some(replay) => unsafe { replay.launch() },
            None => (self.work)(reborrow(&mut self.arrays)),
        }
    }

    /// The arrays, to write inputs to and read results from.
    pub fn arrays(&mut self) -> Lent<'_, A> {
        reborrow(&mut self.arrays)
    }
}

fn reborrow<A: GraphArrays>(arrays: &mut A) -> Lent<'_, A> {
    // SAFETY: each placement stays as it is.
    let Ok(lent) = unsafe { arrays.lend(&Ok::<_, Infallible>) };
    lent
}

impl<A: GraphArrays> fmt::Debug for Graph<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("device", &self.device).finish_non_exhaustive()
    }
}

mod sealed {
    pub struct Placement(pub(super) crate::rows::Rows);

    /// `Outlives` limits `'b` to the lifetimes that `Self` outlives, which a bound cannot.
    pub trait Lend<'b, Outlives = &'b Self> {
        type Lent;

        /// # Safety
        /// `place` gives the same memory, through any handle of its stream, and keeps none of it.
        unsafe fn lend<E>(
            &'b mut self,
            place: &impl Fn(Placement) -> Result<Placement, E>,
        ) -> Result<Self::Lent, E>;
    }
}

impl<'b, T: Element, L: Layout> Lend<'b> for View<'_, T, L> {
    type Lent = View<'b, T, L>;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self::Lent, E> {
        let Placement(rows) = place(Placement(self.placement().clone()))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { (**self).lend(rows) })
    }
}

impl<'b, T: Element, L: Layout> Lend<'b> for ViewMut<'_, T, L> {
    type Lent = ViewMut<'b, T, L>;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self::Lent, E> {
        let Placement(rows) = place(Placement(self.placement().clone()))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { self.lend_mut(rows) })
    }
}

impl<'b, T: Number, I: Number> Lend<'b> for SparseMatrix<'_, T, I> {
    type Lent = SparseMatrix<'b, T, I>;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self::Lent, E> {
        // SAFETY: the caller's promise.
        unsafe { self.placed_again(unwrapped(place)) }
    }
}

impl<'b, I: Index, L: Layout> Lend<'b> for CheckedIndices<I, L> {
    type Lent = Self;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promise.
        unsafe { self.placed_again(unwrapped(place)) }
    }
}

impl<'b> Lend<'b> for TransposedPattern {
    type Lent = Self;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promise.
        unsafe { self.placed_again(unwrapped(place)) }
    }
}

impl<'b, A: Inner + Lend<'b>> Lend<'b> for Nested<A> {
    type Lent = Nested<A::Lent>;

    unsafe fn lend<E>(
        &'b mut self,
        place: &impl Fn(Placement) -> Result<Placement, E>,
    ) -> Result<Self::Lent, E> {
        // SAFETY: the caller's promise.
        self.placed_again(unwrapped(place), |inner| unsafe { inner.lend(place) })
    }
}

fn unwrapped<E>(
    place: &impl Fn(Placement) -> Result<Placement, E>,
) -> impl Fn(&Rows) -> Result<Rows, E> {
    |rows| place(Placement(rows.clone())).map(|Placement(rows)| rows)
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'b, $first: Lend<'b>, $($rest: Lend<'b>),*> Lend<'b> for ($first, $($rest,)*) {
            type Lent = ($first::Lent, $($rest::Lent,)*);

            #[allow(non_snake_case)]
            unsafe fn lend<Failure>(
                &'b mut self,
                place: &impl Fn(Placement) -> Result<Placement, Failure>,
            ) -> Result<Self::Lent, Failure> {
                let ($first, $($rest,)*) = self;
                // SAFETY: the caller's promise.
                unsafe { Ok(($first.lend(place)?, $($rest.lend(place)?,)*)) }
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H);
