//! Running a kernel again, with more room, until nothing is refused.

use self::sealed::{Borrows, Reborrow};
use crate::{ArrayRef, DeviceArray, Element, Layout, Result, ViewMut};

/// What [`grow_until_it_fits`] looks after: `&mut` of a container, an array, a view or a
/// [`StructArray`](crate::custom::StructArray), or a tuple of up to 8 of those.
pub trait Restartable: Borrows {}

impl<B: Borrows> Restartable for B {}

/// Runs `attempt` until no container in `written` refuses anything, and gives its last result.
///
/// After an attempt that runs out of room, the containers that did so grow to at least what was asked
/// of them, and all of `written` goes back to what it held before this call. So list everything that
/// the kernel writes, and use it through the closure's argument. It keeps a copy of all that
/// meanwhile, and waits.
///
/// An attempt may launch several kernels. Growing moves an arena, so pointers into it from before this
/// call go stale; indices do not.
///
/// ```
/// # use serrate::{custom::*, *};
/// let mut rows = GrowableRows::uniform(&Device::cpu(), 1, 2)?;
/// grow_until_it_fits(&mut rows, |rows| {
///     let stacks = rows.on_cpu()?;
///     (0..5).try_for_each(|n| stacks.push(0, n).map(drop))
/// })?;
/// assert_eq!(rows.freeze()?.to_vec()?, [0, 1, 2, 3, 4]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// [`Refused`](crate::Error::Refused) if something was refused before this call. That of `attempt`,
/// unless room ran out too, or [`OutOfMemory`](crate::Error::OutOfMemory); all of `written` then
/// holds what it did before.
pub fn grow_until_it_fits<W: Restartable, R>(
    mut written: W,
    mut attempt: impl for<'a> FnMut(<W as Reborrow<'a>>::Reborrowed) -> Result<R>,
) -> Result<R> {
    let saved = written.save()?;
    let failure = loop {
        let outcome = attempt(written.reborrow());
        let restarted = match (written.grow_if_short(), outcome) {
            (Ok(false), Ok(result)) => return Ok(result),
            (Ok(true), _) => written.restore(&saved),
            (Ok(false), Err(error)) | (Err(error), _) => Err(error),
        };
        if let Err(error) = restarted {
            break error;
        }
    };
    written.revert(saved).and(Err(failure))
}

pub mod sealed {
    use crate::Result;

    /// One thing that a kernel writes.
    pub trait Restore {
        type Saved;

        fn save(&self) -> Result<Self::Saved>;
        fn restore(&mut self, saved: &Self::Saved) -> Result<()>;

        /// As `restore`, but it allocates nothing, since it may follow a failed allocation.
        fn revert(&mut self, saved: Self::Saved) -> Result<()> {
            self.restore(&saved)
        }

        fn ran_out(&self) -> Result<bool> {
            Ok(false)
        }

        /// Makes more room. The contents are lost until they are restored.
        fn grow(&mut self) -> Result<()> {
            Ok(())
        }
    }

    /// The second parameter lets `'a` range over only those lifetimes that `Self` outlives.
    pub trait Reborrow<'a, Outlives = &'a Self> {
        type Reborrowed;

        fn reborrow(&'a mut self) -> Self::Reborrowed;
    }

    pub trait Borrows: for<'a> Reborrow<'a> {
        type Saved;

        fn save(&self) -> Result<Self::Saved>;
        fn restore(&mut self, saved: &Self::Saved) -> Result<()>;
        fn revert(&mut self, saved: Self::Saved) -> Result<()>;
        /// Grows whatever ran out of room, and says whether anything did.
        fn grow_if_short(&mut self) -> Result<bool>;
    }
}

impl<'a, R: ?Sized> Reborrow<'a> for &mut R {
    type Reborrowed = &'a mut R;

    fn reborrow(&'a mut self) -> &'a mut R {
        self
    }
}

impl<R: sealed::Restore + ?Sized> Borrows for &mut R {
    type Saved = R::Saved;

    fn save(&self) -> Result<R::Saved> {
        R::save(self)
    }

    fn restore(&mut self, saved: &R::Saved) -> Result<()> {
        R::restore(self, saved)
    }

    fn revert(&mut self, saved: R::Saved) -> Result<()> {
        R::revert(self, saved)
    }

    fn grow_if_short(&mut self) -> Result<bool> {
        if self.ran_out()? { self.grow().map(|()| true) } else { Ok(false) }
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<'a, $($member: Reborrow<'a>),*> Reborrow<'a> for ($($member,)*) {
            type Reborrowed = ($($member::Reborrowed,)*);

            fn reborrow(&'a mut self) -> Self::Reborrowed {
                ($(self.$index.reborrow(),)*)
            }
        }

        impl<$($member: Borrows),*> Borrows for ($($member,)*) {
            type Saved = ($($member::Saved,)*);

            fn save(&self) -> Result<Self::Saved> {
                Ok(($(self.$index.save()?,)*))
            }

            fn restore(&mut self, saved: &Self::Saved) -> Result<()> {
                Ok(())$(.and(self.$index.restore(&saved.$index)))*
            }

            fn revert(&mut self, saved: Self::Saved) -> Result<()> {
                Ok(())$(.and(self.$index.revert(saved.$index)))*
            }

            fn grow_if_short(&mut self) -> Result<bool> {
                Ok([$(self.$index.grow_if_short()?),*].contains(&true))
            }
        }
    )*};
}
tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

macro_rules! arrays {
    ($($array:ty),*) => {$(
        impl<T: Element, L: Layout> sealed::Restore for $array {
            type Saved = DeviceArray<T, L>;

            fn save(&self) -> Result<Self::Saved> {
                self.to_array()
            }

            fn restore(&mut self, saved: &Self::Saved) -> Result<()> {
                self.assign(saved)
            }
        }
    )*};
}
arrays!(ArrayRef<T, L>, DeviceArray<T, L>, ViewMut<'_, T, L>);
