//! Circular functions and their inverses.
//!
//! `sin`, `cos` and `tan` work in `f64` for both precisions. They give NaN for arguments too large
//! for their reduction, so a formula that uses them needs a fallback.

use super::coefficients::{ASIN, ATAN, SIN, TAN};
use crate::array::Float;
use crate::kernels::{Lane, select};
use crate::simd::Isa;
use std::f64::consts::{FRAC_1_PI, FRAC_2_PI, FRAC_PI_2, PI};

/// Keeps the number of quarter turns within 21 bits, so that its products with 32-bit parts are exact.
const REDUCIBLE: f64 = 3e6;
const QUARTER_TURN_SINGLE: &[f64] = &[1.5707963267341256, 6.077100506506192e-11];
const QUARTER_TURN_DOUBLE: &[f64] =
    &[1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];

/// The nearest integer, and 1 or -1 as that is even or odd.
#[inline(always)]
fn nearest_with_parity<I: Isa>(x: Lane<f64, I>) -> (Lane<f64, I>, Lane<f64, I>) {
    let rounded = x + Lane::<f64, I>::ROUNDER;
    (rounded - Lane::<f64, I>::ROUNDER, Lane::new(f64::from_bits(rounded.0.to_bits() << 63 | 1f64.to_bits())))
}

impl<F: Float, I: Isa> Lane<F, I> {
    /// `|x| - quarter_turns·π/2`.
    #[inline(always)]
    fn size_less(self, quarter_turns: Lane<f64, I>) -> Lane<f64, I> {
        let mut rest = select(self.abs() < REDUCIBLE, self.abs().convert(), f64::NAN);
        for &part in if F::IS_DOUBLE { QUARTER_TURN_DOUBLE } else { QUARTER_TURN_SINGLE } {
            rest = quarter_turns.mul_add(-part, rest);
        }
        rest
    }

    #[inline(always)]
    pub fn sin(self) -> Self {
        let (half_turns, sign) = nearest_with_parity(self.abs().convert() * FRAC_1_PI);
        (self.size_less(half_turns * 2.0).odd_series(SIN.of::<F>()) * sign).convert().times_sign_of(self)
    }

    #[inline(always)]
    pub fn cos(self) -> Self {
        let (half_turns, sign) = nearest_with_parity(self.abs().convert::<f64>().mul_add(FRAC_1_PI, 0.5));
        let sine = self.size_less(half_turns.mul_add(2.0, -1.0)).odd_series(SIN.of::<F>());
        (sine * sign).convert::<F>().at_most(1.0).at_least(-1.0)
    }

    #[inline(always)]
    pub fn tan(self) -> Self {
        let (quarter_turns, sign) = nearest_with_parity(self.abs().convert() * FRAC_2_PI);
        let tangent = self.size_less(quarter_turns).odd_series(TAN.of::<F>());
        select::<f64, I>(sign < 0.0, -1.0 / tangent, tangent).convert().times_sign_of(self)
    }

    /// Near 0, `asin |x|`; nearer 1, where that is steep, `acos(|x|)/2`.
    #[inline(always)]
    fn arc(self) -> (bool, Self) {
        let (size, central) = (self.abs(), self.abs() <= 0.5);
        let square = select::<F, I>(central, size * size, size.mul_add(-0.5, 0.5));
        let sine = select::<F, I>(central, size, square.sqrt());
        (central, (square * square.polynomial(ASIN.of::<F>())).mul_add(sine, sine))
    }

    #[inline(always)]
    pub fn asin(self) -> Self {
        let (central, arc) = self.arc();
        select(central, arc, arc.mul_add(-2.0, FRAC_PI_2)).copysign(self)
    }

    #[inline(always)]
    pub fn acos(self) -> Self {
        let (central, arc) = self.arc();
        select(central, FRAC_PI_2 - arc.copysign(self), select(self < 0.0, arc.mul_add(-2.0, PI), arc + arc))
    }

    #[inline(always)]
    pub fn atan(self) -> Self {
        self.atan2(1.0.into())
    }

    /// The angle of the point with this ordinate and `abscissa`.
    #[inline(always)]
    pub fn atan2(self, abscissa: Self) -> Self {
        let (rise, run) = (self.abs(), abscissa.abs());
        let steep = rise > run;
        let slope = select::<F, I>(steep, run, rise) / select(steep, rise, run);
        // Two zeros lie on the axis, and two infinities on the diagonal.
        let slope = select::<F, I>(rise == run, rise != 0.0, slope);
        let octant = slope.odd_series(ATAN.of::<F>());
        let quadrant = select::<F, I>(steep, FRAC_PI_2 - octant, octant);
        select(Self::from(1.0).copysign(abscissa) < 0.0, PI - quadrant, quadrant).copysign(self)
    }
}
