//! Runs elementwise ops block by block, so that what passes between them stays in the cache.
//!
//! Each link is the op's own `run` on parts of its operands, so the bits are those of separate calls.

use super::passes::BLOCK_LEN;
use crate::array::{ArrayType, DType, Dims, Layout, Order, Read, Scratch, View, Write};
use crate::engine::pool;
use crate::error::Result;
use crate::ops::custom::StoredPlan;
use smallvec::SmallVec;
use std::cmp::Reverse;

pub enum Operand<'a, Access> {
    Whole(View<'a, Access>),
    /// A block at this offset in the thread's scratch.
    Scratch(usize, DType),
}

pub struct Link<'a> {
    pub plan: &'a StoredPlan,
    pub inputs: SmallVec<[Operand<'a, Read>; 2]>,
    pub output: Operand<'a, Write>,
}

/// A block has one position on each axis before `axis`, some rows of that, and all of the later ones.
struct Blocks {
    /// The axes, from the slowest in memory to the fastest.
    order: Dims,
    dims: Dims,
    axis: usize,
    rows: usize,
}

impl Blocks {
    fn new(layout: &Layout) -> Self {
        let mut order: Dims = (0..layout.rank()).collect();
        order.sort_by_key(|&axis| Reverse(layout.strides()[axis]));
        let dims: Dims = order.iter().map(|&axis| layout.dims()[axis]).collect();
        let inner = |axis: usize| dims[axis + 1..].iter().product::<usize>();
        let axis = (0..dims.len()).find(|&axis| inner(axis) <= BLOCK_LEN).expect("the last axis has nothing inside");
        Self { rows: BLOCK_LEN / inner(axis), order, dims, axis }
    }

    fn along_axis(&self) -> usize {
        self.dims[self.axis].div_ceil(self.rows)
    }

    fn count(&self) -> usize {
        self.dims[..self.axis].iter().product::<usize>() * self.along_axis()
    }

    fn rows_of(&self, block: usize) -> std::ops::Range<usize> {
        let first = block % self.along_axis() * self.rows;
        first..self.dims[self.axis].min(first + self.rows)
    }

    fn cut<'a, Access>(&self, whole: &View<'a, Access>, block: usize) -> View<'a, Access> {
        let (mut part, mut outer) =
            (whole.permute(&self.order).narrow(self.axis, self.rows_of(block)), block / self.along_axis());
        for axis in (0..self.axis).rev() {
            (part, outer) = (part.index(axis, outer % self.dims[axis]), outer / self.dims[axis]);
        }
        part
    }

    fn layout(&self, block: usize) -> Result<Layout> {
        let inner = self.dims[self.axis + 1..].iter().copied();
        Layout::dense(&[self.rows_of(block).len()].into_iter().chain(inner).collect::<Dims>(), Order::C)
    }
}

/// Every link's result has this layout.
pub fn run_chain(links: &[Link], layout: &Layout, scratch_bytes: usize) -> Result {
    let blocks = Blocks::new(layout);
    pool::for_each(blocks.count(), layout.len() * links.len() / 8, |range| {
        let mut scratch = Scratch::new(scratch_bytes)?;
        let scratch = scratch.view_mut();
        for block in range {
            let block_layout = blocks.layout(block)?;
            let in_scratch = |offset, dtype| scratch.carve(offset, &ArrayType { dtype, layout: block_layout.clone() });
            for Link { plan, inputs, output } in links {
                let inputs = inputs.iter().map(|input| match *input {
                    Operand::Whole(ref one) if one.len() == 1 => Ok(one.element(0)),
                    Operand::Whole(ref whole) => Ok(blocks.cut(&whole.broadcast(layout.dims())?, block)),
                    Operand::Scratch(offset, dtype) => Ok(in_scratch(offset, dtype).as_input().clone()),
                });
                let output = match *output {
                    Operand::Whole(ref whole) => blocks.cut(whole, block),
                    Operand::Scratch(offset, dtype) => in_scratch(offset, dtype),
                };
                plan.run_on_part(&inputs.collect::<Result<SmallVec<[_; 2]>>>()?, output)?;
            }
        }
        Ok(())
    })
}
