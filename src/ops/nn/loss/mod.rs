//! Losses and penalties.

pub mod cross_entropy;
pub mod l2;
pub mod likelihood;
pub mod pointwise;
pub mod vectors;
mod weighting;
