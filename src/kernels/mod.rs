//! Inner loops. They get checked tiles from the engine, and cannot fail.
//!
//! A kernel is a function pointer beside the dtypes, counts and widths that it was compiled for. The engine trusts
//! those fields, so only a kernel's constructor may set them.

pub mod bag;
pub mod bins;
pub mod cast;
mod combine;
mod condition;
pub mod element;
pub mod elimination;
pub mod fold;
pub mod formula;
pub mod gemm;
mod lane;
pub mod map;
mod maths;
pub mod moves;
pub mod philox;
pub mod quantised;
pub mod random;
pub mod resample;
pub mod scan;
pub mod scatter;
pub mod softmax;
pub mod sort;
mod span;
pub mod standardise;
mod tile;
pub mod window;

pub use combine::Combine;
pub use condition::CONDITION_MODES;
pub use lane::{Lane, select};
pub use map::{Cost, Kernel, LANES, MAX_INPUTS, MAX_OUTPUTS, MAX_PARAMS, Params};
pub use tile::{Rows, Strided, Tile};

/// Ends the body of a loop over chunks that are a vector each. The compiler would otherwise vectorise across
/// them, with gathers and a long set-up.
#[inline(always)]
fn end_of_chunk() {
    std::hint::black_box(());
}
