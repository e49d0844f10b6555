//! Gaussian elimination without blocking: quick on small matrices, and untroubled by a pivot of zero.

use crate::array::try_vec;
use crate::error::Result;
use crate::simd::{self, Isa, Routine, Vector};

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
            let starts = (0..rows - step - 1).map(|below| below * stride + first);
            // With the length known, the pivots stay in registers.
            match *pivots {
                _ if largest >= f64::INFINITY.to_bits() => eliminate_singly(rest, starts, pivots, lane),
                [head] => eliminate::<I>(rest, starts, &[head], lane),
                [head, tail] => eliminate::<I>(rest, starts, &[head, tail], lane),
                _ => eliminate::<I>(rest, starts, pivots, lane),
            }
        }
    }
}

/// Takes a multiple of `pivots` from the row at each of `starts`, and leaves its factor at `lane`. That column must be
/// finite, because lanes are spared by multiplying with zero.
#[inline(always)]
fn eliminate<I: Isa>(chunks: &mut [Chunk], starts: impl Iterator<Item = usize>, pivots: &[Chunk], lane: usize) {
    let (pivot, mut kept, mut head) = (pivots[0][lane], [1.0; WIDTH], pivots[0]);
    for own in 0..WIDTH {
        kept[own] = if own == lane { 0.0 } else { 1.0 };
        head[own] = if own > lane { head[own] } else { kept[own] - 1.0 };
    }
    for start in starts {
        let row = &mut chunks[start..][..pivots.len()];
        let factor = row[0][lane] / pivot;
        row[0] = less::<I>(combine::<I>(row[0], kept, Vector::mul), factor, head);
        for chunk in 1..pivots.len() {
            row[chunk] = less::<I>(row[chunk], factor, pivots[chunk]);
        }
    }
}

#[cold]
fn eliminate_singly(chunks: &mut [Chunk], starts: impl Iterator<Item = usize>, pivots: &[Chunk], lane: usize) {
    let pivots = &pivots.as_flattened()[lane..];
    for start in starts {
        let row = &mut chunks[start..].as_flattened_mut()[lane..][..pivots.len()];
        row[0] /= pivots[0];
        (1..pivots.len()).for_each(|col| row[col] -= row[0] * pivots[col]);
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
        let (len, count, chunks) = (factors.rows, sides.cols, &mut sides.chunks[..]);
        let (stride, items, factor_stride) = (count.div_ceil(WIDTH), factors.items(), factors.stride());
        if count == 1 {
            return substitute_one(factors, chunks);
        }
        for chunk in 0..stride {
            for step in 0..len {
                let known = chunks[step * stride + chunk];
                for row in step + 1..len {
                    chunks[row * stride + chunk] =
                        less::<I>(chunks[row * stride + chunk], items[row * factor_stride + step], known);
                }
            }
            for step in (0..len).rev() {
                let pivot = items[step * factor_stride + step];
                let known = combine::<I>(chunks[step * stride + chunk], [pivot; WIDTH], Vector::div);
                chunks[step * stride + chunk] = known;
                for row in (0..step).rev() {
                    chunks[row * stride + chunk] =
                        less::<I>(chunks[row * stride + chunk], items[row * factor_stride + step], known);
                }
            }
        }
    }
}

/// The same steps for one side, with each unknown in a register until it is known.
fn substitute_one(factors: &Padded, side: &mut [Chunk]) {
    let row = |step: usize| &factors.items()[step * factors.stride()..][..factors.cols];
    let less = |held: f64, (factor, known): (&f64, &Chunk)| held - factor * known[0];
    for step in 0..factors.rows {
        side[step][0] = row(step).iter().zip(&side[..step]).fold(side[step][0], less);
    }
    for step in (0..factors.rows).rev() {
        side[step][0] =
            row(step)[step + 1..].iter().zip(&side[step + 1..]).rfold(side[step][0], less) / row(step)[step];
    }
}

/// `held - factor * other`.
#[inline(always)]
fn less<I: Isa>(held: Chunk, factor: f64, other: Chunk) -> Chunk {
    combine::<I>(held, combine::<I>([-factor; WIDTH], other, Vector::mul), Vector::add)
}

/// Left to itself, the compiler takes a chunk apart around the lane that was read alone.
#[inline(always)]
fn combine<I: Isa>(mut a: Chunk, b: Chunk, operation: fn(I::F64, I::F64) -> I::F64) -> Chunk {
    for part in 0..WIDTH / I::F64::LANES {
        let (a, b) = (&mut a[part * I::F64::LANES..], &b[part * I::F64::LANES..]);
        // SAFETY: a chunk is a whole number of registers.
        unsafe { operation(Vector::load(a.as_ptr()), Vector::load(b.as_ptr())).store(a.as_mut_ptr()) };
    }
    a
}
