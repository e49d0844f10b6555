//! A few rows of the result, one register tile after another.
//!
//! Every element is one chain of multiply-adds in order of depth, so its bits depend neither on the
//! width of the registers nor on how the result was divided up.

use super::{Factor, Scaling, panel_registers};
use crate::kernels::Rows;
use crate::simd::{self, Isa, Routine, Vector};
use std::marker::PhantomData;

pub const STRIP_ROWS: usize = 6;

/// `a` must hold the routine's number of rows of `depth` elements, and `c` as many of `cols`.
/// Each panel of `b` must hold `depth` rows of its columns, rounded up to whole registers.
pub struct Strip {
    pub a: Rows,
    /// The first panel.
    pub b: Rows,
    /// Bytes from one panel to the next.
    pub panel_stride: isize,
    pub c: Rows,
    pub cols: usize,
    pub depth: usize,
    pub scaling: Scaling,
}

pub(super) fn routines<P: Factor>() -> [unsafe fn(&Strip); STRIP_ROWS] {
    [
        simd::compile::<Multiply<P, 1>, _>(),
        simd::compile::<Multiply<P, 2>, _>(),
        simd::compile::<Multiply<P, 3>, _>(),
        simd::compile::<Multiply<P, 4>, _>(),
        simd::compile::<Multiply<P, 5>, _>(),
        simd::compile::<Multiply<P, 6>, _>(),
    ]
}

struct Multiply<P, const ROWS: usize>(PhantomData<P>);

impl<P: Factor, const ROWS: usize> Routine<Strip> for Multiply<P, ROWS> {
    #[inline(always)]
    unsafe fn run<I: Isa>(strip: &Strip) {
        let lanes = P::Register::<I>::LANES;
        let panel_cols = lanes * panel_registers::<I>();
        let (alpha, beta) = (strip.scaling.alpha.to(), strip.scaling.beta.to());
        let (mut b, mut c) = (strip.b, strip.c);
        for first in (0..strip.cols).step_by(panel_cols) {
            let cols = panel_cols.min(strip.cols - first);
            let tile = Tile { a: strip.a, b, c, cols, depth: strip.depth, alpha, beta };
            // SAFETY: the strip covers this panel, and the registers just cover its columns.
            unsafe {
                match cols.div_ceil(lanes) {
                    4 if panel_registers::<I>() >= 4 => tile.multiply::<P::Register<I>, ROWS, 4>(),
                    3 if panel_registers::<I>() >= 3 => tile.multiply::<P::Register<I>, ROWS, 3>(),
                    2 => tile.multiply::<P::Register<I>, ROWS, 2>(),
                    _ => tile.multiply::<P::Register<I>, ROWS, 1>(),
                }
            }
            b.start = b.start.wrapping_offset(strip.panel_stride);
            c.start = c.start.wrapping_add(panel_cols * size_of::<P>());
        }
    }
}

struct Tile<P> {
    a: Rows,
    b: Rows,
    c: Rows,
    cols: usize,
    depth: usize,
    alpha: P,
    beta: P,
}

impl<P: Factor> Tile<P> {
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
    unsafe fn multiply<V: Vector<P>, const ROWS: usize, const WIDTH: usize>(&self) {
        for row in 0..ROWS {
            for register in 0..WIDTH {
                simd::prefetch(self.result::<V>(row, register));
            }
        }

        let mut sums = [[V::splat(P::ZERO); WIDTH]; ROWS];
        for step in 0..self.depth {
            let mut right = [V::splat(P::ZERO); WIDTH];
            for register in 0..WIDTH {
                // SAFETY: the panel's rows are whole registers.
                right[register] = unsafe { V::load(self.b.row(step).cast::<P>().add(register * V::LANES)) };
            }
            for row in 0..ROWS {
                // SAFETY: the row holds `depth` elements.
                let left = V::splat(unsafe { self.a.row(row).cast::<P>().add(step).read_unaligned() });
                for register in 0..WIDTH {
                    sums[row][register] = left.mul_add(right[register], sums[row][register]);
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
    fn result<V: Vector<P>>(&self, row: usize, register: usize) -> *mut P {
        self.c.row(row).cast::<P>().wrapping_add(register * V::LANES)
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
            for register in 0..WIDTH {
                let (at, partial) = (self.result::<V>(row, register), RAGGED && register == WIDTH - 1);
                // SAFETY: only the last register can reach past the columns, and it is masked.
                unsafe {
                    let value = if READS {
                        let held = if partial { V::load_first(at, last_lanes) } else { V::load(at) };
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
