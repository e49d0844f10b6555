//! ONNX models. `docs/graphs.md` states the limits, and the format of the `org.ndops` domain.

#[macro_use]
mod node;
mod census;
mod domain;
mod export;
mod forms;
mod hints;
mod import;
mod operators;
mod proto;
mod tensor;

pub use export::save;
pub use import::load;
pub(super) use node::Stored;
pub use operators::names as operator_names;
