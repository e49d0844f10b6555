//! Ops on strings.

pub mod split;
