//! The ops: what each accepts, the shapes that it gives, and the kernels that it runs.
//!
//! `custom` and `legacy` are the two ways to call one; every other module is a family.

pub mod custom;
pub mod legacy;

mod elementwise;
mod linalg;
mod nn;
mod optimisers;
mod reduce;
mod sets;
mod shape;
mod text;

/// Every op that is called by hash.
const CUSTOM_OPS: &[&[custom::Op]] = &[
    elementwise::arithmetic::OPS,
    elementwise::comparison::OPS,
    elementwise::conversion::OPS,
    elementwise::division::OPS,
    elementwise::exponential::OPS,
    elementwise::special::OPS,
    elementwise::trigonometry::OPS,
    linalg::matmul::OPS,
    nn::softmax::OPS,
    optimisers::adam::OPS,
    reduce::position::OPS,
    reduce::statistics::OPS,
    reduce::totals::OPS,
    sets::unique::OPS,
    shape::concat::OPS,
    shape::permute::OPS,
    text::split::OPS,
];

/// Every op that is called by family and number.
const LEGACY_OPS: &[&[legacy::Row]] = &[
    elementwise::activation::LEGACY,
    elementwise::arithmetic::LEGACY,
    elementwise::comparison::LEGACY,
    elementwise::conversion::LEGACY,
    elementwise::division::LEGACY,
    elementwise::exponential::LEGACY,
    elementwise::selection::LEGACY,
    elementwise::special::LEGACY,
    elementwise::trigonometry::LEGACY,
    reduce::distance::LEGACY,
    reduce::position::LEGACY,
    reduce::statistics::LEGACY,
    reduce::totals::LEGACY,
    reduce::truth::LEGACY,
];
