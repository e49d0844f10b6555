//! Elementwise kernels that take each tile in turn, so that what passes between them stays in the first-level cache.
//!
//! The kernels and conversions are those of [`super::map`], and so are the bits.

mod grid;
mod plan;

use super::nest::Pieces;
use super::port::{Blocks, LONG_ROW, Port, Stage, dense};
use super::{Epilogue, pool};
use crate::array::{ArrayType, DType, Layout, Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::{Kernel, Params, Rows, Strided, Tile};
use crate::simd::{self, CACHE_LINE};
use grid::Grid;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

const MOST_INPUTS: usize = 3;

/// All that an elementwise op does: a kernel of its first inputs, which broadcast to its result.
#[derive(Clone, Copy)]
pub struct BlockKernel {
    pub kernel: Kernel,
    pub params: Params,
    /// The kernel's last operand, if that is no input of the op.
    pub constant: Option<f64>,
    /// Operands in the result's dtype reach the kernel unconverted.
    pub moves_bits: bool,
}

impl From<Kernel> for BlockKernel {
    fn from(kernel: Kernel) -> Self {
        Self { kernel, params: Params::NONE, constant: None, moves_bits: false }
    }
}

impl BlockKernel {
    pub fn input_count(&self) -> usize {
        usize::from(self.kernel.inputs) - usize::from(self.constant.is_some())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Input(usize),
    /// The result of an earlier link.
    Link(usize),
}

pub struct Link {
    pub kernel: BlockKernel,
    pub sources: SmallVec<[Source; MOST_INPUTS]>,
    pub dtype: DType,
    /// Its result is the chain's next output.
    pub is_kept: bool,
}

#[derive(Clone, Copy)]
enum Place {
    /// Among the inputs, and then the outputs.
    Array(usize),
    /// A block of scratch, with elements of this size.
    Block(usize, usize),
    Constant(f64),
}

struct Operand {
    place: Place,
    port: Port,
    /// The number of the stage that it may need.
    stage: usize,
}

struct Pass {
    kernel: Kernel,
    params: Params,
    inputs: SmallVec<[Operand; MOST_INPUTS]>,
    output: Operand,
}

pub struct Chain {
    /// The inputs, and then the outputs.
    types: Vec<ArrayType>,
    grid: Grid,
    passes: Vec<Pass>,
    tile: Tile,
    stages: usize,
    /// For the results that are not kept. They follow the stages'.
    blocks: usize,
    block_bytes: usize,
    /// The arrays whose next tile is fetched while the passes work on this one, and the lines for each pass.
    fetched: Vec<(usize, usize)>,
    nanos: usize,
}

/// Where each array starts.
type Starts = SmallVec<[*mut u8; 32]>;

impl Chain {
    /// The arrays must have the planned types. Only the last output may overlap an input, and then must coincide with it.
    pub fn run(&self, inputs: &[View], outputs: &[ViewMut]) -> Result {
        self.run_whole(&self.starts(inputs, outputs))
    }

    /// Runs a step that gives `result`, and the chain as its epilogue if it takes one, or else afterwards.
    pub fn run_after(
        &self,
        inputs: &[View],
        outputs: &[ViewMut],
        result: &View,
        step: impl FnOnce(Option<&Epilogue>) -> Result,
    ) -> Result {
        // SAFETY: the step hands out each block once.
        let starts = unsafe { pool::Shared::new(self.starts(inputs, outputs)) };
        let finish = |region: [Range<usize>; 2]| {
            let tiles = self.tiles_in(&region);
            self.run_tiles(&starts, &region, 0..tiles[0].count * tiles[1].count)
        };
        let matrix = self.grid.as_matrix().map(|dims| Layout::dense(&dims, Order::C)).transpose()?;
        let epilogue =
            matrix.map(|layout| Epilogue::new(result.part(0, &ArrayType { dtype: result.dtype, layout }), &finish));
        step(epilogue.as_ref())?;
        if epilogue.is_some_and(|epilogue| epilogue.was_run()) { Ok(()) } else { self.run_whole(&starts) }
    }

    fn starts(&self, inputs: &[View], outputs: &[ViewMut]) -> Starts {
        let arrays = || inputs.iter().chain(outputs.iter().map(ViewMut::as_input));
        assert!(arrays().count() == self.types.len());
        assert!(arrays().zip(&self.types).all(|(array, ty)| array.dtype == ty.dtype && array.matches(ty)));
        for (number, output) in outputs.iter().map(ViewMut::as_input).enumerate() {
            let is_last = number + 1 == outputs.len();
            let is_safe =
                |other: &View| !overlap::may_overlap(other, output) || is_last && overlap::coincide(other, output);
            assert!(arrays().take(inputs.len() + number).all(is_safe));
        }
        arrays().map(View::data).collect()
    }

    fn run_whole(&self, starts: &Starts) -> Result {
        let whole = [0..self.grid.plane.rows, 0..self.grid.plane.cols];
        let [down, across] = self.tiles_in(&whole);
        // SAFETY: each tile has one thread.
        let starts = unsafe { pool::Shared::new(starts) };
        pool::for_each(self.grid.planes() * down.count * across.count, self.nanos, |tiles| {
            self.run_tiles(&starts, &whole, tiles)
        })
    }

    fn tiles_in(&self, [rows, cols]: &[Range<usize>; 2]) -> [Pieces; 2] {
        let across = Pieces::new(cols.len(), self.tile.cols);
        // A staged row is never shorter than a long one, unless all rows are.
        let narrowest = self.tile.cols.min(LONG_ROW);
        [Pieces::new(rows.len(), self.tile.len() / across.len.max(narrowest)), across]
    }

    /// The tiles are numbered through the region of one plane after another.
    fn run_tiles(&self, starts: &Starts, region: &[Range<usize>; 2], tiles: Range<usize>) -> Result {
        let (blocks, [down, across]) =
            (Blocks::new(1 + self.stages + self.blocks, self.block_bytes, 0)?, self.tiles_in(region));
        let mut stages: SmallVec<[_; 16]> = (0..self.stages).map(|stage| Stage::new(&blocks, stage)).collect();
        let mut places: SmallVec<[_; 32]> = smallvec![Rows::NONE.strided(0); starts.len()];
        for number in tiles {
            let (strip, (col, cols)) = (number / across.count, across.get(number % across.count));
            let (plane, (row, rows)) = (strip / down.count, down.get(strip % down.count));
            let corner = [region[0].start + row, region[1].start + col];
            for (array, (place, &start)) in places.iter_mut().zip(starts).enumerate() {
                *place = self.grid.place(array, start, plane, corner);
            }
            for (number, pass) in self.passes.iter().enumerate() {
                self.fetch_ahead(&places, number);
                // SAFETY: the tile lies within every array, and the blocks were sized for a whole one.
                unsafe { self.run_pass(pass, &places, &blocks, &mut stages, Tile { rows, cols }) };
            }
        }
        Ok(())
    }

    /// Each pass asks for a share of the next tile, so that memory is busy while they all compute.
    #[inline]
    fn fetch_ahead(&self, places: &[Strided], pass: usize) {
        for &(array, lines) in &self.fetched {
            let next = places[array].start.wrapping_add(self.tile.len() * places[array].col_stride as usize);
            (pass * lines..(pass + 1) * lines).for_each(|line| simd::prefetch(next.wrapping_add(line * CACHE_LINE)));
        }
    }

    /// # Safety
    /// Each place must be valid for `tile`, and each block and stage must hold one.
    #[inline]
    unsafe fn run_pass(&self, pass: &Pass, places: &[Strided], blocks: &Blocks, stages: &mut [Stage], tile: Tile) {
        let locate = |operand: &Operand| match &operand.place {
            &Place::Array(array) => places[array],
            &Place::Block(block, size) => dense(blocks.get(1 + self.stages + block), tile, size).strided(size),
            Place::Constant(value) => {
                Strided { start: std::ptr::from_ref(value).cast_mut().cast(), row_stride: 0, col_stride: 0 }
            }
        };
        let mut rows = [Rows::NONE; MOST_INPUTS];
        // SAFETY: as the caller promises. A repeated row is one chunk, shorter than the long row it stands for.
        unsafe {
            for (rows, input @ Operand { port, stage, .. }) in rows.iter_mut().zip(&pass.inputs) {
                *rows = match (locate(input), input.place) {
                    // A stage remembers its tile by the address, and a block's contents change.
                    (place, Place::Block(..)) => port.load(place, tile, &mut Stage::new(blocks, *stage)),
                    (place, _) if place.col_stride == 0 && tile.cols >= LONG_ROW => {
                        port.load_repeated(place, tile.rows, &mut stages[*stage])
                    }
                    (place, _) => port.load(place, tile, &mut stages[*stage]),
                };
            }
            let (Operand { port, stage, .. }, place) = (&pass.output, locate(&pass.output));
            let results = port.target(place, tile, &stages[*stage]);
            pass.kernel.run(&rows[..pass.inputs.len()], &[results], tile, &pass.params);
            port.store(results, place, tile, &stages[*stage]);
        }
    }
}
