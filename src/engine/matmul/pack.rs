//! The right operand, rearranged into panels that the kernel reads straight through.

use crate::array::{Block, Order, View};
use crate::engine::copy::duplicate;
use crate::engine::nest::Pieces;
use crate::error::Result;
use crate::kernels::gemm::Gemm;
use crate::kernels::{Rows, Strided, Tile, moves};

/// Bytes of a row of `a` multiplied in one go. Results depend on this, so it is the same on every CPU.
const DEPTH_BYTES: usize = 2048;

pub(super) fn depth_pieces(gemm: &Gemm, k: usize) -> Pieces {
    // Equal pieces, since a short last one would pay the full price for reading and writing `c`.
    let count = k.div_ceil(DEPTH_BYTES / gemm.dtype.size()).max(1);
    Pieces::new(k, k.div_ceil(count))
}

/// Consecutive panels of one depth.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub first: Rows,
    pub stride: isize,
}

impl Panels {
    pub fn packed(gemm: &Gemm, start: *mut u8, depth: usize) -> Self {
        let row_bytes = (gemm.panel_cols * gemm.dtype.size()) as isize;
        Self { first: Rows::new(start, row_bytes), stride: depth as isize * row_bytes }
    }

    pub fn bytes(gemm: &Gemm, tile: Tile) -> usize {
        tile.rows * tile.cols.next_multiple_of(gemm.panel_cols) * gemm.dtype.size()
    }

    pub fn skip(self, panels: usize) -> Self {
        Self {
            first: Rows { start: self.first.start.wrapping_offset(panels as isize * self.stride), ..self.first },
            ..self
        }
    }

    /// Fills packed panels from a tile of `b`, padding the last to whole registers with zeros.
    ///
    /// # Safety
    /// `b` must be valid for `tile`, and the panels must have [`Self::bytes`] of their own.
    pub unsafe fn fill(self, gemm: &Gemm, b: Strided, tile: Tile) {
        let size = gemm.dtype.size();
        // Reading a few rows right across, rather than each panel right down, keeps to memory order.
        let bands = Pieces::new(tile.rows, if b.col_stride == size as isize { 8 } else { tile.rows });
        let panels = Pieces::new(tile.cols, gemm.panel_cols);
        for (row, rows) in (0..bands.count).map(|band| bands.get(band)) {
            for panel in 0..panels.count {
                let ((col, cols), to) = (panels.get(panel), self.skip(panel).first.strided(size).from(row, 0));
                let padding = cols.next_multiple_of(gemm.register_cols) - cols;
                // SAFETY: a part of the tile goes to its place in a panel, whose rows are whole registers.
                unsafe {
                    for row in (0..rows).filter(|_| padding > 0) {
                        to.at(row, cols).write_bytes(0, padding * size);
                    }
                    moves::copy(b.from(row, col), to, Tile { rows, cols }, size);
                }
            }
        }
    }
}

/// A whole constant matrix, packed once for many products.
pub struct Packed {
    block: Block,
    tile: Tile,
    panel_bytes: usize,
}

impl Packed {
    pub fn new(gemm: &Gemm, b: &View) -> Result<Self> {
        let &[k, n] = b.dims() else { panic!("only a single matrix can be packed") };
        let (tile, size) = (Tile { rows: k, cols: n }, gemm.dtype.size());
        let packed =
            Self { block: Block::zeroed(Panels::bytes(gemm, tile))?, tile, panel_bytes: gemm.panel_cols * size };
        if !b.is_empty() {
            let dense = duplicate(b, gemm.dtype, Order::C)?;
            let (b, depths) =
                (Rows::new(dense.view().data(), (n * size) as isize).strided(size), depth_pieces(gemm, k));
            for (first, depth) in (0..depths.count).map(|piece| depths.get(piece)) {
                // SAFETY: these rows of the copy go to the part of the block that is set aside for them.
                unsafe {
                    packed.panels(gemm, first, depth).fill(gemm, b.from(first, 0), Tile { rows: depth, cols: n })
                };
            }
        }
        Ok(packed)
    }

    pub(super) fn fits(&self, gemm: &Gemm, tile: Tile) -> bool {
        self.tile == tile
            && self.panel_bytes == gemm.panel_cols * gemm.dtype.size()
            && self.block.len() == Panels::bytes(gemm, tile)
    }

    /// The panels of the piece of `depth` rows that starts at row `first`.
    pub(super) fn panels(&self, gemm: &Gemm, first: usize, depth: usize) -> Panels {
        Panels::packed(
            gemm,
            self.block.start().wrapping_add(Panels::bytes(gemm, Tile { rows: first, ..self.tile })),
            depth,
        )
    }
}
