//! Ops on strings.

mod split;

pub const OPS: &[&[super::custom::Op]] = &[split::OPS];
