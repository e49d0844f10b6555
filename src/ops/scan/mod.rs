//! Running totals along an axis.

pub const OPS: &[&[super::custom::Op]] = &[];
