//! Linear algebra.

mod batched_gemm;
mod contraction;
mod cross;
mod decomposition;
mod matmul;
mod trace;

use crate::array::ArrayType;
use crate::error::Result;
use decomposition::{cholesky, eigen, lu, qr, square_root, svd, triangular};

pub const OPS: &[&[super::custom::Op]] = &[
    batched_gemm::OPS,
    contraction::OPS,
    cholesky::OPS,
    cross::OPS,
    eigen::OPS,
    lu::OPS,
    matmul::OPS,
    qr::OPS,
    square_root::OPS,
    svd::OPS,
    trace::OPS,
    triangular::OPS,
];

/// The batch axes, rows and columns.
fn matrices<'a>(name: &str, array: &'a ArrayType) -> Result<(&'a [usize], usize, usize)> {
    let [batch @ .., rows, cols] = array.dims() else {
        bail!("{name} has shape {:?}; it must have rank 2 or more", array.dims())
    };
    Ok((batch, *rows, *cols))
}
