//! Arrays as sets of values.

mod unique;

pub const OPS: &[&[super::custom::Op]] = &[unique::OPS];
