//! Working memory of one's own, and threads over it.

use super::pool::{self, Shared};
use crate::array::try_vec;
use crate::error::Result;
use std::slice;

/// `len` copies of `item`.
pub fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>> {
    let mut items = try_vec(len)?;
    items.resize(len, item);
    Ok(items)
}

/// The items, or the first error among them.
pub fn collected<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut list = try_vec(items.len())?;
    for item in items {
        list.push(item?);
    }
    Ok(list)
}

/// Calls `body` on disjoint runs of whole units of `items`, each with the position at which it starts.
pub fn for_each_mut<T: Send>(
    items: &mut [T],
    unit: usize,
    nanos: usize,
    body: impl Fn(usize, &mut [T]) -> Result + Sync,
) -> Result {
    // SAFETY: each range of units has items of its own.
    let start = unsafe { Shared::new(items.as_mut_ptr()) };
    pool::for_each(items.len() / unit, nanos, |units| {
        let first = units.start * unit;
        // SAFETY: as above.
        body(first, unsafe { slice::from_raw_parts_mut(start.add(first), units.len() * unit) })
    })
}
