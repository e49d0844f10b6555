//! Selecting elements by index.

mod gather;

pub const OPS: &[&[super::custom::Op]] = &[gather::OPS];
