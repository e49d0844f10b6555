//! Layers of neural networks.

mod softmax;

pub const OPS: &[&[super::custom::Op]] = &[softmax::OPS];
