//! Memory that another crate will take, and would abort without.

use crate::array::try_vec;
use crate::error::Result;
use std::hint::black_box;

/// Refuses unless so many bytes can be had now. Another thread may yet take them first, so use them at once.
pub fn check_room(bytes: usize) -> Result {
    /// An allocator may need this much more to serve the same request again.
    const SLACK: usize = 2 << 20;
    // An allocation that nothing uses would be optimised away.
    try_vec::<u8>(bytes.saturating_add(SLACK)).map(|room| drop(black_box(room)))
}
