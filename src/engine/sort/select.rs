//! Order statistics of each row of a matrix, in time proportional to its length. NaN counts as the largest value.

use super::lines::{pass_nanos, sort_nanos};
use super::{Direction, apply, bits, rankable};
use crate::array::{View, ViewMut, try_vec};
use crate::engine::nest::Pieces;
use crate::engine::{filled, for_each_mut, write_as};
use crate::error::Result;
use crate::kernels::sort::coding::Coding;
use crate::kernels::sort::{Sorter, sieve};
use crate::kernels::{Kernel, Params};
use crate::simd::keys::Key;
use std::cmp::Reverse;

/// Short rows are turned into keys this many at a time.
const TILE: usize = 4096;
/// A long row is searched in pieces of this length, if it wants only a small part of each.
const PIECE: usize = 1 << 15;
const PIECE_PER_WINNER: usize = 64;

/// Sets each element of the vector `output` to the one that sorting its row would put at `place`.
pub fn nth(rows: &View, place: usize, output: &ViewMut) -> Result {
    fn with_keys<K: Key>(rows: &View, place: usize, output: &ViewMut) -> Result {
        let (coding, sorter) = (Coding::new(rows.dtype, Direction::Ascending), Sorter::<K>::new());
        let mut chosen = filled(K::ZERO, output.len())?;
        for_each_mut(&mut chosen, 1, 4 * pass_nanos::<K>(rows.len()), |first, chosen| {
            let rows = bits(rows).narrow(0, first..first + chosen.len());
            for_each_row(coding.encoder::<K>(), &rows, &mut Vec::new(), &mut |row, keys| {
                chosen[row] = sorter.select(keys, place)
            })
        })?;
        apply(coding.decoder::<K>(), &View::of_slice(&chosen), &bits(output))
    }

    assert!(place < rows.dims()[1] && output.has_dims(&rows.dims()[..1]) && rows.dtype == output.dtype);
    if rows.dtype.size() <= 4 { with_keys::<i32>(rows, place, output) } else { with_keys::<i64>(rows, place, output) }
}

/// The positions of the `count` largest elements of each row, one row after another. Of equal elements, the earlier
/// is the larger. They are listed from the largest down if `by_size`, and otherwise as they stand.
pub fn top(rows: &View, count: usize, by_size: bool) -> Result<Vec<i64>> {
    assert!((1..=rows.dims()[1]).contains(&count));
    if rows.dtype.size() <= 4 { top_keys::<i32>(rows, count, by_size) } else { top_keys::<i64>(rows, count, by_size) }
}

/// A key and its position. The least is the best.
type Entry<K> = (Reverse<K>, usize);

fn top_keys<K: Key>(rows: &View, count: usize, by_size: bool) -> Result<Vec<i64>> {
    let (ranker, rows) = (Coding::new(rows.dtype, Direction::Ascending).ranker::<K>(), rankable(rows));
    let [lines, len] = [0, 1].map(|axis| rows.dims()[axis]);
    // The last piece takes what is left over, so that each has `count` keys to give.
    let pieces = (len / PIECE.max(count.saturating_mul(PIECE_PER_WINNER))).max(1);
    let span =
        |piece: usize| piece * (len / pieces)..if piece + 1 == pieces { len } else { (piece + 1) * (len / pieces) };

    let mut entries = filled((Reverse(K::ZERO), 0), lines * pieces * count)?;
    let nanos = 2 * pass_nanos::<K>(rows.len()) + sort_nanos::<Entry<K>>(entries.len());
    for_each_mut(&mut entries, count, nanos, |first, entries| {
        let (mut search, mut keys, first) = (Search::new(span(pieces - 1).len(), count)?, Vec::new(), first / count);
        if pieces == 1 {
            let own = rows.narrow(0, first..first + entries.len() / count);
            return for_each_row(ranker, &own, &mut keys, &mut |row, keys| {
                search.find(keys, 0, &mut entries[row * count..][..count])
            });
        }
        (first..).zip(entries.chunks_mut(count)).try_for_each(|(task, best)| {
            let (row, span) = (task / pieces, span(task % pieces));
            let own = rows.narrow(0, row..row + 1).narrow(1, span.clone());
            for_each_row(ranker, &own, &mut keys, &mut |_, keys| search.find(keys, span.start, best))
        })
    })?;

    for_each_mut(&mut entries, pieces * count, nanos / 2, |_, entries| {
        for entries in entries.chunks_mut(pieces * count) {
            if pieces > 1 {
                entries.select_nth_unstable(count);
            }
            match by_size {
                true => entries[..count].sort_unstable(),
                false => entries[..count].sort_unstable_by_key(|entry| entry.1),
            }
        }
        Ok(())
    })?;
    let mut positions = try_vec(lines * count)?;
    entries.chunks(pieces * count).for_each(|row| positions.extend(row[..count].iter().map(|entry| entry.1 as i64)));
    Ok(positions)
}

