//! What an array is: its dtype, layout and storage, and libnd4j's encodings of them.

mod axes;
mod buffer;
mod dtype;
mod flat;
mod intern;
mod layout;
mod memory;
pub mod overlap;
mod owned;
mod primitive;
pub mod recycling;
pub mod reserve;
mod scalar;
mod scratch;
pub mod shape_info;
pub mod strings;
pub mod tad;
mod view;

pub use axes::{Axes, resolve_axis};
pub use buffer::{Buffer, Pinned};
pub use dtype::{DType, DTypes};
pub use flat::{Flat, FlatMut};
pub use intern::InternTable;
pub use layout::{ArrayType, Dims, Layout, MAX_RANK, Order, broadcast_dims, common_dims};
pub use memory::{Block, try_vec};
pub use owned::Array;
pub use primitive::{Float, Integer, Primitive, common_divisor};
pub use scalar::Scalar;
pub use scratch::{Scratch, ScratchArray};
pub use view::{View, ViewMut};
