//! Ops registered at run time.
