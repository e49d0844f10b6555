//! Layer normalisation of rows that stay in the cache between passes: two forward, and three backward.

use super::element::{Unaligned, with_float};
use super::fold::moments_of;
use super::span::{SUM_LANES, Span};
use super::{Rows, Tile};
use crate::array::{DType, Float};
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;
use std::slice;

/// Elements summed in the compute type before the sums move to `f64`.
const SUM_BLOCK: usize = 1024;

/// The operands must be valid for `tile`, whose rows have 16 elements or more.
/// The output may coincide with `x` or `dz`, and overlap nothing else.
pub struct Job {
    pub x: Rows,
    /// For the gradient.
    pub dz: Rows,
    pub output: Rows,
    pub tile: Tile,
    pub epsilon: f64,
    /// A row of gains, and one of biases.
    pub parameters: Rows,
    /// The gradient adds theirs to these two rows.
    pub sums: Rows,
}

pub fn forward(dtype: DType) -> unsafe fn(&Job) {
    with_float!(dtype, F => simd::compile::<Forward<F>, Job>())
}

pub fn backward(dtype: DType) -> unsafe fn(&Job) {
    with_float!(dtype, F => simd::compile::<Backward<F>, Job>())
}

/// Takes a row's elements to their standard scores.
#[derive(Clone, Copy)]
struct Scoring<V> {
    minus_mean: V,
    scale: V,
    /// Makes up for the rounding of the mean.
    shift: V,
}

impl<V> Scoring<V> {
    /// # Safety
    /// The row must have `len` elements.
    #[inline(always)]
    unsafe fn of<I: Isa, F: Float>(row: *const u8, len: usize, epsilon: f64) -> Self
    where
        V: Vector<F>,
    {
        // SAFETY: as the caller promises.
        let row = unsafe { slice::from_raw_parts(row.cast::<Unaligned<F>>(), len) };
        let [squares, count, pivot, offset] = moments_of::<I, F>(row);
        let (mean, variance) = (F::from_f64(pivot + offset), squares / count + epsilon);
        let scale = if variance == 0.0 { 0.0 } else { 1.0 / variance.sqrt() };
        let shift = ((mean.convert::<f64>() - pivot) - offset) * scale;
        let [scale, shift] = [scale, shift].map(F::from_f64);
        Self { minus_mean: V::splat(F::ZERO.sub(mean)), scale: V::splat(scale), shift: V::splat(shift) }
    }

    #[inline(always)]
    fn scores<F: Float>(self, x: V) -> V
    where
        V: Vector<F>,
    {
        x.add(self.minus_mean).mul_add(self.scale, self.shift)
    }
}

struct Forward<F>(PhantomData<F>);

impl<F: Float + Vectored> Routine<Job> for Forward<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Job { x, output, tile, epsilon, parameters, .. }: &Job) {
        for row in 0..tile.rows {
            // SAFETY: every span lies in this row of each operand.
            unsafe {
                let scoring = Scoring::<F::Register<I>>::of::<I, F>(x.row(row), tile.cols, epsilon);
                Span::<F, F::Register<I>>::for_each(
                    tile.cols,
                    #[inline(always)]
                    |span| {
                        span.prefetch(x.row(row + 1));
                        span.prefetch(output.row(row + 1));
                        let (gains, biases) = (span.load(parameters.row(0)), span.load(parameters.row(1)));
                        span.store(scoring.scores(span.load(x.row(row))).mul_add(gains, biases), output.row(row));
                    },
                );
            }
        }
    }
}

struct Backward<F>(PhantomData<F>);

impl<F: Float + Vectored> Routine<Job> for Backward<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let &Job { x, dz, output, tile, epsilon, parameters, .. } = job;
        for row in 0..tile.rows {
            // SAFETY: every span lies in this row of each operand.
            unsafe {
                let scoring = Scoring::<F::Register<I>>::of::<I, F>(x.row(row), tile.cols, epsilon);
                let [total, along_scores] = add_up(job, row, scoring);
                let minus_mean_of = |sum: f64| F::from_f64(-sum / tile.cols as f64);
                let base = F::Register::<I>::splat(minus_mean_of(total));
                let slope = F::Register::<I>::splat(minus_mean_of(along_scores));
                Span::<F, F::Register<I>>::for_each(
                    tile.cols,
                    #[inline(always)]
                    |span| {
                        span.prefetch(x.row(row + 1));
                        span.prefetch(dz.row(row + 1));
                        let shared = scoring.scores(span.load(x.row(row))).mul_add(slope, base);
                        let own = span.load(dz.row(row)).mul_add(span.load(parameters.row(0)), shared);
                        span.store(own.mul(scoring.scale), output.row(row));
                    },
                );
            }
        }
    }
}

/// Adds a row's part to the parameters' gradients. Gives the sum of the scores' gradients, and of those times the scores.
///
/// # Safety
/// As for the job, which must have the row.
#[inline(always)]
unsafe fn add_up<F: Float, V: Vector<F>>(job: &Job, row: usize, scoring: Scoring<V>) -> [f64; 2] {
    let &Job { x, dz, output, tile, parameters, sums, .. } = job;
    let mut totals = [0.0; 2];
    for start in (0..tile.cols).step_by(SUM_BLOCK) {
        let mut running = [[V::splat(F::ZERO); SUM_LANES]; 2];
        Span::<F, V>::in_lanes(
            start..tile.cols.min(start + SUM_BLOCK),
            #[inline(always)]
            // SAFETY: the span lies in every row.
            |register, span| unsafe {
                span.prefetch(output.row(row));
                let (dz, scores) = (span.load(dz.row(row)), scoring.scores(span.load(x.row(row))));
                span.store(dz.mul_add(scores, span.load(sums.row(0))), sums.row(0));
                span.store(dz.add(span.load(sums.row(1))), sums.row(1));
                let slopes = dz.mul(span.load(parameters.row(0)));
                running[0][register] = running[0][register].add(slopes);
                running[1][register] = slopes.mul_add(scores, running[1][register]);
            },
        );
        for sum in 0..2 {
            totals[sum] += Span::<F, V>::total(|register| running[sum][register]).convert::<f64>();
        }
    }
    totals
}
