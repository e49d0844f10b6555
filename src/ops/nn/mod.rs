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
    loss::cross_entropy::WEIGHTED_OPS,
    loss::pointwise::OPS,
    loss::pointwise::PLAIN_OPS,
    loss::vectors::OPS,
    quantisation::OPS,
    rectifiers::OPS,
    softmax::OPS,
    standardise::OPS,
];
