//! Describes an op's results: their shapes, and how many there may be.

use super::custom::{Output, Outputs, Request};
use crate::array::{ArrayType, Axes, DType, Dims, Layout, MAX_RANK, Order, broadcast_dims};
use crate::error::Result;

/// No call can pass more outputs than this.
pub const MOST_RESULTS: usize = 1 << 20;

/// An output whose rank and length are checked against the limits.
pub fn checked_output(dtype: DType, dims: Dims, order: Order) -> Result<Output> {
    ensure!(dims.len() <= MAX_RANK, "the result would have rank {}; the limit is {MAX_RANK}", dims.len());
    Layout::dense(&dims, order)?;
    Ok(Output::new(dtype, dims, order))
}

/// A real-valued result of the input's shape.
#[inline]
pub fn real_like(input: &ArrayType) -> Output {
    Output::like(input, input.dtype.or_float())
}

/// A result in c order, in the float dtype of `model`.
pub fn result_like(model: &ArrayType, dims: &[usize]) -> Result<Output> {
    checked_output(model.dtype.or_float(), Dims::from_slice(dims), Order::C)
}

/// An output of the first input's shape and dtype.
#[inline]
pub fn like_x(request: &Request) -> Output {
    Output::like(request.input(0), request.input(0).dtype)
}

/// Adds an output of the shape and dtype of each of the first inputs.
pub fn like_inputs(request: &Request, count: usize, outputs: &mut Outputs) -> Result {
    reserve(outputs, count)?;
    outputs.extend((0..count).map(|input| Output::like(request.input(input), request.input(input).dtype)));
    Ok(())
}

/// Makes room for a number of outputs that the caller chooses.
pub fn reserve(outputs: &mut Outputs, count: usize) -> Result {
    ensure!(count <= MOST_RESULTS, "there would be {count} results; the limit is {MOST_RESULTS}");
    outputs.try_reserve(count).map_err(|_| error!("cannot allocate the shapes of {count} results"))
}

/// The shape of a result that has the axes of `first`, and then those of `second`.
pub fn joined(first: &[usize], second: &[usize]) -> Result<Dims> {
    let rank = first.len() + second.len();
    ensure!(rank <= MAX_RANK, "the result would have rank {rank}; the limit is {MAX_RANK}");
    Ok(first.iter().chain(second).copied().collect())
}

/// `rows` sub-arrays of one shape, along a first axis.
pub fn stacked(rows: usize, each: &[usize]) -> Dims {
    [rows].iter().chain(each).copied().collect()
}

#[inline]
pub fn reduced_dims(dims: &[usize], axes: Axes, keep_dims: bool) -> Dims {
    if keep_dims { axes.collapse(dims) } else { axes.others(dims.len()).select(dims) }
}

/// The shape that the first inputs broadcast to.
pub fn broadcast_inputs(request: &Request, count: usize) -> Result<Dims> {
    (0..count).try_fold(Dims::new(), |dims, input| broadcast_dims(&dims, request.input(input).dims()))
}
