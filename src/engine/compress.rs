//! Where an array's elements are not zero.

use super::nest::Pieces;
use super::{duplicate, filled, for_each_mut};
use crate::array::{DType, Order, View, try_vec};
use crate::error::Result;

/// Elements in a unit of work.
const PIECE: usize = 1 << 14;

/// The position in c order of each element that is not zero.
pub fn nonzero_positions(array: &View) -> Result<Vec<i64>> {
    let mut mask = duplicate(array, DType::Bool, Order::C)?;
    let (mask, pieces) = (&*mask.bytes_mut(), Pieces::new(array.len(), PIECE));
    let mut counts = filled(0, pieces.count)?;
    for_each_mut(&mut counts, 1, mask.len() / 16, |first, counts| {
        for (count, flags) in counts.iter_mut().zip(mask.chunks(pieces.len).skip(first)) {
            *count = flags.iter().map(|&flag| u16::from(flag != 0)).sum::<u16>().into();
        }
        Ok(())
    })?;

    let (mut positions, mut parts) = (filled(0, counts.iter().sum())?, try_vec(pieces.count)?);
    let mut rest = &mut positions[..];
    parts.extend(counts.iter().filter_map(|&count| rest.split_off_mut(..count)));
    for_each_mut(&mut parts, 1, mask.len() / 2, |first, parts| {
        for (piece, part) in (first..).zip(parts) {
            let ((start, len), mut found) = (pieces.get(piece), 0);
            // Every position is written and only some are kept, since a branch could not be predicted.
            for (position, &flag) in (start as i64..).zip(&mask[start..start + len]) {
                let Some(slot) = part.get_mut(found) else { break };
                *slot = position;
                found += usize::from(flag != 0);
            }
        }
        Ok(())
    })?;
    Ok(positions)
}
