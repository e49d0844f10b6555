//! Copying sub-arrays by index.
