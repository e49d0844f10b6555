//! The right operand, rearranged into panels that the kernel reads straight through.

use super::matrix;
use crate::array::{Block, Order, View};
use crate::engine::copy::duplicate;
use crate::engine::nest::Pieces;
use crate::engine::pool;
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Panels};
use crate::kernels::{Rows, Strided, Tile, moves};
use std::ops::Range;

/// Bytes of a row of `a` multiplied in one go. Results depend on this, so it is the same on every CPU.
const DEPTH_BYTES: usize = 2048;

static ZERO_REGISTER: [u8; 64] = [0; 64];

pub(super) fn depth_pieces(gemm: &Gemm, k: usize) -> Pieces {
    // A short last piece would pay the full price for reading and writing `c`.
    Pieces::even(k, DEPTH_BYTES / gemm.dtype.size())
}

/// How many panels of this depth to use at a time.
pub(super) fn cached_panels(gemm: &Gemm, depth: usize) -> usize {
    // Half the second-level cache of the CPUs that have registers this wide.
    let cache_bytes = if gemm.register_cols * gemm.dtype.size() == 64 { 512 << 10 } else { 192 << 10 };
    (cache_bytes / Panels::bytes(gemm, Tile { rows: depth, cols: 1 })).max(1)
}

impl Panels {
    pub fn packed(gemm: &Gemm, start: *mut u8, depth: usize) -> Self {
        let row_bytes = (gemm.panel_cols * gemm.dtype.size()) as isize;
        Self { first: Rows::new(start, row_bytes), stride: depth as isize * row_bytes }
    }

    /// Padding can take a broadcast matrix beyond any address, and then the allocation must fail.
    pub fn bytes(gemm: &Gemm, tile: Tile) -> usize {
        tile.rows.saturating_mul(tile.cols.next_multiple_of(gemm.panel_cols) * gemm.dtype.size())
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
        let panels = Pieces::new(tile.cols, gemm.panel_cols);
        let bands =
            Pieces::new(tile.rows, if b.col_stride == size as isize && panels.count > 1 { 8 } else { tile.rows });
        for (row, rows) in (0..bands.count).map(|band| bands.get(band)) {
            for panel in 0..panels.count {
                let ((col, cols), to) = (panels.get(panel), self.skip(panel).first.strided(size).from(row, 0));
                // SAFETY: a part of the tile goes to its place in a panel, whose rows are whole registers.
                unsafe {
                    if let ragged @ 1.. = cols % gemm.register_cols {
                        let zeros = Rows::new(ZERO_REGISTER.as_ptr().cast_mut(), 0).strided(size);
                        moves::copy(zeros, to.from(0, cols - ragged), Tile { rows, cols: gemm.register_cols }, size);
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

/// A block of a packed matrix that fits in the cache.
pub struct Part {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    pub panels: Panels,
}

impl Packed {
    pub fn new(gemm: &Gemm, b: &View) -> Result<Self> {
        let (&[k, n], size) = (b.dims(), gemm.dtype.size()) else { panic!("only a single matrix can be packed") };
        if b.dtype != gemm.dtype {
            return Self::new(gemm, &duplicate(b, gemm.dtype, Order::C)?.view());
        }
        let (tile, depths) = (Tile { rows: k, cols: n }, depth_pieces(gemm, k));
        let packed =
            Self { block: Block::recycled(Panels::bytes(gemm, tile))?, tile, panel_bytes: gemm.panel_cols * size };
        let pieces = if b.is_empty() { 0 } else { depths.count };
        pool::for_each(pieces, pool::memory_nanos(4 * packed.block.len()), |pieces| {
            for (first, depth) in pieces.map(|piece| depths.get(piece)) {
                let rows = matrix(b).from(first, 0);
                // SAFETY: these rows go to the part of the block that is set aside for them.
                unsafe { packed.panels(gemm, first, depth).fill(gemm, rows, Tile { rows: depth, cols: n }) };
            }
            Ok(())
        })?;
        Ok(packed)
    }

    pub fn rows(&self) -> usize {
        self.tile.rows
    }

    /// All the parts, with those of the same columns together and in order of depth.
    pub fn parts(&self, gemm: &Gemm) -> impl Iterator<Item = Part> {
        let depths = depth_pieces(gemm, self.tile.rows);
        let widths = Pieces::new(self.tile.cols, cached_panels(gemm, depths.len) * gemm.panel_cols);
        (0..widths.count * depths.count).map(move |index| {
            let ((row, rows), (col, cols)) = (depths.get(index % depths.count), widths.get(index / depths.count));
            let panels = self.panels(gemm, row, rows).skip(col / gemm.panel_cols);
            Part { rows: row..row + rows, cols: col..col + cols, panels }
        })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::DType;

    #[test]
    fn a_column_that_pads_to_all_of_memory_is_refused() {
        let column = View::of_slice(&[1f32]).broadcast(&[1 << 56, 1]).unwrap();
        let refusal = Packed::new(&Gemm::for_dtype(DType::F32), &column).err().unwrap();
        assert!(refusal.to_string().contains("cannot allocate"));
    }
}
