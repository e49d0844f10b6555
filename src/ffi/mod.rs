//! The C boundary. An export decodes its pointers, delegates, and reports; the header is made from its
//! signature and comment.
//!
//! Every export has the same safety contract, stated at the top of the header: a pointer that is not null
//! is a live handle of its type, or covers the memory that the call describes.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

// Spaced out so that formatting keeps this order, which is the header's.
mod dtype;

mod error;

mod data_buffer;

mod shape;

mod tad;

mod legacy;

mod context;

mod custom_op;

mod plan;

mod graph;

mod array;

mod user_op;

mod random;

mod sort;

mod array_utility;

mod numpy;

mod memory;

mod text;

mod constant;

mod environment;

mod device;

mod unsupported;

mod operands;

mod pointers;

mod raw;

#[cfg(test)]
mod tests;
