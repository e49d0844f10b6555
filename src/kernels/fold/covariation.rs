//! Of three inputs x, y and a centre: the sums of y, of x's deviations from the centre, and of their products.

use super::{Fold, GROUP, Job};
use crate::array::{DType, Float, Primitive};
use crate::kernels::element::with_float;
use crate::kernels::formula::formulas;
use crate::kernels::span::Span;
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

/// Rows that are read right across before the next ones, so that memory is read in order.
const BAND: usize = 8;

formulas! {
    MERGE: reals -> 3 = |a, b, c, other_a, other_b, other_c| [a + other_a, b + other_b, c + other_c];
}

pub fn covariation(dtype: DType) -> Fold {
    with_float!(dtype, F => Fold {
        input: F::DTYPE,
        inputs: 3,
        along: simd::compile::<Along<F>, Job>(),
        across: simd::compile::<Across<F>, Job>(),
        merge: (MERGE.kernel)(F::DTYPE),
        positional: false,
        single_pass: false,
        regroups: false,
    })
}

/// # Safety
/// The job's tile must have the span of that row.
#[inline(always)]
unsafe fn add<F: Float, V: Vector<F>>(sums: [V; 3], job: &Job, row: usize, span: Span<F, V>) -> [V; 3] {
    // SAFETY: as the caller promises.
    let (x, y, centre) =
        unsafe { (span.load(job.data.row(row)), span.load(job.others[0].row(row)), span.load(job.others[1].row(row))) };
    let deviations = centre.mul_add(V::splat(F::from_f64(-1.0)), x);
    [sums[0].add(y), sums[1].add(deviations), deviations.mul_add(y, sums[2])]
}

struct Along<F>(PhantomData<F>);

#[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
impl<F: Float + Vectored> Routine<Job> for Along<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        for row in 0..job.tile.rows {
            let mut sums = [[F::Register::<I>::splat(F::ZERO); 3]; GROUP];
            Span::<F, F::Register<I>>::in_lanes(
                0..job.tile.cols,
                #[inline(always)]
                // SAFETY: the span lies in the row.
                |register, span| sums[register] = unsafe { add(sums[register], job, row, span) },
            );
            for plane in 0..3 {
                let total = Span::<F, F::Register<I>>::total(|register| sums[register][plane]);
                // SAFETY: each plane has a state for this row.
                unsafe { job.states.row(plane).cast::<F>().add(row).write(total) };
            }
        }
    }
}

struct Across<F>(PhantomData<F>);

#[expect(clippy::needless_range_loop, reason = "as above")]
impl<F: Float + Vectored> Routine<Job> for Across<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let Job { tile, states, .. } = *job;
        for first in (0..tile.rows).step_by(BAND) {
            Span::<F, F::Register<I>>::for_each(
                tile.cols,
                #[inline(always)]
                // SAFETY: the span lies in every row and plane.
                |span| unsafe {
                    let mut sums = [F::Register::<I>::splat(F::ZERO); 3];
                    for row in first..tile.rows.min(first + BAND) {
                        sums = add(sums, job, row, span);
                    }
                    for plane in 0..3 {
                        let at = states.row(plane);
                        span.store(if first == 0 { sums[plane] } else { sums[plane].add(span.load(at)) }, at);
                    }
                },
            );
        }
    }
}
