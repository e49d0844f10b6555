//! What the layers over sequences check of their operands.

use crate::array::{ArrayType, Dims, Order, View};
use crate::engine::{self, indices};
use crate::error::Result;
use crate::ops::arguments::checked_output;
use crate::ops::custom::{Output, Request};

/// The dimensions of an operand that must have rank `N`.
pub fn dims_of<const N: usize>(name: &str, operand: &ArrayType) -> Result<[usize; N]> {
    operand.dims().try_into().map_err(|_| error!("{name} has shape {:?}; it must have rank {N}", operand.dims()))
}

/// A vector may have further axes of length 1.
pub fn check_shape(name: &str, operand: &ArrayType, dims: &[usize]) -> Result {
    let fits = operand.has_dims(dims) || dims.len() == 1 && operand.has_long_axes_of(dims);
    ensure!(fits, "{name} has shape {:?}; it must be {dims:?}", operand.dims());
    Ok(())
}

/// Checks consecutive inputs, from `first` on.
pub fn check_shapes(request: &Request, first: usize, shapes: &[(&str, &[usize])]) -> Result {
    (first..).zip(shapes).try_for_each(|(input, (name, dims))| check_shape(name, request.input(input), dims))
}

/// An operand that was checked as a vector, without its further axes.
pub fn vector<'a, Access>(operand: &View<'a, Access>) -> View<'a, Access> {
    operand.with_unit_axes(&[operand.len()])
}

/// A result in c order, in the float dtype of `model`.
pub fn result_like(model: &ArrayType, dims: &[usize]) -> Result<Output> {
    checked_output(model.dtype.or_float(), Dims::from_slice(dims), Order::C)
}

/// The length of each sequence in a batch.
pub fn lengths(name: &str, lengths: &View, longest: usize) -> Result<Vec<u64>> {
    if let Some(length) = indices::first_outside(&vector(lengths), 0..longest as i64 + 1)? {
        bail!("{name} has the entry {length}; each must be an integer from 0 to {longest}");
    }
    engine::to_vec(lengths)
}
