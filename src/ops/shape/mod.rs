//! Ops that rearrange elements without changing them, or describe their arrangement.

mod concat;
mod measure;
mod permute;
mod split;
mod squeeze;

pub const OPS: &[&[super::custom::Op]] = &[concat::OPS, measure::OPS, permute::OPS, split::OPS, squeeze::OPS];
