//! The three passes of softmax's kin over lines in cache: the maximum, some sums, and only then the results. So an
//! output may be either input.

use super::{GROUP, Job, LossJob, STRIP, fetch_ahead, in_strips};
use crate::array::Float;
use crate::kernels::element::map_lanes;
use crate::kernels::{Lane, Rows};
use crate::simd::{Isa, Routine};
use std::marker::PhantomData;

/// One element, with what is known of its line.
#[derive(Clone, Copy)]
pub(super) struct Element<F, I> {
    /// The first input, less its line's maximum.
    pub shifted: Lane<F, I>,
    pub exponential: Lane<F, I>,
    pub second: Lane<F, I>,
    pub position: Lane<F, I>,
    pub given: Lane<F, I>,
    pub smoothing: [Lane<F, I>; 2],
}

pub(super) trait Rule: 'static {
    const INPUTS: usize;
    const OUTPUTS: usize;
    /// How many of `terms` count.
    const TERMS: usize;
    /// Whether each line is given a number, and yields a loss.
    const IS_LOSS: bool = false;
    /// Whether that number is a position, the only one at which there is a term.
    const HAS_CLASS: bool = false;
    /// Whether `results` reads the exponential.
    const IS_GRADIENT: bool;

    /// What is summed beside the exponentials.
    fn terms<F: Float, I: Isa>(element: Element<F, I>) -> [Lane<F, I>; 2];
    /// From the sums of the exponentials and the terms: the two numbers that `results` needs, and the loss.
    fn constants<I: Isa>(sums: [Lane<f64, I>; 3]) -> [Lane<f64, I>; 3];
    fn results<F: Float, I: Isa>(element: Element<F, I>, constants: [Lane<F, I>; 2]) -> [Lane<F, I>; 2];
}

/// `N` elements side by side.
#[derive(Clone, Copy)]
pub(super) struct Chunk<F, const N: usize> {
    shifted: [F; N],
    pub exponentials: [F; N],
    second: [F; N],
    positions: [F; N],
}

/// What is known of the lines of `N` elements.
pub(super) struct Lanes<R, F, const N: usize> {
    max: [F; N],
    pub given: [F; N],
    smoothing: [F; 2],
    pub constants: [[F; N]; 3],
    rule: PhantomData<R>,
}

impl<R: Rule, F: Float, const N: usize> Lanes<R, F, N> {
    #[inline(always)]
    pub fn new(job: &LossJob, max: F) -> Self {
        let smoothing = map_lanes(job.smoothing, F::ZERO, F::from_f64);
        Self { max: [max; N], given: [F::ZERO; N], smoothing, constants: [[F::ZERO; N]; 3], rule: PhantomData }
    }

    /// Exponentials that are not used cost nothing.
    ///
    /// # Safety
    /// The job's tile must have `N` columns from `col` in this row.
    #[inline(always)]
    pub unsafe fn read<I: Isa>(&self, job: &LossJob, row: usize, col: usize, positions: [F; N]) -> Chunk<F, N> {
        let Job { input, second, .. } = job.lines;
        // SAFETY: as the caller promises.
        let (mut shifted, second): ([F; N], _) =
            unsafe { (cells(input, row, col).read_unaligned(), cells(second, row, col).read_unaligned()) };
        let mut exponentials = [F::ZERO; N];
        for lane in 0..N {
            shifted[lane] = shifted[lane].sub(self.max[lane]);
            exponentials[lane] = Lane::<F, I>::new(shifted[lane]).exp_of_difference().0;
        }
        Chunk { shifted, exponentials, second, positions }
    }

    #[inline(always)]
    fn element<I: Isa>(&self, chunk: &Chunk<F, N>, lane: usize) -> Element<F, I> {
        Element {
            shifted: Lane::new(chunk.shifted[lane]),
            exponential: Lane::new(chunk.exponentials[lane]),
            second: Lane::new(chunk.second[lane]),
            position: Lane::new(chunk.positions[lane]),
            given: Lane::new(self.given[lane]),
            smoothing: [Lane::new(self.smoothing[0]), Lane::new(self.smoothing[1])],
        }
    }

    /// Adds all but the first `skipped` lanes.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the lane indexes each of the sums")]
    pub fn add_terms<I: Isa>(&self, chunk: &Chunk<F, N>, skipped: usize, sums: &mut [[F; N]; 3]) {
        for lane in 0..N {
            let element = self.element::<I>(chunk, lane);
            let [first, second] = R::terms(element);
            let terms = [element.exponential.0, first.0, second.0];
            for sum in 0..R::TERMS + 1 {
                sums[sum][lane] = sums[sum][lane].add(if lane as i32 >= skipped as i32 { terms[sum] } else { F::ZERO });
            }
        }
    }

