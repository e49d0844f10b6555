//! ONNX models. `docs/graphs.md` states the limits, and the format of the `org.ndops` domain.

#[macro_use]
mod node;
mod domain;
mod export;
mod import;
mod operators;
mod proto;
mod tensor;

pub use export::save;
pub use import::load;
pub(super) use node::Stored;
pub use operators::names as operator_names;

/// Protocol Buffers' own limit.
const MOST_BYTES: u64 = i32::MAX as u64;
const MOST_EXTERNAL_BYTES: u64 = 1 << 36;
