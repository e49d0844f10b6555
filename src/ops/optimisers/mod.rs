//! Optimisers: each turns a gradient and its state into an update and the next state, in one pass.

pub mod adam;
