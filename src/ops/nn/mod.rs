//! Layers of neural networks.

mod activation;
mod attention;
mod ctc;
mod dense;
mod embedding;
mod gelu;
mod identity;
mod loss;
mod normalisation;
mod quantisation;
mod rectifiers;
mod recurrent;
mod sequence;
mod softmax;

pub const OPS: &[&[super::custom::Op]] = &[
    activation::OPS,
    attention::multi_head::OPS,
    attention::plain::OPS,
    ctc::beam::OPS,
    ctc::loss::OPS,
    dense::OPS,
    embedding::OPS,
    gelu::OPS,
    identity::OPS,
    loss::l2::OPS,
    loss::likelihood::OPS,
    loss::cross_entropy::OPS,
    loss::cross_entropy::WEIGHTED_OPS,
    loss::pointwise::OPS,
    loss::pointwise::PLAIN_OPS,
    loss::vectors::OPS,
    normalisation::batch::OPS,
    normalisation::layer::OPS,
    normalisation::local::OPS,
    normalisation::standardise::OPS,
    quantisation::OPS,
    rectifiers::OPS,
    recurrent::elman::OPS,
    recurrent::gru::OPS,
    recurrent::lstm::block::OPS,
    recurrent::lstm::layer::OPS,
    recurrent::lstm::projected::OPS,
    recurrent::sru::OPS,
    softmax::OPS,
];
