//! libnd4j's numbered ops: rows of a table that point at the same kernels as the custom ops.
//!
//! A family is one entry point's numbering. It also fixes how shapes pair up and which dtypes are legal.

mod family;
mod maps;
mod reductions;
mod table;

pub use family::Family;
pub use maps::{broadcast, pairwise, scalar, scalar_per_tad, transform};
pub use reductions::{all_pairs, reduce, reduce_pairs};
pub use table::{Invocation, Row, find, listing};
