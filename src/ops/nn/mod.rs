//! Layers of neural networks.

mod loss;
mod quantisation;
mod softmax;

pub const OPS: &[&[super::custom::Op]] = &[loss::OPS, quantisation::OPS, softmax::OPS];
