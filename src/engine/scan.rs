//! Running totals along an axis. Threads take whole lines.

use super::copy::isolating;
use super::nest::{Axis, Nest, Pieces, SHORT, place};
use super::pool::{self, Shared};
use super::port::{Blocks, Port, Stage};
use crate::array::{View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::Tile;
use crate::kernels::scan::{CARRY_BYTES, Job, Scan};

/// Elements in a tile.
const TILE: usize = 4096;
/// Lines that lie side by side are not shared out in narrower strips than this, to keep reading in long runs.
const STRIP: usize = 256;

/// Sets each element of `output`, which may be `input`, to the total of its line of `input` up to and including it.
pub fn scan(kernel: &Scan, input: &View, axis: usize, output: &ViewMut) -> Result {
    assert!(input.has_dims(output.dims()));
    if output.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap_in_part(input, output.as_input()) {
        return isolating(&[input], |_| true, |inputs| scan(kernel, inputs[0], axis, output));
    }
    let views = [input, output.as_input()];
    let line = Axis::<2>::of(&views, axis);
    let others = (0..input.rank()).filter(|&other| other != axis).map(|other| Axis::of(&views, other));
    let mut outer = Nest::new(others, |axis| axis.spacing(0));
    let lines = outer.take_for_vectors();
    let nanos = input.len() / 4 + pool::memory_nanos(2 * input.len() * kernel.dtype.size());

    let across = lines.len >= SHORT && lines.spacing(0) < line.spacing(0);
    let (rows, cols) = if across { (&line, &lines) } else { (&lines, &line) };
    // A line's total is the same however the lines are grouped, as long as each is cut in the same places.
    let (groups, steps) = if across {
        let width = lines.len.div_ceil(pool::threads_for(nanos).div_ceil(outer.len())).next_multiple_of(SHORT);
        let groups = Pieces::new(lines.len, width.clamp(STRIP, TILE));
        (groups, Pieces::new(line.len, TILE / groups.len))
    } else {
        let steps = Pieces::new(line.len, TILE);
        (Pieces::new(lines.len, TILE / steps.len), steps)
    };
    let (from, to) = (Port::input(input.dtype, kernel.dtype), Port::output(kernel.dtype, output.dtype));
    let block_bytes = groups.len * steps.len * from.element_size().max(to.element_size());

    // SAFETY: groups are disjoint, and an input that overlaps the output coincides with it.
    let starts = unsafe { Shared::new(views.map(View::data)) };
    pool::for_each(outer.len() * groups.count, nanos, |tasks| {
        let blocks = Blocks::new(3, block_bytes, groups.len * CARRY_BYTES)?;
        let (mut input_stage, output_stage) = (Stage::new(&blocks, 0), Stage::new(&blocks, 1));
        for task in tasks {
            let ((first, count), offsets) = (groups.get(task % groups.count), outer.offsets(task / groups.count));
            for (done, len) in (0..steps.count).map(|step| steps.get(step)) {
                let [source, destination] = [0, 1].map(|side| {
                    let offset =
                        offsets[side] + first as isize * lines.strides[side] + done as isize * line.strides[side];
                    place(starts[side].wrapping_offset(offset), side, rows, cols)
                });
                let tile = if across { Tile { rows: len, cols: count } } else { Tile { rows: count, cols: len } };
                // SAFETY: the tile lies within both operands, and the blocks hold it and the group's carries.
                unsafe {
                    let (input, output) =
                        (from.load(source, tile, &mut input_stage), to.target(destination, tile, &output_stage));
                    (kernel.routine)(&Job { input, output, tile, across, carries: blocks.get(3), starts: done == 0 });
                    to.store(output, destination, tile, &output_stage);
                }
            }
        }
        Ok(())
    })
}
