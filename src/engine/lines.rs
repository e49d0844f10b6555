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
    let views = [inputs[0], inputs[inputs.len() - 1], output.as_input()];
    let line = Axis::<3>::of(&views, axis);
    let others = (0..output.rank()).filter(|&other| other != axis).map(|other| Axis::of(&views, other));
    let mut outer = Nest::new(others, |axis| axis.spacing(0));
    let lines = outer.take_for_vectors();

    // Short lines go side by side, one to each lane of a vector.
    let lies_across = lines.spacing(0) < line.spacing(0);
    let across = lines.len >= SHORT && line.len < if lies_across { TILE / SHORT } else { LANES };
    let (rows, cols, routine) = if across { (&line, &lines, kernel.across) } else { (&lines, &line, kernel.along) };
    let tile_of =
        |count: usize| if across { Tile { rows: line.len, cols: count } } else { Tile { rows: count, cols: line.len } };

    let from = |operand: usize| Port::input(views[operand].dtype, kernel.dtype);
    let ports = [from(0), from(1), Port::output(kernel.dtype, output.dtype)];
    let places = |offsets: [isize; 3]| {
        [0, 1, 2].map(|operand| place(views[operand].data().wrapping_offset(offsets[operand]), operand, rows, cols))
    };
    let direct = ports.iter().zip(places([0; 3])).all(|(port, place)| port.is_direct(place, tile_of(lines.len)));
    let pieces = Pieces::new(
        lines.len,
        match TILE / line.len {
            fit if across || lies_across => (fit / SHORT * SHORT).max(SHORT).min(MAX_LINE / line.len),
            fit if direct => (8 * fit).max(1),
            fit => fit,
        },
    );
    let block_bytes =
        if direct { 0 } else { pieces.len * line.len * ports.iter().map(Port::element_size).fold(0, usize::max) };
    let nanos = output.len() / 32 * kernel.dtype.size() * Cost::Polynomial as usize;

    // SAFETY: tiles are disjoint, and an input that overlaps the output coincides with it.
    let places = unsafe { Shared::new(places) };
    pool::for_each(outer.len() * pieces.count, nanos, |tiles| {
        let blocks = Blocks::new(4, block_bytes, 0)?;
        let mut stages = [0, 1, 2].map(|operand| Stage::new(&blocks, operand));
        for index in tiles {
            let ((first, count), offsets) = (pieces.get(index % pieces.count), outer.offsets(index / pieces.count));
            let [source, second_source, destination] =
                places([0, 1, 2].map(|operand| offsets[operand] + first as isize * lines.strides[operand]));
            let tile = tile_of(count);
            // SAFETY: the tile lies within every operand, and the blocks hold one if any is staged.
            unsafe {
                let input = ports[0].load(source, tile, &mut stages[0]);
                let second = if kernel.inputs > 1 { ports[1].load(second_source, tile, &mut stages[1]) } else { input };
                let job = Job { input, second, output: ports[2].target(destination, tile, &stages[2]), tile };
                routine(&job);
                ports[2].store(job.output, destination, tile, &stages[2]);
            }
        }
        Ok(())
    })
}
