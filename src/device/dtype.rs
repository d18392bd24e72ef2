//! The element types that have arithmetic, as values. `kernels/common/dtypes.cuh` lists them.

use std::fmt;
use std::str::FromStr;

use crate::Error;

include!(concat!(env!("OUT_DIR"), "/dtypes.rs"));

#[derive(Clone, Copy)]
enum Class {
    Half,
    Float,
    Signed,
    Unsigned,
}

macro_rules! dtypes {
    ($($type:ident $variant:ident $class:ident $bits:literal,)*) => {
        /// The type of a [`Number`](crate::Number), for code that learns it at run time.
        ///
        /// ```
        /// # use serrate::*;
        /// let dtype: DType = "u16".parse()?;
        /// assert_eq!((dtype, dtype.bytes(), dtype.is_float()), (u16::DTYPE, 2, false));
        /// # Ok::<(), Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant,)*
        }

        impl DType {
            /// Every type. The halves are here even without the `half` feature.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As Rust spells the type.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($type),)* }
            }

            /// The size of a value.
            pub const fn bytes(self) -> usize {
                match self { $(Self::$variant => $bits / 8,)* }
            }

            const fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }
        }
    };
}
for_each_dtype!(dtypes);

impl DType {
    /// Whether it is a float of any size.
    pub const fn is_float(self) -> bool {
        matches!(self.class(), Class::Half | Class::Float)
    }

    /// Whether it is a float that is only stored, and worked on as an `f32`.
    pub const fn is_half(self) -> bool {
        matches!(self.class(), Class::Half)
    }

    /// Whether it has negative values.
    pub const fn is_signed(self) -> bool {
        !matches!(self.class(), Class::Unsigned)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = || Self::ALL.iter().map(|dtype| dtype.name()).collect::<Vec<_>>().join(", ");
        let found = Self::ALL.iter().find(|dtype| dtype.name() == name);
        found.copied().ok_or_else(|| Error::NoSuchDType { name: name.into(), known: known() })
    }
}
