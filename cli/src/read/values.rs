//! The element types that a file can be read as.

use anyhow::{Context, Result};

use super::memory;
use super::number::Element;

macro_rules! values {
    (($dollar:tt) $($type:ident $variant:ident $class:ident $bits:literal,)*) => {
        /// The type of a file's values.
        #[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
        pub enum Dtype { $($variant,)* }

        /// The values of all rows, end to end.
        #[derive(Debug, PartialEq)]
        pub enum Values { $($variant(Vec<$type>),)* }

        impl Values {
            pub fn empty(dtype: Dtype) -> Self {
                match dtype { $(Dtype::$variant => Self::$variant(Vec::new()),)* }
            }

            pub fn dtype(&self) -> Dtype {
                match self { $(Self::$variant(_) => Dtype::$variant,)* }
            }
        }

        /// Evaluates the body with the name bound to the vector inside, whatever its type.
        macro_rules! with_vec {
            ($dollar values:expr, $dollar vec:ident => $dollar body:expr) => {
                match $dollar values {
                    $(crate::read::Values::$variant($dollar vec) => $dollar body,)*
                }
            };
        }
        pub(crate) use with_vec;
    };
}
serrate::for_each_dtype!(primitive: values ($));

impl Values {
    /// The same numbers as `dtype`, if one is asked for. `place` says where the n-th value stands.
    pub(super) fn into_dtype(
        self,
        dtype: Option<Dtype>,
        place: &dyn Fn(usize) -> String,
    ) -> Result<Self> {
        let Some(dtype) = dtype.filter(|&dtype| dtype != self.dtype()) else { return Ok(self) };
        let mut converted = Self::empty(dtype);
        with_vec!(&self, from => with_vec!(&mut converted, to => convert(from, to, place)))?;
        Ok(converted)
    }
}

fn convert<T: Element, U: Element>(
    from: &[T],
    to: &mut Vec<U>,
    place: &dyn Fn(usize) -> String,
) -> Result<()> {
    memory::reserve(to, from.len())?;
    for (index, &value) in from.iter().enumerate() {
        let misfit = || format!("{}: {value:?} does not fit {}", place(index), U::DTYPE);
        to.push(U::from_number(value).with_context(misfit)?);
    }
    Ok(())
}
