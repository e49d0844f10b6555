//! Log-softmax and the two gradients. Each takes a line's maximum, then two sums, and only then writes, so that
//! the output may be either input.

use super::{GROUP, Job, LineKernel};
use crate::array::{DType, Float};
use crate::kernels::element::{Unaligned, with_float};
use crate::kernels::fold::{max_of, sum_of};
use crate::kernels::{LANES, Lane, Rows};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;
use std::slice;

/// Chunks summed in the compute type before the sums move to `f64`.
const SUM_CHUNKS: usize = 32;

/// `shifted` is x less its line's maximum.
trait Rule: 'static {
    const INPUTS: usize;

    /// What is summed beside the exponentials.
    fn term<F: Float, I: Isa>(exponential: Lane<F, I>, dz: Lane<F, I>) -> Lane<F, I>;
    /// What `result` needs of a line's two sums.
    fn constants<I: Isa>(exponentials: Lane<f64, I>, terms: Lane<f64, I>) -> [Lane<f64, I>; 2];
    fn result<F: Float, I: Isa>(shifted: Lane<F, I>, dz: Lane<F, I>, constants: [Lane<F, I>; 2]) -> Lane<F, I>;
}

macro_rules! rules {
    ($($kernel:ident, $rule:ident, $inputs:literal:
        |$exponential:pat_param, $summed:pat_param| $term:expr,
        |$exponentials:ident, $terms:ident| $constants:expr,
        |$shifted:ident, $dz:pat_param, $line:pat_param| $result:expr;)+) => {$(
        struct $rule;

        impl Rule for $rule {
            const INPUTS: usize = $inputs;

            #[inline(always)]
            fn term<F: Float, I: Isa>($exponential: Lane<F, I>, $summed: Lane<F, I>) -> Lane<F, I> {
                $term
            }

            #[inline(always)]
            fn constants<I: Isa>($exponentials: Lane<f64, I>, $terms: Lane<f64, I>) -> [Lane<f64, I>; 2] {
                $constants
            }

            #[inline(always)]
            fn result<F: Float, I: Isa>($shifted: Lane<F, I>, $dz: Lane<F, I>, $line: [Lane<F, I>; 2]) -> Lane<F, I> {
                $result
            }
        }

        pub fn $kernel(dtype: DType) -> LineKernel {
            with_float!(dtype, F => kernel::<$rule, F>())
        }
    )+};
}

rules! {
    log_kernel, Log, 1:
        |_, _| 0.0.into(),
        |sum, unused| [sum.ln(), unused],
        |shifted, _, [log_sum, _]| shifted - log_sum;
    gradient_kernel, Gradient, 2:
        |exponential, dz| exponential * dz,
        |sum, dot| [1.0 / sum, dot / sum],
        |shifted, dz, [scale, mean]| shifted.exp_nonpositive() * scale * (dz - mean);
    log_gradient_kernel, LogGradient, 2:
        |_, dz| dz,
        |sum, total| [total / sum, sum],
        |shifted, dz, [share, _]| dz - shifted.exp_nonpositive() * share;
}

fn kernel<R: Rule, F: Float>() -> LineKernel {
    let (along, across) = (simd::compile::<Along<R, F>, Job>(), simd::compile::<Across<R, F>, Job>());
    LineKernel { dtype: F::DTYPE, inputs: R::INPUTS, along, across }
}

/// `N` elements side by side, each with what is known of its line.
struct Lanes<R, F, const N: usize> {
    max: [F; N],
    constants: [[F; N]; 2],
    rule: PhantomData<R>,
}

impl<R: Rule, F: Float, const N: usize> Lanes<R, F, N> {
    #[inline(always)]
    fn new(max: [F; N]) -> Self {
        Self { max, constants: [[F::ZERO; N]; 2], rule: PhantomData }
    }

    #[inline(always)]
    fn add_terms<I: Isa>(&self, [x, dz]: [[F; N]; 2], sums: &mut [[F; N]; 2]) {
        for lane in 0..N {
            let exponential = Lane::<F, I>::new(x[lane].sub(self.max[lane])).exp_nonpositive();
            sums[0][lane] = sums[0][lane].add(exponential.0);
            sums[1][lane] = sums[1][lane].add(R::term(exponential, Lane::new(dz[lane])).0);
        }
    }

    #[inline(always)]
    fn constants_of<I: Isa>([exponentials, terms]: [f64; 2]) -> [F; 2] {
        let [first, second] = R::constants::<I>(Lane::new(exponentials), Lane::new(terms));
        [first.convert().0, second.convert().0]
    }

    #[inline(always)]
    fn results<I: Isa>(&self, [mut x, dz]: [[F; N]; 2]) -> [F; N] {
        for lane in 0..N {
            let constants = [Lane::new(self.constants[0][lane]), Lane::new(self.constants[1][lane])];
            x[lane] = R::result::<F, I>(Lane::new(x[lane].sub(self.max[lane])), Lane::new(dz[lane]), constants).0;
        }
        x
    }
}

#[inline(always)]
fn cells<F, const N: usize>(rows: Rows, row: usize, col: usize) -> *mut [F; N] {
    rows.row(row).cast::<F>().wrapping_add(col).cast()
}

