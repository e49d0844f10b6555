//! Partitioning in place, a register at a time.
//!
//! Some keys from each end are held in registers, which opens a gap there. Each further register is
//! rearranged with its low keys first and stored into both gaps; the wrong half is overwritten later.

use super::scalar;
use crate::simd::keys::{Key, KeyRoutine, Keys};
use std::ops::Range;

/// Registers read together.
const BLOCK: usize = 4;

pub(super) struct Partition;

impl<K: Key> KeyRoutine<K> for Partition {
    type Outcome = usize;

    #[inline(always)]
    fn run<V: Keys<K>>(keys: &mut [K], pivot: K) -> usize {
        if keys.len() < 2 * BLOCK * V::LANES {
            return scalar::partition(keys, pivot);
        }
        let all = 0..keys.len();
        let mut ends = Ends { keys: keys.as_mut_ptr(), pivot: V::splat(pivot), unwritten: all.clone(), unread: all };
        // SAFETY: there are two blocks to read. From then on the gaps add up to at least two blocks, and
        // `read` widens the narrower, so that each has room for as much as was just read. Once nothing is
        // unread they are one gap, which the registers fill exactly.
        unsafe {
            let (first, mut held) = (ends.read::<BLOCK>(), ends.read::<BLOCK>());
            while ends.unread.len() >= BLOCK * V::LANES {
                // Reading ahead keeps the choice of an end from waiting for the latest comparisons.
                let next = ends.read::<BLOCK>();
                ends.write_all(held);
                held = next;
            }
            while ends.unread.len() >= V::LANES {
                let next = ends.read::<1>();
                ends.write_all(next);
            }
            ends.write(V::load_first(ends.keys.add(ends.unread.start), ends.unread.len()), ends.unread.len());
            ends.write_all(held);
            ends.write_all(first);
        }
        ends.unwritten.start
    }
}

/// Before `unwritten` the keys are below the pivot, and after it they are not. `unread` lies within it.
struct Ends<K, V> {
    keys: *mut K,
    pivot: V,
    unwritten: Range<usize>,
    unread: Range<usize>,
}

impl<K: Key, V: Keys<K>> Ends<K, V> {
    /// # Safety
    /// `N` registers' worth of keys must be unread.
    #[inline(always)]
    unsafe fn read<const N: usize>(&mut self) -> [V; N] {
        let len = N * V::LANES;
        let from_front = self.unread.start - self.unwritten.start <= self.unwritten.end - self.unread.end;
        // No branch predictor can guess this.
        let first = std::hint::select_unpredictable(from_front, self.unread.start, self.unread.end - len);
        self.unread.start += len * usize::from(from_front);
        self.unread.end -= len * usize::from(!from_front);
        let mut registers = [self.pivot; N];
        for (index, register) in registers.iter_mut().enumerate() {
            // SAFETY: as the caller promises.
            *register = unsafe { V::load(self.keys.add(first + index * V::LANES)) };
        }
        registers
    }

    /// Writes the first `count` keys of a register. The rest must be the highest key.
    ///
    /// # Safety
    /// Each gap must have room for a register. If they are one gap, it must have room for two, or exactly one.
    #[inline(always)]
    unsafe fn write(&mut self, register: V, count: usize) {
        let (arranged, below) = register.partition(self.pivot);
        // SAFETY: as the caller promises.
        unsafe {
            arranged.store(self.keys.add(self.unwritten.start));
            arranged.store(self.keys.add(self.unwritten.end - V::LANES));
        }
        self.unwritten = self.unwritten.start + below..self.unwritten.end + below - count;
    }

    /// # Safety
    /// As for [`Self::write`], for each register in turn.
    #[inline(always)]
    unsafe fn write_all<const N: usize>(&mut self, registers: [V; N]) {
        for register in registers {
            // SAFETY: as the caller promises.
            unsafe { self.write(register, V::LANES) };
        }
    }
}
