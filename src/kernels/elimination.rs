//! Gaussian elimination of a small matrix, or of one panel of a large one. A pivot of zero does not trouble it.

use crate::array::try_vec;
use crate::error::Result;
use crate::simd::{self, Isa, Routine, Vector};
use std::ops::Range;

const WIDTH: usize = 8;
/// So many columns of a tall matrix stay in the first-level cache.
pub const PANEL: usize = WIDTH;

type Chunk = [f64; WIDTH];

/// A matrix by rows, each padded to whole chunks, which are cache lines.
pub struct Padded {
    memory: Vec<f64>,
    start: usize,
    pub rows: usize,
    pub cols: usize,
}

impl Padded {
    pub fn zeros(rows: usize, cols: usize) -> Result<Self> {
        let len = rows * row_chunks(cols) * WIDTH;
        let mut memory = try_vec::<f64>(len + WIDTH)?;
        let start = memory.as_ptr().addr().wrapping_neg() % size_of::<Chunk>() / size_of::<f64>();
        memory.resize(start + len, 0.0);
        Ok(Self { memory, start, rows, cols })
    }

    /// Elements from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        row_chunks(self.cols) * WIDTH
    }

    #[inline]
    pub fn items(&self) -> &[f64] {
        &self.memory[self.start..]
    }

    #[inline]
    pub fn items_mut(&mut self) -> &mut [f64] {
        &mut self.memory[self.start..]
    }

    #[inline]
    fn chunks(&mut self) -> &mut [Chunk] {
        self.items_mut().as_chunks_mut().0
    }

    /// Turns some columns, from their diagonal down, into LU factors under partial pivoting. It swaps whole rows, and
    /// the entries of `order` alike. Each end of `cols` is a multiple of [`PANEL`], or the matrix's own.
    pub fn factor(&mut self, order: &mut [usize], cols: Range<usize>) {
        // SAFETY: both are borrowed for the call.
        unsafe { simd::compile::<Factor, Factor>()(&Factor { matrix: self, order, cols }) }
    }

    /// Repeats steps of the elimination on later columns, in the rows of those steps alone.
    pub fn forward(&mut self, steps: Range<usize>, cols: Range<usize>) {
        // SAFETY: as above.
        unsafe { simd::compile::<Forward, Forward>()(&Forward { matrix: self, steps, cols }) }
    }

    /// Solves `L·U·x = sides` in place, where this holds square factors and the sides are in their order.
    pub fn substitute(&self, sides: &mut Self) {
        // SAFETY: as above.
        unsafe { simd::compile::<Substitute, Substitute>()(&Substitute { factors: self, sides }) }
    }
}

/// Long rows have an odd number, or a column might fall into a few sets of the cache.
#[inline]
fn row_chunks(cols: usize) -> usize {
    cols.div_ceil(WIDTH) | usize::from(cols > 8 * WIDTH)
}

struct Factor {
    matrix: *mut Padded,
    order: *mut [usize],
    cols: Range<usize>,
}

impl Routine<Self> for Factor {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Self) {
        // SAFETY: the job was made from two unique references.
        let (matrix, order) = unsafe { (&mut *job.matrix, &mut *job.order) };
        let (rows, stride, end) = (matrix.rows, row_chunks(matrix.cols), job.cols.end.div_ceil(WIDTH));
        let chunks = matrix.chunks();
        for step in job.cols.start..rows.min(job.cols.end) {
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
            let pivots = &done[step * stride..][first..end];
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

struct Forward {
    matrix: *mut Padded,
    steps: Range<usize>,
    cols: Range<usize>,
}

impl Routine<Self> for Forward {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Self) {
        // SAFETY: the job was made from a unique reference.
        let matrix = unsafe { &mut *job.matrix };
        let (stride, later) = (row_chunks(matrix.cols), job.cols.start / WIDTH..job.cols.end.div_ceil(WIDTH));
        for row in job.steps.clone() {
            let (done, own) = matrix.chunks().split_at_mut(row * stride);
            for step in job.steps.start..row {
                let factor = own.as_flattened()[step];
                for (held, &pivots) in own[later.clone()].iter_mut().zip(&done[step * stride + later.start..]) {
                    *held = less::<I>(*held, factor, pivots);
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
        let (len, count, chunks) = (factors.rows, sides.cols, sides.chunks());
        let (stride, items, factor_stride) = (row_chunks(count), factors.items(), factors.stride());
        if count == 1 {
            return substitute_one(factors, chunks);
        }
        for chunk in 0..count.div_ceil(WIDTH) {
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
