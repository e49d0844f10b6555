//! Running totals along axes, and totals by segment or bin.

pub(super) mod counting;
mod cumulative;
mod histogram;
pub(super) mod segment;

pub const OPS: &[&[super::custom::Op]] = &[counting::OPS, cumulative::OPS, histogram::OPS, segment::OPS];
