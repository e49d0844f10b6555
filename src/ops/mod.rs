//! The ops: what each accepts, the shapes that it gives, and the kernels that it runs.
//!
//! `custom` and `legacy` are the two ways to call one, and every other folder is a family. The files beside this one
//! hold what families share.

pub mod custom;
pub mod legacy;

mod arguments;
mod audio;
mod checks;
mod compression;
mod convolution;
mod creation;
mod diagonals;
mod dtypes;
mod elementwise;
mod embedding;
mod image;
mod indexing;
mod inspection;
pub mod isolation;
mod linalg;
mod mapping;
mod neighbours;
mod nn;
mod operands;
mod optimisers;
pub mod ordering;
mod quantised;
pub mod random;
mod reduce;
mod results;
mod room;
mod scan;
mod sets;
mod shape;
mod slicing;
mod text;
pub mod utilities;
mod views;
mod word2vec;

/// Every op that is called by hash, by family and file.
const CUSTOM_OPS: &[&[&[custom::Op]]] = &[
    audio::OPS,
    compression::OPS,
    convolution::OPS,
    creation::OPS,
    diagonals::OPS,
    elementwise::OPS,
    embedding::OPS,
    image::OPS,
    indexing::OPS,
    inspection::OPS,
    linalg::OPS,
    neighbours::OPS,
    nn::OPS,
    optimisers::OPS,
    ordering::OPS,
    quantised::OPS,
    random::OPS,
    reduce::OPS,
    scan::OPS,
    sets::OPS,
    shape::OPS,
    slicing::OPS,
    text::OPS,
    word2vec::OPS,
];

/// Every op that is called by number.
const LEGACY_OPS: &[&[&[legacy::Row]]] = &[elementwise::LEGACY, reduce::LEGACY];
