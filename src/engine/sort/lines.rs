//! Spreads the sorting of consecutive lines of keys over threads.

use crate::engine::{for_each_mut, pool};
use crate::error::Result;
use crate::kernels::sort::{Part, Sorter};
use crate::simd::keys::Key;
use std::mem;

/// A line shorter than this is sorted by one thread, and no part is split for sharing below it.
const SHARED_LEN: usize = 1 << 13;
/// Work is cut into at least this many parts for each thread, so that they finish together.
const PARTS_PER_THREAD: usize = 6;

/// A rough time for one thread to pass over `count` keys.
pub(super) fn pass_nanos<K>(count: usize) -> usize {
    count * size_of::<K>() / 16
}

/// A rough time for one thread to sort `count` keys.
pub(super) fn sort_nanos<K>(count: usize) -> usize {
    count * size_of::<K>()
}

/// Sorts each line of `len` keys.
pub(super) fn sort<K: Key>(keys: &mut [K], len: usize) -> Result {
    let (sorter, nanos) = (Sorter::new(), sort_nanos::<K>(keys.len()));
    let threads = pool::threads_for(nanos);
    if threads > 1 && len > SHARED_LEN && keys.len() / len < PARTS_PER_THREAD * threads {
        return sort_shared(&sorter, keys, len, threads);
    }
    for_each_mut(keys, len, nanos, |_, lines| {
        lines.chunks_exact_mut(len).for_each(|line| sorter.sort(Part::new(line)));
        Ok(())
    })
}

/// Splits a few long lines, level by level, until there are parts enough to go round.
fn sort_shared<K: Key>(sorter: &Sorter<K>, keys: &mut [K], len: usize, threads: usize) -> Result {
    let (total, longest) = (keys.len(), SHARED_LEN.max(keys.len() / (PARTS_PER_THREAD * threads)));
    let (mut parts, mut short): (Vec<_>, _) = (keys.chunks_exact_mut(len).map(Part::new).collect(), Vec::new());
    loop {
        short.extend(parts.extract_if(.., |part| !part.splits_above(longest)));
        if parts.is_empty() {
            break;
        }
        // Threads work on one part together while there are too few to take one each.
        let (teamed, nanos) = if parts.len() < threads { (threads, 0) } else { (1, pass_nanos::<K>(total)) };
        let mut halves: Vec<_> = parts.into_iter().map(|part| [part, Part::default()]).collect();
        for_each_mut(&mut halves, 1, nanos, |_, pairs| {
            for pair in pairs {
                *pair = sorter.split(mem::take(&mut pair[0]), |keys, pivot| partition(sorter, keys, pivot, teamed));
            }
            Ok(())
        })?;
        parts = halves.into_flattened();
    }
    for_each_mut(&mut short, 1, sort_nanos::<K>(total), |_, parts| {
        parts.iter_mut().for_each(|part| sorter.sort(mem::take(part)));
        Ok(())
    })
}

/// Partitions in `count` chunks side by side, and then swaps the keys that are on the wrong side of the whole.
fn partition<K: Key>(sorter: &Sorter<K>, keys: &mut [K], pivot: K, count: usize) -> usize {
    const CANNOT_FAIL: &str = "moving keys cannot fail";

    let (chunk_len, nanos) = (keys.len().div_ceil(count), pass_nanos::<K>(keys.len()));
    let mut chunks: Vec<_> = keys.chunks_mut(chunk_len).map(|chunk| (chunk, 0)).collect();
    for_each_mut(&mut chunks, 1, nanos, |_, chunks| {
        chunks.iter_mut().for_each(|(chunk, below)| *below = sorter.partition(chunk, pivot));
        Ok(())
    })
    .expect(CANNOT_FAIL);

    let boundary: usize = chunks.iter().map(|&(_, below)| below).sum();
    let (mut too_early, mut too_late) = (Vec::new(), Vec::new());
    for (index, (chunk, below)) in chunks.into_iter().enumerate() {
        let own_boundary = boundary.saturating_sub(index * chunk_len).min(chunk.len());
        match own_boundary > below {
            true => too_early.push(&mut chunk[below..own_boundary]),
            false => too_late.push(&mut chunk[own_boundary..below]),
        }
    }
    let mut swaps = Vec::new();
    while let (Some(early), Some(late)) = (too_early.pop(), too_late.pop()) {
        let len = early.len().min(late.len()).min(SHARED_LEN);
        let ((early, early_rest), (late, late_rest)) = (early.split_at_mut(len), late.split_at_mut(len));
        swaps.push((early, late));
        too_early.extend((!early_rest.is_empty()).then_some(early_rest));
        too_late.extend((!late_rest.is_empty()).then_some(late_rest));
    }
    for_each_mut(&mut swaps, 1, nanos / 2, |_, swaps| {
        swaps.iter_mut().for_each(|(early, late)| early.swap_with_slice(late));
        Ok(())
    })
    .expect(CANNOT_FAIL);
    boundary
}
