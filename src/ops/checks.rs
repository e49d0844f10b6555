//! What ops ask of their operands' shapes and dtypes.

use super::custom::Request;
use super::dtypes::holding;

use crate::array::{ArrayType, DType, DTypes};
use crate::error::Result;
use std::fmt::Display;

pub fn check_rank(name: impl Display, dims: &[usize], rank: usize) -> Result {
    ensure!(dims.len() == rank, "{name} has shape {dims:?}; it must have rank {rank}");
    Ok(())
}

/// The dimensions of an operand that must have rank `N`.
pub fn dims_of<const N: usize>(name: &str, operand: &ArrayType) -> Result<[usize; N]> {
    check_rank(name, operand.dims(), N).map(|()| std::array::from_fn(|axis| operand.dims()[axis]))
}

/// The length of an operand that must have rank 1.
pub fn check_vector(name: &str, operand: &ArrayType) -> Result<usize> {
    dims_of(name, operand).map(|[len]| len)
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

/// Refuses an input that cannot be the gradient of a result with these dimensions.
pub fn check_gradient(request: &Request, input: usize, dims: &[usize]) -> Result {
    let dz = request.input(input);
    DTypes::VALUES.check(format_args!("input {input} (dz)"), dz.dtype)?;
    check_dz(dz, dims)
}

/// Refuses an operand that does not broadcast to exactly these dimensions.
pub fn check_broadcast(name: &str, own: &[usize], dims: &[usize]) -> Result {
    let fits = own.iter().rev().zip(dims.iter().rev()).all(|(&own, &len)| own == len || own == 1);
    ensure!(fits && own.len() <= dims.len(), "{name} has shape {own:?}; it must broadcast to {dims:?}");
    Ok(())
}

/// Refuses an input whose integer dtype, which the results take, cannot hold the largest of them.
pub fn check_holds(name: &str, dtype: DType, largest: usize) -> Result {
    ensure!(largest <= holding(dtype), "{name} has dtype {dtype}, which the results take; it must hold {largest}");
    Ok(())
}

#[inline]
pub fn check_alike((name, operand): (&str, &ArrayType), (model_name, model): (&str, &ArrayType)) -> Result {
    let (own, dims) = (operand.dims(), model.dims());
    ensure!(operand.has_dims(dims), "{name} has shape {own:?}; it must be {dims:?}, as {model_name} has");
    Ok(())
}

/// Checks the gradient of a result of shape `dims`. One element stands for that value throughout.
#[inline]
pub fn check_dz(dz: &ArrayType, dims: &[usize]) -> Result {
    ensure!(
        dz.has_dims(dims) || dz.len() == 1 || dz.has_long_axes_of(dims),
        "dz has shape {:?}; it must be {dims:?}, as the result's is, or have one element",
        dz.dims()
    );
    Ok(())
}
