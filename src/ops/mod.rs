//! The ops: what each accepts, the shapes that it gives, and the kernels that it runs.
//!
//! `custom` and `legacy` are the two ways to call one; every other module is a family.

pub mod custom;
pub mod legacy;

mod convolution;
mod creation;
mod elementwise;
mod indexing;
mod linalg;
mod nn;
mod optimisers;
pub mod ordering;
pub mod random;
mod reduce;
mod scan;
mod sets;
mod shape;
mod text;
pub mod utilities;

/// Every op that is called by hash, by family and file.
const CUSTOM_OPS: &[&[&[custom::Op]]] = &[
    convolution::OPS,
    creation::OPS,
    elementwise::OPS,
    indexing::OPS,
    linalg::OPS,
    nn::OPS,
    optimisers::OPS,
    ordering::OPS,
    reduce::OPS,
    scan::OPS,
    sets::OPS,
    shape::OPS,
    text::OPS,
];

/// Every op that is called by number.
const LEGACY_OPS: &[&[&[legacy::Row]]] = &[elementwise::LEGACY, reduce::LEGACY];
