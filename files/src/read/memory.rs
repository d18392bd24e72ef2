//! Growing vectors, with an error where `Vec` itself would abort.

use anyhow::Result;

use super::contain;
use crate::ErrorKind;

#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if more <= items.capacity() - items.len() { Ok(()) } else { grow(items, more) }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let capacity = items.len().saturating_add(more).max(2 * items.capacity());
    contain::expect_room(capacity, size_of::<T>())?;
    Ok(items.try_reserve(more).map_err(|_| ErrorKind::OutOfMemory)?)
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        reserve(items, 1)?;
    }
    items.push(item);
    Ok(())
}

/// Appends values, in a type that holds them all.
pub fn extend<T: Copy, U: From<T>>(items: &mut Vec<U>, more: &[T]) -> Result<()> {
    reserve(items, more.len())?;
    items.extend(more.iter().map(|&item| U::from(item)));
    Ok(())
}

/// The offsets of rows that are equally long.
pub fn even_offsets(rows: usize, width: usize) -> Result<Vec<usize>> {
    let mut offsets = Vec::new();
    reserve(&mut offsets, rows.saturating_add(1))?;
    offsets.extend((0..=rows).map(|row| row * width));
    Ok(offsets)
}

pub fn zeros<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    items.resize(len, T::default());
    Ok(items)
}
