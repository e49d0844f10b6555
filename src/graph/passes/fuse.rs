//! Groups consecutive elementwise steps, so that they can take each block in turn while it is in the cache. The product
//! or convolution just before them joins the group, which folds its bias and activation into it.

use crate::array::{ArrayType, Order};
use crate::error::Result;
use crate::graph::budget::FREE_WORK;
use crate::graph::steps::{Step, Steps, described};
use crate::graph::value::Value;
use crate::ops::custom::{self, Nature};
use std::ops::Range;

/// Smaller arrays stay in the cache anyway.
const SHORTEST: usize = 4 << 10;
/// A long chain would hold many blocks at once.
const MOST_LINKS: usize = 64;

/// Consecutive steps that run as one.
pub struct Group {
    /// A step of any kind.
    pub head: Option<usize>,
    /// Elementwise steps, whose results have one layout.
    pub links: Range<usize>,
}

impl Group {
    pub fn steps(&self) -> Range<usize> {
        self.head.unwrap_or(self.links.start)..self.links.end
    }
}

pub fn find_maps(Steps { list, buffers }: &mut Steps) -> Result {
    for step in
        list.iter_mut().filter(|step| step.op.nature == Nature::Plain && buffers[step.buffers.start].len() >= SHORTEST)
    {
        step.kernel = custom::block_kernel(step.op, &described(&step.inputs, FREE_WORK)?, &step.arguments);
    }
    Ok(())
}

pub fn fuse(steps: &Steps) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (number, step) in steps.list.iter().enumerate() {
        let is_map = step.kernel.is_some();
        match groups.last_mut() {
            Some(group) if is_map && can_join(steps, group, step) => group.links.end += 1,
            _ if is_map => groups.push(Group { head: None, links: number..number + 1 }),
            _ => groups.push(Group { head: Some(number), links: number + 1..number + 1 }),
        }
    }
    // One map alone is quicker as a whole.
    for group in groups.iter_mut().filter(|group| group.head.is_none() && group.links.len() == 1) {
        *group = Group { head: Some(group.links.start), links: group.links.end..group.links.end };
    }
    groups
}

fn can_join(steps: &Steps, group: &Group, next: &Step) -> bool {
    let (first, result) = (&steps.list[group.steps().start], steps.result_of(next));
    let follows = match group.links.clone().next() {
        Some(link) => result.matches(steps.result_of(&steps.list[link])) && group.links.len() < MOST_LINKS,
        None => first.op.nature == Nature::Blockwise && lie_alike(result, steps.result_of(first)),
    };
    // Any other view of a result of the group would read other blocks of it.
    let is_own = |buffer: usize| steps.list[group.steps()].iter().any(|step| step.buffers.start == buffer);
    let reads_in_step = |input: &Value| match input.buffer() {
        Some(buffer) if is_own(buffer) => input.fills(&steps.buffers[buffer]) && input.matches(result),
        _ => true,
    };
    follows && next.inputs.iter().all(reads_in_step)
}

/// Whether one is the other, or a reshape of it in c order.
fn lie_alike(a: &ArrayType, b: &ArrayType) -> bool {
    a.matches(b) || a.len() == b.len() && [a, b].iter().all(|each| each.even_stride(Order::C) == Some(1))
}
