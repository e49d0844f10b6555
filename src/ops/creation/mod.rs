//! Arrays made from arguments alone.

mod triangle;

use crate::array::try_vec;
use crate::error::Result;

pub const OPS: &[&[super::custom::Op]] = &[triangle::OPS];

/// `len` consecutive integers. Broadcast along an axis, they tell a formula where each element stands.
pub(super) fn count_from(first: i64, len: usize) -> Result<Vec<i64>> {
    let mut numbers = try_vec(len)?;
    numbers.extend(first..first + len as i64);
    Ok(numbers)
}
