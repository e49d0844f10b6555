//! Ops that rearrange elements without changing them.

mod concat;
mod permute;

pub const OPS: &[&[super::custom::Op]] = &[concat::OPS, permute::OPS];
