//! Moves the positions within spatial blocks to the batch or the channels, and back.

use super::pad::Margins;
use super::prelude::*;
use crate::array::Array;
use crate::ops::checks::check_rank;
use smallvec::smallvec;

const BLOCK_SIZE: Argument = Argument::int("block_size", &[Source::Int(0)]);
const CHANNELS_LAST: Argument = Argument::flag("channels_last", &[Source::Int(1)]);

pub const OPS: &[Op] = &[
    Depth(Direction::FromSpace).op(
        "space_to_depth",
        "Images with each square block of pixels moved into the channels, which run by row, column and old channel.",
    ),
    Depth(Direction::ToSpace).op(
        "depth_to_space",
        "Images with their channels spread over square blocks of pixels: the inverse of space_to_depth.",
    ),
    Op::new(
        "space_to_batch",
        "Channels-last images, padded with zeros, as a batch for each position within a square block.",
        &Batch(Direction::FromSpace, square_block),
    )
    .inputs(&[X, shaping("margins")])
    .outputs(LIKE_X)
    .arguments(&[BLOCK_SIZE])
    .listed(Listing::ints(1)),
    Op::new(
        "batch_to_space",
        "Batches of channels-last images, interleaved in square blocks and cropped: the inverse of space_to_batch.",
        &Batch(Direction::ToSpace, square_block),
    )
    .inputs(&[X, shaping("margins")])
    .outputs(LIKE_X)
    .arguments(&[BLOCK_SIZE])
    .listed(Listing::ints(1)),
    Op::new(
        "space_to_batch_nd",
        "x, padded with zeros on the axes that follow the first, as a batch for each position within a block.",
        &Batch(Direction::FromSpace, listed_block),
    )
    .inputs(&[X, shaping("block"), shaping("margins")])
    .outputs(LIKE_X),
    Op::new(
        "batch_to_space_nd",
        "Batches interleaved in blocks on the axes after the first, and cropped: the inverse of space_to_batch_nd.",
        &Batch(Direction::ToSpace, listed_block),
    )
    .inputs(&[X, shaping("block"), shaping("margins")])
    .outputs(LIKE_X),
];

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    FromSpace,
    ToSpace,
}

/// Blocks on consecutive spatial axes, and the axis that takes their positions.
struct Blocks {
    block: Dims,
    first: usize,
    target: usize,
}

impl Blocks {
    /// The dimensions that `dims` have after the move.
    fn moved(&self, dims: &[usize], direction: Direction) -> Result<Dims> {
        let (block, mut moved) = (&self.block, Dims::from_slice(dims));
        ensure!(!block.contains(&0), "the block is {block:?}; its lengths must be positive");
        for (spatial, &len) in (self.first..).zip(block) {
            let (from, to) =
                if direction == Direction::FromSpace { (spatial, self.target) } else { (self.target, spatial) };
            ensure!(
                moved[from].is_multiple_of(len),
                "axis {from} has length {}; blocks of {block:?} must divide it",
                dims[from]
            );
            (moved[from], moved[to]) = (moved[from] / len, moved[to].saturating_mul(len));
        }
        Ok(moved)
    }

    /// Copies between two arrays that are not empty.
    fn copy(&self, from: &View, to: &ViewMut, direction: Direction) -> Result {
        let (spatial, count) =
            (if direction == Direction::FromSpace { from.dims() } else { to.dims() }, self.block.len());
        // Each spatial axis is split into the blocks and the positions within one.
        let (mut split, mut order) = (Dims::new(), Dims::new());
        for (axis, &len) in spatial.iter().enumerate() {
            if axis == self.target {
                order.extend((0..count).map(|blocked| self.first + 2 * blocked + 1));
            }
            order.push(split.len());
            match axis.checked_sub(self.first).and_then(|blocked| self.block.get(blocked)) {
                Some(&block) => split.extend([len / block, block]),
                None => split.push(len),
            }
        }
        let moved: Dims = order.iter().map(|&axis| split[axis]).collect();
        match direction {
            Direction::FromSpace => engine::read_as(from, &split, |from| {
                engine::write_as(to, &moved, |to| engine::copy(&from.permute(&order), to))
            }),
            Direction::ToSpace => engine::read_as(from, &moved, |from| {
                engine::write_as(to, &split, |to| engine::copy(from, &to.permute(&order)))
            }),
        }
    }
}

