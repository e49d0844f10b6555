//! Natural logarithms.

use super::coefficients::ATANH;
use super::exponential::ln2_parts;
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;

impl<F: Float, I: Isa> Lane<F, I> {
    #[inline(always)]
    pub fn ln(self) -> Self {
        let subnormal = self.0 < F::MIN_POSITIVE;
        let (mantissa, exponent) = select(subnormal, self * (1u64 << 54) as f64, self).0.split_exponent();
        let (f, exponent) = (Self::new(mantissa) - 1.0, Self::new(exponent) - select(subnormal, 54.0, 0.0));

        // ln(1 + f) = 2·atanh(s) with s = f/(2 + f). As 2s = f - s·f, the leading term is the exact `f`.
        let s = f / (f + 2.0);
        let tail = s.square() * s.square().polynomial(ATANH.of::<F>());
        let (high, low) = ln2_parts::<F>();
        let result = exponent.mul_add(high, f + s.mul_add(tail.mul_add(2.0, -f), exponent * low));

        let special = select(self == 0.0, f64::NEG_INFINITY, select(self < 0.0, f64::NAN, self));
        select((self > 0.0) & (self < f64::INFINITY), result, special)
    }

    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        let sum = self + 1.0;
        // The part of `x` that rounding dropped from the sum, to first order.
        let correction = (self - (sum - 1.0)) / sum;
        select(sum == 1.0, self, sum.ln() + select(correction.is_nan(), 0.0, correction))
    }
}
