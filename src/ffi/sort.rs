//! Sorting in place.
