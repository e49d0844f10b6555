//! Products with a single row or column, which are bound by reading the matrix once.

use super::Product;
use crate::engine::nest::Pieces;
use crate::engine::pool::{self, Shared};
use crate::engine::port::Blocks;
use crate::error::Result;
use crate::kernels::gemm::{Finish, Gemm, MatVec};
use crate::kernels::{Rows, Strided, Tile, moves};

/// A product with one column, whose matrix is contiguous along one axis or the other.
pub struct MatrixTimesVector {
    product: Product,
    /// The batch nest's numbers for the matrix and the vector.
    operands: [usize; 2],
    dots: bool,
}

pub fn as_matrix_times_vector(gemm: &Gemm, product: &Product) -> Option<MatrixTimesVector> {
    let size = gemm.dtype.size() as isize;
    let forms = [(*product, [0, 1]), (product.transposed(), [1, 0])];
    forms.into_iter().filter(|(product, _)| product.n == 1 && product.k > 0).find_map(|(product, operands)| {
        let (dots, combines) = (product.a.col_stride == size, product.a.row_stride == size && product.m > 1);
        (dots || combines).then_some(MatrixTimesVector { product, operands, dots: !combines })
    })
}

impl MatrixTimesVector {
    pub fn run(&self, gemm: &Gemm, offsets: [isize; 3]) -> Result {
        let (Product { m, k, scaling, .. }, size) = (self.product, gemm.dtype.size());
        let moved = |matrix: Strided, operand: usize| Strided {
            start: matrix.start.wrapping_offset(offsets[operand]),
            ..matrix
        };
        let (matrix, vector, result) = (
            moved(self.product.a, self.operands[0]),
            moved(self.product.b, self.operands[1]),
            moved(self.product.c, 2),
        );

        // The depth is cut into slabs of a fixed length, each with a row of partial sums.
        let slabs = Pieces::new(k, if self.dots { 8192 } else { 256 });
        let outputs = Pieces::new(m, if self.dots { (1 << 15) / slabs.len } else { (16 << 10) / size });
        let gathers = vector.row_stride != size as isize;
        let blocks = Blocks::new(slabs.count, m * size, if gathers { k * size } else { 0 })?;
        let sums = Rows::new(blocks.get(0), blocks.get(1).addr().wrapping_sub(blocks.get(0).addr()) as isize);
        let mut weights = Rows::new(vector.start, 0);
        if gathers {
            weights.start = blocks.get(slabs.count);
            // SAFETY: the vector has `k` elements, and so has the space after the partial sums.
            unsafe { moves::copy(vector.transposed(), weights.strided(size), Tile::row(k), size) };
        }

        // SAFETY: each task writes partial sums of its own.
        let shared = unsafe { Shared::new((matrix, weights.strided(size), sums.strided(size))) };
        let dots = self.dots;
        pool::for_each(slabs.count * outputs.count, self.product.nanos(gemm), |tasks| {
            let (matrix, weights, sums) = *shared;
            for task in tasks {
                let (slab, piece) = if dots {
                    (task % slabs.count, task / slabs.count)
                } else {
                    (task / outputs.count, task % outputs.count)
                };
                let ((row, rows), (col, cols)) = (outputs.get(piece), slabs.get(slab));
                let (start, tile) = (matrix.at(row, col), Tile { rows, cols });
                let (routine, stride, tile) = if dots {
                    (gemm.dot_rows, matrix.row_stride, tile)
                } else {
                    (gemm.combine_rows, matrix.col_stride, tile.transposed())
                };
                // SAFETY: the tile lies in the matrix, with matching parts of the vector and the sums.
                unsafe {
                    routine(&MatVec {
                        matrix: Rows::new(start, stride),
                        tile,
                        vector: weights.at(0, col),
                        sums: sums.at(slab, row),
                    })
                };
            }
            Ok(())
        })?;
        // SAFETY: every partial sum has been written, and the result has `m` elements.
        unsafe {
            (gemm.finish)(&Finish {
                partial_sums: sums,
                tile: Tile { rows: slabs.count, cols: m },
                result: result.transposed(),
                scaling,
            })
        };
        Ok(())
    }
}
