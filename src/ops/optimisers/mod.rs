//! Optimisers: each turns a gradient and its state into an update and the next state, in one pass.

mod adam;
mod adaptive;
mod descent;
mod updater;

pub const OPS: &[&[super::custom::Op]] = &[adam::OPS, adaptive::OPS, descent::OPS];
