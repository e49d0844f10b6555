//! One thread's walk over a group's leaves, with a stack of states.

use super::geometry::{Geometry, Group, INPUTS};
use crate::engine::port::{Blocks, Stage, dense};
use crate::error::Result;
use crate::kernels::fold::Job;
use crate::kernels::{MAX_INPUTS, MAX_OUTPUTS, Params, Rows, Tile};
use std::ops::Range;

/// After the spare block: one for each input, and then one for each term.
const FIRST_TERM_BLOCK: usize = 1 + INPUTS;

pub struct Tree<'a> {
    geometry: &'a Geometry<'a>,
    blocks: Blocks,
    stages: [Stage; INPUTS],
    stack: *mut u8,
}

impl<'a> Tree<'a> {
    #[inline]
    pub fn new(geometry: &'a Geometry<'a>) -> Result<Self> {
        let count = FIRST_TERM_BLOCK + geometry.reduction.terms_count().max(geometry.outputs.len());
        let depth = geometry.leaves().next_power_of_two().ilog2() as usize + 1;
        let blocks = Blocks::new(count, geometry.block_bytes, depth * geometry.state_bytes())?;
        Ok(Self {
            geometry,
            stages: std::array::from_fn(|input| Stage::new(&blocks, input)),
            stack: blocks.get(count),
            blocks,
        })
    }

    /// The states that the last fold ended with.
    pub fn root(&self) -> *mut u8 {
        self.stack
    }

    fn planes(&self, level: usize) -> Rows {
        Rows::new(self.stack.wrapping_add(level * self.geometry.state_bytes()), self.geometry.plane_bytes as isize)
    }

    #[inline]
    pub fn fold_leaves(&mut self, group: usize, leaves: Range<usize>) {
        let group = self.geometry.group(group);
        self.fold(leaves, 0, &mut |tree, leaf, states| tree.fold_leaf(&group, leaf, states));
    }

    /// Leaves the merged states of `leaves` at `level` of the stack; `leaf` writes those of one.
    ///
    /// The left part is always a power of two, so every aligned power-of-two run is a subtree.
    pub fn fold(&mut self, leaves: Range<usize>, level: usize, leaf: &mut impl FnMut(&mut Self, usize, *mut u8)) {
        if leaves.len() == 1 {
            return leaf(self, leaves.start, self.planes(level).start);
        }
        let middle = leaves.start + leaves.len().next_power_of_two() / 2;
        self.fold(leaves.start..middle, level, leaf);
        self.fold(middle..leaves.end, level + 1, leaf);

        let (reduction, left, right) = (self.geometry.reduction, self.planes(level), self.planes(level + 1));
        let planes = reduction.fold.planes();
        for term in 0..reduction.terms_count() {
            let mut rows = [Rows::NONE; MAX_INPUTS];
            for plane in 0..planes {
                rows[plane].start = left.row(term * planes + plane);
                rows[planes + plane].start = right.row(term * planes + plane);
            }
            // SAFETY: planes are padded to whole chunks of initialised memory.
            unsafe {
                reduction.fold.merge.run(
                    &rows[..2 * planes],
                    &rows[..planes],
                    Tile::row(self.geometry.padded_outputs()),
                    &Params::NONE,
                )
            };
        }
    }

    #[inline]
    fn fold_leaf(&mut self, group: &Group, index: usize, states: *mut u8) {
        let (geometry, leaf) = (self.geometry, self.geometry.leaf(group, index));
        let (reduction, tile) = (geometry.reduction, leaf.tile);
        let (fold, terms_count) = (&reduction.fold, reduction.terms_count());

        let mut data = [Rows::NONE; MAX_OUTPUTS];
        for (input, (_, port)) in geometry.inputs.iter().enumerate() {
            // SAFETY: the leaf lies in the input, and the blocks hold one unless it is read directly.
            data[input] = unsafe { port.load(leaf.inputs[input], tile, &mut self.stages[input]) };
        }
        if let Some((kernel, params)) = &reduction.terms {
            let inputs = data;
            data =
                std::array::from_fn(|term| dense(self.blocks.get(FIRST_TERM_BLOCK + term), tile, kernel.output.size()));
            // SAFETY: each term has a block that holds a leaf.
            unsafe { kernel.run(&inputs[..geometry.inputs.len()], &data[..terms_count], tile, params) };
        }
        let others = [data[1], data[2]];
        for (term, &data) in data[..terms_count].iter().enumerate() {
            let states = Rows::new(
                states.wrapping_add(term * fold.planes() * geometry.plane_bytes),
                geometry.plane_bytes as isize,
            );
            // SAFETY: the data is in the fold's dtype, and each plane has room for the group.
            unsafe {
                (if geometry.along { fold.along } else { fold.across })(&Job {
                    data,
                    others,
                    tile,
                    states,
                    positions: leaf.positions,
                })
            };
        }
    }

    /// Turns the root's states into the group's outputs.
    #[inline]
    pub fn finish(&mut self, group: usize) {
        let (geometry, group, planes) = (self.geometry, self.geometry.group(group), self.planes(0));
        let (reduction, tile) = (geometry.reduction, Tile::row(group.outputs));
        let results: [_; MAX_OUTPUTS] = std::array::from_fn(|result| match reduction.finish {
            Some(_) => Rows::new(self.blocks.get(FIRST_TERM_BLOCK + result), 0),
            None => Rows::new(planes.row(result), 0),
        });
        let results = &results[..geometry.outputs.len()];
        // SAFETY: the planes, every block and the destinations each hold a number for every output.
        unsafe {
            if let Some((kernel, params)) = &reduction.finish {
                let inputs: [_; MAX_INPUTS] = std::array::from_fn(|plane| Rows::new(planes.row(plane), 0));
                kernel.run(&inputs[..reduction.planes()], results, tile, params);
            }
            for (result, &values) in results.iter().enumerate() {
                geometry.output_port.store(values, geometry.destination(&group, result), tile, &self.stages[0]);
            }
        }
    }
}
