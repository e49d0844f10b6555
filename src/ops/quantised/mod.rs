//! Ops on integer codes, each of which stands for the real number `scale·(code - offset)`.
//!
//! Scales and offsets are arguments or arrays, so that an array of codes is an ordinary one. Ops that only move or
//! order elements work on codes as they are.

mod affine;
mod choice;
mod coding;
mod convolution;
mod elementwise;
mod layer;
mod lookup;
mod matmul;
mod pooling;
mod reduce;

pub use affine::check_scales;

pub const OPS: &[&[super::custom::Op]] = &[
    choice::OPS,
    coding::OPS,
    convolution::OPS,
    elementwise::OPS,
    lookup::OPS,
    matmul::OPS,
    pooling::OPS,
    reduce::OPS,
];
