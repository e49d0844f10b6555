//! Sums over a zone's points of the input under each tap times the output's gradient.
//!
//! Every sum is a chain of multiply-adds for each stretch of points, in their order, whatever the width of the registers.

use super::{Point, Tap, Zone};
use crate::array::{DType, Primitive};
use crate::kernels::Rows;
use crate::kernels::element::with_float;
use crate::kernels::gemm::Run;
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

/// The points that all the channels take before any goes on, so that they stay in the first-level cache.
const STRETCH: usize = 128;

/// The zone's outputs hold gradients, and are only read. They and the sums have `cols` contiguous channels, which is
/// a multiple of [`WIDTH`](super::WIDTH).
pub struct Correlation<'a> {
    pub zone: Zone<'a>,
    /// The stretches of input under the taps, each with its first row of the sums.
    pub runs: &'a [Run],
    pub sums: Rows,
    pub cols: usize,
}

/// Adds the product of every input of the runs with every gradient.
///
/// # Safety
/// The operands must be as the job says, in the float type that `dtype` computes in, and the sums overlap no other.
pub unsafe fn correlate_pairs(dtype: DType, job: &Correlation) {
    // SAFETY: as the caller promises.
    unsafe { with_float!(dtype, F => simd::compile::<Pairs<F>, Correlation>())(job) }
}

/// Adds the product of each channel's input and gradient. The sums have a row for each tap, and runs are not used.
///
/// # Safety
/// As for [`correlate_pairs`], and the inputs too must have `cols` channels.
pub unsafe fn correlate_channels(dtype: DType, job: &Correlation) {
    // SAFETY: as the caller promises.
    unsafe { with_float!(dtype, F => simd::compile::<Channels<F>, Correlation>())(job) }
}

struct Pairs<P>(PhantomData<P>);

impl<P: Vectored> Routine<Correlation<'_>> for Pairs<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Correlation) {
        for points in job.zone.points.chunks(STRETCH) {
            let mut col = 0;
            while col < job.cols {
                // SAFETY: the registers lie within the columns.
                col += unsafe {
                    match (job.cols - col) / P::Register::<I>::LANES {
                        4.. if I::REGISTERS >= 32 => {
                            Panel::<P, P::Register<I>, 4>::at(job, points, col).add_runs(job.runs)
                        }
                        2.. => Panel::<P, P::Register<I>, 2>::at(job, points, col).add_runs(job.runs),
                        _ => Panel::<P, P::Register<I>, 1>::at(job, points, col).add_runs(job.runs),
                    }
                };
            }
        }
    }
}

struct Channels<P>(PhantomData<P>);

impl<P: Vectored> Routine<Correlation<'_>> for Channels<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Correlation) {
        for points in job.zone.points.chunks(STRETCH) {
            for col in (0..job.cols).step_by(P::Register::<I>::LANES) {
                let panel = Panel::<P, P::Register<I>, 1>::at(job, points, col);
                let (nines, rest) = job.zone.taps.as_chunks::<9>();
                let (threes, ones) = rest.as_chunks::<3>();
                // SAFETY: the register lies within the columns.
                unsafe {
                    for taps in nines {
                        panel.add_taps(taps);
                    }
                    for taps in threes {
                        panel.add_taps(taps);
                    }
                    for &tap in ones {
                        panel.add_taps(&[tap]);
                    }
                }
            }
        }
    }
}

/// `WIDTH` registers of a job's columns. Its methods require what the job does.
struct Panel<'a, P, V, const WIDTH: usize> {
    points: &'a [Point],
    sums: Rows,
    col: usize,
    types: PhantomData<(P, V)>,
}

#[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
impl<'a, P: Primitive, V: Vector<P>, const WIDTH: usize> Panel<'a, P, V, WIDTH> {
    #[inline(always)]
    fn at(job: &Correlation, points: &'a [Point], col: usize) -> Self {
        Self { points, sums: job.sums, col, types: PhantomData }
    }

    #[inline(always)]
    fn register(&self, row: *const u8, register: usize) -> *mut P {
        row.cast_mut().cast::<P>().wrapping_add(self.col + register * V::LANES)
    }

    /// Returns the number of columns done.
    #[inline(always)]
    unsafe fn add_runs(&self, runs: &[Run]) -> usize {
        for run in runs {
            let mut done = 0;
            while done < run.len {
                let (offset, row) = (run.a_offset + (done * size_of::<P>()) as isize, run.b_row + done);
                // SAFETY: the rows lie within the run.
                done += unsafe {
                    match run.len - done {
                        ..4 => self.add_rows::<1>(offset, row),
                        4 | 5 | 8 | 9 => self.add_rows::<4>(offset, row),
                        _ => self.add_rows::<6>(offset, row),
                    }
                };
            }
        }
        WIDTH * V::LANES
    }

    #[inline(always)]
    unsafe fn add_rows<const ROWS: usize>(&self, offset: isize, first_row: usize) -> usize {
        let mut sums = [[V::splat(P::ZERO); WIDTH]; ROWS];
        // SAFETY: as the caller promises.
        unsafe {
            for point in self.points {
                let mut gradients = [V::splat(P::ZERO); WIDTH];
                for register in 0..WIDTH {
                    gradients[register] = V::load(self.register(point.output, register));
                }
                for row in 0..ROWS {
                    let input = V::splat(point.input.offset(offset).cast::<P>().add(row).read_unaligned());
                    for register in 0..WIDTH {
                        sums[row][register] = input.mul_add(gradients[register], sums[row][register]);
                    }
                }
            }
            for row in 0..ROWS {
                for register in 0..WIDTH {
                    self.deposit(sums[row][register], first_row + row, register);
                }
            }
        }
        ROWS
    }

    #[inline(always)]
    unsafe fn add_taps<const TAPS: usize>(&self, taps: &[Tap; TAPS]) {
        let mut sums = [V::splat(P::ZERO); TAPS];
        // SAFETY: as the caller promises.
        unsafe {
            for point in self.points {
                let gradients = V::load(self.register(point.output, 0));
                for tap in 0..TAPS {
                    let inputs = V::load(self.register(point.input.offset(taps[tap].offset), 0));
                    sums[tap] = inputs.mul_add(gradients, sums[tap]);
                }
            }
            for tap in 0..TAPS {
                self.deposit(sums[tap], taps[tap].index, 0);
            }
        }
    }

    #[inline(always)]
    unsafe fn deposit(&self, sum: V, row: usize, register: usize) {
        let at = self.register(self.sums.row(row), register);
        // SAFETY: as the caller promises.
        unsafe { V::load(at).add(sum).store(at) }
    }
}
