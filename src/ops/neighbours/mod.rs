//! The steps of Barnes-Hut t-SNE and of searches in space-partitioning trees.

mod cells;
mod tsne;

pub const OPS: &[&[super::custom::Op]] = &[cells::OPS, tsne::OPS];
