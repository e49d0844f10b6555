//! `exp` and what is built directly on it.

use super::coefficients::{EXP, EXPM1};
use super::per_type;
use crate::array::{DType, Float, Primitive};
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{LN_2, LOG2_E};

const LIFT: u32 = 64;

/// `ln 2` in two parts. The first is short enough that its product with any exponent is exact.
pub(super) const fn ln2_parts<F: Float>() -> (f64, f64) {
    if F::IS_DOUBLE { (0.693147180559663, 2.8235290563031577e-13) } else { (0.693145751953125, 1.4286068203094173e-06) }
}

impl<F: Float, I: Isa> Lane<F, I> {
    /// `(r, t)` with `x = n·ln 2 + r`, where the low bits of `t` hold `n + bias`.
    #[inline(always)]
    fn reduce_by_ln2(self, bias: u32) -> (Self, Self) {
        let ((high, low), rounder) = (ln2_parts::<F>(), Self::ROUNDER + f64::from(bias));
        let rounded = self.mul_add(LOG2_E, rounder);
        let n = rounded - rounder;
        (n.mul_add(-low, n.mul_add(-high, self)), rounded)
    }

    /// `(r, a, b)` with `e^x = e^r·a·b`. Two powers of two reach the subnormals and overflow correctly.
    #[inline(always)]
    fn exp_factors(self) -> (Self, Self, Self) {
        let clamped = self.at_least(per_type::<F>(-105.0, -746.0)).at_most(per_type::<F>(90.0, 711.0));
        let (r, rounded) = clamped.reduce_by_ln2(2 * F::BIAS);
        let (a, b) = rounded.power_in_halves();
        (r, a, b)
    }

    /// Two factors of `2^n`, where the low bits of `self` hold `n` plus twice the bias.
    #[inline(always)]
    fn power_in_halves(self) -> (Self, Self) {
        let half = self.0.low_bits_as_exponent(1);
        (Self::new(half), Self::new(self.0.low_bits_as_exponent(0).sub_bits(half)))
    }

    #[inline(always)]
    fn exp_near_zero(self) -> Self {
        self.exp_near_zero_times(1.0)
    }

    /// The constant `scale` is a power of two, and folds into the coefficients.
    #[inline(always)]
    fn exp_near_zero_times(self, scale: f64) -> Self {
        if !I::FMA {
            // Adding the small terms first makes up for the extra roundings.
            return (self.square() * self.polynomial(EXP.of::<F>()) + self + 1.0) * scale;
        }
        let mut sum = Self::from(EXP.of::<F>()[0] * scale);
        for &coefficient in &EXP.of::<F>()[1..] {
            sum = sum.mul_add(self, coefficient * scale);
        }
        sum.mul_add(self, scale).mul_add(self, scale)
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        let (r, a, b) = self.exp_factors();
        r.exp_near_zero() * a * b
    }

    #[inline(always)]
    pub fn exp2(self) -> Self {
        let clamped = self.at_least(per_type::<F>(-151.0, -1076.0)).at_most(per_type::<F>(129.0, 1025.0));
        let rounder = Self::ROUNDER + f64::from(2 * F::BIAS);
        let rounded = clamped + rounder;
        let (a, b) = rounded.power_in_halves();
        ((clamped - (rounded - rounder)) * LN_2).exp_near_zero() * a * b
    }

    /// `e^r·2^n`, where the low bits of `rounded` hold `n` plus the bias and the lift. The power of two is raised and
    /// the polynomial lowered, so one factor reaches the subnormals.
    #[inline(always)]
    fn exp_lifted(r: Self, rounded: Self) -> Self {
        r.exp_near_zero_times(1.0 / (1u128 << LIFT) as f64) * Self::new(rounded.0.low_bits_as_exponent(0))
    }

    /// `e^x` for `x ≤ 0`.
    #[inline(always)]
    pub fn exp_nonpositive(self) -> Self {
        let (r, rounded) = self.at_least(per_type::<F>(-105.0, -746.0)).reduce_by_ln2(F::BIAS + LIFT);
        Self::exp_lifted(r, rounded)
    }

