//! A few rows of the result, one register tile after another.
//!
//! Every element is one chain of multiply-adds in order of depth, so its bits depend neither on the
//! width of the registers nor on how the result was divided up.

use super::{Scaling, panel_registers};
use crate::kernels::Rows;
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

pub const STRIP_ROWS: usize = 6;

/// A stretch of the depth that is contiguous in each row of `a`.
#[derive(Clone, Copy)]
pub struct Run {
    /// Bytes from the start of a row of `a`.
    pub a_offset: isize,
    pub b_row: usize,
    pub len: usize,
}

/// Consecutive panels of the right operand. Each row of a panel is rounded up to whole registers.
#[derive(Clone, Copy)]
pub struct Panels {
    pub first: Rows,
    /// Bytes from one panel to the next.
    pub stride: isize,
}

/// `c = alpha·a·b + beta·addends`. As many rows as the routine has must be valid: those of `a` and `b` for the
/// runs, and the others for `cols`.
pub struct Strip<'a> {
    pub a: [*const u8; STRIP_ROWS],
    /// Bytes from a row of `a` to the same row of the next strip, which is fetched meanwhile. Any value is harmless.
    pub next_a: isize,
    pub runs: &'a [Run],
    pub b: Panels,
    pub c: [*mut u8; STRIP_ROWS],
    /// The rows of `c`, or a bias.
    pub addends: [*const u8; STRIP_ROWS],
    pub cols: usize,
    pub scaling: Scaling,
}

pub(super) fn routines<P: Vectored>() -> [unsafe fn(&Strip); STRIP_ROWS] {
    unsafe fn multiply<P: Vectored, const ROWS: usize>(strip: &Strip) {
        // SAFETY: the caller's promise is passed on.
        unsafe { simd::compile::<Multiply<P, ROWS>, _>()(strip) }
    }
    [multiply::<P, 1>, multiply::<P, 2>, multiply::<P, 3>, multiply::<P, 4>, multiply::<P, 5>, multiply::<P, 6>]
}

struct Multiply<P, const ROWS: usize>(PhantomData<P>);

impl<P: Vectored, const ROWS: usize> Routine<Strip<'_>> for Multiply<P, ROWS> {
    #[inline(always)]
    unsafe fn run<I: Isa>(strip: &Strip) {
        let lanes = P::Register::<I>::LANES;
        let panel_cols = lanes * panel_registers::<I>();
        let (alpha, beta) = (strip.scaling.alpha.to(), strip.scaling.beta.to());
        let mut b = strip.b.first;
        for first in (0..strip.cols).step_by(panel_cols) {
            let cols = panel_cols.min(strip.cols - first);
            let tile = Tile { strip, b, first, cols, alpha, beta };
            // SAFETY: the strip covers this panel, and the registers just cover its columns.
            unsafe {
                match cols.div_ceil(lanes) {
                    4 if panel_registers::<I>() >= 4 => tile.multiply::<P::Register<I>, ROWS, 4>(),
                    3 if panel_registers::<I>() >= 3 => tile.multiply::<P::Register<I>, ROWS, 3>(),
                    2 => tile.multiply::<P::Register<I>, ROWS, 2>(),
                    _ => tile.multiply::<P::Register<I>, ROWS, 1>(),
                }
            }
            b.start = b.start.wrapping_offset(strip.b.stride);
        }
    }
}

/// The columns of a strip that one panel covers.
struct Tile<'a, P> {
    strip: &'a Strip<'a>,
    b: Rows,
    first: usize,
    cols: usize,
    alpha: P,
    beta: P,
}

impl<P: Vectored> Tile<'_, P> {
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
    unsafe fn multiply<V: Vector<P>, const ROWS: usize, const WIDTH: usize>(&self) {
        for row in 0..ROWS {
            for register in 0..WIDTH {
                simd::prefetch(self.at::<V>(self.strip.c[row], register));
            }
        }

        let mut sums = [[V::splat(P::ZERO); WIDTH]; ROWS];
        for run in self.strip.runs {
            let a: [_; ROWS] = std::array::from_fn(|row| self.strip.a[row].wrapping_offset(run.a_offset).cast::<P>());
            let mut b = self.b.row(run.b_row);
            // Each panel asks for two of the next strip's rows, where the arithmetic leaves loads to spare.
            let pair = 2 * self.first / (WIDTH * V::LANES);
            let coming = [pair, pair + 1]
                .map(|row| self.strip.a[row % ROWS].wrapping_offset(run.a_offset.wrapping_add(self.strip.next_a)));
            for step in 0..run.len {
                if WIDTH == 4 {
                    coming.iter().for_each(|row| simd::prefetch(row.cast::<P>().wrapping_add(step)));
                }
                let mut right = [V::splat(P::ZERO); WIDTH];
                for register in 0..WIDTH {
                    // SAFETY: the panel's rows are whole registers.
                    right[register] = unsafe { V::load(b.cast::<P>().add(register * V::LANES)) };
                }
                b = b.wrapping_offset(self.b.stride);
                for row in 0..ROWS {
                    // SAFETY: the row holds the run.
                    let left = V::splat(unsafe { a[row].add(step).read_unaligned() });
                    for register in 0..WIDTH {
                        sums[row][register] = left.mul_add(right[register], sums[row][register]);
                    }
                }
            }
        }

        // Each case has a loop of its own: one with branches is not unrolled, and the sums would leave their registers.
        // SAFETY: a tile that ends within its last register says so.
        unsafe {
            match (self.beta == P::ZERO, self.cols < WIDTH * V::LANES) {
                (true, false) => self.store::<V, ROWS, WIDTH, false, false>(sums),
                (true, true) => self.store::<V, ROWS, WIDTH, false, true>(sums),
                (false, false) => self.store::<V, ROWS, WIDTH, true, false>(sums),
                (false, true) => self.store::<V, ROWS, WIDTH, true, true>(sums),
            }
        }
    }

    #[inline(always)]
    fn at<V: Vector<P>>(&self, row: *const u8, register: usize) -> *mut P {
        row.cast_mut().cast::<P>().wrapping_add(self.first + register * V::LANES)
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "as in `multiply`")]
    unsafe fn store<V: Vector<P>, const ROWS: usize, const WIDTH: usize, const READS: bool, const RAGGED: bool>(
        &self,
        sums: [[V; WIDTH]; ROWS],
    ) {
        let (alpha, beta) = (V::splat(self.alpha), V::splat(self.beta));
        let last_lanes = self.cols - (WIDTH - 1) * V::LANES;
        for row in 0..ROWS {
            let (results, addends) = (self.strip.c[row], self.strip.addends[row]);
            for register in 0..WIDTH {
                let (at, from) = (self.at::<V>(results, register), self.at::<V>(addends, register));
                let partial = RAGGED && register == WIDTH - 1;
                // SAFETY: only the last register can reach past the columns, and it is masked.
                unsafe {
                    let value = if READS {
                        let held = if partial { V::load_first(from, last_lanes) } else { V::load(from) };
                        sums[row][register].mul_add(alpha, held.mul(beta))
                    } else {
                        sums[row][register].mul(alpha)
                    };
                    if partial { value.store_first(at, last_lanes) } else { value.store(at) }
                }
            }
        }
    }
}
