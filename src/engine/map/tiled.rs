//! Operands of any layouts and dtypes, a tile at a time.

use super::{MAX_OPERANDS, Step};
use crate::array::{View, ViewMut};
use crate::engine::nest::{Axis, Nest, Pieces, SHORT, place};
use crate::engine::pool::{self, Shared};
use crate::engine::port::{Blocks, LONG_ROW, Port, Stage};
use crate::error::Result;
use crate::kernels::{LANES, Rows, Strided, Tile, moves};
use crate::simd;
use smallvec::SmallVec;
use std::ops::Range;

/// Elements in a tile that needs no staging: enough to hide the bookkeeping.
const DIRECT_TILE: usize = 1 << 14;
/// Bytes in a staged operand's tile, so that all of them stay in the first-level cache.
const STAGED_BYTES: usize = 8 << 10;
/// Bytes in a tile that is transposed on the way, and in each of its rows.
const CROSSED_BYTES: usize = 64 << 10;
const CROSSED_ROW_BYTES: usize = 512;

/// An input that overlaps an output must coincide with it.
pub(super) fn run(step: Step, inputs: &[&View], outputs: &[&ViewMut], streams: bool) -> Result {
    let dims = outputs[0].dims();
    let mut broadcast = SmallVec::<[View; 4]>::new();
    for input in inputs {
        broadcast.push(input.broadcast(dims)?);
    }
    if outputs[0].is_empty() {
        return Ok(());
    }
    let operands: SmallVec<[&View; MAX_OPERANDS]> =
        broadcast.iter().chain(outputs.iter().map(|output| output.as_input())).collect();
    // SAFETY: tiles are disjoint, and an input that overlaps an output coincides with it.
    let tiling = unsafe { Shared::new(Tiling::new(step, &operands, inputs.len(), streams)) };
    let nanos = step.nanos(outputs[0].len()).saturating_mul(if tiling.block_bytes == 0 { 1 } else { 2 });
    pool::for_each(tiling.outer.len() * tiling.row_pieces.count * tiling.col_pieces.count, nanos, |tiles| {
        tiling.run(tiles)
    })
}

/// Two axes make up the tiles; the rest are looped over.
struct Tiling<'a> {
    step: Step<'a>,
    /// The inputs, then the outputs.
    operands: SmallVec<[(Strided, Port); MAX_OPERANDS]>,
    inputs: usize,
    outer: Nest<MAX_OPERANDS>,
    row_pieces: Pieces,
    col_pieces: Pieces,
    /// Some outer axes may lie inside the rows, so all of them are walked before the next piece of rows.
    outer_first: bool,
    /// Zero if nothing is staged.
    block_bytes: usize,
    streams: bool,
}

impl<'a> Tiling<'a> {
    fn new(step: Step<'a>, views: &[&View], inputs: usize, streams: bool) -> Self {
        // Columns follow the first output's memory. Rows follow that of an operand that lies across it.
        let mut outer = Nest::new((0..views[0].rank()).map(|axis| Axis::of(views, axis)), |axis| axis.spacing(inputs));
        let cols: Axis<MAX_OPERANDS> = outer.take(0);
        let crossing = (0..views.len()).filter(|&operand| cols.strides[operand] != 0).find_map(|operand| {
            let (index, closest) = outer.axes().iter().enumerate().min_by_key(|(_, axis)| axis.spacing(operand))?;
            (closest.spacing(operand) < cols.spacing(operand)).then_some(index)
        });
        let rows = match crossing {
            Some(index) => outer.take(index),
            None if cols.len < SHORT => outer.take_for_vectors(),
            None => outer.take(0),
        };

        let (whole, (input_dtype, output_dtype)) = (Tile { rows: rows.len, cols: cols.len }, step.dtypes());
        let packs = cols.len < LONG_ROW;
        let streams = streams && (!packs || rows.strides[inputs] == cols.len as isize * cols.strides[inputs]);
        let operands: SmallVec<[_; MAX_OPERANDS]> = (views.iter().enumerate())
            .map(|(operand, view)| {
                let port = if operand < inputs {
                    Port::input(view.dtype, input_dtype)
                } else {
                    Port::output(output_dtype, view.dtype).streaming(streams)
                };
                (place(view.data(), operand, &rows, &cols), port.packing(packs))
            })
            .collect();

        // A copy moves long rows straight to their places, whatever their strides.
        let moves_rows = matches!(step, Step::Copy(_)) && !streams && !packs && crossing.is_none();
        let staged = !moves_rows && operands.iter().any(|(place, port)| !port.is_direct(*place, whole));
        let size = operands.iter().map(|(_, port)| port.element_size()).max().unwrap_or(1);
        let (budget, widest) = match (staged, crossing) {
            (false, _) => (DIRECT_TILE, DIRECT_TILE),
            (true, None) => (STAGED_BYTES / size, STAGED_BYTES / size),
            // Both ways, a tile should span several cache lines.
            (true, Some(_)) => {
                (CROSSED_BYTES / size, (CROSSED_ROW_BYTES / size).max(CROSSED_BYTES / size / rows.len / LANES * LANES))
            }
        };
        let col_pieces = Pieces::new(cols.len, widest);
        let row_pieces = Pieces::new(rows.len, budget / col_pieces.len);
        let block_bytes = if staged { row_pieces.len * col_pieces.len * size } else { 0 };
        let outer_first =
            outer.axes().first().is_some_and(|axis| cols.len < SHORT && axis.spacing(inputs) < rows.spacing(inputs));
        Self { step, operands, inputs, outer, row_pieces, col_pieces, outer_first, block_bytes, streams }
    }

