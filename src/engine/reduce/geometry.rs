//! How a reduction is cut into groups of outputs and leaves of elements.

use super::Reduction;
use crate::array::{Axes, View, ViewMut};
use crate::engine::nest::{Axis, Nest, Pieces, SHORT, place};
use crate::engine::pool;
use crate::engine::port::{LONG_ROW, Port};
use crate::kernels::fold::Positions;
use crate::kernels::{Cost, LANES, Strided, Tile};
use smallvec::SmallVec;

// The operands of the nests: the inputs, the output, and the position within the reduction.
pub const INPUTS: usize = 3;
const OUTPUT: usize = INPUTS;
const POSITION: usize = INPUTS + 1;
const OPERANDS: usize = INPUTS + 2;

/// Elements in a staged leaf, and the longest row for a fold that reads it twice.
const LEAF: usize = 4096;
/// Elements in a leaf that is read where it lies.
const DIRECT_LEAF: usize = 8 * LEAF;
/// The longest row for a fold that need not keep it in cache.
const SINGLE_PASS_ROW: usize = 4 * LEAF;
const FEWEST_LEAVES: usize = 8;
/// Bytes of state for one group.
const STATE_BYTES: usize = 16 << 10;

pub struct Geometry<'a> {
    pub reduction: &'a Reduction,
    pub inputs: SmallVec<[(*mut u8, Port); INPUTS]>,
    pub outputs: &'a [&'a ViewMut<'a>],
    pub output_port: Port,
    /// Whether a leaf has a row for each output, rather than a column.
    pub along: bool,
    /// A leaf spans one kept and one reduced axis; the nests hold the others.
    kept: Axis<OPERANDS>,
    reduced: Axis<OPERANDS>,
    outer_kept: Nest<OPERANDS>,
    outer_reduced: Nest<OPERANDS>,
    group_pieces: Pieces,
    leaf_pieces: Pieces,
    pub block_bytes: usize,
    pub plane_bytes: usize,
    pub nanos: usize,
}

/// Where a group's elements and outputs start.
pub struct Group {
    offsets: [isize; OPERANDS],
    pub outputs: usize,
}

pub struct Leaf {
    pub inputs: [Strided; INPUTS],
    pub tile: Tile,
    pub positions: Positions,
}

impl<'a> Geometry<'a> {
    #[inline]
    pub fn new(reduction: &'a Reduction, views: &[&View], axes: Axes, outputs: &'a [&ViewMut]) -> Self {
        let (last, output) = (views.len() - 1, outputs[0]);
        let (fold, operands) = (&reduction.fold, [views[0], views[last.min(1)], views[last], output.as_input()]);
        let spacing = |axis: &Axis<OPERANDS>| axis.spacing(0).min(axis.spacing(1)).min(axis.spacing(2));
        let mut position_stride = isize::from(fold.positional);
        let reduced_axes = axes.iter().rev().map(|axis| {
            let mut axis = Axis::of(&operands, axis);
            axis.strides[POSITION] = position_stride;
            position_stride *= axis.len as isize;
            axis
        });
        let mut outer_reduced = Nest::new(reduced_axes, spacing);
        let mut outer_kept =
            Nest::new(axes.others(views[0].rank()).iter().map(|axis| Axis::of(&operands, axis)), spacing);
        let (kept, reduced) = (outer_kept.take_for_vectors(), outer_reduced.take_for_vectors());

        // Vectors go along whichever axis is closer in memory, unless it is too short to fill them.
        let kept_is_closer = spacing(&kept) < spacing(&reduced);
        // Merging a row's lanes costs as much as transposing it would, up to some length.
        let fills_vectors = reduced.len >= if fold.input.size() == 8 { 3 * SHORT } else { 5 * SHORT };
        let along = if kept.len < SHORT { reduced.len >= kept.len } else { fills_vectors && !kept_is_closer };
        let cols = if along { &reduced } else { &kept };

        let dtype = reduction.terms.as_ref().map_or(fold.input, |(terms, _)| terms.input);
        let packs = reduction.terms.is_some() && cols.len < LONG_ROW;
        let inputs: SmallVec<[_; INPUTS]> =
            views.iter().map(|view| (view.data(), Port::input(view.dtype, dtype).packing(packs))).collect();
        let is_direct = |(operand, &(start, ref port)): (usize, &(*mut u8, Port))| {
            port.is_direct(place(start, operand, &Axis::UNIT, cols), Tile::row(cols.len))
        };
        let direct = reduction.terms.is_none() && inputs.iter().enumerate().all(is_direct);

        let state_size = fold.state().size();
        let most_outputs = (STATE_BYTES / (state_size * reduction.planes())).min(LEAF) / LANES * LANES;
        let (group_len, leaf_len) = if !along {
            let width =
                if direct { most_outputs } else { most_outputs.min(LEAF / reduced.len.min(SHORT) / SHORT * SHORT) }
                    .min(kept.len);
            // Each leaf's states must be merged, so leaves are tall while there are enough to share out.
            let rows = if direct { reduced.len / FEWEST_LEAVES } else { 0 };
            (width, rows.max(LEAF / width).clamp(SHORT, 128))
        } else if kept_is_closer {
            // The few outputs share cache lines, so they must share leaves.
            (kept.len, LEAF / kept.len / LONG_ROW * LONG_ROW)
        } else {
            let row = if direct && fold.single_pass { SINGLE_PASS_ROW } else { LEAF };
            (most_outputs.min(if direct { DIRECT_LEAF } else { LEAF } / reduced.len.min(row)), row)
        };
        let (group_pieces, leaf_pieces) = (Pieces::new(kept.len, group_len), Pieces::new(reduced.len, leaf_len));

        let result = reduction.finish.as_ref().map_or(fold.state(), |(finish, _)| finish.output);
        let cost =
            reduction.terms.as_ref().map_or(Cost::Trivial, |(terms, _)| terms.cost) as usize + usize::from(!direct);
        Self {
            reduction,
            inputs,
            outputs,
            output_port: Port::output(result, output.dtype),
            along,
            kept,
            reduced,
            outer_kept,
            outer_reduced,
            group_pieces,
            leaf_pieces,
            block_bytes: group_pieces.len * if direct { 1 } else { leaf_pieces.len } * size_of::<u64>(),
            plane_bytes: (group_pieces.len.next_multiple_of(LANES) * state_size).next_multiple_of(64),
            nanos: (views[0].len() / 128)
                .saturating_mul(dtype.size() * cost * fold.planes())
                .max(pool::memory_nanos(views[0].len() * dtype.size() * views.len())),
        }
    }

