//! Losses and penalties.

pub mod cross_entropy;
pub mod l2;
pub mod pointwise;
pub mod vectors;
mod weighting;
