//! Filling arrays with random draws.
