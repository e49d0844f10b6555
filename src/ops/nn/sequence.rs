//! The lengths of the sequences in a batch.

use crate::array::View;
use crate::engine::{self, indices};
use crate::error::Result;
use crate::ops::views::vector;

/// The length of each sequence in a batch.
pub fn lengths(name: &str, lengths: &View, longest: usize) -> Result<Vec<u64>> {
    if let Some(length) = indices::first_outside(&vector(lengths), 0..longest as i64 + 1)? {
        bail!("{name} has the entry {length}; each must be an integer from 0 to {longest}");
    }
    engine::to_vec(lengths)
}
