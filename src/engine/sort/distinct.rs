//! Numbers the distinct values of an array.

use super::{Direction, apply, rankable};
use crate::array::{View, ViewMut, try_vec};
use crate::engine::{filled, write_as};
use crate::error::Result;
use crate::kernels::sort::coding::Coding;
use std::hash::BuildHasher;

/// Slots in the first table. It is kept sparse while it fits a cache, so that few keys need a second look.
const FIRST_SLOTS: usize = 256;
const CACHED_SLOTS: usize = 1 << 15;
/// How many keys ahead a slot is asked for.
const PREFETCH_KEYS: usize = 16;

/// The two zeros are one value, and so are all NaNs. Positions count in c order.
pub struct Distinct {
    /// Where each value first appears, in ascending order.
    pub firsts: Vec<i64>,
    /// Each element's value, as an index into `firsts`.
    pub numbers: Vec<i64>,
}

impl Distinct {
    pub fn of(array: &View) -> Result<Self> {
        let (mut numbers, mut firsts) = (filled(0i64, array.len())?, try_vec(array.len())?);
        let ranker = Coding::new(array.dtype, Direction::Ascending).ranker::<i64>();
        write_as(&ViewMut::of_mut_slice(&mut numbers), array.dims(), |keys| apply(ranker, &rankable(array), keys))?;

        let mut table = Table::new(FIRST_SLOTS, foldhash::quality::RandomState::default())?;
        for position in 0..numbers.len() {
            if table.slots.len() > CACHED_SLOTS
                && let Some(&coming) = numbers.get(position + PREFETCH_KEYS)
            {
                crate::simd::prefetch(&table.slots[table.home(coming)]);
            }
            let key = numbers[position];
            let slot = table.find(key);
            if slot.count != 0 {
                numbers[position] = slot.count - 1;
                continue;
            }
            numbers[position] = firsts.len() as i64;
            firsts.push(position as i64);
            *slot = Slot { key, count: firsts.len() as i64 };
            if firsts.len() * if table.slots.len() < CACHED_SLOTS { 16 } else { 2 } > table.slots.len() {
                table = table.grown(numbers.len())?;
            }
        }
        Ok(Self { firsts, numbers })
    }
}

/// Open addressing, under a hash that a caller cannot predict.
struct Table {
    slots: Vec<Slot>,
    hasher: foldhash::quality::RandomState,
}

#[derive(Clone, Copy)]
struct Slot {
    key: i64,
    /// How many keys had been seen once this one had. Zero in an empty slot.
    count: i64,
}

impl Table {
    fn new(slots: usize, hasher: foldhash::quality::RandomState) -> Result<Self> {
        Ok(Self { slots: filled(Slot { key: 0, count: 0 }, slots)?, hasher })
    }

    #[inline]
    fn home(&self, key: i64) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    /// The key's slot, or the empty one that it should take.
    #[inline]
    fn find(&mut self, key: i64) -> &mut Slot {
        let mut index = self.home(key);
        while (self.slots[index].key != key) & (self.slots[index].count != 0) {
            index = (index + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[index]
    }

    /// A larger table, though no larger than `most` keys could need.
    #[cold]
    fn grown(self, most: usize) -> Result<Self> {
        let slots = (4 * self.slots.len()).min((2 * most).next_power_of_two()).max(2 * self.slots.len());
        let mut larger = Self::new(slots, self.hasher)?;
        self.slots.iter().filter(|slot| slot.count != 0).for_each(|slot| *larger.find(slot.key) = *slot);
        Ok(larger)
    }
}
