//! Arrays made from arguments alone.

pub const OPS: &[&[super::custom::Op]] = &[];
