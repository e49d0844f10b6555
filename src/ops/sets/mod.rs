//! Arrays as sets of values.

pub mod unique;
