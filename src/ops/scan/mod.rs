//! Running totals along axes, and totals by segment or bin.

mod cumulative;

pub const OPS: &[&[super::custom::Op]] = &[cumulative::OPS];