    /// The same for the difference of two floats. `ln 2` in one part errs about as much as that difference's rounding.
    #[inline(always)]
    pub fn exp_of_difference(self) -> Self {
        let (x, rounder) = (self.at_least(per_type::<F>(-105.0, -746.0)), Self::ROUNDER + f64::from(F::BIAS + LIFT));
        let rounded = x.mul_add(LOG2_E, rounder);
        Self::exp_lifted((rounded - rounder).mul_add(-LN_2, x), rounded)
    }

    /// `e^x / 2`, which is finite for a little longer than `e^x` is.
    #[inline(always)]
    pub(super) fn half_exp(self) -> Self {
        let (r, a, b) = self.exp_factors();
        r.exp_near_zero() * (a * 0.5) * b
    }

    /// `e^x` for `|x| ≤ 80`, where the power of two can simply be added to the exponent.
    #[inline(always)]
    pub fn exp_moderate(self) -> Self {
        let (r, rounded) = self.reduce_by_ln2(0);
        Self::new(r.exp_near_zero().0.add_bits(rounded.0.low_bits_as_exponent(0)))
    }

    #[inline(always)]
    pub fn exp_m1(self) -> Self {
        let (r, a, b) = self.exp_factors();
        let (small, scale) = (r.square().mul_add(r.polynomial(EXPM1.of::<F>()), r), a * b);
        select(self > 40.0, (small + 1.0) * a * b, scale.mul_add(small, scale - 1.0)).copysign(self)
    }

    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        if !I::FMA && !F::IS_DOUBLE {
            let decay = (-self.abs()).convert::<f64>().exp();
            return (select(self < 0.0, decay, 1.0) / (decay + 1.0)).convert();
        }
        let decay = (-self.abs()).exp_nonpositive();
        let (top, bottom) = (select(self < 0.0, decay, 1.0), decay + 1.0);
        let quotient = top / bottom;
        // What rounding took from `bottom`, put back to first order; `1 - decay/2` stands for `1/bottom`.
        let lost = decay - (bottom - 1.0);
        (lost * decay.mul_add(0.5, -1.0)).mul_add(quotient, quotient)
    }

    /// `√(x² + y²)`. Powers of two keep the squares in range.
    #[inline(always)]
    pub fn hypot(self, other: Self) -> Self {
        let (bound, shift) =
            (per_type::<F>(1e14, 1e140), f64::from_bits((1023 + if F::IS_DOUBLE { 600 } else { 90 }) << 52));
        let (long, short) = (self.abs().max(other.abs()), self.abs().min(other.abs()));
        let scale = select::<F, I>(long > bound, 1.0 / shift, select(long < 1.0 / bound, shift, 1.0));
        let length = (long * scale).mul_add(long * scale, (short * scale).square()).sqrt() / scale;
        select(self.is_infinite() | other.is_infinite(), f64::INFINITY, length)
    }

    /// `ln(1 + e^x)`, arranged so that large `x` cannot overflow.
    #[inline(always)]
    pub fn softplus(self) -> Self {
        self.at_least(0.0) + (-self.abs()).exp_nonpositive().ln_1p()
    }
}

impl<P: Primitive, I: Isa> Lane<P, I> {
    /// `f32` goes through a vectorised `f64` logarithm; other types have no wider one, and are scalar.
    #[inline(always)]
    pub fn pow(self, exponent: Self) -> Self {
        if P::DTYPE != DType::F32 {
            return Self::new(self.0.pow(exponent.0));
        }
        let (base, exponent) = (self.convert::<f64>(), exponent.convert::<f64>());
        let trivial = (exponent == 0.0) | (base == 1.0) | (base == -1.0) & !exponent.is_nan();
        let magnitude = select(trivial, 1.0, (exponent * base.abs().ln()).exp());
        let whole = exponent.trunc() == exponent;
        let odd = whole & ((exponent * 0.5).trunc() != exponent * 0.5);
        let complex = (base < 0.0) & base.is_finite() & !whole;
        select::<f64, I>(complex, f64::NAN, select(odd, magnitude.copysign(base), magnitude)).convert()
    }
}
