//! The loops of a quicksort without vectors. They too avoid branches that depend on the keys.

use crate::simd::keys::Key;
use std::mem::MaybeUninit;

/// The most keys that [`sort`] takes. They and a copy fit the first-level cache.
pub(super) const SHORT: usize = 2048;
/// Fewer keys than this do not repay the tables of a radix sort.
const RADIX_LEN: usize = 128;
const DIGIT_BITS: u32 = 8;

/// Moves the keys below the pivot to the front, and counts them.
pub(super) fn partition<K: Key>(keys: &mut [K], pivot: K) -> usize {
    let mut below = 0;
    for position in 0..keys.len() {
        let is_below = keys[position] < pivot;
        keys.swap(position, below);
        below += usize::from(is_below);
    }
    below
}

/// Sorts by radix on the two leading digits of the keys' range, which leaves few keys tied.
pub(super) fn sort<K: Key>(keys: &mut [K]) {
    if keys.len() < RADIX_LEN {
        return keys.sort_unstable();
    }
    let (min, max) = keys.iter().fold((K::HIGHEST, K::LOWEST), |(min, max), &key| (min.min(key), max.max(key)));
    let height = |key: K| key.convert::<i64>().wrapping_sub(min.convert()) as u64;
    let ignored_bits = (u64::BITS - height(max).leading_zeros()).saturating_sub(2 * DIGIT_BITS);
    let digits = |key: K| ((height(key) >> ignored_bits) as u16).to_le_bytes().map(usize::from);

    let mut places = [[0u16; 1 << DIGIT_BITS]; 2];
    for &key in &*keys {
        places.iter_mut().zip(digits(key)).for_each(|(counts, digit)| counts[digit] += 1);
    }
    for counts in &mut places {
        counts.iter_mut().fold(0, |place, count| place + std::mem::replace(count, place));
    }
    let mut next_place = |key: K, pass: usize| {
        let place = &mut places[pass][digits(key)[pass]];
        usize::from(std::mem::replace(place, *place + 1))
    };
    let mut by_low_digit = [MaybeUninit::uninit(); SHORT];
    keys.iter().for_each(|&key| _ = by_low_digit[next_place(key, 0)].write(key));
    for key in &by_low_digit[..keys.len()] {
        // SAFETY: the first pass gave each of these places one key.
        let key = unsafe { key.assume_init() };
        keys[next_place(key, 1)] = key;
    }
    if ignored_bits > 0 {
        keys.chunk_by_mut(|&a, &b| digits(a) == digits(b)).for_each(<[K]>::sort_unstable);
    }
}
