//! Layers of neural networks.

pub mod softmax;
