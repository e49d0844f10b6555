//! Arrays made from a shape and a few numbers.

mod constant;
mod identity;
mod masks;
mod sequence;
mod triangle;

use crate::array::{DType, try_vec};
use crate::error::Result;

pub const OPS: &[&[super::custom::Op]] = &[constant::OPS, identity::OPS, masks::OPS, sequence::OPS, triangle::OPS];

/// `len` consecutive integers. Broadcast along an axis, they tell a formula where each element stands.
pub(super) fn count_from(first: i64, len: usize) -> Result<Vec<i64>> {
    let mut numbers = try_vec(len)?;
    numbers.extend(first..first + len as i64);
    Ok(numbers)
}

/// int32, unless one of the values needs int64.
fn narrowest_index(values: impl IntoIterator<Item = i64>) -> DType {
    if values.into_iter().all(|value| i32::try_from(value).is_ok()) { DType::I32 } else { DType::I64 }
}
