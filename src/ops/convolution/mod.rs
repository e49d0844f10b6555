//! Convolution and pooling.

mod adaptive;
mod argmax;
mod columns;
mod convolve;
mod gradient;
mod layers;
mod neighbourhoods;
mod pooling;
pub mod sliding;
mod upsampling;

pub const OPS: &[&[super::custom::Op]] = &[
    adaptive::OPS,
    argmax::OPS,
    columns::OPS,
    convolve::OPS,
    gradient::OPS,
    neighbourhoods::OPS,
    pooling::OPS,
    upsampling::OPS,
];
