//! A binary file's numbers, in the type that was asked for.

use anyhow::{Context, Result};

use super::{DType, Element, Values, memory};

impl Values {
    /// The same numbers as `dtype`, if one is asked for. `place` says where the n-th value stands.
    pub(super) fn into_dtype(
        self,
        dtype: Option<DType>,
        place: &dyn Fn(usize) -> String,
    ) -> Result<Self> {
        let Some(dtype) = dtype.filter(|&dtype| dtype != self.dtype()) else { return Ok(self) };
        let mut converted = Self::empty(dtype);
        with_values!(&self, from => with_values!(&mut converted, to => convert(from, to, place)))?;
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
