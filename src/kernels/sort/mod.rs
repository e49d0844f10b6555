//! Quicksort of integer keys. Every dtype is sorted as keys of 32 or 64 bits.

pub mod coding;
mod network;
mod partition;
mod scalar;
pub mod sieve;

use crate::simd::keys::{self, Key};
use network::Network;
use partition::Partition;
use std::array;

/// From this length a pivot is the median of [`SAMPLES`] keys; below it, of three medians of three.
const SAMPLED_LEN: usize = 8192;
const SAMPLES: usize = 64;

/// The two loops of a quicksort, for the CPU level in use.
#[derive(Clone, Copy)]
pub struct Sorter<K> {
    partition: fn(&mut [K], K) -> usize,
    /// Sorts up to `short` keys.
    finish: fn(&mut [K], K),
    short: usize,
}

/// Keys that will end up in the places that they now fill.
#[derive(Default)]
pub struct Part<'a, K> {
    keys: &'a mut [K],
    /// No key is below this.
    floor: K,
    /// How many more times it may be split. Only a run of bad pivots uses them up.
    splits_left: u32,
}

impl<'a, K: Key> Part<'a, K> {
    pub fn new(keys: &'a mut [K]) -> Self {
        Self { floor: K::LOWEST, splits_left: 2 * keys.len().max(1).ilog2(), keys }
    }

    /// Whether it has more than `len` keys, and is worth splitting.
    pub fn splits_above(&self, len: usize) -> bool {
        self.keys.len() > len && self.splits_left > 0
    }
}

impl<K: Key> Sorter<K> {
    pub fn new() -> Self {
        match (keys::compile::<K, Partition>(), keys::compile::<K, Network>()) {
            (Some((partition, _)), Some((finish, lanes))) => Self { partition, finish, short: network::ROWS * lanes },
            _ => Self { partition: scalar::partition, finish: |keys, _| scalar::sort(keys), short: scalar::SHORT },
        }
    }

    /// Moves the keys below the pivot to the front, and counts them.
    pub fn partition(&self, keys: &mut [K], pivot: K) -> usize {
        (self.partition)(keys, pivot)
    }

    pub fn sort(&self, mut part: Part<K>) {
        while part.splits_above(self.short) {
            let [low, high] = self.split(part, self.partition);
            self.sort(low);
            part = high;
        }
        match part.keys.len() {
            0 | 1 => {}
            len if len <= self.short => (self.finish)(part.keys, part.floor),
            // The pivots have been defeated. This is slower, but never quadratic.
            _ => part.keys.sort_unstable(),
        }
    }

    /// The key that sorting would put at `place`. The keys are left in some other order.
    pub fn select(&self, keys: &mut [K], place: usize) -> K {
        let (mut part, mut inner) = (Part::new(keys), place);
        while part.splits_above(self.short) {
            let len = part.keys.len();
            let [low, high] = self.split(part, self.partition);
            let high_start = len - high.keys.len();
            (part, inner) = match inner {
                _ if inner < low.keys.len() => (low, inner),
                _ if inner >= high_start => (high, inner - high_start),
                _ => (Part::default(), 0),
            };
        }
        if part.keys.len() > self.short {
            part.keys.select_nth_unstable(inner);
        } else {
            self.sort(part);
        }
        keys[place]
    }

    /// One step of quicksort, through a function that acts as [`Self::partition`] does.
    /// Keys that are left in neither part are in their final places.
    #[inline]
    pub fn split<'a>(&self, part: Part<'a, K>, partition: impl FnOnce(&mut [K], K) -> usize) -> [Part<'a, K>; 2] {
        let (Part { keys, floor, .. }, splits_left) = (&part, part.splits_left - 1);
        let (floor, median) = (*floor, self.pivot(keys));
        if floor == K::HIGHEST {
            return Default::default();
        }
        // Nothing is below the floor. Splitting just above it sets aside all its copies at once.
        let pivot = if median == floor { floor.add(K::ONE) } else { median };
        let below = partition(part.keys, pivot);
        let (low, high) = part.keys.split_at_mut(below);
        let low = if median == floor { &mut [] } else { low };
        [Part { keys: low, floor, splits_left }, Part { keys: high, floor: pivot, splits_left }]
    }

    #[inline]
    fn pivot(&self, keys: &[K]) -> K {
        if keys.len() >= SAMPLED_LEN {
            let mut samples = evenly_spaced::<K, SAMPLES>(keys);
            self.sort(Part::new(&mut samples));
            return samples[SAMPLES / 2];
        }
        let median = |a: K, b: K, c: K| a.min(b).max(a.max(b).min(c));
        let [a, b, c, d, e, f, g, h, i] = evenly_spaced(keys);
        median(median(a, d, g), median(b, e, h), median(c, f, i))
    }
}

#[inline(always)]
fn evenly_spaced<K: Key, const N: usize>(keys: &[K]) -> [K; N] {
    // An odd step is less likely to fall in with a period of the data.
    let step = (keys.len() / N - 1) | 1;
    array::from_fn(|sample| keys[step / 2 + sample * step])
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    #[test]
    fn the_worst_pivots_cost_only_a_logarithmic_number_of_passes() {
        static PASSES: AtomicUsize = AtomicUsize::new(0);

        /// Partitions correctly, and then puts the least of the upper keys where the next samples are taken.
        fn adversary(keys: &mut [i32], pivot: i32) -> usize {
            PASSES.fetch_add(usize::from(keys.len() >= SAMPLED_LEN), Relaxed);
            keys.sort_unstable();
            let below = keys.partition_point(|&key| key < pivot);
            let high = &mut keys[below..];
            let places: Vec<_> = (0..high.len() as i32).collect();
            if places.len() >= SAMPLED_LEN {
                let sampled = evenly_spaced::<_, SAMPLES>(&places);
                sampled.iter().enumerate().for_each(|(least, &place)| high.swap(least, place as usize));
            }
            below
        }

        let len = 1 << 15;
        let mut keys: Vec<i32> = (0..len).rev().collect();
        Sorter { partition: adversary, ..Sorter::new() }.sort(Part::new(&mut keys));
        assert!(keys.into_iter().eq(0..len));
        // A pass now sets aside only 32 keys, so without a limit there would be over 700.
        assert!((25..=40).contains(&PASSES.load(Relaxed)), "{PASSES:?}");
    }
}
