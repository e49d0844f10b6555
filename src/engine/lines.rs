//! Kernels that need a whole line along one axis at a time, such as softmax.

use super::copy::{fill, isolating};
use super::nest::{Axis, Nest, Pieces, SHORT, place};
use super::pool::{self, Shared};
use super::port::{Blocks, Port, Stage};
use crate::array::{Axes, DType, Scalar, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::softmax::{Job, LineKernel, LossJob, LossKernel};
use crate::kernels::{Cost, LANES, Rows, Tile};

/// The longest line that still sits in a cache.
pub const MAX_LINE: usize = 1 << 18;
/// Elements in a staged tile, unless one line is longer.
const TILE: usize = 4096;
/// Long lines that lie side by side are taken this many at a time, for memory to be read in runs.
const ABREAST: usize = 128;

/// Turns each line of one or two inputs along `axis` into the same line of `output`, which may be an input.
pub fn map_lines(kernel: &LineKernel, inputs: &[&View], axis: usize, output: &ViewMut) -> Result {
    assert!(inputs.len() == kernel.inputs && inputs.iter().all(|input| input.has_dims(output.dims())));
    if output.is_empty() {
        return Ok(());
    }
    let at_risk = |input: &View| overlap::may_overlap_in_part(input, output.as_input());
    if inputs.iter().any(|input| at_risk(input)) {
        return isolating(inputs, at_risk, |inputs| map_lines(kernel, inputs, axis, output));
    }
    let operands = [Some(inputs[0]), inputs.get(1).copied(), Some(output.as_input())];
    let run = |[input, second, output]: [Rows; 3], tile, across| {
        let job = Job { input, second: if kernel.inputs > 1 { second } else { input }, output, tile };
        // SAFETY: the operands are valid for the tile.
        unsafe { (if across { kernel.across } else { kernel.along })(&job) }
    };
    // SAFETY: an input that overlaps the output coincides with it.
    unsafe { for_each_tile(kernel.dtype, operands, 2, axis, run) }
}

/// Finds the loss of each line along `axis`, and as many gradients as the kernel has.
///
/// `lines` are the logits and perhaps the labels. `given` and `losses` have that axis at length 1.
pub fn score_lines(
    (kernel, smoothing): (&LossKernel, [f64; 2]),
    (lines, given): (&[&View], &View),
    axis: usize,
    losses: &ViewMut,
    gradients: &[&ViewMut],
) -> Result {
    let (dims, gradient) = (lines[0].dims(), |index: usize| gradients.get(index).map(|view| view.as_input()));
    assert!(lines.iter().copied().chain((0..2).filter_map(gradient)).all(|view| view.has_dims(dims)));
    assert!(gradients.len() == kernel.outputs && given.has_dims(losses.dims()));
    assert!(losses.has_dims(&Axes::one(axis).collapse(dims)));
    if lines[0].is_empty() {
        return fill(Scalar::Signed(0), losses);
    }
    let outputs = || gradients.iter().chain([&losses]);
    let at_risk = |input: &View| outputs().any(|output| overlap::may_overlap_in_part(input, output.as_input()));
    if lines.iter().chain([&given]).any(|input| at_risk(input)) {
        return isolating(&[&[given], lines].concat(), at_risk, |inputs| {
            score_lines((kernel, smoothing), (&inputs[1..], inputs[0]), axis, losses, gradients)
        });
    }
    let operands =
        [Some(lines[0]), lines.get(1).copied(), Some(given), Some(losses.as_input()), gradient(0), gradient(1)];
    let run = |[input, labels, given, losses, output, second_output]: [Rows; 6], tile, across| {
        let lines = Job { input, second: if lines.len() > 1 { labels } else { input }, output, tile };
        let job = LossJob { lines, second_output, given, losses, smoothing };
        // SAFETY: the operands are valid for the tile.
        unsafe { (if across { kernel.across } else { kernel.along })(&job) }
    };
    // SAFETY: an input that overlaps an output coincides with it.
    unsafe { for_each_tile(kernel.dtype, operands, 3, axis, run) }
}

/// Calls `run` on tiles of whole lines in `dtype`, and tells it whether the lines are the columns.
///
/// # Safety
/// The operands must have the shape of the first, which is not empty, or that with `axis` at length 1. Those after
/// the `inputs` must be writable, and overlap an input only by coinciding with it.
unsafe fn for_each_tile<const N: usize>(
    dtype: DType,
    operands: [Option<&View>; N],
    inputs: usize,
    axis: usize,
    run: impl Fn([Rows; N], Tile, bool) + Sync,
) -> Result {
    let leader = operands[0].expect("the first operand is never left out");
    let (views, present) =
        (operands.map(|view| view.unwrap_or(leader)), || (0..N).filter(|&at| operands[at].is_some()));
    let line = Axis::<N>::of(&views, axis);
    let others = (0..leader.rank()).filter(|&other| other != axis).map(|other| Axis::of(&views, other));
    let mut outer = Nest::new(others, |axis| axis.spacing(0));
    let lines = outer.take_for_vectors();

    // Lines that are short, or lie side by side, go one to each lane of a vector.
    let lies_across = lines.spacing(0) < line.spacing(0);
    let across = lines.len >= SHORT && line.len < if lies_across { MAX_LINE / SHORT } else { LANES };
    let (rows, cols) = if across { (&line, &lines) } else { (&lines, &line) };
    let lengths = views.map(|view| view.dims()[axis]);
    let tile_of = |operand: usize, count: usize| {
        let tile = Tile { rows: count, cols: lengths[operand] };
        if across { tile.transposed() } else { tile }
    };

    let ports: [_; N] = std::array::from_fn(|operand| match views[operand].dtype {
        stored if operand < inputs => Port::input(stored, dtype),
        stored => Port::output(dtype, stored),
    });
    let starts = views.map(View::data);
    let staged =
        || present().filter(|&at| !ports[at].is_direct(place(starts[at], at, rows, cols), tile_of(at, lines.len)));
    let pieces = Pieces::new(
        lines.len,
        match TILE / line.len {
            fit if across => fit.max(ABREAST.min(MAX_LINE / line.len).min(lines.len / 4)).max(SHORT) / SHORT * SHORT,
            fit if lies_across => (fit / SHORT * SHORT).max(SHORT).min(MAX_LINE / line.len),
            fit if staged().all(|operand| lengths[operand] < line.len) => (8 * fit).max(1),
            fit => fit,
        },
    );
    let block_bytes = staged().map(|at| pieces.len * lengths[at] * ports[at].element_size()).fold(0, usize::max);
    let nanos = leader.len() / 32 * dtype.size() * Cost::Polynomial as usize;

    // SAFETY: tiles are disjoint, and an input that overlaps an output coincides with it.
    let starts = unsafe { Shared::new(starts) };
    pool::for_each(outer.len() * pieces.count, nanos, |tiles| {
        let blocks = Blocks::new(N + 1, block_bytes, 0)?;
        let mut stages: [_; N] = std::array::from_fn(|operand| Stage::new(&blocks, operand));
        for index in tiles {
            let ((first, count), offsets) = (pieces.get(index % pieces.count), outer.offsets(index / pieces.count));
            let place_of = |at: usize| {
                place(starts[at].wrapping_offset(offsets[at] + first as isize * lines.strides[at]), at, rows, cols)
            };
            let mut ready = [Rows::NONE; N];
            for at in present() {
                let (port, place, tile) = (&ports[at], place_of(at), tile_of(at, count));
                ready[at] = if at < inputs {
                    // SAFETY: the tile lies within the operand, and the blocks hold it if it is staged.
                    unsafe { port.load(place, tile, &mut stages[at]) }
                } else {
                    port.target(place, tile, &stages[at])
                };
            }
            run(ready, tile_of(0, count), across);
            for at in present().filter(|&at| at >= inputs) {
                // SAFETY: as above.
                unsafe { ports[at].store(ready[at], place_of(at), tile_of(at, count), &stages[at]) };
            }
        }
        Ok(())
    })
}
