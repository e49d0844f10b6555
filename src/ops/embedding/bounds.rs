//! Two ways to cut a list into consecutive segments. Both give where each starts, and then where the last one ends.

use crate::array::{View, try_vec};
use crate::engine::indices::first_outside;
use crate::engine::to_vec;
use crate::error::Result;

/// The number of the segment that each element is in.
pub fn owners(bounds: &[usize]) -> Result<Vec<i64>> {
    let mut owners = try_vec(bounds[bounds.len() - 1])?;
    bounds[1..].iter().zip(0..).for_each(|(&end, segment)| owners.resize(end, segment));
    Ok(owners)
}

/// The lengths of a vector must add up to `total`, or to no more than that if the list is `padded`.
pub fn of_lengths(lengths: &View, total: usize, padded: bool) -> Result<Vec<usize>> {
    if let Some(length) = first_outside(lengths, 0..i64::MAX)? {
        bail!("lengths has the entry {length}; each must be from 0 to {total}");
    }
    let (mut bounds, mut end) = (try_vec(lengths.len() + 1)?, 0u128);
    bounds.push(0);
    for length in to_vec::<u64>(lengths)? {
        end += u128::from(length);
        bounds.push(end as usize);
    }
    let rule = if padded { "at most " } else { "" };
    ensure!(
        end == total as u128 || padded && end < total as u128,
        "the lengths add up to {end}; they must add up to {rule}{total}"
    );
    Ok(bounds)
}

/// The last segment ends at `total`, unless the vector's last entry says where.
pub fn of_offsets(offsets: &View, total: usize, has_end: bool) -> Result<Vec<usize>> {
    if let Some(offset) = first_outside(offsets, 0..total as i64 + 1)? {
        bail!("offsets has the entry {offset}; each must be from 0 to {total}");
    }
    let mut bounds = try_vec(offsets.len() + 1)?;
    bounds.extend(to_vec::<u64>(offsets)?.into_iter().map(|offset| offset as usize));
    if let Some(at) = bounds.windows(2).position(|pair| pair[1] < pair[0]) {
        bail!("offset {} is {}, after {}; the offsets must not decrease", at + 1, bounds[at + 1], bounds[at]);
    }
    bounds.extend((!has_end).then_some(total));
    Ok(bounds)
}
