//! The sparse side of recommendation models: tables of embeddings, bags of their rows, and ragged lists of features.

mod bags;
mod bounds;
mod features;
mod interactions;
mod segments;
mod tables;

pub const OPS: &[&[super::custom::Op]] = &[bags::OPS, features::OPS, interactions::OPS, segments::OPS, tables::OPS];
