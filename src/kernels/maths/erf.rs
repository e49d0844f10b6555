//! The error function. For its complement, `f64` has no wider type to absorb rounding, and uses the scalar `libm`.

use super::coefficients::{ERF_FAR, ERF_NEAR, ERF_TAIL, ERFC, EXP2, MILLS};
use super::per_type;
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E};

/// That of the best rational function for Mills's ratio. [`MILLS`] is fitted to it.
const MILLS_DENOMINATOR: &[f64] = &[1.0, 7.5894844, 25.370301, 42.059351, 28.508689];

impl<F: Float, I: Isa> Lane<F, I> {
    #[inline(always)]
    pub fn erf(self) -> Self {
        let size = self.abs().at_most(per_type::<F>(4.0, 6.0));
        let near = size.square().polynomial(ERF_NEAR.of::<F>()).mul_add(size, size);
        let tail = if F::IS_DOUBLE {
            (1.0 / (size + 1.0) - 0.32).polynomial(ERF_TAIL) * (-size.square()).exp_moderate()
        } else {
            (size - 1.0).polynomial(ERF_FAR).exp2_roughly()
        };
        select(size < 1.0, near, 1.0 - tail).copysign(self)
    }

    /// `2^x` for moderate `x`, good to 2^-23: enough for a term that is subtracted from 1 and below 0.16.
    #[inline(always)]
    fn exp2_roughly(self) -> Self {
        let rounder = Self::ROUNDER + f64::from(F::BIAS);
        let rounded = self + rounder;
        (self - (rounded - rounder)).polynomial(EXP2) * Self::new(rounded.0.low_bits_as_exponent(0))
    }

    /// The chance that a standard normal number exceeds `self`, which must not be negative, less `multiple` times
    /// the density there.
    ///
    /// Each term has a relative error of up to `4·(1 + x²)` ULPs, as if `x` were a few roundings off. In
    /// `f32` the result is 0 from 13.25 on, and the three polynomials do not wait for each other.
    #[inline(always)]
    pub fn normal_tail_less(self, multiple: impl Into<Self>) -> Self {
        const PEAK: f64 = 0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI;
        if F::IS_DOUBLE {
            let density = (self.square() * -0.5).exp_nonpositive() * PEAK;
            return (self * FRAC_1_SQRT_2).erfc() * 0.5 - density * multiple.into();
        }
        // At this bound the power of two is 2^-127, whose bits are those of 0.
        let (x, rounder) = (self.at_most(13.27), Self::ROUNDER + f64::from(F::BIAS));
        let slope = x * (-0.5 * LOG2_E);
        let rounded = slope.mul_add(x, rounder);
        let power = Self::new(rounded.0.low_bits_as_exponent(0)) * PEAK;
        let density = slope.mul_add(x, rounder - rounded).polynomial(EXP2) * power;
        density * (x.polynomial(MILLS) / x.polynomial(MILLS_DENOMINATOR) - multiple.into())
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
