//! Evenly spaced parts of an array, which are views of it.

mod indices;
mod selection;
mod slice;
mod strided;

pub const OPS: &[&[super::custom::Op]] = &[indices::OPS, slice::OPS, strided::OPS];
