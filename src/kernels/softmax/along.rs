//! The three passes along rows. Each pass takes a few rows in turn, so that none waits for a row's maximum or
//! logarithm.

use super::LossJob;
use super::passes::{Lanes, Rule, cells};
use crate::array::Float;
use crate::kernels::{LANES, Rows, end_of_chunk};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

/// The most rows in a batch.
const BATCH: usize = 8;
/// The most chunks in a batch of several rows. A gradient keeps the exponentials of so many.
const KEPT: usize = 128;
/// Chunks summed in the compute type before the sums move to `f64`.
const SUM_CHUNKS: usize = 32;

pub(super) struct Along<R, F>(PhantomData<(R, F)>);

impl<R: Rule, F: Float> Routine<LossJob> for Along<R, F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&job: &LossJob) {
        // SAFETY: the job is valid, and its rows fill a chunk.
        unsafe {
            if job.lines.tile.cols < LANES {
                Batch::<R, F, 1>::run::<I>(&job)
            } else {
                Batch::<R, F, LANES>::run::<I>(&job)
            }
        }
    }
}

/// Rows in chunks of `N`. The last chunk ends with the row, and so may overlap the one before.
struct Batch<'a, R, F, const N: usize> {
    job: &'a LossJob,
    /// The number of chunks before the last, and where that starts.
    whole: usize,
    last: usize,
    /// How many rows on the next batch lies.
    ahead: usize,
    marker: PhantomData<(R, F)>,
}

