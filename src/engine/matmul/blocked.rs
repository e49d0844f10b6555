//! The general product. A task keeps a block of `b` in the second-level cache, and runs strips of `a` over it.

use super::Product;
use super::pack::{Packed, cached_panels, depth_pieces};
use crate::array::{Scalar, Scratch};
use crate::engine::Epilogue;
use crate::engine::nest::{Nest, Pieces};
use crate::engine::pool::{self, Shared};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Panels, Run, STRIP_ROWS, Scaling, Strip};
use crate::kernels::{Rows, Strided, Tile, moves};
use std::{array, iter};

/// A `b` that spans no more than this is read where it lies.
const SMALL_B_BYTES: usize = 64 << 10;
/// Rows taken at a time, where those of `a` must be staged or an epilogue follows.
const BAND_ROWS: usize = 8 * STRIP_ROWS;
/// Packing a block of `b` takes as long as multiplying it by about this many rows.
const PACKING_ROWS: usize = 16;

/// `c` must have contiguous rows. `operands` are the batch nest's numbers for `a` and `b`.
pub fn run(
    gemm: &Gemm,
    product: &Product,
    batch: &Nest<3>,
    operands: [usize; 2],
    packed: Option<&Packed>,
    nanos: usize,
    epilogue: Option<&Epilogue>,
) -> Result {
    let &Product { k, n, a, b, .. } = product;
    let size = gemm.dtype.size();
    assert!(packed.is_none_or(|packed| packed.fits(gemm, Tile { rows: k, cols: n })));

    let depths = depth_pieces(gemm, k);
    let (row_pieces, col_pieces) = divide(gemm, product, depths.len, batch.len(), pool::threads_for(nanos));
    let b_is_usable = b.col_stride == size as isize && n % gemm.register_cols == 0;
    let b_is_direct = b_is_usable && k * b.row_stride.unsigned_abs() <= SMALL_B_BYTES;
    let task = Task {
        gemm,
        depths,
        packed,
        epilogue,
        b_bytes: if b_is_direct || packed.is_some() {
            0
        } else {
            Panels::bytes(gemm, Tile { rows: depths.len, cols: col_pieces.len })
        },
        // The padding keeps a strip's rows in different cache sets.
        a_stride: if a.col_stride == size as isize { 0 } else { ((depths.len * size).div_ceil(64) | 1) * 64 },
    };

    // SAFETY: each task has a block of `c` to itself, and `c` overlaps no input.
    let product = unsafe { Shared::new(product) };
    pool::for_each(batch.len() * col_pieces.count * row_pieces.count, nanos, |tasks| {
        let scratch = Scratch::new(task.b_bytes + BAND_ROWS * task.a_stride)?;
        for index in tasks {
            let (block, (row, m)) = (index / row_pieces.count, row_pieces.get(index % row_pieces.count));
            let (offsets, (col, n)) =
                (batch.offsets(block / col_pieces.count), col_pieces.get(block % col_pieces.count));
            let moved = |matrix: Strided, operand: usize| Strided {
                start: matrix.start.wrapping_offset(offsets[operand]),
                ..matrix
            };
            let (a, b, c) = (
                moved(product.a, operands[0]).from(row, 0),
                moved(product.b, operands[1]).from(0, col),
                moved(product.c, 2).from(row, col),
            );
            let addend = product.addend.map(|addend| addend.from(row, col));
            // SAFETY: the block lies within the three matrices, and the scratch was sized for the largest.
            unsafe {
                task.run(&Product { m, n, a, b, c, addend, ..**product }, col / gemm.panel_cols, scratch.start())
            }?;
        }
        Ok(())
    })
}

/// Cuts `c` into blocks of whole strips and panels, so that the busiest thread finishes soonest.
fn divide(gemm: &Gemm, product: &Product, depth: usize, batch: usize, threads: usize) -> (Pieces, Pieces) {
    let (strips, panels) = (product.m.div_ceil(STRIP_ROWS), product.n.div_ceil(gemm.panel_cols));
    let most_panels = cached_panels(gemm, depth);
    if threads == 1 && panels <= most_panels {
        return (Pieces::new(product.m, product.m), Pieces::new(product.n, product.n));
    }
    let fewest = panels.div_ceil(most_panels);

    let candidates = (fewest..(fewest + threads).min(panels + 1)).flat_map(|across| {
        [threads.div_ceil(batch * across), threads].map(|down| (strips.div_ceil(down), panels.div_ceil(across)))
    });
    let time = |&(tall, wide): &(usize, usize)| {
        let rounds = (batch * strips.div_ceil(tall) * panels.div_ceil(wide)).div_ceil(threads);
        // Each strip of `a` costs a little to fetch, however few panels it then meets.
        rounds * (tall * STRIP_ROWS + PACKING_ROWS) * (16 * wide + 1)
    };
    let (tall, wide) = candidates.min_by_key(time).expect("the widest blocks are a candidate");
    (Pieces::new(product.m, tall * STRIP_ROWS), Pieces::new(product.n, wide * gemm.panel_cols))
}

