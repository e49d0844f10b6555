//! Softmax over lines that are in cache: the maximum, the exponentials and their sum, then the scaling.

mod kin;

use super::element::{Unaligned, map_lanes, with_float};
use super::fold::{max_of, sum_of};
use super::{LANES, Lane, Rows, Tile};
use crate::array::{DType, Float};
use crate::simd::{self, Isa, Routine};
pub use kin::{gradient_kernel, log_gradient_kernel, log_kernel};
use std::marker::PhantomData;
use std::slice;

/// Turns each line of a tile into a line of the same length.
#[derive(Clone, Copy)]
pub struct LineKernel {
    pub dtype: DType,
    pub inputs: usize,
    /// The lines are rows.
    pub along: unsafe fn(&Job),
    /// The lines are columns.
    pub across: unsafe fn(&Job),
}

/// The operands must be valid for a non-empty `tile`. They may coincide, but not otherwise overlap.
pub struct Job {
    pub input: Rows,
    /// For a kernel of one input, that input again.
    pub second: Rows,
    pub output: Rows,
    pub tile: Tile,
}

pub fn kernel(dtype: DType) -> LineKernel {
    with_float!(dtype, F => LineKernel {
        dtype: <F as crate::array::Primitive>::DTYPE,
        inputs: 1,
        along: simd::compile::<Along<F>, Job>(),
        across: simd::compile::<Across<F>, Job>(),
    })
}

/// Elements summed in the compute type before the sum moves to `f64`.
const SUM_BLOCK: usize = 4096;
const GROUP: usize = 16;

#[inline(always)]
fn exp_below<I: Isa, F: Float>(x: F, max: F) -> F {
    Lane::<F, I>::new(x.sub(max)).exp_nonpositive().0
}

struct Along<F>(PhantomData<F>);

impl<F: Float> Routine<Job> for Along<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Job { input, output, tile, .. }: &Job) {
        let whole = tile.cols - tile.cols % LANES;
        for row in 0..tile.rows {
            let (from, to) = (input.row(row).cast::<Unaligned<F>>(), output.row(row).cast::<Unaligned<F>>());
            // SAFETY: all accesses stay in this row of each operand. As those may coincide, no reference
            // to one outlives a write to the other.
            let exponentials = unsafe {
                let max = max_of::<I, F>(slice::from_raw_parts(from, tile.cols));
                let mut end = [max; LANES];
                end.as_mut_ptr().cast::<Unaligned<F>>().copy_from_nonoverlapping(from.add(whole), tile.cols - whole);
                for start in (0..whole).step_by(LANES) {
                    // The exponentials leave the memory system idle, so fetch the next row meanwhile.
                    for line in (0..LANES * size_of::<F>()).step_by(64) {
                        simd::prefetch(from.add(start).wrapping_byte_offset(input.stride).wrapping_byte_add(line));
                        simd::prefetch(to.add(start).wrapping_byte_offset(output.stride).wrapping_byte_add(line));
                    }
                    let chunk = from.add(start).cast::<[F; LANES]>().read_unaligned();
                    to.add(start).cast::<[F; LANES]>().write_unaligned(map_lanes(
                        chunk,
                        max,
                        #[inline(always)]
                        |x| exp_below::<I, F>(x, max),
                    ));
                }
                if whole < tile.cols {
                    let end = map_lanes(
                        end,
                        max,
                        #[inline(always)]
                        |x| exp_below::<I, F>(x, max),
                    );
                    to.add(whole).copy_from_nonoverlapping(end.as_ptr().cast(), tile.cols - whole);
                }
                slice::from_raw_parts_mut(to, tile.cols)
            };
            let mut sum = 0.0;
            for block in exponentials.chunks(SUM_BLOCK) {
                sum += sum_of::<I, F>(block).convert::<f64>();
            }
            let scale = F::from_f64(1.0 / sum);
            for value in exponentials {
                *value = Unaligned(scale.mul(value.0));
            }
        }
    }
}

struct Across<F>(PhantomData<F>);

impl<F: Float> Across<F> {
    /// Does columns `first..first + N`.
    #[inline(always)]
    unsafe fn group<I: Isa, const N: usize>(&Job { input, output, tile, .. }: &Job, first: usize) {
        let cells = |rows: Rows, row: usize| rows.row(row).cast::<F>().wrapping_add(first).cast::<Unaligned<[F; N]>>();
        let (mut max, mut sum) = ([F::LOWEST; N], [0f64; N]);
        for row in 0..tile.rows {
            // SAFETY: the caller keeps these columns within the tile.
            let values = unsafe { cells(input, row).read().0 };
            for lane in 0..N {
                max[lane] = Lane::<F, I>::new(max[lane]).max(Lane::new(values[lane])).0;
            }
        }
        for row in 0..tile.rows {
            // SAFETY: as above.
            let mut values = unsafe { cells(input, row).read().0 };
            for lane in 0..N {
                values[lane] = exp_below::<I, F>(values[lane], max[lane]);
                sum[lane] += values[lane].convert::<f64>();
            }
            // SAFETY: as above.
            unsafe { cells(output, row).write(Unaligned(values)) };
        }
        let scale = map_lanes(sum, F::ZERO, |sum| F::from_f64(1.0 / sum));
        for row in 0..tile.rows {
            // SAFETY: as above.
            let mut values = unsafe { cells(output, row).read().0 };
            for lane in 0..N {
                values[lane] = values[lane].mul(scale[lane]);
            }
            // SAFETY: as above.
            unsafe { cells(output, row).write(Unaligned(values)) };
        }
    }
}

impl<F: Float> Routine<Job> for Across<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let whole = job.tile.cols - job.tile.cols % GROUP;
        for first in (0..whole).step_by(GROUP) {
            // SAFETY: a whole group follows `first`.
            unsafe { Self::group::<I, GROUP>(job, first) };
        }
        for col in whole..job.tile.cols {
            // SAFETY: `col` is a column of the tile.
            unsafe { Self::group::<I, 1>(job, col) };
        }
    }
}
