//! Elementwise loops, with broadcasting.

use super::copy::isolating;
use super::nest::{Axis, Nest, Pieces, SHORT, place};
use super::pool::{self, Shared};
use super::port::{Blocks, LONG_ROW, Port, Stage};
use super::tune;
use crate::array::{DType, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::map::Chunk;
use crate::kernels::{Cost, Kernel, LANES, Params, Rows, Strided, Tile, moves};
use crate::simd;
use smallvec::SmallVec;
use std::ops::Range;

const MAX_OPERANDS: usize = 8;

/// Elements in a tile that needs no staging: enough to hide the bookkeeping.
const DIRECT_TILE: usize = 1 << 14;
/// Bytes in a staged operand's tile, so that all of them stay in the first-level cache.
const STAGED_BYTES: usize = 8 << 10;

/// Ordinary stores would first read an output this large into the cache, only to evict it unused.
const STREAM_BYTES: usize = 12 << 20;

/// Applies `kernel` to the inputs, broadcast to the shape that all the outputs have.
///
/// Operands convert to and from the kernel's dtypes. An output may be an input.
#[inline]
pub fn map(kernel: &Kernel, params: &Params, inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    assert!(inputs.len() == usize::from(kernel.inputs) && outputs.len() == usize::from(kernel.outputs));
    apply(Step::Compute(kernel, params), inputs, outputs)
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Compute(&'a Kernel, &'a Params),
    Copy(DType),
}

impl Step<'_> {
    #[inline]
    fn dtypes(self) -> (DType, DType) {
        match self {
            Self::Compute(kernel, _) => (kernel.input, kernel.output),
            Self::Copy(dtype) => (dtype, dtype),
        }
    }

    /// A rough time for `len` elements on one thread.
    #[inline]
    fn nanos(self, len: usize) -> usize {
        let (input, output) = self.dtypes();
        let (cost, inputs) = match self {
            Self::Compute(kernel, _) => (kernel.cost, usize::from(kernel.inputs)),
            Self::Copy(_) => (Cost::Trivial, 1),
        };
        let arithmetic = (len / 64).saturating_mul(cost as usize * input.size().max(2));
        arithmetic.max(pool::memory_nanos(len * (inputs * input.size() + output.size())))
    }
}

pub(super) fn apply(step: Step, inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    let first = outputs[0];
    assert!(inputs.len() + outputs.len() <= MAX_OPERANDS);
    for (index, output) in outputs.iter().enumerate().skip(1) {
        assert!(output.has_dims(first.dims()));
        let clash = outputs[..index].iter().any(|earlier| overlap::may_overlap(earlier.as_input(), output.as_input()));
        ensure!(!clash, "output {index} overlaps an earlier output");
    }
    let mut in_place = false;
    for (input, output) in inputs.iter().flat_map(|input| outputs.iter().map(move |output| (input, output.as_input())))
    {
        if overlap::may_overlap(input, output) {
            in_place = true;
            if !overlap::coincide(input, output) {
                let at_risk = |view: &View| std::ptr::eq(view.data(), input.data());
                return isolating(inputs, at_risk, |inputs| apply(step, inputs, outputs));
            }
        }
    }
    let streams = !in_place && first.len() * first.dtype.size() >= STREAM_BYTES;
    if is_flat(step, inputs, outputs) {
        run_flat(step, inputs, outputs, streams)
    } else {
        run_tiled(step, inputs, outputs, streams)
    }
}

/// Whether every operand is in the kernel's dtype and one dense layout, scalar inputs aside.
#[inline]
fn is_flat(step: Step, inputs: &[&View], outputs: &[&ViewMut]) -> bool {
    let (first, (input_dtype, output_dtype)) = (outputs[0], step.dtypes());
    let is_scalar = |view: &View| matches!(step, Step::Compute(..)) && view.len() == 1 && view.rank() <= first.rank();
    first.is_dense()
        && inputs.iter().all(|view| view.dtype == input_dtype && (view.matches(first) || is_scalar(view)))
        && outputs.iter().all(|view| view.dtype == output_dtype && view.matches(first))
}

