//! Products with few columns and little depth, such as batches of 3×3 matrices or points times a rotation.

use super::Product;
use crate::engine::nest::{Nest, Pieces};
use crate::engine::pool::{self, Shared};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Narrow};
use crate::kernels::{Rows, Strided};

/// Beyond this, strips repay their setting up.
const DEEPEST: usize = 16;
const ROWS_AT_A_TIME: usize = 1024;

pub fn suits(gemm: &Gemm, product: &Product) -> bool {
    let has_rows = |matrix: Strided| matrix.col_stride == gemm.dtype.size() as isize;
    product.n <= gemm.register_cols && product.k <= DEEPEST && has_rows(product.b) && has_rows(product.c)
}

pub fn run(gemm: &Gemm, product: &Product, mut batch: Nest<3>) -> Result {
    let (inner, rows) = (batch.take(0), Pieces::new(product.m, ROWS_AT_A_TIME));
    let runs = Pieces::new(inner.len, ROWS_AT_A_TIME / rows.len);
    let nanos = batch.len().saturating_mul(inner.len * product.m * (product.k + 2) / 2);
    // SAFETY: each task has rows of `c` to itself, and `c` overlaps no input.
    let product = unsafe { Shared::new(product) };
    pool::for_each(batch.len() * runs.count * rows.count, nanos, |tasks| {
        let &Product { k, n, a, b, c, scaling, .. } = *product;
        for task in tasks {
            let ((row, m), run) = (rows.get(task % rows.count), task / rows.count);
            let ((first, count), offsets) = (runs.get(run % runs.count), batch.offsets(run / runs.count));
            let starts = [a.at(row, 0), b.start, c.at(row, 0)];
            let start = |operand: usize| {
                starts[operand].wrapping_offset(offsets[operand] + first as isize * inner.strides[operand])
            };
            let (a, b, c) = (
                Strided { start: start(0), ..a },
                Rows::new(start(1), b.row_stride),
                Rows::new(start(2), c.row_stride),
            );
            // SAFETY: these products are in the batch, and `suits` has checked their shape.
            unsafe { (gemm.narrow)(&Narrow { a, b, c, m, k, n, count, steps: inner.strides, scaling }) };
        }
        Ok(())
    })
}
