//! The three passes of softmax's kin over lines in cache: the maximum, some sums, and only then the results. So an
//! output may be either input.

use super::{GROUP, Job, LossJob, STRIP, fetch_ahead, in_strips};
use crate::array::Float;
use crate::kernels::element::{Unaligned, map_lanes};
use crate::kernels::fold::{max_of, sum_of};
use crate::kernels::{LANES, Lane, Rows};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;
use std::slice;

/// Chunks summed in the compute type before the sums move to `f64`.
const SUM_CHUNKS: usize = 32;

/// One element, with what is known of its line.
#[derive(Clone, Copy)]
pub(super) struct Element<F, I> {
    /// The first input, less its line's maximum.
    pub shifted: Lane<F, I>,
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

    /// What is summed beside the exponentials.
    fn terms<F: Float, I: Isa>(element: Element<F, I>, exponential: Lane<F, I>) -> [Lane<F, I>; 2];
    /// From the sums of the exponentials and the terms: the two numbers that `results` needs, and the loss.
    fn constants<I: Isa>(sums: [Lane<f64, I>; 3]) -> [Lane<f64, I>; 3];
    fn results<F: Float, I: Isa>(element: Element<F, I>, constants: [Lane<F, I>; 2]) -> [Lane<F, I>; 2];
}

/// `N` elements side by side: the two inputs, and each one's position in its line.
type Chunk<F, const N: usize> = [[F; N]; 3];

/// What is known of the lines of `N` elements.
struct Lanes<R, F, const N: usize> {
    max: [F; N],
    given: [F; N],
    smoothing: [F; 2],
    constants: [[F; N]; 3],
    rule: PhantomData<R>,
}

impl<R: Rule, F: Float, const N: usize> Lanes<R, F, N> {
    #[inline(always)]
    fn new(job: &LossJob, max: F) -> Self {
        let smoothing = map_lanes(job.smoothing, F::ZERO, F::from_f64);
        Self { max: [max; N], given: [F::ZERO; N], smoothing, constants: [[F::ZERO; N]; 3], rule: PhantomData }
    }

    #[inline(always)]
    fn element<I: Isa>(&self, [first, second, positions]: &Chunk<F, N>, lane: usize) -> Element<F, I> {
        Element {
            shifted: Lane::new(first[lane].sub(self.max[lane])),
            second: Lane::new(second[lane]),
            position: Lane::new(positions[lane]),
            given: Lane::new(self.given[lane]),
            smoothing: [Lane::new(self.smoothing[0]), Lane::new(self.smoothing[1])],
        }
    }

    /// Adds the first `count` lanes.
    #[inline(always)]
    fn add_terms<I: Isa>(&self, chunk: &Chunk<F, N>, count: usize, sums: &mut [[F; N]; 3]) {
        for lane in 0..N {
            let element = self.element::<I>(chunk, lane);
            let exponential = element.shifted.exp_nonpositive();
            let [first, second] = R::terms(element, exponential);
            let terms = [exponential.0, first.0, second.0];
            for sum in 0..R::TERMS + 1 {
                sums[sum][lane] = sums[sum][lane].add(if (lane as u32) < count as u32 { terms[sum] } else { F::ZERO });
            }
        }
    }

    #[inline(always)]
    fn constants_of<I: Isa>([exponentials, first, second]: [f64; 3]) -> [F; 3] {
        let [first, second, loss] = R::constants::<I>([Lane::new(exponentials), Lane::new(first), Lane::new(second)]);
        [first.convert().0, second.convert().0, loss.convert().0]
    }

    #[inline(always)]
    fn results<I: Isa>(&self, chunk: &Chunk<F, N>) -> [[F; N]; 2] {
        let [mut firsts, mut seconds] = [[F::ZERO; N]; 2];
        for lane in 0..N {
            let constants = [Lane::new(self.constants[0][lane]), Lane::new(self.constants[1][lane])];
            let [first, second] = R::results::<F, I>(self.element(chunk, lane), constants);
            (firsts[lane], seconds[lane]) = (first.0, second.0);
        }
        [firsts, seconds]
    }

    /// # Safety
    /// As for [`read`].
    #[inline(always)]
    unsafe fn write<I: Isa>(&self, job: &LossJob, row: usize, col: usize, positions: [F; N]) {
        // SAFETY: as the caller promises.
        unsafe {
            let [first, second] = self.results::<I>(&read(job, row, col, positions));
            cells(job.lines.output, row, col).write_unaligned(first);
            if R::OUTPUTS > 1 {
                cells(job.second_output, row, col).write_unaligned(second);
            }
        }
    }
}

#[inline(always)]
fn cells<F, const N: usize>(rows: Rows, row: usize, col: usize) -> *mut [F; N] {
    rows.row(row).cast::<F>().wrapping_add(col).cast()
}

/// # Safety
/// The job's tile must have `N` columns from `col` in this row.
#[inline(always)]
unsafe fn read<F, const N: usize>(job: &LossJob, row: usize, col: usize, positions: [F; N]) -> Chunk<F, N> {
    let Job { input, second, .. } = job.lines;
    // SAFETY: as the caller promises.
    unsafe { [cells(input, row, col).read_unaligned(), cells(second, row, col).read_unaligned(), positions] }
}

