//! Ops on strings.

mod delimiter;
mod split;

pub const OPS: &[&[super::custom::Op]] = &[split::OPS];
