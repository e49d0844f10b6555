//! Gives each buffer a home. Buffers that are not needed at the same time share memory.

use super::Group;
use crate::error::Result;
use crate::graph::steps::Steps;
use crate::graph::value::{Value, byte_len};
use std::ops::Range;

const ALIGNMENT: usize = 64;
/// Ranges that are watched for their release. Each new one is compared with all of them.
const MOST_TAKEN: usize = 1 << 10;

#[derive(Clone, Copy)]
pub enum Home {
    /// One of the run's outputs.
    Output(usize),
    /// At this offset in the run's arena.
    Arena(usize),
    /// It never leaves its chain, so there is only ever a tile of it.
    Chain,
}

pub struct Placement {
    pub homes: Vec<Home>,
    pub arena_bytes: usize,
}

/// Hands out the lowest range of bytes that is free.
#[derive(Default)]
struct Space {
    /// By rising offset, each with the last time at which it is needed.
    taken: Vec<(Range<usize>, usize)>,
    /// The bytes below this are never handed out again.
    floor: usize,
    peak: usize,
}

impl Space {
    fn take(&mut self, bytes: usize, from: usize, until: usize) -> Result<usize> {
        self.taken.retain(|&(_, last)| last >= from);
        if self.taken.len() == MOST_TAKEN {
            self.floor = self.taken.remove(0).0.end;
        }
        let (bytes, mut start) = (bytes.next_multiple_of(ALIGNMENT), self.floor);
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
pub fn place(Steps { list, buffers }: &Steps, groups: &[Group], results: &[Value]) -> Result<Placement> {
    // The last group that touches each buffer.
    let mut last_use = vec![0; buffers.len()];
    for (time, group) in groups.iter().enumerate() {
        for step in &list[group.steps()] {
            step.inputs
                .iter()
                .filter_map(Value::buffer)
                .chain(step.buffers.clone())
                .for_each(|buffer| last_use[buffer] = time);
        }
    }

    let mut homes = vec![Home::Arena(0); buffers.len()];
    for (output, buffer) in results.iter().filter_map(Value::buffer).enumerate() {
        homes[buffer] = Home::Output(output);
    }
    let mut arena = Space::default();
    for (time, Group { head, links }) in groups.iter().enumerate() {
        let last_result = links.clone().last().map(|link| list[link].buffers.start);
        for number in links.clone().chain(*head) {
            for buffer in list[number].buffers.clone() {
                let (ty, last_time) = (&buffers[buffer], last_use[buffer]);
                homes[buffer] = match (homes[buffer], last_result.filter(|_| last_time == time)) {
                    (output @ Home::Output(_), _) => output,
                    (_, Some(_)) if links.contains(&number) => Home::Chain,
                    // The last link writes a block only when all have read it.
                    (_, Some(last)) if buffers[last].dtype == ty.dtype => homes[last],
                    _ => Home::Arena(arena.take(byte_len(ty), time, last_time)?),
                };
            }
        }
    }
    Ok(Placement { homes, arena_bytes: arena.peak })
}
