//! Fast n-dimensional array operations behind libnd4j's C ABI.
//!
//! The C header is the whole public interface. Each layer below imports only from those listed
//! after it; `docs/architecture.md` follows a call through them.

// The vectorised sort and the products of bytes have only x86 registers so far.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

#[macro_use]
mod error;

mod ffi;

#[forbid(unsafe_code)]
mod graph;

#[forbid(unsafe_code)]
mod ops;

mod io;

mod engine;

mod kernels;

mod simd;

mod array;
