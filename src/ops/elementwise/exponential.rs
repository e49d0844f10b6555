//! Powers, roots, exponentials and logarithms.

use super::prelude::*;
use std::f64::consts::TAU;

formulas! {
    SQRT: reals, Polynomial = |x| x.sqrt();
    INVERSE_SQRT: reals, Polynomial = |x| 1.0 / x.sqrt();
    POWER: numbers, Scalar = |x, y| x.pow(y);
    REVERSE_POWER: numbers, Scalar = |x, y| y.pow(x);
    POWER_DERIVATIVE: numbers, Scalar = |x, y| y * x.pow(y - 1.0);

    EXP: reals, Polynomial = |x| x.exp(), within 80.0 => |x| x.exp_moderate();
    EXPM1: reals, Polynomial = |x| x.exp_m1();
    LOG: reals, Polynomial = |x| x.ln();
    LOG1P: reals, Polynomial = |x| x.ln_1p();
    LOG_BASE: reals, Polynomial = |x, y| x.ln() / y.ln();

    POISSON_LOSS: reals, Polynomial = |x, y| y.exp() - x * y;
    /// With Stirling's approximation of `ln(x!)`.
    FULL_POISSON_LOSS: doubles, Polynomial = |x, y| y.exp() - x * y + x * x.ln() - x + 0.5 * (TAU * x).ln();
}

pub const OPS: &[Op] = &[
    Unary::Real(EXP).op("exp", "e to the power x."),
    Unary::Real(LOG).op("log", "The natural logarithm."),
    Unary::Real(LOG1P).op("Log1p", "log(1 + x), accurate for small x.").synonyms(&["log1p"]),
    Unary::Real(SQRT).op("sqrt", "The square root."),
    Binary::Same(POWER).op("Pow", "x to the power y."),
];

pub const LEGACY: &[Row] = &[
    Row::map("Sqrt", SQRT, &[(TransformFloat, 1)]),
    Row::map("RSqrt", INVERSE_SQRT, &[(TransformFloat, 3)]),
    Row::map("Pow", POWER, &[(Broadcast, 7), (Pairwise, 4), (Scalar, 31)]),
    Row::map("ReversePow", REVERSE_POWER, &[(Scalar, 45)]),
    Row::map("PowDerivative", POWER_DERIVATIVE, &[(Broadcast, 34), (Pairwise, 31), (Scalar, 32)]),
    Row::map("Exp", EXP, &[(TransformStrict, 23)]),
    Row::map("Expm1", EXPM1, &[(TransformStrict, 51)]),
    Row::map("Log", LOG, &[(TransformStrict, 24)]),
    Row::map("Log1p", LOG1P, &[(TransformStrict, 44)]),
    Row::map("LogX", LOG_BASE, &[(Scalar, 38)]),
    Row::map("LogPoissonLoss", POISSON_LOSS, &[(Pairwise, 32)]),
    Row::map("LogPoissonLossFull", FULL_POISSON_LOSS, &[(Pairwise, 33)]),
];
