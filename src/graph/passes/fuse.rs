//! Groups consecutive elementwise steps, so that they can take each block in turn while it is in the cache.

use crate::graph::specialise::{Step, Steps};
use crate::ops::custom::Nature;
use std::ops::Range;

/// Elements that a chain takes at a time. Smaller arrays stay in the cache anyway.
pub const BLOCK_LEN: usize = 16 << 10;

/// Ranges of the steps. One of two or more is a chain.
pub fn fuse(Steps { list, buffers }: &Steps) -> Vec<Range<usize>> {
    let is_long_map =
        |step: &Step| step.op.nature == Nature::Elementwise && buffers[step.buffers.start].len() > BLOCK_LEN;
    let continues = |first: &Step, next: &Step| {
        // A view of an earlier link's result would read other blocks of it.
        let reads_in_step = next.inputs.iter().all(|input| {
            input.buffer().is_none_or(|buffer| buffer < first.buffers.start || input.is_whole(&buffers[buffer]))
        });
        is_long_map(first)
            && is_long_map(next)
            && reads_in_step
            && buffers[next.buffers.start].matches(&buffers[first.buffers.start])
    };
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (number, step) in list.iter().enumerate() {
        match groups.last_mut() {
            Some(group) if continues(&list[group.start], step) => group.end += 1,
            _ => groups.push(number..number + 1),
        }
    }
    groups
}
