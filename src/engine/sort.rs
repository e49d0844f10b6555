//! Sorting along axes.
