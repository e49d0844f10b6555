//! The error function and the incomplete gamma functions.

use super::prelude::*;
use spec_math::cephes64::{igam, igamc};

formulas! {
    ERF: reals, Polynomial = |x| x.erf();
    ERFC: reals, Polynomial = |x| x.erfc();
    LOWER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igam, a.0.convert(), x.0.convert()).into();
    UPPER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igamc, a.0.convert(), x.0.convert()).into();
}

/// The series would run to their iteration limits on NaN.
fn incomplete_gamma(function: fn(f64, f64) -> f64, a: f64, x: f64) -> f64 {
    if a.is_nan() || x.is_nan() { f64::NAN } else { function(a, x) }
}

pub const OPS: &[Op] = &[
    Binary::Real(LOWER_GAMMA).op("igamma", "The regularised lower incomplete gamma function P(x, y)."),
    Binary::Real(UPPER_GAMMA).op("igammac", "The regularised upper incomplete gamma function Q(x, y)."),
];

pub const LEGACY: &[Row] = &[
    Row::map("Erf", ERF, &[(TransformStrict, 45)]),
    Row::map("Erfc", ERFC, &[(TransformStrict, 50)]),
    Row::map("IGamma", LOWER_GAMMA, &[(Broadcast, 32), (Pairwise, 39), (Scalar, 47)]),
    Row::map("IGammac", UPPER_GAMMA, &[(Broadcast, 33), (Pairwise, 40), (Scalar, 48)]),
];
