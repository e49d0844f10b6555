//! Linear algebra.

mod matmul;

pub const OPS: &[&[super::custom::Op]] = &[matmul::OPS];
