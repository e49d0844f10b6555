//! The two loops that every fold is made of, over `K` running values per lane.

use super::GROUP;
use crate::kernels::Rows;
use crate::kernels::element::{Element, Unaligned, map_lanes};
use crate::simd::{self, CACHE_LINE, Isa};
use std::marker::PhantomData;

/// How far to the right of its columns a fold asks for each row.
const PREFETCH_BYTES: usize = 256;

#[inline(always)]
fn in_every_lane<A: Copy, const K: usize, const N: usize>(values: [A; K]) -> [[A; N]; K] {
    map_lanes(values, [values[0]; N], |value| [value; N])
}

/// Folds one more element into each lane's running values.
#[inline(always)]
fn absorb<A: Copy, X: Copy, const K: usize, const N: usize>(
    running: &mut [[A; N]; K],
    elements: [X; N],
    step: impl Fn([A; K], X, usize) -> [A; K],
) {
    for lane in 0..N {
        let mut values = [running[0][lane]; K];
        for k in 1..K {
            values[k] = running[k][lane];
        }
        values = step(values, elements[lane], lane);
        for k in 0..K {
            running[k][lane] = values[k];
        }
    }
}

/// Merges the upper half of the first `2 * half` lanes into the lower.
#[inline(always)]
fn halve<A: Copy, const K: usize, const N: usize>(running: &mut [[A; N]; K], half: usize, merge: &impl Fn(A, A) -> A) {
    for values in running {
        for lane in 0..half {
            values[lane] = merge(values[lane], values[lane + half]);
        }
    }
}

/// Folds a row in `WIDE` interleaved lanes (32 or 64, to hide latency), and merges those pairwise.
#[inline(always)]
pub fn fold_row<I: Isa, S: Element, A: Copy, const K: usize, const WIDE: usize>(
    row: &[Unaligned<S>],
    start: [A; K],
    step: impl Fn([A; K], S::Compute) -> [A; K],
    merge: impl Fn(A, A) -> A,
) -> [A; K] {
    let mut total = start;
    let (wide_chunks, rest) = row.as_chunks::<WIDE>();
    let (groups, rest) = rest.as_chunks::<GROUP>();

    if row.len() >= GROUP {
        let mut narrow = in_every_lane::<A, K, GROUP>(start);
        if !wide_chunks.is_empty() {
            let mut wide = in_every_lane::<A, K, WIDE>(start);
            for chunk in wide_chunks {
                absorb(
                    &mut wide,
                    S::load::<I, WIDE>(chunk),
                    #[inline(always)]
                    |values, element, _| step(values, element),
                );
            }
            if WIDE == 4 * GROUP {
                halve(&mut wide, 2 * GROUP, &merge);
            }
            halve(&mut wide, GROUP, &merge);
            for k in 0..K {
                narrow[k].copy_from_slice(&wide[k][..GROUP]);
            }
        }
        for group in groups {
            absorb(
                &mut narrow,
                S::load::<I, GROUP>(group),
                #[inline(always)]
                |values, element, _| step(values, element),
            );
        }
        // Going through memory keeps the vectoriser from narrowing the loops above to suit the steps below.
        let mut narrow = std::hint::black_box(narrow);
        halve(&mut narrow, 8, &merge);
        halve(&mut narrow, 4, &merge);
        halve(&mut narrow, 2, &merge);
        halve(&mut narrow, 1, &merge);
        for k in 0..K {
            total[k] = narrow[k][0];
        }
    }
    for element in rest {
        total = step(total, S::load::<I, 1>(std::array::from_ref(element))[0]);
    }
    total
}

/// `N` neighbouring columns of a tile.
#[derive(Clone, Copy)]
pub struct Columns<S, const N: usize> {
    data: Rows,
    rows: usize,
    element: PhantomData<S>,
}

impl<S: Element, const N: usize> Columns<S, N> {
    /// # Safety
    /// `data` must hold `rows` rows of at least `first + N` elements while the columns are in use.
    #[inline(always)]
    pub unsafe fn new(data: Rows, rows: usize, first: usize) -> Self {
        Self {
            data: Rows::new(data.start.wrapping_add(first * size_of::<S>()), data.stride),
            rows,
            element: PhantomData,
        }
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The rows from `first`, at most `count` of them.
    #[inline(always)]
    pub fn band(self, first: usize, count: usize) -> Self {
        let rows = self.rows.saturating_sub(first).min(count);
        Self { data: Rows::new(self.data.row(first), self.data.stride), rows, ..self }
    }

    #[inline(always)]
    pub fn row<I: Isa>(self, row: usize) -> [S::Compute; N] {
        assert!(row < self.rows);
        // A tile has more rows than the hardware can follow.
        for line in 0..N * size_of::<S>() / CACHE_LINE {
            simd::prefetch(self.data.row(row).wrapping_add(PREFETCH_BYTES + line * CACHE_LINE));
        }
        // SAFETY: as promised to `new`.
        S::load::<I, N>(unsafe { &*self.data.row(row).cast() })
    }

    /// Folds each column from the top. `step` is also told the column.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "a call through a reference may not be inlined")]
    pub fn fold<I: Isa, A: Copy, const K: usize>(
        self,
        start: [A; K],
        step: impl Fn([A; K], S::Compute, usize) -> [A; K],
    ) -> [[A; N]; K] {
        let mut running = in_every_lane::<A, K, N>(start);
        for row in 0..self.rows {
            absorb(
                &mut running,
                self.row::<I>(row),
                #[inline(always)]
                |values, element, lane| step(values, element, lane),
            );
        }
        running
    }
}
