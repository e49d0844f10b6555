//! Softmax over lines that are in cache: the maximum, the exponentials and their sum, then the scaling.

mod along;
mod entropy;
mod kin;
mod passes;

use super::element::{Unaligned, map_lanes, with_float};
use super::fold::sum_of;
use super::{LANES, Lane, Rows, Tile};
use crate::array::{DType, Float};
use crate::simd::{self, Isa, Routine};
pub use entropy::{LossJob, LossKernel, dense_loss_kernel, sparse_loss_kernel};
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
#[derive(Clone, Copy)]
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
/// Groups of columns that go down a tile together, so that its rows are read in runs of several cache lines.
const STRIP: usize = 8;

/// Calls a routine on strips of groups of `N` columns, with `N` a whole group and then, for the rest, 1.
macro_rules! in_strips {
    ($cols:expr, $N:ident, |$start:ident, $groups:ident| $call:expr) => {{
        let (cols, whole) = ($cols, $cols - $cols % GROUP);
        for $start in (0..whole).step_by(STRIP * GROUP) {
            const $N: usize = GROUP;
            let $groups = STRIP.min((whole - $start) / GROUP);
            // SAFETY: the strip lies within the columns.
            unsafe { $call };
        }
        for $start in (whole..cols).step_by(STRIP) {
            const $N: usize = 1;
            let $groups = STRIP.min(cols - $start);
            // SAFETY: as above.
            unsafe { $call };
        }
    }};
}
use in_strips;

/// Asks for a group some rows further down, which the hardware would not foresee.
#[inline(always)]
fn fetch_ahead<F>(rows: Rows, row: usize, col: usize) {
    for line in (0..GROUP * size_of::<F>()).step_by(64) {
        simd::prefetch(rows.row(row + GROUP).wrapping_add(col * size_of::<F>() + line));
    }
}

#[inline(always)]
fn exp_below<I: Isa, F: Float>(x: F, max: F) -> F {
    Lane::<F, I>::new(x.sub(max)).exp_nonpositive().0
}

/// The largest element that is not NaN. A NaN spoils its line's sum anyway, so nothing need watch for one.
#[inline(always)]
fn peak<F: Float>(row: &[Unaligned<F>]) -> F {
    let larger = |a: F, b: F| if b > a { b } else { a };
    let lowest = F::from_f64(f64::NEG_INFINITY);
    let Some(last) = row.last_chunk::<LANES>() else { return row.iter().fold(lowest, |max, x| larger(max, x.0)) };
    let mut lanes = map_lanes(*last, lowest, |x| x.0);
    for chunk in row.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            lanes[lane] = larger(lanes[lane], chunk[lane].0);
        }
    }
    // Going through memory keeps the vectoriser from narrowing the loop above to suit the steps below.
    let mut lanes = std::hint::black_box(lanes);
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = larger(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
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
                let max = peak(slice::from_raw_parts(from, tile.cols));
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
    /// # Safety
    /// The job's tile must have `groups` times `N` columns from `start`.
    #[inline(always)]
    unsafe fn strip<I: Isa, const N: usize>(&Job { input, output, tile, .. }: &Job, start: usize, groups: usize) {
        let cells = |rows: Rows, row: usize, col: usize| rows.row(row).cast::<F>().wrapping_add(col).cast::<[F; N]>();
        let (mut maxima, mut sums, mut scales) = ([[F::LOWEST; N]; STRIP], [[0f64; N]; STRIP], [[F::ZERO; N]; STRIP]);
        let cols = || (0..groups.min(STRIP)).map(|group| (group, start + group * N));
        // SAFETY: as the caller promises.
        unsafe {
            for row in 0..tile.rows {
                for (group, col) in cols() {
                    fetch_ahead::<F>(input, row, col);
                    for (max, x) in maxima[group].iter_mut().zip(cells(input, row, col).read_unaligned()) {
                        *max = Lane::<F, I>::new(*max).max(Lane::new(x)).0;
                    }
                }
            }
            for row in 0..tile.rows {
                for (group, col) in cols() {
                    fetch_ahead::<F>(output, row, col);
                    let mut values = cells(input, row, col).read_unaligned();
                    for lane in 0..N {
                        values[lane] = exp_below::<I, F>(values[lane], maxima[group][lane]);
                        sums[group][lane] += values[lane].convert::<f64>();
                    }
                    cells(output, row, col).write_unaligned(values);
                }
            }
            for (group, _) in cols() {
                scales[group] = map_lanes(sums[group], F::ZERO, |sum| F::from_f64(1.0 / sum));
                super::end_of_chunk();
            }
            for row in 0..tile.rows {
                for (group, col) in cols() {
                    fetch_ahead::<F>(output, row, col);
                    let mut values = cells(output, row, col).read_unaligned();
                    for lane in 0..N {
                        values[lane] = values[lane].mul(scales[group][lane]);
                    }
                    cells(output, row, col).write_unaligned(values);
                }
            }
        }
    }
}

impl<F: Float> Routine<Job> for Across<F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        in_strips!(job.tile.cols, N, |start, groups| Self::strip::<I, N>(job, start, groups));
    }
}
