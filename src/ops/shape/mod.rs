//! Ops that rearrange elements without changing them.

pub mod concat;
pub mod permute;
