//! Growing vectors, with an error where `Vec` itself would abort.

use anyhow::{Context, Result};

const OUT_OF_MEMORY: &str = "there is not enough memory to read this file";

pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).ok().context(OUT_OF_MEMORY)
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        reserve(items, 1)?;
    }
    items.push(item);
    Ok(())
}

pub fn zeros<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    items.resize(len, T::default());
    Ok(items)
}
