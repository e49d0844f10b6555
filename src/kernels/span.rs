//! Rows taken a register at a time, for kernels that keep several sums or rows in step.

use crate::array::Primitive;
use crate::simd::{self, Vector};
use std::marker::PhantomData;
use std::ops::Range;

/// A sum along a row runs in this many lanes, whatever the width of the registers.
pub const SUM_LANES: usize = 16;

#[inline(always)]
pub fn sum_lanes<P: Primitive>(lanes: &[P; SUM_LANES]) -> P {
    let quarter: [P; 4] =
        std::array::from_fn(|lane| lanes[lane].add(lanes[lane + 8]).add(lanes[lane + 4].add(lanes[lane + 12])));
    quarter[0].add(quarter[2]).add(quarter[1].add(quarter[3]))
}

/// The elements of a row that one register takes.
#[derive(Clone, Copy)]
pub struct Span<F, V> {
    first: usize,
    count: usize,
    types: PhantomData<(F, V)>,
}

impl<F: Primitive, V: Vector<F>> Span<F, V> {
    #[inline(always)]
    fn new(first: usize, count: usize) -> Self {
        Self { first, count: count.min(V::LANES), types: PhantomData }
    }

    /// Visits a row's spans. The whole ones have a loop of their own, without masks.
    #[inline(always)]
    pub fn for_each(len: usize, mut visit: impl FnMut(Self)) {
        for register in 0..len / V::LANES {
            visit(Self::new(register * V::LANES, V::LANES));
        }
        if !len.is_multiple_of(V::LANES) {
            visit(Self::new(len - len % V::LANES, len % V::LANES));
        }
    }

    /// Visits a range's spans, each with the number of its register among those that make up [`SUM_LANES`].
    #[inline(always)]
    pub fn in_lanes(range: Range<usize>, mut visit: impl FnMut(usize, Self)) {
        let (chunks, rest) = (range.len() / SUM_LANES, range.len() % SUM_LANES);
        for chunk in 0..chunks {
            for register in 0..SUM_LANES / V::LANES {
                visit(register, Self::new(range.start + chunk * SUM_LANES + register * V::LANES, V::LANES));
            }
        }
        for register in 0..SUM_LANES / V::LANES {
            if register * V::LANES < rest {
                visit(register, Self::new(range.end - rest + register * V::LANES, rest - register * V::LANES));
            }
        }
    }

    /// The sum of those registers' lanes.
    #[inline(always)]
    pub fn total(registers: impl Fn(usize) -> V) -> F {
        let mut lanes = [F::ZERO; SUM_LANES];
        for register in 0..SUM_LANES / V::LANES {
            // SAFETY: the registers fill the lanes.
            unsafe { registers(register).store(lanes.as_mut_ptr().add(register * V::LANES)) };
        }
        sum_lanes(&lanes)
    }

    /// # Safety
    /// The row must have the span's elements.
    #[inline(always)]
    pub unsafe fn load(self, row: *const u8) -> V {
        let at = row.cast::<F>().wrapping_add(self.first);
        // SAFETY: as the caller promises.
        unsafe { if self.count == V::LANES { V::load(at) } else { V::load_first(at, self.count) } }
    }

    /// # Safety
    /// As for [`Self::load`].
    #[inline(always)]
    pub unsafe fn store(self, values: V, row: *mut u8) {
        let at = row.cast::<F>().wrapping_add(self.first);
        // SAFETY: as the caller promises.
        unsafe { if self.count == V::LANES { values.store(at) } else { values.store_first(at, self.count) } }
    }

    #[inline(always)]
    pub fn prefetch(self, row: *const u8) {
        simd::prefetch(row.cast::<F>().wrapping_add(self.first));
    }
}
