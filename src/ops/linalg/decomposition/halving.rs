//! LU factors of a large matrix, by halving its columns, so that nearly all the work is matrix products.

use crate::array::{DType, Scalar, ViewMut};
use crate::engine::matmul;
use crate::error::Result;
use crate::kernels::elimination::{PANEL, Padded};
use crate::kernels::gemm::{Gemm, Scaling};
use std::ops::Range;

/// As [`Padded::factor`].
pub fn factor(matrix: &mut Padded, order: &mut [usize], cols: Range<usize>) -> Result {
    let Some([left, right]) = halves(&cols) else {
        matrix.factor(order, cols);
        return Ok(());
    };
    factor(matrix, order, left.clone())?;
    let (steps, below) = (left.start..left.end.min(matrix.rows), left.end..matrix.rows);
    forward(matrix, steps.clone(), right.clone())?;
    if below.is_empty() {
        return Ok(());
    }
    update(matrix, below, steps, right.clone())?;
    factor(matrix, order, right)
}

/// As [`Padded::forward`].
fn forward(matrix: &mut Padded, steps: Range<usize>, cols: Range<usize>) -> Result {
    let Some([upper, lower]) = halves(&steps) else {
        matrix.forward(steps, cols);
        return Ok(());
    };
    forward(matrix, upper.clone(), cols.clone())?;
    update(matrix, lower.clone(), upper, cols.clone())?;
    forward(matrix, lower, cols)
}

/// Takes from a block what these steps of the elimination owe it.
fn update(matrix: &mut Padded, rows: Range<usize>, steps: Range<usize>, cols: Range<usize>) -> Result {
    let dims = [matrix.rows, matrix.stride()];
    let whole = ViewMut::of_mut_slice(matrix.items_mut()).reshape(&dims).expect("it is dense");
    let [lower, upper, block] = [(&rows, &steps), (&steps, &cols), (&rows, &cols)]
        .map(|(rows, cols)| whole.narrow(0, rows.clone()).narrow(1, cols.clone()));
    let scaling = Scaling { alpha: Scalar::Signed(-1), beta: Scalar::Signed(1) };
    matmul(&Gemm::for_dtype(DType::F64), lower.as_input(), upper.as_input(), None, &block, scaling)
}

/// `None` for a single panel.
fn halves(range: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let middle = range.start + (range.len() / 2).next_multiple_of(PANEL);
    (range.len() > PANEL).then_some([range.start..middle, middle..range.end])
}
