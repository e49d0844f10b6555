//! Convolution to very few channels, which would leave GEMM's vectors mostly empty. Here they go along the inputs.

use super::Point;
use crate::array::{DType, Primitive};
use crate::kernels::Rows;
use crate::kernels::element::with_float;
use crate::kernels::gemm::Run;
use crate::kernels::span::{SUM_LANES, sum_lanes};
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

pub const MOST_DOTS: usize = 3;
/// Points taken together. With their outputs, they fill twelve registers.
const GROUP: usize = 4;

/// Each point has `count` contiguous outputs, at most [`MOST_DOTS`].
pub struct Dots<'a> {
    pub points: &'a [Point],
    /// Their rows count elements along a row of the weights.
    pub runs: &'a [Run],
    /// A row for each output.
    pub weights: Rows,
    pub bias: *const u8,
    pub count: usize,
}

/// Sets each output to its bias plus the products of its weights with the inputs of the runs.
///
/// # Safety
/// The operands must be as the job says, in the float type that `dtype` computes in, and no output overlap another operand.
pub unsafe fn dot_products(dtype: DType, job: &Dots) {
    let routine = with_float!(dtype, F => match job.count {
        1 => simd::compile::<Multiply<F, 1>, Dots>(),
        2 => simd::compile::<Multiply<F, 2>, Dots>(),
        _ => simd::compile::<Multiply<F, MOST_DOTS>, Dots>(),
    });
    // SAFETY: as the caller promises.
    unsafe { routine(job) }
}

struct Multiply<P, const COUNT: usize>(PhantomData<P>);

#[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
impl<P: Vectored, const COUNT: usize> Routine<Dots<'_>> for Multiply<P, COUNT> {
    /// Every sum runs in [`SUM_LANES`] lanes, whatever the width of the registers.
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Dots) {
        for points in job.points.chunks(GROUP) {
            let inputs = std::array::from_fn(|point| points[point.min(points.len() - 1)].input);
            let mut lanes = [[[P::ZERO; SUM_LANES]; COUNT]; GROUP];
            // SAFETY: as the caller promises. The registers fill the lanes.
            unsafe {
                for first in (0..SUM_LANES).step_by(P::Register::<I>::LANES) {
                    let sums = sums_from::<P, P::Register<I>, COUNT>(first, inputs, job);
                    for point in 0..GROUP {
                        for output in 0..COUNT {
                            sums[point][output].store(lanes[point][output].as_mut_ptr().add(first));
                        }
                    }
                }
                for (point, lanes) in points.iter().zip(&lanes) {
                    for output in 0..COUNT {
                        let sum = job.bias.cast::<P>().add(output).read().add(sum_lanes(&lanes[output]));
                        point.output.cast::<P>().add(output).write_unaligned(sum);
                    }
                }
            }
        }
    }
}

/// One register's part of the sums: the lanes from `first` on.
///
/// # Safety
/// As for the job, whose points these inputs must be.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "as above")]
unsafe fn sums_from<P: Primitive, V: Vector<P>, const COUNT: usize>(
    first: usize,
    inputs: [*const u8; GROUP],
    &Dots { runs, weights, .. }: &Dots,
) -> [[V; COUNT]; GROUP] {
    let mut sums = [[V::splat(P::ZERO); COUNT]; GROUP];
    for run in runs {
        let mut add = {
            #[inline(always)]
            |at: usize, count: Option<usize>| {
                let load = {
                    #[inline(always)]
                    |row: *const u8, start: isize| {
                        let from = row.wrapping_offset(start).cast::<P>().wrapping_add(at);
                        // SAFETY: these lanes lie in the run.
                        unsafe { if let Some(count) = count { V::load_first(from, count) } else { V::load(from) } }
                    }
                };
                let mut factors = [V::splat(P::ZERO); COUNT];
                for output in 0..COUNT {
                    factors[output] = load(weights.row(output), (run.b_row * size_of::<P>()) as isize);
                }
                for point in 0..GROUP {
                    let values = load(inputs[point], run.a_offset);
                    for output in 0..COUNT {
                        sums[point][output] = values.mul_add(factors[output], sums[point][output]);
                    }
                }
            }
        };
        let mut at = first;
        while at + V::LANES <= run.len {
            add(at, None);
            at += SUM_LANES;
        }
        if at < run.len {
            add(at, Some(run.len - at));
        }
    }
    sums
}