/// The methods need a valid job whose rows have at least `N` elements, and a row of it.
impl<R: Rule, F: Float, const N: usize> Batch<'_, R, F, N> {
    /// No position is counted. The one element of a row's class is visited by itself.
    const NOWHERE: [F; N] = [F::LOWEST; N];

    #[inline(always)]
    unsafe fn run<I: Isa>(job: &LossJob) {
        let (rows, cols) = (job.lines.tile.rows, job.lines.tile.cols);
        let chunks = cols.div_ceil(N);
        let batch = Batch::<R, F, N> {
            job,
            whole: chunks - 1,
            last: cols - N,
            ahead: (KEPT / chunks).clamp(1, BATCH),
            marker: PhantomData,
        };
        let mut room = MaybeUninit::<[[F; N]; KEPT]>::uninit();
        let room = room.as_mut_ptr().cast::<[F; N]>();
        for first in (0..rows).step_by(batch.ahead) {
            let (count, mut maxima, mut totals) = (batch.ahead.min(rows - first), [F::ZERO; BATCH], [[1.0; BATCH]; 3]);
            // SAFETY: the rows are the job's, and either the room holds them all or there is only one.
            unsafe {
                for (row, max) in (first..).zip(&mut maxima[..count]) {
                    *max = batch.max(row);
                }
                for at in 0..count {
                    [totals[0][at], totals[1][at], totals[2][at]] =
                        batch.sums::<I>(first + at, maxima[at], room.add(at * chunks));
                }
                let [firsts, seconds, losses] = Lanes::<R, F, BATCH>::constants_of::<I>(&totals);
                for at in 0..count {
                    if R::OUTPUTS > 0 {
                        batch.write::<I>(first + at, maxima[at], [firsts[at], seconds[at]], room.add(at * chunks));
                    }
                    if R::IS_LOSS {
                        cells(job.losses, first + at, 0).write_unaligned([losses[at]]);
                    }
                }
            }
        }
    }

    /// This may lose a NaN, which the sums will not.
    #[inline(always)]
    unsafe fn max(&self, row: usize) -> F {
        let larger = |a: F, b: F| if a > b { a } else { b };
        // SAFETY: the chunks lie in the row.
        let read = |col: usize| unsafe { cells::<F, N>(self.job.lines.input, row, col).read_unaligned() };
        let mut maxima = read(self.last);
        for chunk in 0..self.whole {
            let values = read(chunk * N);
            for lane in 0..N {
                maxima[lane] = larger(maxima[lane], values[lane]);
            }
            end_of_chunk();
        }
        halving(maxima, larger)
    }

    #[inline(always)]
    unsafe fn lanes<const M: usize>(&self, row: usize, max: F) -> Lanes<R, F, M> {
        let mut lanes = Lanes::new(self.job, max);
        if R::IS_LOSS && (M == 1 || !R::HAS_CLASS) {
            // SAFETY: a loss is given an element for each row.
            lanes.given = [unsafe { self.job.given.row(row).cast::<F>().read_unaligned() }; M];
        }
        lanes
    }

    #[inline(always)]
    unsafe fn class(&self, row: usize, max: F) -> (Lanes<R, F, 1>, usize) {
        // SAFETY: as the caller promises.
        let one = unsafe { self.lanes::<1>(row, max) };
        let class = (one.given[0].convert::<i64>() as usize).min(self.job.lines.tile.cols - 1);
        (one, class)
    }

    /// The chunks before the last, in runs of at most `len`.
    #[inline(always)]
    fn runs(&self, len: usize) -> impl Iterator<Item = Range<usize>> {
        (0..self.whole.max(1)).step_by(len).map(move |first| first..self.whole.min(first + len))
    }

    /// A gradient leaves the exponentials in `kept`, where those of a long row wrap around.
    #[inline(always)]
    unsafe fn sums<I: Isa>(&self, row: usize, max: F, kept: *mut [F; N]) -> [f64; 3] {
        let (job, mut totals, mut sums) = (self.job, [0.0; 3], [[F::ZERO; N]; 3]);
        // SAFETY: the chunks lie in the row.
        unsafe {
            let lanes = self.lanes::<N>(row, max);
            lanes.add_terms::<I>(
                &lanes.read::<I>(job, row, self.last, Self::NOWHERE),
                self.whole * N - self.last,
                &mut sums,
            );
            for run in self.runs(SUM_CHUNKS) {
                for index in run {
                    // The exponentials leave the memory system idle.
                    prefetch::<F, N>(&[job.lines.input, job.lines.second][..R::INPUTS], row + self.ahead, index * N);
                    prefetch::<F, N>(&[job.lines.output, job.second_output][..R::OUTPUTS], row, index * N);
                    let chunk = lanes.read::<I>(job, row, index * N, Self::NOWHERE);
                    lanes.add_terms::<I>(&chunk, 0, &mut sums);
                    if R::IS_GRADIENT {
                        kept.add(index % KEPT).write(chunk.exponentials);
                    }
                }
                for sum in 0..if R::HAS_CLASS { 1 } else { R::TERMS + 1 } {
                    totals[sum] += halving(std::mem::replace(&mut sums[sum], [F::ZERO; N]), F::add).convert::<f64>();
                }
            }
            if R::HAS_CLASS {
                let (one, class) = self.class(row, max);
                let mut terms = [[F::ZERO]; 3];
                one.add_terms::<I>(&one.read::<I>(job, row, class, one.given), 0, &mut terms);
                totals[1] = terms[1][0].convert();
            }
        }
        totals
    }

    #[inline(always)]
    unsafe fn write<I: Isa>(&self, row: usize, max: F, [first, second]: [F; 2], kept: *mut [F; N]) {
        let job = self.job;
        // SAFETY: the chunks lie in the row. The last and the class are read before any is written.
        unsafe {
            let mut lanes = self.lanes::<N>(row, max);
            (lanes.constants[0], lanes.constants[1]) = ([first; N], [second; N]);
            let last = lanes.results::<I>(&lanes.read::<I>(job, row, self.last, Self::NOWHERE));
            let mut at_class = None;
            if R::HAS_CLASS {
                let (mut one, class) = self.class(row, max);
                (one.constants[0], one.constants[1]) = ([first], [second]);
                at_class = Some((class, one.results::<I>(&one.read::<I>(job, row, class, one.given))));
            }
            for run in self.runs(KEPT) {
                if R::IS_GRADIENT && self.whole > KEPT {
                    for index in run.clone() {
                        kept.add(index % KEPT).write(lanes.read::<I>(job, row, index * N, Self::NOWHERE).exponentials);
                        end_of_chunk();
                    }
                }
                for index in run {
                    let mut chunk = lanes.read::<I>(job, row, index * N, Self::NOWHERE);
                    if R::IS_GRADIENT {
                        chunk.exponentials = kept.add(index % KEPT).read();
                    }
                    Lanes::<R, F, N>::write(job, row, index * N, lanes.results::<I>(&chunk));
                    end_of_chunk();
                }
            }
            Lanes::<R, F, N>::write(job, row, self.last, last);
            if let Some((class, results)) = at_class {
                Lanes::<R, F, 1>::write(job, row, class, results);
            }
        }
    }
}

/// Folds a power of two of lanes, in the order that suits registers.
#[inline(always)]
fn halving<F: Float, const N: usize>(mut lanes: [F; N], combine: impl Fn(F, F) -> F) -> F {
    for step in 1..N.ilog2() + 1 {
        for lane in 0..N >> step {
            lanes[lane] = combine(lanes[lane], lanes[lane + (N >> step)]);
        }
    }
    lanes[0]
}

#[inline(always)]
fn prefetch<F, const N: usize>(operands: &[Rows], row: usize, col: usize) {
    for &rows in operands {
        for line in 0..N * size_of::<F>() / 64 {
            simd::prefetch(cells::<F, N>(rows, row, col).wrapping_byte_add(64 * line));
        }
    }
}
