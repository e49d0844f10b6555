//! The compiler's passes. Constants are folded on the graph, and layouts chosen as steps are listed. The rest work on
//! that list.

mod constants;
mod dead;
mod fuse;
mod idioms;
mod layout;
mod order;
mod place;
mod repeats;

pub use constants::fold_constants;
pub use dead::remove_dead;
pub use fuse::{Group, find_maps, fuse};
pub use idioms::replace_idioms;
pub use layout::choose_layout;
pub use order::gather_maps;
pub use place::{Home, Placement, place};
pub use repeats::merge_repeats;
