//! From a list of steps to a shorter one, cut into groups, with a home for each buffer.

mod dead;
mod fuse;
mod place;
mod repeats;

pub use dead::remove_dead;
pub use fuse::{BLOCK_LEN, fuse};
pub use place::{Home, Placement, place};
pub use repeats::merge_repeats;
