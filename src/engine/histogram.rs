//! Counts of values in bins of equal width.

use super::nest::Pieces;
use super::reader::{BLOCK, Reader};
use super::{filled, pool};
use crate::array::View;
use crate::error::Result;
use crate::kernels::bins::Bins;
use parking_lot::Mutex;

/// While they stay in the cache, this many tables take turns, so that equal values do not wait on each other.
const TABLES: usize = 4;
const CACHED_BINS: usize = 1024;

/// How many elements of a vector fall in each bin.
pub fn histogram(vector: &View, bins: &Bins) -> Result<Vec<i64>> {
    let (pieces, nanos, slots) = (Pieces::new(vector.len(), BLOCK), vector.len() / 2, bins.count + 1);
    let totals = Mutex::new(filled(0, bins.count)?);
    // Each share has tables of its own to clear and add up.
    let shares = Pieces::new(pieces.count, pieces.count.div_ceil(pool::threads_for(nanos)).max(slots / BLOCK));
    let offsets: [_; TABLES] = std::array::from_fn(|table| if slots <= CACHED_BINS { table * slots } else { 0 });
    pool::for_each(shares.count, nanos, |own| {
        let (mut reader, mut counts, mut places) =
            (Reader::new(vector)?, filled(0, offsets[TABLES - 1] + slots)?, [0; BLOCK]);
        for piece in own.map(|share| shares.get(share)).flat_map(|(first, count)| first..first + count) {
            let (turns, rest) = bins.locate(reader.read(pieces.get(piece)), &mut places).as_chunks::<TABLES>();
            for turn in turns {
                (0..TABLES).for_each(|table| counts[offsets[table] + turn[table] as usize] += 1);
            }
            rest.iter().for_each(|&place| counts[place as usize] += 1);
        }
        let mut totals = totals.lock();
        for table in counts.chunks(slots) {
            totals.iter_mut().zip(table).for_each(|(total, count): (&mut i64, &i64)| *total += count);
        }
        Ok(())
    })?;
    Ok(totals.into_inner())
}