/// The commonest case, with no planning and no scratch memory.
#[inline]
fn run_flat(step: Step, inputs: &[&View], outputs: &[&ViewMut], streams: bool) -> Result {
    let (len, (input_dtype, output_dtype)) = (outputs[0].len(), step.dtypes());
    // Threads part at multiples of a chunk, which spares them ragged ends and shared cache lines.
    pool::for_each(len.div_ceil(LONG_ROW), step.nanos(len), |units| {
        let (start, end) = (units.start * LONG_ROW, len.min(units.end * LONG_ROW));
        let (mut rows, mut chunks) = ([Rows::NONE; MAX_OPERANDS], [const { Chunk::UNINIT }; MAX_OPERANDS]);
        let (from, to) = rows[..inputs.len() + outputs.len()].split_at_mut(inputs.len());
        for ((from, input), chunk) in from.iter_mut().zip(inputs).zip(&mut chunks) {
            *from = Rows::new(input.data().wrapping_add(start * input_dtype.size()), 0);
            if input.len() < len {
                *from = Rows { repeats: true, ..Rows::new(chunk.start(), 0) };
                let (size, value) = (input_dtype.size(), Strided { start: input.data(), row_stride: 0, col_stride: 0 });
                // SAFETY: the input has one element, and the chunk has room for `LANES`.
                unsafe { moves::copy(value, from.strided(size), Tile::row(LANES), size) };
            }
        }
        for (to, output) in to.iter_mut().zip(outputs) {
            *to = Rows { streams, ..Rows::new(output.data().wrapping_add(start * output_dtype.size()), 0) };
        }
        // SAFETY: the operands are dense and alike, and an output that overlaps an input coincides with it.
        unsafe {
            match step {
                Step::Compute(kernel, params) => kernel.run(from, to, Tile::row(end - start), params),
                Step::Copy(dtype) if streams => {
                    moves::stream(from[0].strided(1), to[0].strided(1), Tile::row((end - start) * dtype.size()))
                }
                Step::Copy(dtype) => to[0].start.copy_from(from[0].start, (end - start) * dtype.size()),
            }
        }
        if streams {
            simd::finish_streaming();
        }
        Ok(())
    })
}

fn run_tiled(step: Step, inputs: &[&View], outputs: &[&ViewMut], streams: bool) -> Result {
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

        let staged = operands.iter().any(|(place, port)| !port.is_direct(*place, whole));
        let size = operands.iter().map(|(_, port)| port.element_size()).max().unwrap_or(1);
        let (budget, widest) = match (staged, crossing) {
            (false, _) => (DIRECT_TILE, DIRECT_TILE),

            (true, None) => (STAGED_BYTES / size, STAGED_BYTES / size),
            // Both ways, a tile should span several cache lines.
            (true, Some(_)) => (
                tune("T_TB", 65536) / size,
                (tune("T_TW", 512) / size).max(tune("T_TB", 65536) / size / rows.len / LANES * LANES),
            ),
        };
        let col_pieces = Pieces::new(cols.len, widest);
        let row_pieces = Pieces::new(rows.len, budget / col_pieces.len);
        let block_bytes = if staged { row_pieces.len * col_pieces.len * size } else { 0 };
        Self { step, operands, inputs, outer, row_pieces, col_pieces, block_bytes, streams }
    }

    fn run(&self, tiles: Range<usize>) -> Result {
        let blocks = Blocks::new(self.operands.len() + 1, self.block_bytes, 0)?;
        let mut stages: [_; MAX_OPERANDS] = std::array::from_fn(|operand| Stage::new(&blocks, operand));
        for index in tiles {
            let (strip, col_piece) = (index / self.col_pieces.count, index % self.col_pieces.count);
            let offsets = self.outer.offsets(strip / self.row_pieces.count);
            let ((row, rows), (col, cols)) =
                (self.row_pieces.get(strip % self.row_pieces.count), self.col_pieces.get(col_piece));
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
