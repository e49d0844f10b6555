//! The error function. `f64` has no wider type to absorb rounding, and uses the scalar `libm`.

use super::coefficients::{ERF_FAR, ERF_NEAR, ERFC, EXP2};
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};

impl<F: Float, I: Isa> Lane<F, I> {
    #[inline(always)]
    pub fn erf(self) -> Self {
        if F::IS_DOUBLE {
            return self.scalar(libm::erf);
        }
        let size = self.abs().at_most(4.0);
        let near = size.square().polynomial(ERF_NEAR).mul_add(size, size);
        let far = 1.0 - (size - 1.0).polynomial(ERF_FAR).exp2_roughly();
        select(size < 1.0, near, far).copysign(self)
    }

    /// `2^x` for moderate `x`, good to 2^-23: enough for a term that is subtracted from 1 and below 0.16.
    #[inline(always)]
    fn exp2_roughly(self) -> Self {
        let rounder = Self::ROUNDER + f64::from(F::BIAS);
        let rounded = self + rounder;
        (self - (rounded - rounder)).polynomial(EXP2) * Self::new(rounded.0.low_bits_as_exponent(0))
    }

    /// The chance that a standard normal number exceeds `self`, which must not be negative, and the density there.
    ///
    /// Both have the relative error that rounding `x²` causes, which is no more than that of rounding `x` itself.
    #[inline(always)]
    pub fn normal_tail(self) -> (Self, Self) {
        let decay = (self.square() * -0.5).exp_nonpositive();
        let density = decay * (0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI);
        if F::IS_DOUBLE {
            return ((self * FRAC_1_SQRT_2).erfc() * 0.5, density);
        }
        let half_t = SQRT_2 / (self + 2.0 * SQRT_2);
        (half_t * (half_t + half_t).polynomial(ERFC) * decay, density)
    }

    #[inline(always)]
    pub fn erfc(self) -> Self {
        if F::IS_DOUBLE {
            return self.scalar(libm::erfc);
        }
        let size = self.abs().at_most(10.2).convert::<f64>();
        let t = 2.0 / (size + 2.0);
        let tail = t * t.polynomial(ERFC) * (-size.square()).exp();
        select::<f64, I>(self < 0.0, 2.0 - tail, tail).convert()
    }
}
