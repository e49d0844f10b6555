//! Sorting, and questions about order.

pub const OPS: &[&[super::custom::Op]] = &[];
