//! Runs elementwise ops block by block, so that what passes between them stays in the cache.
//!
//! Each link is the op's own `run` on parts of its operands, so the bits are those of separate calls.

use crate::array::{ArrayType, DType, Dims, Layout, Order, Read, Scratch, View, ViewMut, Write};
use crate::engine::{Epilogue, pool};
use crate::error::Result;
use crate::ops::custom::StoredPlan;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::ops::Range;

/// Elements that a chain takes at a time. Smaller arrays stay in the cache anyway.
pub const BLOCK_LEN: usize = 8 << 10;

pub enum Operand<'a, Access> {
    /// On the merged axes, unless it is a single element.
    Whole(View<'a, Access>),
    /// A block at this offset in the thread's scratch.
    Scratch(usize, DType),
}

pub struct Link<'a> {
    pub plan: &'a StoredPlan,
    pub inputs: SmallVec<[Operand<'a, Read>; 2]>,
    pub output: Operand<'a, Write>,
}

/// The results' axes from the slowest in memory to the fastest, merged where all the operands allow.
pub struct Axes {
    own: Dims,
    order: Dims,
    merged: Dims,
}

impl Axes {
    /// The operands broadcast to the result. An epilogue needs rows, so for one the fastest axis is kept apart.
    pub fn new<'a>(result: &Layout, operands: impl Iterator<Item = &'a Layout> + Clone, keeps_rows: bool) -> Self {
        let mut order: Dims = (0..result.rank()).collect();
        order.sort_by_key(|&axis| Reverse(result.strides()[axis].unsigned_abs().wrapping_sub(1)));
        let stride = |operand: &Layout, axis: usize| {
            (axis + operand.rank()).checked_sub(result.rank()).map_or(0, |own| operand.strides()[own])
        };
        let (mut merged, mut outer) = (Dims::new(), None);
        for &axis in order.iter().filter(|&&axis| result.dims()[axis] > 1) {
            let len = result.dims()[axis];
            let continues =
                |outer| operands.clone().all(|each| stride(each, outer) == stride(each, axis) * len as isize);
            let stays_apart = keeps_rows && result.strides()[axis] == 1;
            match merged.last_mut() {
                Some(last) if outer.is_some_and(continues) && !stays_apart => *last *= len,
                _ => merged.push(len),
            }
            outer = Some(axis);
        }
        Self { own: result.dims().into(), order, merged }
    }

    pub fn of_input<'a>(&self, input: View<'a>) -> Result<View<'a>> {
        Ok(if input.len() == 1 { input.element(0) } else { self.of(&input.broadcast(&self.own)?) })
    }

    pub fn of<'a, Access>(&self, whole: &View<'a, Access>) -> View<'a, Access> {
        whole.permute(&self.order).reshape(&self.merged).expect("the axes were merged for these operands")
    }
}

type Region = SmallVec<[Range<usize>; 4]>;

/// Cuts a region into blocks. Each has one position on the axes before `axis`, some along that, and all of the rest.
struct Blocks<'a> {
    region: &'a [Range<usize>],
    axis: usize,
    step: usize,
}

impl<'a> Blocks<'a> {
    fn new(region: &'a [Range<usize>]) -> Self {
        let inner = |axis: usize| region[axis + 1..].iter().map(Range::len).product::<usize>();
        let axis = (0..region.len()).find(|&axis| inner(axis) <= BLOCK_LEN).expect("the last axis has nothing inside");
        Self { region, axis, step: BLOCK_LEN / inner(axis) }
    }

    fn count_along(&self, axis: usize) -> usize {
        self.region[axis].len().div_ceil(if axis == self.axis { self.step } else { 1 })
    }

    fn count(&self) -> usize {
        (0..=self.axis).map(|axis| self.count_along(axis)).product()
    }

    fn get(&self, mut number: usize) -> Region {
        let mut block = Region::from(self.region);
        for axis in (0..=self.axis).rev() {
            let (count, step) = (self.count_along(axis), if axis == self.axis { self.step } else { 1 });
            let start = block[axis].start + number % count * step;
            (block[axis], number) = (start..block[axis].end.min(start + step), number / count);
        }
        block
    }
}

fn cut<'a, Access: Clone>(whole: &View<'a, Access>, block: &[Range<usize>]) -> View<'a, Access> {
    let cuts = block.iter().zip(whole.dims()).enumerate().filter(|(_, (range, len))| range.len() != **len);
    cuts.fold(whole.clone(), |part, (axis, (range, _))| part.narrow(axis, range.clone()))
}

pub struct Chain<'a> {
    pub axes: &'a Axes,
    pub links: Vec<Link<'a>>,
    pub scratch_bytes: usize,
}

impl Chain<'_> {
    pub fn run(&self) -> Result {
        let whole: Region = self.axes.merged.iter().map(|&len| 0..len).collect();
        let (blocks, len) = (Blocks::new(&whole), self.axes.merged.iter().product::<usize>());
        pool::for_each(blocks.count(), len * self.links.len() / 8, |numbers| self.run_blocks(&blocks, numbers))
    }

    /// Runs a step that gives `result`, and the chain as its epilogue if it takes one, or else afterwards.
    pub fn run_after(&self, result: &ViewMut, step: impl FnOnce(Option<&Epilogue>) -> Result) -> Result {
        let finish = |region: [Range<usize>; 2]| {
            let blocks = Blocks::new(&region);
            self.run_blocks(&blocks, 0..blocks.count())
        };
        let matrix = match self.axes.merged[..] {
            [rows, cols] => Some(ArrayType { dtype: result.dtype, layout: Layout::dense(&[rows, cols], Order::C)? }),
            _ => None,
        };
        let epilogue = matrix.map(|matrix| Epilogue::new(result.as_input().part(0, &matrix), &finish));
        step(epilogue.as_ref())?;
        if epilogue.is_some_and(|epilogue| epilogue.was_run()) { Ok(()) } else { self.run() }
    }

    fn run_blocks(&self, blocks: &Blocks, numbers: Range<usize>) -> Result {
        let mut scratch = Scratch::new(self.scratch_bytes)?;
        let scratch = scratch.view_mut();
        for block in numbers.map(|number| blocks.get(number)) {
            let layout = Layout::dense(&block.iter().map(Range::len).collect::<Dims>(), Order::C)?;
            let in_scratch = |offset, dtype| scratch.carve(offset, &ArrayType { dtype, layout: layout.clone() });
            for Link { plan, inputs, output } in &self.links {
                let inputs = inputs.iter().map(|input| match *input {
                    Operand::Whole(ref whole) => cut(whole, &block),
                    Operand::Scratch(offset, dtype) => in_scratch(offset, dtype).as_input().clone(),
                });
                let output = match *output {
                    Operand::Whole(ref whole) => cut(whole, &block),
                    Operand::Scratch(offset, dtype) => in_scratch(offset, dtype),
                };
                plan.run_on_part(&inputs.collect::<SmallVec<[_; 3]>>(), output)?;
            }
        }
        Ok(())
    }
}
