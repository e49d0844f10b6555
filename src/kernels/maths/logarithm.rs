//! Logarithms.

use super::coefficients::ATANH;
use super::exponential::ln2_parts;
use super::per_type;
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{LOG2_E, LOG10_E};

impl<F: Float, I: Isa> Lane<F, I> {
    /// `(e, f, s, t)` with `ln x = e·ln 2 + f + s·t`, for a positive finite `x`.
    #[inline(always)]
    fn log_terms(self) -> (Self, Self, Self, Self) {
        let subnormal = self.0 < F::MIN_POSITIVE;
        let (mantissa, exponent) = select(subnormal, self * (1u64 << 54) as f64, self).0.split_exponent();
        let (f, exponent) = (Self::new(mantissa) - 1.0, Self::new(exponent) - select(subnormal, 54.0, 0.0));

        // ln(1 + f) = 2·atanh(s) with s = f/(2 + f). As 2s = f - s·f, the leading term is the exact `f`.
        let s = f / (f + 2.0);
        let tail = s.square() * s.square().polynomial(ATANH.of::<F>());
        (exponent, f, s, tail.mul_add(2.0, -f))
    }

    /// The logarithm of `self` to some base, given what it is if `self` is positive and finite.
    #[inline(always)]
    fn log_if_regular(self, result: Self) -> Self {
        let special = select(self == 0.0, f64::NEG_INFINITY, select(self < 0.0, f64::NAN, self));
        select((self > 0.0) & (self < f64::INFINITY), result, special)
    }

    #[inline(always)]
    pub fn ln(self) -> Self {
        let ((exponent, f, s, t), (high, low)) = (self.log_terms(), ln2_parts::<F>());
        self.log_if_regular(exponent.mul_add(high, f + s.mul_add(t, exponent * low)))
    }

    #[inline(always)]
    pub fn log2(self) -> Self {
        let (exponent, f, s, t) = self.log_terms();
        self.log_if_regular(exponent + f.mul_add(LOG2_E, s * t * LOG2_E))
    }

    /// The product with the short first part of `log10 2` is exact, so powers of ten give whole numbers.
    #[inline(always)]
    pub fn log10(self) -> Self {
        let high = per_type::<F>(0.3010292053222656, 0.30102999566361177);
        let low = per_type::<F>(7.903417155703e-7, 3.694239077158931e-13);
        let (exponent, f, s, t) = self.log_terms();
        self.log_if_regular(exponent.mul_add(high, f.mul_add(LOG10_E, (s * t).mul_add(LOG10_E, exponent * low))))
    }

    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        let sum = self + 1.0;
        // The part of `x` that rounding dropped from the sum, to first order.
        let correction = (self - (sum - 1.0)) / sum;
        select(sum == 1.0, self, sum.ln() + select(correction.is_nan(), 0.0, correction))
    }
}
