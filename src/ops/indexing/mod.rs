//! Selecting elements by index.

pub const OPS: &[&[super::custom::Op]] = &[];
