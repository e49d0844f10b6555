//! Convolution and pooling.

pub const OPS: &[&[super::custom::Op]] = &[];
