//! The operands and results of layers over sequences.

use crate::array::{ArrayType, Dims, Order, View};
use crate::engine::{self, indices};
use crate::error::Result;
use crate::ops::arguments::checked_output;
use crate::ops::custom::Output;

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
