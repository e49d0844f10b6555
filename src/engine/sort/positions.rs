//! Sorting positions by their keys.
//!
//! Each position is packed into 64 bits below as much of its key as fits. That makes ties fall in order
//! of position, and lets the one quicksort of integers do the work.

use super::lines::{self, pass_nanos, sort_nanos};
use crate::array::{DType, Scalar};
use crate::engine::for_each_mut;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Kernel, Params};

formulas! {
    MASKED: longs = |packed; mask| packed & mask;
}

pub(super) struct Packing {
    /// The length of a line.
    len: usize,
    position_bits: u32,
    position_mask: i64,
}

impl Packing {
    pub(super) fn new(len: usize, position_bits: u32) -> Self {
        Self { len, position_bits, position_mask: (1 << position_bits) - 1 }
    }

    /// From a packed item to its position.
    pub(super) fn unpacker(&self) -> (Kernel, Params) {
        let kernel = (MASKED.kernel)(DType::I64);
        (kernel, Params::new(&kernel, [Scalar::Signed(self.position_mask)]))
    }

    /// Packs and sorts keys that leave room for the positions.
    pub(super) fn sort_narrow(&self, items: &mut [i64]) -> Result {
        self.pack(items, |_, key| key)?;
        lines::sort(items, self.len)
    }

    /// Fills `items` from keys of any width, and sorts them.
    pub(super) fn sort_wide(&self, keys: &[i64], items: &mut [i64]) -> Result {
        // Bits that all the keys share would only leave more ties.
        let (min, max) = keys.iter().fold((i64::MAX, i64::MIN), |(min, max), &key| (min.min(key), max.max(key)));
        let digit = Digit { min, skipped: max.abs_diff(min).max(1).leading_zeros() };
        self.pack(items, |index, _| digit.of(keys[index]) & !self.position_mask)?;
        lines::sort(items, self.len)?;
        for_each_mut(items, self.len, sort_nanos::<i64>(keys.len()) / 4, |first, lines| {
            let mut lines = lines.chunks_exact_mut(self.len).zip(keys[first..].chunks_exact(self.len));
            lines.try_for_each(|(items, keys)| self.break_ties(keys, items, digit))
        })
    }

    /// Sorts each run of a line's items that agree in `digit` by the next bits of their keys.
    fn break_ties(&self, keys: &[i64], items: &mut [i64], digit: Digit) -> Result {
        let next = Digit { skipped: digit.skipped + u64::BITS - self.position_bits, ..digit };
        if next.skipped >= u64::BITS {
            return Ok(());
        }
        for tied in items.chunk_by_mut(|a, b| (a ^ b) & !self.position_mask == 0).filter(|tied| tied.len() > 1) {
            for item in &mut *tied {
                let position = *item & self.position_mask;
                *item = next.of(keys[position as usize]) & !self.position_mask | position;
            }
            if !tied.is_sorted() {
                lines::sort(tied, tied.len())?;
            }
            self.break_ties(keys, tied, next)?;
        }
        Ok(())
    }

    /// Sets each item to its position in its line, below the bits that `upper` gives for its index and value.
    fn pack(&self, items: &mut [i64], upper: impl Fn(usize, i64) -> i64 + Sync) -> Result {
        for_each_mut(items, 1, pass_nanos::<i64>(items.len()), |mut index, mut rest| {
            let mut start = index % self.len;
            while let Some(run) = rest.split_off_mut(..rest.len().min(self.len - start)).filter(|run| !run.is_empty()) {
                for (step, item) in run.iter_mut().enumerate() {
                    *item = upper(index + step, *item) | (start + step) as i64;
                }
                (index, start) = (index + run.len(), 0);
            }
            Ok(())
        })
    }
}

/// The bits of a key's height above `min`, from the first that is not skipped.
#[derive(Clone, Copy)]
struct Digit {
    min: i64,
    skipped: u32,
}

impl Digit {
    #[inline]
    fn of(self, key: i64) -> i64 {
        key.wrapping_sub(self.min) << self.skipped ^ i64::MIN
    }
}
