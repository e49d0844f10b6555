//! Layers of neural networks.

mod activation;
mod dense;
mod identity;
mod loss;
mod quantisation;
mod rectifiers;
mod softmax;
mod standardise;

pub const OPS: &[&[super::custom::Op]] = &[
    activation::OPS,
    dense::OPS,
    identity::OPS,
    loss::l2::OPS,
    loss::cross_entropy::OPS,
    quantisation::OPS,
    rectifiers::OPS,
    softmax::OPS,
    standardise::OPS,
];