    fn run(&self, tiles: Range<usize>) -> Result {
        let blocks = Blocks::new(self.operands.len() + 1, self.block_bytes, 0)?;
        let mut stages: [_; MAX_OPERANDS] = std::array::from_fn(|operand| Stage::new(&blocks, operand));
        let steps = self.outer.len();
        for index in tiles {
            let (strip, col_piece) = (index / self.col_pieces.count, index % self.col_pieces.count);
            let (step, row_piece) = match self.outer_first {
                true => (strip % steps, strip / steps),
                false => (strip / self.row_pieces.count, strip % self.row_pieces.count),
            };
            let offsets = self.outer.offsets(step);
            let ((row, rows), (col, cols)) = (self.row_pieces.get(row_piece), self.col_pieces.get(col_piece));
            let place = |operand: usize| {
                let place = self.operands[operand].0;
                Strided { start: place.at(row, col).wrapping_offset(offsets[operand]), ..place }
            };
            // SAFETY: the tile lies within every operand, and the blocks were sized for a whole one.
            unsafe { self.run_tile(place, Tile { rows, cols }, &mut stages) };
        }
        if self.streams {
            simd::finish_streaming();
        }
        Ok(())
    }

    /// # Safety
    /// Each operand's place must be valid for `tile`, and the stages must hold one unless nothing is staged.
    #[inline]
    unsafe fn run_tile(&self, place: impl Fn(usize) -> Strided, tile: Tile, stages: &mut [Stage]) {
        let port = |operand: usize| &self.operands[operand].1;
        let count = self.operands.len();
        // SAFETY: as the caller promises. A repeated row is one chunk, shorter than the long row it stands for.
        unsafe {
            let (kernel, params) = match self.step {
                Step::Compute(kernel, params) => (kernel, params),
                Step::Copy(_) if self.streams => {
                    return port(1).store(port(0).load(place(0), tile, &mut stages[0]), place(1), tile, &stages[1]);
                }
                Step::Copy(dtype) => return moves::copy(place(0), place(1), tile, dtype.size()),
            };
            let mut rows = [Rows::NONE; MAX_OPERANDS];
            for (operand, stage) in stages[..count].iter_mut().enumerate() {
                rows[operand] = match place(operand) {
                    place if operand >= self.inputs => port(operand).target(place, tile, stage),
                    place if place.col_stride == 0 && tile.cols >= LONG_ROW => {
                        port(operand).load_repeated(place, tile.rows, stage)
                    }
                    place => port(operand).load(place, tile, stage),
                };
            }
            kernel.run(&rows[..self.inputs], &rows[self.inputs..count], tile, params);
            for operand in self.inputs..count {
                port(operand).store(rows[operand], place(operand), tile, &stages[operand]);
            }
        }
    }
}