#[inline(always)]
fn prefetch<F>(rows: Rows, row: usize, col: usize) {
    for line in (0..LANES * size_of::<F>()).step_by(64) {
        simd::prefetch(cells::<F, LANES>(rows, row, col).wrapping_byte_add(line));
    }
}

/// # Safety
/// The job's tile must have `N` columns from `col` in this row.
#[inline(always)]
unsafe fn read<F, const N: usize>(job: &Job, row: usize, col: usize) -> [[F; N]; 2] {
    // SAFETY: as the caller promises.
    unsafe { [cells(job.input, row, col).read_unaligned(), cells(job.second, row, col).read_unaligned()] }
}

struct Along<R, F>(PhantomData<(R, F)>);

impl<R: Rule, F: Float> Routine<Job> for Along<R, F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let (chunks, rest) = (job.tile.cols / LANES, job.tile.cols % LANES);
        for row in 0..job.tile.rows {
            // The ragged end is one more chunk, padded with elements that add nothing.
            let mut end = [[F::LOWEST; LANES], [F::ZERO; LANES]];
            // SAFETY: all accesses stay in this row, and no reference to it outlives a write.
            unsafe {
                let max = max_of::<I, F>(slice::from_raw_parts(job.input.row(row).cast(), job.tile.cols));
                for (end, rows) in end.iter_mut().zip([job.input, job.second]) {
                    let from = cells::<F, 1>(rows, row, chunks * LANES).cast::<Unaligned<F>>();
                    end.as_mut_ptr().cast::<Unaligned<F>>().copy_from_nonoverlapping(from, rest);
                }
                let (mut lanes, mut totals) = (Lanes::<R, F, LANES>::new([max; LANES]), [0.0; 2]);
                for first in (0..job.tile.cols.div_ceil(LANES)).step_by(SUM_CHUNKS) {
                    let mut sums = [[F::ZERO; LANES]; 2];
                    for chunk in first..chunks.min(first + SUM_CHUNKS) {
                        prefetch::<F>(job.input, row + 1, chunk * LANES);
                        if R::INPUTS > 1 {
                            prefetch::<F>(job.second, row + 1, chunk * LANES);
                        }
                        lanes.add_terms::<I>(read(job, row, chunk * LANES), &mut sums);
                    }
                    if rest > 0 && chunks < first + SUM_CHUNKS {
                        lanes.add_terms::<I>(end, &mut sums);
                    }
                    for (total, sums) in totals.iter_mut().zip(&sums).take(R::INPUTS) {
                        *total += sum_of::<I, F>(slice::from_raw_parts(sums.as_ptr().cast(), LANES)).convert::<f64>();
                    }
                }
                let [first, second] = Lanes::<R, F, LANES>::constants_of::<I>(totals);
                lanes.constants = [[first; LANES], [second; LANES]];
                for col in (0..chunks * LANES).step_by(LANES) {
                    // This also keeps the compiler from vectorising across chunks, with gathers and scatters.
                    prefetch::<F>(job.output, row + 1, col);
                    cells(job.output, row, col).write_unaligned(lanes.results::<I>(read(job, row, col)));
                }
                if rest > 0 {
                    let to = cells::<F, 1>(job.output, row, chunks * LANES).cast::<Unaligned<F>>();
                    to.copy_from_nonoverlapping(lanes.results::<I>(end).as_ptr().cast(), rest);
                }
            }
        }
    }
}

struct Across<R, F>(PhantomData<(R, F)>);

impl<R: Rule, F: Float> Across<R, F> {
    /// # Safety
    /// The job's tile must have `N` columns from `col`.
    #[inline(always)]
    unsafe fn group<I: Isa, const N: usize>(job: &Job, col: usize) {
        let (mut lanes, mut totals) = (Lanes::<R, F, N>::new([F::LOWEST; N]), [[0.0; N]; 2]);
        // SAFETY: as the caller promises.
        unsafe {
            for row in 0..job.tile.rows {
                let [x, _] = read::<F, N>(job, row, col);
                for (max, x) in lanes.max.iter_mut().zip(x) {
                    *max = Lane::<F, I>::new(*max).max(Lane::new(x)).0;
                }
            }
            for first in (0..job.tile.rows).step_by(GROUP) {
                let mut sums = [[F::ZERO; N]; 2];
                for row in first..job.tile.rows.min(first + GROUP) {
                    lanes.add_terms::<I>(read(job, row, col), &mut sums);
                }
                for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                    *total += sum.convert::<f64>();
                }
            }
            for (lane, (&exponentials, &terms)) in totals[0].iter().zip(&totals[1]).enumerate() {
                let [first, second] = Lanes::<R, F, N>::constants_of::<I>([exponentials, terms]);
                (lanes.constants[0][lane], lanes.constants[1][lane]) = (first, second);
            }
            for row in 0..job.tile.rows {
                cells(job.output, row, col).write_unaligned(lanes.results::<I>(read(job, row, col)));
            }
        }
    }
}

impl<R: Rule, F: Float> Routine<Job> for Across<R, F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        let whole = job.tile.cols - job.tile.cols % GROUP;
        for col in (0..whole).step_by(GROUP) {
            // SAFETY: a whole group follows `col`.
            unsafe { Self::group::<I, GROUP>(job, col) };
        }
        for col in whole..job.tile.cols {
            // SAFETY: `col` is a column of the tile.
            unsafe { Self::group::<I, 1>(job, col) };
        }
    }
}
