//! Convolution and pooling.

mod adaptive;
mod argmax;
mod columns;
mod convolve;
mod gradient;
mod layers;
mod neighbourhoods;
mod pooling;
mod sliding;
mod upsampling;

pub use convolve::{CONV_1D, CONV_2D, CONV_3D};
pub use layers::{Convolution, Layers};
pub use pooling::summing_dtype;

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
