//! Loops over integer codes, each of which stands for the real number `scale·(code - offset)`.

pub mod coding;
pub mod product;
