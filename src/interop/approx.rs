//! `==` and the `approx` comparisons.
//!
//! Two arrays compare equal if their rows have the same lengths and their elements do, on whichever
//! devices they are. Both are downloaded, and one that cannot be is equal to nothing.

use std::iter::zip;
use std::ops::Deref;

use approx::{AbsDiffEq, RelativeEq, UlpsEq};

use crate::rows::Shape;
use crate::{ArrayRef, DeviceArray, Element, Layout, Result, View, ViewMut};

fn all_pairs<T: Element, L: Layout>(
    a: &ArrayRef<T, L>,
    b: &ArrayRef<T, L>,
    agree: impl Fn(&T, &T) -> bool,
) -> bool {
    let sizes = |shape: &Shape| (shape.rows(), shape.elements(), shape.longest());
    let compare = || -> Result<bool> {
        if let (Shape::Ragged(a), Shape::Ragged(b)) = (a.shape(), b.shape())
            && !a.is(b)
            && a.to_vec()? != b.to_vec()?
        {
            return Ok(false);
        }
        Ok(zip(&a.to_vec()?, &b.to_vec()?).all(|(a, b)| agree(a, b)))
    };
    sizes(a.shape()) == sizes(b.shape()) && compare().unwrap_or(false)
}

macro_rules! comparisons {
    ($([$($generic:tt)*] $left:ty, $right:ty;)*) => {$(
        /// Downloads both, and so waits. They may be on different devices.
        impl<T: Element + PartialEq, L: Layout, $($generic)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                all_pairs(self, other, T::eq)
            }
        }

        impl<T: Element + AbsDiffEq<Epsilon: Copy>, L: Layout, $($generic)*> AbsDiffEq<$right> for $left {
            type Epsilon = T::Epsilon;

            fn default_epsilon() -> T::Epsilon {
                T::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &$right, epsilon: T::Epsilon) -> bool {
                all_pairs(self, other, |a, b| a.abs_diff_eq(b, epsilon))
            }
        }

        impl<T: Element + RelativeEq<Epsilon: Copy>, L: Layout, $($generic)*> RelativeEq<$right> for $left {
            fn default_max_relative() -> T::Epsilon {
                T::default_max_relative()
            }

            fn relative_eq(&self, other: &$right, epsilon: T::Epsilon, max_relative: T::Epsilon) -> bool {
                all_pairs(self, other, |a, b| a.relative_eq(b, epsilon, max_relative))
            }
        }

        impl<T: Element + UlpsEq<Epsilon: Copy>, L: Layout, $($generic)*> UlpsEq<$right> for $left {
            fn default_max_ulps() -> u32 {
                T::default_max_ulps()
            }

            fn ulps_eq(&self, other: &$right, epsilon: T::Epsilon, max_ulps: u32) -> bool {
                all_pairs(self, other, |a, b| a.ulps_eq(b, epsilon, max_ulps))
            }
        }
    )*};
}

comparisons! {
    [] ArrayRef<T, L>, Self;
    [Other: Deref<Target = ArrayRef<T, L>>] DeviceArray<T, L>, Other;
    [Other: Deref<Target = ArrayRef<T, L>>] View<'_, T, L>, Other;
    [Other: Deref<Target = ArrayRef<T, L>>] ViewMut<'_, T, L>, Other;
}
