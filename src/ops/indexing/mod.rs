//! Selecting and updating elements by index or by mask.

mod gather;
mod mask;
mod partition;
mod permutation;
pub(super) mod scatter;
mod sparse;
mod tuples;

use crate::array::{View, ViewMut};
use crate::engine;
use crate::error::Result;

pub const OPS: &[&[super::custom::Op]] =
    &[gather::OPS, mask::OPS, partition::OPS, permutation::OPS, scatter::OPS, sparse::OPS, tuples::OPS];

/// Sets `output` to the elements of `x` at these positions, all counted in c order.
pub(super) fn take(x: &View, positions: &[i64], output: &ViewMut) -> Result {
    engine::read_as(x, &[x.len()], |x| {
        engine::read_as(&View::of_slice(positions), output.dims(), |positions| {
            engine::gather::gather(x, 0, positions, output)
        })
    })
}
