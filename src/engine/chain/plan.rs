//! Sizes a chain's tiles, and gives its operands their ports and their blocks of scratch.

use super::grid::Grid;
use super::{Chain, Link, MOST_INPUTS, Operand, Pass, Place, Source};
use crate::array::{ArrayType, DType, Layout};
use crate::engine::port::{LONG_ROW, Port};
use crate::kernels::{Strided, Tile};
use crate::simd::CACHE_LINE;
use std::ptr::null_mut;

/// A tile of the widest dtype. Several, and the next of each input, must fit the first-level cache.
const TILE_BYTES: usize = 8 << 10;
/// A tile that is transposed on the way should span several cache lines in both directions.
const CROSSED_TILE: Tile = Tile { rows: 32, cols: LONG_ROW };
/// Smaller arrays are likely to be in some cache. Outputs are fetched too: writing past the cache would stall the passes.
const FETCHED_BYTES: usize = 256 << 10;

impl Chain {
    /// Every link's result has this layout, which has no gaps. A chain that `follows` a step may become its epilogue.
    pub fn new(layout: &Layout, inputs: Vec<ArrayType>, links: &[Link], follows: bool) -> Self {
        assert!(
            layout.is_gapless() && !layout.is_empty() && inputs.iter().all(|input| input.broadcasts_to(layout.dims()))
        );
        let (input_count, mut types) = (inputs.len(), inputs);
        let kept = links.iter().filter(|link| link.is_kept);
        types.extend(kept.map(|link| ArrayType { dtype: link.dtype, layout: layout.clone() }));
        let grid = Grid::new(layout, &types, follows);
        let first_tiles: Vec<_> = (0..types.len()).map(|array| grid.place(array, null_mut(), 0, [0, 0])).collect();

        let dtypes = links.iter().flat_map(|link| [link.dtype, link.kernel.kernel.input, link.kernel.kernel.output]);
        let has_constants = links.iter().any(|link| link.kernel.constant.is_some());
        let widest = dtypes.chain(types.iter().map(|ty| ty.dtype)).map(DType::size).max().unwrap_or(1);
        let is_crossed = |place: &Strided| place.row_stride != 0 && place.row_stride.abs() < place.col_stride.abs();
        let most = if first_tiles.iter().any(is_crossed) { CROSSED_TILE } else { Tile::row(TILE_BYTES / widest) };
        let cols = most.cols.min(grid.plane.cols);
        let tile = Tile { rows: most.len() / cols, cols };

        let is_worth_fetching = |&array: &usize| {
            let (place, size) = (first_tiles[array], types[array].dtype.size());
            let is_one_run =
                place.col_stride == size as isize && (tile.rows == 1 || place.row_stride == (cols * size) as isize);
            is_one_run && !follows && types[array].extent().len() * size >= FETCHED_BYTES
        };
        let lines_a_pass = |array: usize| (tile.len() * types[array].dtype.size()).div_ceil(links.len() * CACHE_LINE);
        let fetched = (0..types.len()).filter(is_worth_fetching).map(|array| (array, lines_a_pass(array))).collect();

        let mut planner = Planner {
            types: &types,
            first_tiles,
            tile,
            links,
            next_output: input_count,
            places: Vec::new(),
            stages: 1,
            blocks: 0,
            free: Vec::new(),
        };
        let passes = (0..links.len()).map(|link| planner.pass(link)).collect();
        let Planner { stages, blocks, .. } = planner;
        let cost = |link: &Link| link.kernel.kernel.cost as usize * link.kernel.kernel.input.size().max(2);
        let nanos = (layout.len() / 64).saturating_mul(links.iter().map(cost).sum());
        let block_bytes = tile.len() * widest.max(if has_constants { size_of::<f64>() } else { 1 });
        Self { types, grid, passes, tile, stages, blocks, block_bytes, fetched, nanos }
    }
}

struct Planner<'a> {
    types: &'a [ArrayType],
    first_tiles: Vec<Strided>,
    tile: Tile,
    links: &'a [Link],
    next_output: usize,
    /// Of the results so far.
    places: Vec<Place>,
    /// The operands that never need a stage all name the first.
    stages: usize,
    blocks: usize,
    free: Vec<usize>,
}

impl Planner<'_> {
    fn pass(&mut self, number: usize) -> Pass {
        let (link @ Link { kernel: own, sources, dtype, .. }, later) = (&self.links[number], &self.links[number + 1..]);
        let (kernel, is_read_later) =
            (own.kernel, |source: Source| later.iter().any(|link| link.sources.contains(&source)));
        assert!(kernel.outputs == 1 && usize::from(kernel.inputs) <= MOST_INPUTS && sources.len() == own.input_count());
        assert!(!own.moves_bits || [kernel.input, kernel.output].map(DType::size) == [dtype.size(); 2]);
        let taken_as = |stored: DType, bits: DType| if own.moves_bits && stored == *dtype { bits } else { stored };

        let stored = sources.iter().map(|&source| match source {
            Source::Input(input) => (Place::Array(input), self.types[input].dtype),
            Source::Link(earlier) => (self.places[earlier], self.links[earlier].dtype),
        });
        let stored: Vec<_> = stored.chain(own.constant.map(|value| (Place::Constant(value), DType::F64))).collect();
        let inputs = stored
            .iter()
            .map(|&(place, stored)| self.operand(place, Port::input(taken_as(stored, kernel.input), kernel.input)));
        let inputs = inputs.collect();

        let mut dying: Vec<_> =
            (sources.iter().zip(&stored).filter(|&(&source, _)| !is_read_later(source)))
                .filter_map(|(_, &(place, _))| {
                    if let Place::Block(block, size) = place { Some((size == dtype.size(), block)) } else { None }
                })
                .collect();
        dying.sort_unstable();
        dying.dedup();
        let place = if link.is_kept {
            self.next_output += 1;
            Place::Array(self.next_output - 1)
        } else {
            // In place, if an input with elements of the same size is done with.
            let block = dying.pop_if(|(is_alike, _)| *is_alike).map(|(_, block)| block).or_else(|| self.free.pop());
            self.blocks += usize::from(block.is_none());
            Place::Block(block.unwrap_or(self.blocks - 1), dtype.size())
        };
        self.free.extend(dying.iter().map(|&(_, block)| block));
        self.places.push(place);

        let port = Port::output(kernel.output, taken_as(*dtype, kernel.output));
        Pass { kernel, params: own.params, inputs, output: self.operand(place, port) }
    }

    fn operand(&mut self, place: Place, port: Port) -> Operand {
        let port = port.packing(self.tile.cols < LONG_ROW);
        let is_direct = match place {
            // Whether short rows are one run depends on the tile.
            Place::Array(array) => port.is_direct(self.first_tiles[array], self.tile) && self.tile.cols >= LONG_ROW,
            Place::Block(..) => !port.converts(),
            Place::Constant(_) => false,
        };
        self.stages += usize::from(!is_direct);
        Operand { place, port, stage: if is_direct { 0 } else { self.stages - 1 } }
    }
}