/// The block's lengths, and the input that has the margins.
type Block = (Dims, usize);

fn square_block(request: &Request) -> Result<Block> {
    check_rank("x", request.input(0).dims(), 4)?;
    Ok((smallvec![arguments::length("block_size", request.int(&BLOCK_SIZE)?)?; 2], 1))
}

fn listed_block(request: &Request) -> Result<Block> {
    let (x, block) = (request.input(0), arguments::lengths("the block", &arguments::input_list(request, 1, "block")?)?);
    ensure!(x.rank() > block.len(), "x has shape {:?}; it must have more axes than the block {block:?}", x.dims());
    Ok((block, 2))
}

struct Depth(Direction);

impl Depth {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(&[X]).outputs(LIKE_X).arguments(&[BLOCK_SIZE, CHANNELS_LAST]);
        op.overlap_safe().listed(Listing::ints(2))
    }
}

impl Operator for Depth {
    type Plan = Blocks;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Blocks> {
        let (first, target) = if request.flag(&CHANNELS_LAST)? { (1, 3) } else { (2, 1) };
        let (x, blocks) = (request.input(0), Blocks { block: square_block(request)?.0, first, target });
        outputs.push(checked_output(x.dtype, blocks.moved(x.dims(), self.0)?, Order::C)?);
        Ok(blocks)
    }

    fn run(&self, blocks: &Blocks, call: &Call) -> Result {
        blocks.copy(&call.inputs[0], &call.outputs[0], self.0)
    }
}

struct Batch(Direction, fn(&Request) -> Result<Block>);

impl Operator for Batch {
    type Plan = (Blocks, Margins);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Blocks, Margins)> {
        let (x, (block, input)) = (request.input(0), self.1(request)?);
        let mut margins = Margins(vec![[0, 0]; x.rank()]);
        margins.0[1..=block.len()].copy_from_slice(&arguments::margins(request, input, "margins", block.len())?);
        let blocks = Blocks { block, first: 1, target: 0 };
        let dims = match self.0 {
            Direction::FromSpace => blocks.moved(&margins.around(x.dims()), self.0)?,
            Direction::ToSpace => {
                let crop = |(axis, (len, &[before, after])): (usize, (usize, &[usize; 2]))| {
                    len.checked_sub(before + after).ok_or_else(|| {
                        error!("axis {axis} has margins [{before}, {after}]; it has only {len} elements to crop")
                    })
                };
                blocks
                    .moved(x.dims(), self.0)?
                    .into_iter()
                    .zip(&margins.0)
                    .enumerate()
                    .map(crop)
                    .collect::<Result<_>>()?
            }
        };
        outputs.push(checked_output(x.dtype, dims, Order::C)?);
        Ok((blocks, margins))
    }

    fn run(&self, (blocks, margins): &(Blocks, Margins), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        if margins.are_none() {
            return blocks.copy(x, z, self.0);
        }
        let unpadded = if self.0 == Direction::FromSpace { x.dims() } else { z.dims() };
        let mut padded = Array::zeros(x.dtype, &margins.around(unpadded), Order::C)?;
        if self.0 == Direction::FromSpace {
            engine::copy(x, &margins.inside(&padded.view_mut(), x.rank()))?;
            return blocks.copy(&padded.view(), z, self.0);
        }
        blocks.copy(x, &padded.view_mut(), self.0)?;
        engine::copy(&margins.inside(&padded.view(), z.rank()), z)
    }
}
