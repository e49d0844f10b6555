//! Sorting, and questions about order.

mod detection;
pub mod in_place;
mod is_max;
mod monotony;
mod search;
mod select;
mod sort;
mod suppression;

pub const OPS: &[&[super::custom::Op]] =
    &[detection::OPS, is_max::OPS, monotony::OPS, search::OPS, select::OPS, sort::OPS, suppression::OPS];
