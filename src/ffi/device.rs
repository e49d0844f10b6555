//! Device functions, as a CPU build answers them.
