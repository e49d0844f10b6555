//! Arrays as sets of values.

mod difference;
mod unique;

pub const OPS: &[&[super::custom::Op]] = &[difference::OPS, unique::OPS];