struct Task<'a> {
    gemm: &'a Gemm,
    depths: Pieces,
    packed: Option<&'a Packed>,
    epilogue: Option<&'a Epilogue<'a>>,
    /// Scratch for packing `b`; zero if it is used as it is.
    b_bytes: usize,
    /// The stride of staged rows of `a`; zero if it is used as it is.
    a_stride: usize,
}

impl Task<'_> {
    /// Computes a block of `c` that starts at panel `first_panel`.
    ///
    /// # Safety
    /// The block's matrices must be valid, and `scratch` must hold `b_bytes` and then a band of staged rows.
    unsafe fn run(&self, block: &Product, first_panel: usize, scratch: *mut u8) -> Result {
        let (gemm, size) = (self.gemm, self.gemm.dtype.size());
        let bands =
            Pieces::new(block.m, if self.a_stride == 0 && self.epilogue.is_none() { block.m } else { BAND_ROWS });
        for (first, depth) in (0..self.depths.count).map(|piece| self.depths.get(piece)) {
            let b = block.b.from(first, 0);
            let panels = match self.packed {
                Some(packed) => packed.panels(gemm, first, depth).skip(first_panel),
                None if self.b_bytes == 0 => {
                    Panels { first: Rows::new(b.start, b.row_stride), stride: (gemm.panel_cols * size) as isize }
                }
                // A single panel need be no wider than its registers.
                None if block.n < gemm.panel_cols => Panels {
                    first: Rows::new(scratch, (block.n.next_multiple_of(gemm.register_cols) * size) as isize),
                    stride: 0,
                },
                None => Panels::packed(gemm, scratch, depth),
            };
            if self.b_bytes != 0 && depth != 0 {
                // SAFETY: the scratch starts with room for these panels.
                unsafe { panels.fill(gemm, b, Tile { rows: depth, cols: block.n }) };
            }
            let scaling = if first == 0 { block.scaling } else { Scaling { beta: Scalar::Signed(1), ..block.scaling } };
            let held = block.addend.filter(|_| first == 0).unwrap_or(block.c);

            for (top, height) in (0..bands.count).map(|band| bands.get(band)) {
                let source = block.a.from(top, first);
                let mut a = Rows::new(source.start, source.row_stride);
                if self.a_stride != 0 && depth != 0 {
                    a = Rows::new(scratch.wrapping_add(self.b_bytes), self.a_stride as isize);
                    // SAFETY: the rest of the scratch holds a band.
                    unsafe { moves::copy(source, a.strided(size), Tile { rows: height, cols: depth }, size) };
                }
                let runs = &[Run { a_offset: 0, b_row: 0, len: depth }];
                for (first, rows) in strips(height) {
                    let c = array::from_fn(|row| block.c.at(top + first + row, 0));
                    let addends = array::from_fn(|row| held.at(top + first + row, 0).cast_const());
                    let next_a = a.stride.wrapping_mul(rows as isize);
                    let a = array::from_fn(|row| a.row(first + row).cast_const());
                    let strip = Strip { a, next_a, runs, b: panels, c, addends, cols: block.n, scaling };
                    // SAFETY: the strip's first `rows` lie in the block, and the panels' rows are whole registers.
                    unsafe { gemm.strips[rows - 1](&strip) };
                }
                if let Some(epilogue) = self.epilogue.filter(|_| first + depth == block.k) {
                    epilogue.after(block.c.at(top, 0), height, block.n)?;
                }
            }
        }
        Ok(())
    }
}

/// The first row and the height of each strip.
pub fn strips(height: usize) -> impl Iterator<Item = (usize, usize)> {
    let strip_at = move |first: usize| match height - first {
        0 => None,
        left @ ..=STRIP_ROWS => Some((first, left)),
        // A strip of one or two rows has too few sums to keep the units busy, so the last two share.
        left if left < STRIP_ROWS + 4 => Some((first, left.div_ceil(2))),
        _ => Some((first, STRIP_ROWS)),
    };
    iter::successors(strip_at(0), move |&(first, rows)| strip_at(first + rows))
}
