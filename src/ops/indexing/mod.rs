//! Selecting and updating elements by index or by mask.

mod gather;
mod mask;
mod partition;
mod permutation;
pub(super) mod scatter;
mod sparse;
mod tuples;

use crate::array::{Dims, MAX_RANK, Primitive, View, ViewMut};
use crate::engine;
use crate::error::Result;

pub const OPS: &[&[super::custom::Op]] =
    &[gather::OPS, mask::OPS, partition::OPS, permutation::OPS, scatter::OPS, sparse::OPS, tuples::OPS];

/// The shape of a result that has the axes of `first`, and then those of `second`.
pub(super) fn joined(first: &[usize], second: &[usize]) -> Result<Dims> {
    let rank = first.len() + second.len();
    ensure!(rank <= MAX_RANK, "the result would have rank {rank}; the limit is {MAX_RANK}");
    Ok(first.iter().chain(second).copied().collect())
}

/// `rows` sub-arrays of one shape, along a first axis.
pub(super) fn stacked(rows: usize, each: &[usize]) -> Dims {
    [rows].iter().chain(each).copied().collect()
}

/// One value, to broadcast.
pub(super) fn constant<P: Primitive>(value: &P) -> View<'_> {
    View::of_slice(std::slice::from_ref(value)).with_unit_axes(&[])
}

/// Sets `output` to the elements of `x` at these positions, all counted in c order.
pub(super) fn take(x: &View, positions: &[i64], output: &ViewMut) -> Result {
    engine::read_as(x, &[x.len()], |x| {
        engine::read_as(&View::of_slice(positions), output.dims(), |positions| {
            engine::gather::gather(x, 0, positions, output)
        })
    })
}