    pub fn groups(&self) -> usize {
        self.outer_kept.len() * self.group_pieces.count
    }

    /// Whether the axes are so short that walking from leaf to leaf costs more than folding them.
    pub fn has_tiny_leaves(&self) -> bool {
        self.kept.len * self.reduced.len < LEAF / 4 && self.groups() * self.leaves() >= 64
    }

    pub fn leaves(&self) -> usize {
        self.outer_reduced.len() * self.leaf_pieces.count
    }

    /// Outputs in the widest group, rounded up to whole chunks.
    pub fn padded_outputs(&self) -> usize {
        self.group_pieces.len.next_multiple_of(LANES)
    }

    pub fn state_bytes(&self) -> usize {
        self.reduction.planes() * self.plane_bytes
    }

    #[inline]
    pub fn group(&self, index: usize) -> Group {
        // The outer axes vary fastest where they are short and closer in memory than the kept one.
        let outer = self.outer_kept.len();
        let interleaved = self.outer_kept.axes().first().is_some_and(|axis| axis.spacing(0) < self.kept.spacing(0));
        let (piece, step) = if interleaved {
            (index / outer, index % outer)
        } else {
            (index % self.group_pieces.count, index / self.group_pieces.count)
        };
        let ((first, outputs), offsets) = (self.group_pieces.get(piece), self.outer_kept.offsets(step));
        Group {
            offsets: std::array::from_fn(|operand| offsets[operand] + first as isize * self.kept.strides[operand]),
            outputs,
        }
    }

    #[inline]
    pub fn leaf(&self, group: &Group, index: usize) -> Leaf {
        let (first, len) = self.leaf_pieces.get(index % self.leaf_pieces.count);
        let outer = self.outer_reduced.offsets(index / self.leaf_pieces.count);
        let offset =
            |operand: usize| group.offsets[operand] + outer[operand] + first as isize * self.reduced.strides[operand];
        let input = |operand: usize| {
            let start = self.inputs[operand.min(self.inputs.len() - 1)].0.wrapping_offset(offset(operand));
            if self.along {
                place(start, operand, &self.kept, &self.reduced)
            } else {
                place(start, operand, &self.reduced, &self.kept)
            }
        };
        let tile = Tile { rows: group.outputs, cols: len };
        Leaf {
            inputs: [input(0), input(1), input(2)],
            tile: if self.along { tile } else { tile.transposed() },
            positions: Positions { first: offset(POSITION) as i64, step: self.reduced.strides[POSITION] as i64 },
        }
    }

    #[inline]
    pub fn destination(&self, group: &Group, result: usize) -> Strided {
        place(self.outputs[result].data().wrapping_offset(group.offsets[OUTPUT]), OUTPUT, &Axis::UNIT, &self.kept)
    }
}
