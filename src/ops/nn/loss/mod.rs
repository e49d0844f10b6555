//! Losses and penalties.

pub mod cross_entropy;
pub mod l2;
mod weighting;
