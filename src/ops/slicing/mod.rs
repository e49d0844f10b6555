//! Evenly spaced parts of an array, which are views of it.

mod indices;
mod insert;
mod selection;
mod slice;
mod strided;

pub const OPS: &[&[super::custom::Op]] = &[indices::OPS, insert::OPS, slice::OPS, strided::OPS];
