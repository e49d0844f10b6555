//! Loop planning. Each primitive here takes views of any layout and dtype, cuts them into tiles that a
//! kernel can take, and spreads those over threads. None is generic over the op or the dtype.
//!
//! The primitives are safe to call with any views. Shapes that do not agree are a bug in the caller, and panic. Unless
//! a primitive says otherwise, an input that an output would clobber is copied first.

mod attention;
pub mod bag;
pub mod chain;
mod compress;
mod copy;
pub mod draw;
mod epilogue;
pub mod gather;
mod histogram;
pub mod indices;
mod join;
mod lines;
mod map;
mod mark;
mod matmul;
mod nest;
pub mod pool;
mod port;
mod reader;
mod reduce;
pub mod resample;
mod scan;
mod scatter;
mod search;
mod slices;
pub mod sort;
pub mod standardise;
mod table;
pub mod window;
mod workspace;

pub use attention::Attention;
pub use chain::BlockKernel;
pub use compress::nonzero_positions;
pub use copy::{copy, deliver, duplicate, fill, isolating, read_as, to_vec, write_as};
pub use epilogue::Epilogue;
pub use histogram::histogram;
pub use join::join;
pub use lines::{MAX_LINE, map_lines, score_lines};
pub use map::{map, map_flat};
pub use mark::mark;
pub use matmul::{Packed, matmul, matmul_plus, matmul_then};
pub use reduce::{Reduction, reduce};
pub use scan::scan;
pub use scatter::scatter;
pub use search::search;
pub use slices::{collected, filled, for_each_mut};
pub use table::Table;
pub use workspace::Workspace;
