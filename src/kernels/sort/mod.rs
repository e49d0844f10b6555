//! Sorting contiguous keys.
