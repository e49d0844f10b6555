//! Elementary functions as branch-free methods of [`Lane`], so that loops over them vectorise.
//!
//! Each reduces its argument to a short interval and evaluates a minimax polynomial there.
//! `docs/accuracy.md` states the error bounds, and `tests/accuracy.py` holds them.

#[allow(clippy::approx_constant, clippy::excessive_precision)]
mod coefficients;
mod erf;
mod exponential;
mod hyperbolic;
mod logarithm;
mod trigonometric;

use super::Lane;
use crate::array::Float;
use crate::simd::Isa;

/// One polynomial at the degrees that `f32` and `f64` need.
pub struct Series {
    single: &'static [f64],
    double: &'static [f64],
}

impl Series {
    #[inline(always)]
    const fn of<F: Float>(&self) -> &'static [f64] {
        if F::IS_DOUBLE { self.double } else { self.single }
    }
}

/// The constant for this precision.
#[inline(always)]
const fn per_type<F: Float>(single: f64, double: f64) -> f64 {
    if F::IS_DOUBLE { double } else { single }
}

impl<F: Float, I: Isa> Lane<F, I> {
    /// Adding this rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = (3u64 << (F::MANTISSA_BITS - 1)) as f64;

    #[inline(always)]
    fn polynomial(self, coefficients: &[f64]) -> Self {
        let mut sum = Self::from(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, coefficient);
        }
        sum
    }

    /// `x + x³·P(x²)`.
    #[inline(always)]
    fn odd_series(self, coefficients: &[f64]) -> Self {
        let square = self * self;
        (square * square.polynomial(coefficients)).mul_add(self, self)
    }
}
