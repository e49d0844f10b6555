//! Hyperbolic functions and their inverses.

use super::coefficients::TANH;
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{LN_2, LOG2_E};

/// Beyond this, adding 1 changes no float; up to it, squaring overflows none.
const HUGE: f64 = 1e17;

impl<F: Float, I: Isa> Lane<F, I> {
    /// The addition formula, for `|x| = n·ln(2)/2 + r`. With `r` hardly ever negative, nothing cancels.
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let (size, rounder) = (self.abs().at_most(20.0), Self::ROUNDER + f64::from(F::BIAS));
        let rounded = size.mul_add(2.0 * LOG2_E, -0.49) + rounder;
        let rest = (rounded - rounder).mul_add(-0.5 * LN_2, size).odd_series(TANH.of::<F>());
        let power = Self::new(rounded.0.low_bits_as_exponent(0));
        let (below, above) = (power - 1.0, power + 1.0);
        // Near 1, the distance from 1 loses less to rounding.
        let far = size > 0.75;
        let quotient = select(far, (rest + rest) - 2.0, rest.mul_add(above, below)) / rest.mul_add(below, above);
        select(far, quotient + 1.0, quotient).copysign(self)
    }

    #[inline(always)]
    pub fn sinh(self) -> Self {
        let size = self.abs();
        let grown = size.exp_m1();
        select(size > 40.0, size.half_exp(), (grown + grown / (grown + 1.0)) * 0.5).copysign(self)
    }

    #[inline(always)]
    pub fn cosh(self) -> Self {
        let half = self.abs().half_exp();
        half + 0.25 / half
    }

    #[inline(always)]
    pub fn asinh(self) -> Self {
        let size = self.abs();
        let near = size + size.square() / (size.mul_add(size, 1.0).sqrt() + 1.0);
        size.ln_1p_or_doubled(near).copysign(self)
    }

    #[inline(always)]
    pub fn acosh(self) -> Self {
        let excess = self - 1.0;
        let near = excess + excess.mul_add(excess, excess + excess).sqrt();
        select(self < 1.0, f64::NAN, self.ln_1p_or_doubled(near))
    }

    /// `ln(1 + near)`, or `ln(2x)` for a huge `x`, with one logarithm.
    #[inline(always)]
    fn ln_1p_or_doubled(self, near: Self) -> Self {
        select::<F, I>(self > HUGE, self, near).ln_1p() + select(self > HUGE, LN_2, 0.0)
    }

    #[inline(always)]
    pub fn atanh(self) -> Self {
        let size = self.abs();
        (((size + size) / (1.0 - size)).ln_1p() * 0.5).copysign(self)
    }
}