/// Working memory for finding the largest keys of lines.
struct Search<K> {
    sorter: Sorter<K>,
    /// How many groups the keys are dealt into.
    groups: usize,
    sample: Vec<K>,
    candidates: Vec<usize>,
}

impl<K: Key> Search<K> {
    fn new(longest: usize, count: usize) -> Result<Self> {
        let groups = (3 * count).next_multiple_of(sieve::WIDTH);
        Ok(Self { sorter: Sorter::new(), groups, sample: try_vec(longest)?, candidates: try_vec(longest)? })
    }

    /// Fills `best` with the largest keys, in the order of their positions, which count from `start`.
    fn find(&mut self, keys: &[K], start: usize, best: &mut [Entry<K>]) {
        // A key that is beaten by enough of the groups' maxima cannot win, and few others are left.
        let floor = if keys.len() >= 2 * self.groups {
            self.sample.resize(self.groups, K::ZERO);
            sieve::maxima(keys, &mut self.sample);
            self.sorter.select(&mut self.sample, self.groups - best.len())
        } else {
            keys.clone_into(&mut self.sample);
            self.sorter.select(&mut self.sample, keys.len() - best.len())
        };
        self.candidates.clear();
        sieve::sift(keys, floor, &mut self.candidates);

        self.sample.clear();
        self.sample.extend(self.candidates.iter().map(|&position| keys[position]));
        let least = self.sorter.select(&mut self.sample, self.candidates.len() - best.len());
        let mut ties = best.len() - self.sample.iter().filter(|&&key| key > least).count();
        let winners = self.candidates.iter().filter(|&&position| {
            let takes_tie = keys[position] == least && ties > 0;
            ties -= usize::from(takes_tie);
            takes_tie || keys[position] > least
        });
        best.iter_mut()
            .zip(winners)
            .for_each(|(entry, &position)| *entry = (Reverse(keys[position]), start + position));
    }
}

/// Calls `visit` with each row's number and keys, which are made in `keys`.
fn for_each_row<K: Key>(
    coder: (Kernel, Params),
    rows: &View,
    keys: &mut Vec<K>,
    visit: &mut dyn FnMut(usize, &mut [K]),
) -> Result {
    let len = rows.dims()[1];
    let groups = Pieces::new(rows.dims()[0], TILE / len);
    if keys.len() < groups.len * len {
        *keys = filled(K::ZERO, groups.len * len)?;
    }
    for (first, count) in (0..groups.count).map(|group| groups.get(group)) {
        let (group, keys) = (rows.narrow(0, first..first + count), &mut keys[..count * len]);
        write_as(&ViewMut::of_mut_slice(keys), group.dims(), |keys| apply(coder, &group, keys))?;
        (first..).zip(keys.chunks_exact_mut(len)).for_each(|(row, keys)| visit(row, keys));
    }
    Ok(())
}
