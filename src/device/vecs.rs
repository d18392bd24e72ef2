//! Vectors on the host that give an error where the standard ones would abort.

use super::{Element, out_of_host_memory};
use crate::Result;
use crate::error::checked_size;

/// Zeros.
pub fn host_vec<T: Element>(len: usize) -> Result<Vec<T>> {
    let bytes = checked_size(len, size_of::<T>())?;
    bytemuck::try_zeroed_vec(len).map_err(|()| out_of_host_memory(bytes))
}

fn host_reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    items.try_reserve(more).map_err(|_| out_of_host_memory(bytes))
}

/// As `extend`. An iterator's size is only a hint, which may be wrong either way.
pub fn host_extend<T>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> Result<()> {
    let mut more = more.into_iter();
    while let Some(next) = more.next() {
        host_reserve(items, more.size_hint().0.saturating_add(1))?;
        items.push(next);
        let room = items.capacity() - items.len();
        items.extend(more.by_ref().take(room));
        if items.len() < items.capacity() {
            break;
        }
    }
    Ok(())
}

/// As `collect`, up to the first error.
pub fn host_collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    host_reserve(&mut collected, items.len())?;
    for item in items {
        collected.push(item?);
    }
    Ok(collected)
}