    /// The constants of `N` lines, from their sums.
    #[inline(always)]
    pub fn constants_of<I: Isa>([exponentials, firsts, seconds]: &[[f64; N]; 3]) -> [[F; N]; 3] {
        let mut constants = [[F::ZERO; N]; 3];
        for lane in 0..N {
            let [first, second, loss] =
                R::constants::<I>([Lane::new(exponentials[lane]), Lane::new(firsts[lane]), Lane::new(seconds[lane])]);
            [constants[0][lane], constants[1][lane], constants[2][lane]] =
                [first.convert().0, second.convert().0, loss.convert().0];
        }
        constants
    }

    #[inline(always)]
    pub fn results<I: Isa>(&self, chunk: &Chunk<F, N>) -> [[F; N]; 2] {
        let [mut firsts, mut seconds] = [[F::ZERO; N]; 2];
        for lane in 0..N {
            let constants = [Lane::new(self.constants[0][lane]), Lane::new(self.constants[1][lane])];
            let [first, second] = R::results::<F, I>(self.element(chunk, lane), constants);
            (firsts[lane], seconds[lane]) = (first.0, second.0);
        }
        [firsts, seconds]
    }

    /// # Safety
    /// As for [`Self::read`].
    #[inline(always)]
    pub unsafe fn write(job: &LossJob, row: usize, col: usize, [first, second]: [[F; N]; 2]) {
        // SAFETY: as the caller promises.
        unsafe {
            cells(job.lines.output, row, col).write_unaligned(first);
            if R::OUTPUTS > 1 {
                cells(job.second_output, row, col).write_unaligned(second);
            }
        }
    }
}

#[inline(always)]
pub(super) fn cells<F, const N: usize>(rows: Rows, row: usize, col: usize) -> *mut [F; N] {
    rows.row(row).cast::<F>().wrapping_add(col).cast()
}

pub(super) struct Across<R, F>(PhantomData<(R, F)>);

impl<R: Rule, F: Float> Across<R, F> {
    /// # Safety
    /// The job's tile must have `groups` times `N` columns from `start`.
    #[inline(always)]
    unsafe fn strip<I: Isa, const N: usize>(job: &LossJob, start: usize, groups: usize) {
        let Job { input, second, output, tile } = job.lines;
        let mut strip: [_; STRIP] = std::array::from_fn(|_| Lanes::<R, F, N>::new(job, F::LOWEST));
        let (strip, mut totals) = (&mut strip[..groups], [[[0.0; N]; 3]; STRIP]);
        let (cols, position) = (|| (start..).step_by(N), |row: usize| [F::from_i64(row as i64); N]);
        // SAFETY: as the caller promises.
        unsafe {
            for row in 0..tile.rows {
                for (lanes, col) in strip.iter_mut().zip(cols()) {
                    fetch_ahead::<F>(input, row, col);
                    for (max, x) in lanes.max.iter_mut().zip(cells::<F, N>(input, row, col).read_unaligned()) {
                        *max = Lane::<F, I>::new(*max).max(Lane::new(x)).0;
                    }
                }
            }
            if R::IS_LOSS {
                for (lanes, col) in strip.iter_mut().zip(cols()) {
                    lanes.given = cells(job.given, 0, col).read_unaligned();
                }
            }
            for first in (0..tile.rows).step_by(GROUP) {
                for ((lanes, totals), col) in strip.iter().zip(&mut totals).zip(cols()) {
                    let mut sums = [[F::ZERO; N]; 3];
                    for row in first..tile.rows.min(first + GROUP) {
                        fetch_ahead::<F>(second, row, col);
                        lanes.add_terms::<I>(&lanes.read::<I>(job, row, col, position(row)), 0, &mut sums);
                    }
                    for (total, sum) in totals[..=R::TERMS].as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                        *total += sum.convert::<f64>();
                    }
                }
            }
            for (lanes, totals) in strip.iter_mut().zip(&totals) {
                lanes.constants = Lanes::<R, F, N>::constants_of::<I>(totals);
            }
            if R::OUTPUTS > 0 {
                for row in 0..tile.rows {
                    for (lanes, col) in strip.iter().zip(cols()) {
                        fetch_ahead::<F>(output, row, col);
                        Lanes::<R, F, N>::write(
                            job,
                            row,
                            col,
                            lanes.results::<I>(&lanes.read::<I>(job, row, col, position(row))),
                        );
                    }
                }
            }
            if R::IS_LOSS {
                for (lanes, col) in strip.iter().zip(cols()) {
                    cells(job.losses, 0, col).write_unaligned(lanes.constants[2]);
                }
            }
        }
    }
}

impl<R: Rule, F: Float> Routine<LossJob> for Across<R, F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&job: &LossJob) {
        in_strips!(job.lines.tile.cols, N, |start, groups| Self::strip::<I, N>(&job, start, groups));
    }
}

/// Runs a rule that is no loss.
pub(super) struct Plain<P>(PhantomData<P>);

impl<P: Routine<LossJob>> Routine<Job> for Plain<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&lines: &Job) {
        let none = Rows::NONE;
        // SAFETY: such a rule touches only the lines.
        unsafe { P::run::<I>(&LossJob { lines, second_output: none, given: none, losses: none, smoothing: [0.0; 2] }) }
    }
}
