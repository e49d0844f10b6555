//! Reductions along any axes.
//!
//! Outputs are taken in groups, and a group's elements in tiles, called leaves. The leaves' states merge
//! in a binary tree that depends on shapes and strides alone. Threads take whole groups or whole
//! subtrees, so the bits do not depend on how many there are, and sums are pairwise along every axis.

mod geometry;
mod tree;

use super::copy::isolating;
use super::pool::{self, Shared};
use crate::array::{Axes, Scratch, ScratchArray, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::fold::Fold;
use crate::kernels::{Kernel, Params};
use geometry::Geometry;
use tree::Tree;

const SMALL_STATE_BYTES: usize = 1024;

/// `finish(fold(terms(inputs)))`.
#[derive(Clone, Copy)]
pub struct Reduction {
    /// Maps up to three inputs to what is folded. Several results are folded separately.
    pub terms: Option<(Kernel, Params)>,
    pub fold: Fold,
    /// Maps the planes of the final states to the results. Without it, they are the first planes.
    pub finish: Option<(Kernel, Params)>,
}

impl Reduction {
    fn terms_count(&self) -> usize {
        self.terms.as_ref().map_or(1, |(kernel, _)| kernel.outputs.into())
    }

    fn planes(&self) -> usize {
        self.terms_count() * self.fold.planes()
    }
}

/// Those of the axes that step over long runs, if they are worth reducing first, into a small temporary.
fn outer_axes(input: &View, axes: Axes) -> Option<Axes> {
    const LONG_RUN: usize = 128;
    const MOST_PARTIALS: usize = 1 << 17;
    let outer = axes.iter().filter(|&axis| input.strides()[axis].unsigned_abs() >= LONG_RUN);
    // No axes parse as all of them, which is turned down below.
    let outer = Axes::parse(outer.map(|axis| axis as i64), input.rank()).ok()?;
    let len = outer.len_in(input.dims());
    (len >= 4 && len < axes.len_in(input.dims()) && input.len() / len <= MOST_PARTIALS).then_some(outer)
}

/// Reduces non-empty `inputs` of one shape. The outputs have that shape with `axes` at length 1, and one dtype and layout.
pub fn reduce(reduction: &Reduction, inputs: &[&View], axes: Axes, outputs: &[&ViewMut]) -> Result {
    let (dims, output, Reduction { terms, fold, finish }) = (inputs[0].dims(), outputs[0], reduction);
    assert!(
        finish
            .as_ref()
            .map_or(outputs.len() <= reduction.planes(), |(finish, _)| outputs.len() == usize::from(finish.outputs))
            && outputs[1..].iter().all(|other| other.dtype == output.dtype && other.matches(output))
    );
    assert!(
        !inputs[0].is_empty()
            && inputs.len() <= geometry::INPUTS
            && inputs.iter().all(|input| input.has_dims(dims))
            && output.has_dims(&axes.collapse(dims))
    );
    assert!(terms.as_ref().map_or(inputs.len() == fold.inputs, |(terms, _)| inputs.len() == usize::from(terms.inputs)
        && fold.inputs == 1
        && terms.output.size() == fold.input.size()));
    assert!(
        finish
            .as_ref()
            .is_none_or(|(finish, _)| (finish.input, finish.inputs.into()) == (fold.state(), reduction.planes()))
    );

    let at_risk = |input: &View| outputs.iter().any(|output| overlap::may_overlap(input, output.as_input()));
    if inputs.iter().any(|input| at_risk(input)) {
        return isolating(inputs, at_risk, |inputs| reduce(reduction, inputs, axes, outputs));
    }

    // SAFETY: groups have outputs of their own, and no output overlaps an input.
    let geometry = unsafe { Shared::new(Geometry::new(reduction, inputs, axes, outputs)) };
    if fold.regroups
        && terms.is_none()
        && geometry.has_tiny_leaves()
        && let Some(outer) = outer_axes(inputs[0], axes)
    {
        let mut partial = ScratchArray::new(fold.state(), &outer.collapse(dims))?;
        reduce(&Reduction { finish: None, ..*reduction }, inputs, outer, &[&partial.view_mut()])?;
        return reduce(reduction, &[&partial.view()], axes, outputs);
    }
    let (groups, leaves, threads) = (geometry.groups(), geometry.leaves(), pool::threads_for(geometry.nanos));
    if threads == 1 || leaves == 1 || groups >= 4 * threads {
        return pool::for_each(groups, geometry.nanos, |groups| {
            let mut tree = Tree::new(&geometry)?;
            for group in groups {
                tree.fold_leaves(group, 0..leaves);
                tree.finish(group);
            }
            Ok(())
        });
    }

    // Too few groups to go round: threads fold subtrees, whose states are then the leaves of the top.
    // One thread merges those, so large ones are fewer.
    let bytes = geometry.state_bytes();
    let tasks = threads * if bytes > SMALL_STATE_BYTES { 4 } else { 16 };
    let span = leaves.div_ceil(tasks.div_ceil(groups)).next_power_of_two();
    let subtrees = leaves.div_ceil(span);
    // SAFETY: each subtree has a state of its own.
    let states = unsafe { Shared::new(Scratch::new(groups * subtrees * bytes)?) };
    let state = |index: usize| states.start().wrapping_add(index * bytes);
    pool::for_each(groups * subtrees, geometry.nanos, |tasks| {
        let mut tree = Tree::new(&geometry)?;
        for task in tasks {
            let first = task % subtrees * span;
            tree.fold_leaves(task / subtrees, first..leaves.min(first + span));
            // SAFETY: both hold one group's states.
            unsafe { state(task).copy_from_nonoverlapping(tree.root(), bytes) };
        }
        Ok(())
    })?;
    let mut tree = Tree::new(&geometry)?;
    for group in 0..groups {
        // SAFETY: as above.
        tree.fold(0..subtrees, 0, &mut |_, subtree, to| unsafe {
            to.copy_from_nonoverlapping(state(group * subtrees + subtree), bytes)
        });
        tree.finish(group);
    }
    Ok(())
}
