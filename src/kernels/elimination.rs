//! Gaussian elimination without blocking: quick on small matrices, and untroubled by a pivot of zero.

use super::end_of_chunk;
use crate::array::try_vec;
use crate::error::Result;
use crate::simd::{self, Isa, Routine};

const WIDTH: usize = 8;

type Chunk = [f64; WIDTH];

/// A matrix by rows, each padded to whole chunks.
pub struct Padded {
    chunks: Vec<Chunk>,
    pub rows: usize,
    pub cols: usize,
}

impl Padded {
    pub fn zeros(rows: usize, cols: usize) -> Result<Self> {
        let mut chunks = try_vec(rows * cols.div_ceil(WIDTH))?;
        chunks.resize(rows * cols.div_ceil(WIDTH), [0.0; WIDTH]);
        Ok(Self { chunks, rows, cols })
    }

    /// Elements from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.cols.next_multiple_of(WIDTH)
    }

    #[inline]
    pub fn items(&self) -> &[f64] {
        self.chunks.as_flattened()
    }

    #[inline]
    pub fn items_mut(&mut self) -> &mut [f64] {
        self.chunks.as_flattened_mut()
    }

    /// Becomes its LU factors under partial pivoting, and swaps the entries of `order` as it does its rows.
    pub fn factor(&mut self, order: &mut [usize]) {
        // SAFETY: both are borrowed for the call.
        unsafe { simd::compile::<Factor, Factor>()(&Factor { matrix: self, order }) }
    }

    /// Solves `L·U·x = sides` in place, where this holds square factors and the sides are in their order.
    pub fn substitute(&self, sides: &mut Self) {
        // SAFETY: as above.
        unsafe { simd::compile::<Substitute, Substitute>()(&Substitute { factors: self, sides }) }
    }
}

struct Factor {
    matrix: *mut Padded,
    order: *mut [usize],
}

impl Routine<Self> for Factor {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Self) {
        // SAFETY: the job was made from two unique references.
        let (Padded { chunks, rows, cols }, order) = unsafe { (&mut *job.matrix, &mut *job.order) };
        let (rows, stride) = (*rows, cols.div_ceil(WIDTH));
        for step in 0..rows.min(*cols) {
            let (first, lane) = (step / WIDTH, step % WIDTH);
            // Magnitudes compare as their bits do, with NaN on top, and without a branch.
            let (mut best, mut largest) = (step, 0);
            for row in step..rows {
                let size = chunks[row * stride + first][lane].abs().to_bits();
                (best, largest) = std::hint::select_unpredictable(size > largest, (row, size), (best, largest));
            }
            if largest == 0 {
                continue;
            }
            order.swap(step, best);
            for chunk in 0..stride {
                chunks.swap(step * stride + chunk, best * stride + chunk);
            }
            let (done, rest) = chunks.split_at_mut((step + 1) * stride);
            let pivots = &done[step * stride + first..];
            let (head, pivot) = (pivots[0], pivots[0][lane]);
            let [before, after] = [masks(|own| own < lane), masks(|own| own > lane)];
            for below in 0..rows - step - 1 {
                let row = &mut rest[below * stride + first..][..pivots.len()];
                let (held, factor) = (row[0], row[0][lane] / pivot);
                let mut merged = less(held, factor, head);
                for own in 0..WIDTH {
                    let at_pivot = factor.to_bits() & !(before[own] | after[own]);
                    merged[own] = f64::from_bits(
                        held[own].to_bits() & before[own] | at_pivot | merged[own].to_bits() & after[own],
                    );
                }
                row[0] = merged;
                for chunk in 1..pivots.len() {
                    row[chunk] = less(row[chunk], factor, pivots[chunk]);
                    end_of_chunk();
                }
            }
        }
    }
}

struct Substitute {
    factors: *const Padded,
    sides: *mut Padded,
}

impl Routine<Self> for Substitute {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Self) {
        // SAFETY: the job was made from references to two matrices.
        let (factors, sides) = unsafe { (&*job.factors, &mut *job.sides) };
        let (len, stride, chunks) = (factors.rows, sides.cols.div_ceil(WIDTH), &mut sides.chunks[..]);
        let (items, factor_stride) = (factors.items(), factors.stride());
        for chunk in 0..stride {
            for step in 0..len {
                let known = chunks[step * stride + chunk];
                for row in step + 1..len {
                    chunks[row * stride + chunk] =
                        less(chunks[row * stride + chunk], items[row * factor_stride + step], known);
                }
            }
            for step in (0..len).rev() {
                let (mut known, pivot) = (chunks[step * stride + chunk], items[step * factor_stride + step]);
                for own in &mut known {
                    *own /= pivot;
                }
                chunks[step * stride + chunk] = known;
                for row in (0..step).rev() {
                    chunks[row * stride + chunk] =
                        less(chunks[row * stride + chunk], items[row * factor_stride + step], known);
                }
            }
        }
    }
}

/// `held - factor * other`.
#[inline(always)]
fn less(mut held: Chunk, factor: f64, other: Chunk) -> Chunk {
    for lane in 0..WIDTH {
        held[lane] -= factor * other[lane];
    }
    held
}

#[inline(always)]
fn masks(is_set: impl Fn(usize) -> bool) -> [u64; WIDTH] {
    let mut masks = [0; WIDTH];
    for (lane, mask) in masks.iter_mut().enumerate() {
        *mask = u64::from(is_set(lane)).wrapping_neg();
    }
    masks
}
