//! Kernels that need a whole line along one axis at a time, such as softmax.

use super::copy::isolating;
use super::nest::{Axis, Nest, Pieces, SHORT, place};
use super::pool::{self, Shared};
use super::port::{Blocks, Port, Stage};
use crate::array::{View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::softmax::{Job, LineKernel};
use crate::kernels::{Cost, LANES, Tile};

/// The longest line that still sits in a cache.
pub const MAX_LINE: usize = 1 << 18;
/// Elements in a staged tile, unless one line is longer.
const TILE: usize = 4096;

/// Turns each line of `input` along `axis` into the same line of `output`, which may be `input`.
pub fn map_lines(kernel: &LineKernel, input: &View, axis: usize, output: &ViewMut) -> Result {
    assert!(input.has_dims(output.dims()));
    if output.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap_in_part(input, output.as_input()) {
        return isolating(&[input], |_| true, |inputs| map_lines(kernel, inputs[0], axis, output));
    }
    let views = [input, output.as_input()];
    let line = Axis::<2>::of(&views, axis);
    let others = (0..input.rank()).filter(|&other| other != axis).map(|other| Axis::of(&views, other));
    let mut outer = Nest::new(others, |axis| axis.spacing(0));
    let lines = outer.take_for_vectors();

    // Short lines go side by side, one to each lane of a vector.
    let lies_across = lines.spacing(0) < line.spacing(0);
    let across = lines.len >= SHORT && line.len < if lies_across { TILE / SHORT } else { LANES };
    let (rows, cols, routine) = if across { (&line, &lines, kernel.across) } else { (&lines, &line, kernel.along) };
    let tile_of =
        |count: usize| if across { Tile { rows: line.len, cols: count } } else { Tile { rows: count, cols: line.len } };

    let (from, to) = (Port::input(input.dtype, kernel.dtype), Port::output(kernel.dtype, output.dtype));
    let places = |offsets: [isize; 2]| {
        [0, 1].map(|operand| place(views[operand].data().wrapping_offset(offsets[operand]), operand, rows, cols))
    };
    let direct =
        from.is_direct(places([0, 0])[0], tile_of(lines.len)) && to.is_direct(places([0, 0])[1], tile_of(lines.len));
    let pieces = Pieces::new(
        lines.len,
        match TILE / line.len {
            fit if across || lies_across => (fit / SHORT * SHORT).max(SHORT).min(MAX_LINE / line.len),
            fit if direct => (8 * fit).max(1),
            fit => fit,
        },
    );
    let block_bytes = if direct { 0 } else { pieces.len * line.len * from.element_size().max(to.element_size()) };
    let nanos = input.len() / 32 * kernel.dtype.size() * Cost::Polynomial as usize;

    // SAFETY: tiles are disjoint, and an input that overlaps the output coincides with it.
    let places = unsafe { Shared::new(places) };
    pool::for_each(outer.len() * pieces.count, nanos, |tiles| {
        let blocks = Blocks::new(3, block_bytes, 0)?;
        let (mut input_stage, output_stage) = (Stage::new(&blocks, 0), Stage::new(&blocks, 1));
        for index in tiles {
            let ((first, count), offsets) = (pieces.get(index % pieces.count), outer.offsets(index / pieces.count));
            let [source, destination] =
                places([0, 1].map(|operand| offsets[operand] + first as isize * lines.strides[operand]));
            let tile = tile_of(count);
            // SAFETY: the tile lies within both operands, and the blocks hold one if either is staged.
            unsafe {
                let job = Job {
                    input: from.load(source, tile, &mut input_stage),
                    output: to.target(destination, tile, &output_stage),
                    tile,
                };
                routine(&job);
                to.store(job.output, destination, tile, &output_stage);
            }
        }
        Ok(())
    })
}
