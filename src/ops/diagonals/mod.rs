//! Ops that read, write or keep the diagonals of matrices.

mod band;
mod principal;

use crate::array::Layout;
use crate::error::Result;

pub const OPS: &[&[super::custom::Op]] = &[band::OPS, principal::OPS];

/// The lengths of the last two axes.
fn matrix_dims(x: &Layout) -> Result<[usize; 2]> {
    x.dims().last_chunk().copied().ok_or_else(|| error!("x has shape {:?}; it must have at least 2 axes", x.dims()))
}
