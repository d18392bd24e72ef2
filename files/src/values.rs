//! Numbers on the host, of a type that is known at run time.

use serrate::DType;

macro_rules! values {
    (($dollar:tt) $($type:ident $variant:ident $class:ident $bits:literal,)*) => {
        /// The values of all rows, end to end.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Values {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant(Vec<$type>),)*
        }

        impl Values {
            /// The types that it can hold, and that a file can be read as.
            pub const DTYPES: &[DType] = &[$(DType::$variant),*];

            /// The type that it holds.
            pub fn dtype(&self) -> DType {
                match self { $(Self::$variant(_) => DType::$variant,)* }
            }

            pub(crate) fn empty(dtype: DType) -> Self {
                match dtype {
                    $(DType::$variant => Self::$variant(Vec::new()),)*
                    _ => unreachable!("a reader checks its type against `DTYPES` first"),
                }
            }
        }

        $(impl From<Vec<$type>> for Values {
            fn from(values: Vec<$type>) -> Self {
                Self::$variant(values)
            }
        })*

        /// Evaluates the body with the name bound to the vector inside [`Values`], whatever its type.
        ///
        /// ```
        /// let values = serrate_files::Values::from(vec![2u8, 5]);
        /// assert_eq!(serrate_files::with_values!(values, items => items.len()), 2);
        /// ```
        #[macro_export]
        macro_rules! with_values {
            ($dollar values:expr, $dollar vec:ident => $dollar body:expr) => {
                match $dollar values {
                    $($crate::Values::$variant($dollar vec) => $dollar body,)*
                }
            };
        }
    };
}
serrate::for_each_dtype!(primitive: values ($));
