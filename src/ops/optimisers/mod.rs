//! Optimisers: each turns a gradient and its state into an update and the next state, in one pass. Also the clipping
//! that comes before them.

mod adam;
mod adaptive;
mod clipping;
mod descent;
mod updater;

pub const OPS: &[&[super::custom::Op]] = &[adam::OPS, adaptive::OPS, clipping::OPS, descent::OPS];
