//! Gives each buffer a home. Buffers that are not needed at the same time share memory.

use super::BLOCK_LEN;
use crate::error::Result;
use crate::graph::specialise::Steps;
use crate::graph::value::{Value, byte_len};
use std::ops::Range;

const ALIGNMENT: usize = 64;

#[derive(Clone, Copy)]
pub enum Home {
    /// One of the run's outputs.
    Output(usize),
    /// At this offset in the run's arena.
    Arena(usize),
    /// It never leaves its chain, so there is only ever a block of it: at this offset in a thread's scratch.
    Scratch(usize),
}

pub struct Placement {
    pub homes: Vec<Home>,
    pub arena_bytes: usize,
    pub scratch_bytes: usize,
}

/// Hands out the lowest range of bytes that is free.
#[derive(Default)]
struct Space {
    /// By rising offset, each with the last time at which it is needed.
    taken: Vec<(Range<usize>, usize)>,
    peak: usize,
}

impl Space {
    fn take(&mut self, bytes: usize, from: usize, until: usize) -> Result<usize> {
        self.taken.retain(|&(_, last)| last >= from);
        let (bytes, mut start) = (bytes.next_multiple_of(ALIGNMENT), 0);
        let before = self.taken.iter().take_while(|(range, _)| {
            let is_too_narrow = range.start - start < bytes;
            start = if is_too_narrow { range.end } else { start };
            is_too_narrow
        });
        let place = before.count();
        ensure!(start + bytes <= 1 << 60, "the intermediate arrays need over 2^60 bytes");
        self.taken.insert(place, (start..start + bytes, until));
        self.peak = self.peak.max(start + bytes);
        Ok(start)
    }
}

/// Each of the results must fill a buffer of its own.
pub fn place(Steps { list, buffers }: &Steps, groups: &[Range<usize>], results: &[Value]) -> Result<Placement> {
    // The last group and the last step that touch each buffer.
    let mut last_use = vec![(0, 0); buffers.len()];
    for (group, steps) in groups.iter().enumerate() {
        for (number, step) in steps.clone().zip(&list[steps.clone()]) {
            let touched = step.inputs.iter().filter_map(Value::buffer).chain(step.buffers.clone());
            touched.for_each(|buffer| last_use[buffer] = (group, number));
        }
    }

    let mut homes = vec![Home::Arena(0); buffers.len()];
    results
        .iter()
        .filter_map(Value::buffer)
        .enumerate()
        .for_each(|(output, buffer)| homes[buffer] = Home::Output(output));
    let (mut arena, mut scratch) = (Space::default(), Space::default());
    for (group, steps) in groups.iter().enumerate() {
        for (number, buffer) in
            steps.clone().flat_map(|number| list[number].buffers.clone().map(move |each| (number, each)))
        {
            let (ty, (last_group, last_step)) = (&buffers[buffer], last_use[buffer]);
            homes[buffer] = match homes[buffer] {
                output @ Home::Output(_) => output,
                _ if steps.len() > 1 && last_group == group => {
                    Home::Scratch(scratch.take(BLOCK_LEN * ty.dtype.size(), number, last_step)?)
                }
                _ => Home::Arena(arena.take(byte_len(ty), group, last_group)?),
            };
        }
    }
    Ok(Placement { homes, arena_bytes: arena.peak, scratch_bytes: scratch.peak })
}
