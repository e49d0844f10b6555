//! Convolution and pooling.

mod columns;
mod convolve;
mod pooling;
pub mod sliding;

pub const OPS: &[&[super::custom::Op]] = &[columns::OPS, convolve::OPS, pooling::OPS];