/// Fetches a chunk of the next row of the first `count` operands, while the memory system would be idle.
#[inline(always)]
fn prefetch<F>(operands: [Rows; 2], count: usize, row: usize, col: usize) {
    for rows in &operands[..count] {
        for line in (0..LANES * size_of::<F>()).step_by(64) {
            simd::prefetch(cells::<F, LANES>(*rows, row + 1, col).wrapping_byte_add(line));
        }
    }
}

#[inline(always)]
fn counting_from<F: Float>(first: usize) -> [F; LANES] {
    let mut positions = [F::from_i64(first as i64); LANES];
    for (lane, position) in positions.iter_mut().enumerate() {
        *position = position.add(F::from_i64(lane as i64));
    }
    positions
}

pub(super) struct Along<R, F>(PhantomData<(R, F)>);

impl<R: Rule, F: Float> Routine<LossJob> for Along<R, F> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&job: &LossJob) {
        let Job { input, second, output, tile } = job.lines;
        let (inputs, outputs) = ([input, second], [output, job.second_output]);
        let (chunks, rest) = (tile.cols / LANES, tile.cols % LANES);
        let whole = chunks * LANES;
        for row in 0..tile.rows {
            // SAFETY: all accesses stay in this row, and no reference to it outlives a write.
            unsafe {
                let max = max_of::<I, F>(slice::from_raw_parts(input.row(row).cast(), tile.cols));
                let (mut lanes, mut totals) = (Lanes::<R, F, LANES>::new(&job, max), [0.0; 3]);
                if R::IS_LOSS {
                    lanes.given = [job.given.row(row).cast::<F>().read_unaligned(); LANES];
                }
                // The ragged end is one more chunk. Its padding is such that no exponential is subnormal, and slow.
                let mut end = [[max; LANES], [F::ZERO; LANES], counting_from(whole)];
                for (end, rows) in end.iter_mut().zip(inputs).take(R::INPUTS) {
                    let from = cells::<F, 1>(rows, row, whole).cast::<Unaligned<F>>();
                    end.as_mut_ptr().cast::<Unaligned<F>>().copy_from_nonoverlapping(from, rest);
                }
                for first in (0..tile.cols.div_ceil(LANES)).step_by(SUM_CHUNKS) {
                    let mut sums = [[F::ZERO; LANES]; 3];
                    for chunk in first..chunks.min(first + SUM_CHUNKS) {
                        let col = chunk * LANES;
                        prefetch::<F>(inputs, R::INPUTS, row, col);
                        lanes.add_terms::<I>(&read(&job, row, col, counting_from(col)), LANES, &mut sums);
                    }
                    if rest > 0 && chunks < first + SUM_CHUNKS {
                        lanes.add_terms::<I>(&end, rest, &mut sums);
                    }
                    for (total, sums) in totals.iter_mut().zip(&sums).take(R::TERMS + 1) {
                        *total += sum_of::<I, F>(slice::from_raw_parts(sums.as_ptr().cast(), LANES)).convert::<f64>();
                    }
                }
                let [first, second, loss] = Lanes::<R, F, LANES>::constants_of::<I>(totals);
                (lanes.constants[0], lanes.constants[1]) = ([first; LANES], [second; LANES]);
                if R::OUTPUTS > 0 {
                    for col in (0..whole).step_by(LANES) {
                        // This also keeps the compiler from vectorising across chunks, with gathers and scatters.
                        prefetch::<F>(outputs, R::OUTPUTS, row, col);
                        lanes.write::<I>(&job, row, col, counting_from(col));
                    }
                    if rest > 0 {
                        for (results, rows) in lanes.results::<I>(&end).iter().zip(outputs).take(R::OUTPUTS) {
                            let to = cells::<F, 1>(rows, row, whole).cast::<Unaligned<F>>();
                            to.copy_from_nonoverlapping(results.as_ptr().cast(), rest);
                        }
                    }
                }
                if R::IS_LOSS {
                    job.losses.row(row).cast::<F>().write_unaligned(loss);
                }
            }
        }
    }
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
                        lanes.add_terms::<I>(&read(job, row, col, position(row)), N, &mut sums);
                    }
                    for (total, sum) in totals[..=R::TERMS].as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                        *total += sum.convert::<f64>();
                    }
                }
            }
            for (lanes, [exponentials, firsts, seconds]) in strip.iter_mut().zip(&totals) {
                for lane in 0..N {
                    [lanes.constants[0][lane], lanes.constants[1][lane], lanes.constants[2][lane]] =
                        Lanes::<R, F, N>::constants_of::<I>([exponentials[lane], firsts[lane], seconds[lane]]);
                }
            }
            if R::OUTPUTS > 0 {
                for row in 0..tile.rows {
                    for (lanes, col) in strip.iter().zip(cols()) {
                        fetch_ahead::<F>(output, row, col);
                        lanes.write::<I>(job, row, col, position(row));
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
