//! Powers, roots, exponentials and logarithms.

use super::prelude::*;
use std::f64::consts::{LN_2, LOG2_E, TAU};

formulas! {
    pub SQRT: reals, Polynomial = |x| x.sqrt();
    INVERSE_SQRT: reals, Polynomial = |x| 1.0 / x.sqrt();
    /// One of Newton's steps restores the digits that the logarithm loses.
    CBRT: doubles, Polynomial = |x| {
        let rough = (x.abs().ln() / 3.0).exp();
        let root = rough - (rough - x.abs() / (rough * rough)) / 3.0;
        select(root.is_nan(), x, select(x < 0.0, -root, root))
    };
    HYPOT: reals, Polynomial = |x, y| x.hypot(y);
    POWER: numbers, Scalar = |x, y| x.pow(y);
    REVERSE_POWER: numbers, Scalar = |x, y| y.pow(x);
    POWER_DERIVATIVE: numbers, Scalar = |x, y| y * x.pow(y - 1.0);

    pub EXP: reals, Polynomial = |x| x.exp(), within 80.0 => |x| x.exp_moderate();
    EXP2: reals, Polynomial = |x| x.exp2();
    EXPM1: reals, Polynomial = |x| x.exp_m1();
    LOG: reals, Polynomial = |x| x.ln();
    LOG2: reals, Polynomial = |x| x.log2();
    LOG10: reals, Polynomial = |x| x.log10();
    LOG1P: reals, Polynomial = |x| x.ln_1p();
    LOG_BASE: reals, Polynomial = |x, y| x.ln() / y.ln();
    // Equal infinities have no difference.
    LOG_ADD_EXP: reals, Polynomial = |x, y|
        x.max(y) + select(x == y, LN_2, (-x.distance(y)).exp_nonpositive().ln_1p());
    LOG_ADD_EXP2: reals, Polynomial = |x, y| x.max(y) + select(x == y, 1.0, (-x.distance(y)).exp2().ln_1p() * LOG2_E);

    POISSON_LOSS: reals, Polynomial = |x, y| y.exp() - x * y;
    /// With Stirling's approximation of `ln(x!)`.
    FULL_POISSON_LOSS: doubles, Polynomial = |x, y| y.exp() - x * y + x * x.ln() - x + 0.5 * (TAU * x).ln();
}

pub const OPS: &[Op] = &[
    Unary::Real(EXP).op("exp", "e to the power x."),
    Unary::Real(EXP2).op("exp2", "2 to the power x."),
    Unary::Real(EXPM1).op("expm1", "exp(x) - 1, accurate for small x."),
    Unary::Real(LOG).op("log", "The natural logarithm."),
    Unary::Real(LOG2).op("log2", "The logarithm to base 2."),
    Unary::Real(LOG10).op("log10", "The logarithm to base 10."),
    Unary::Real(LOG1P).op("Log1p", "log(1 + x), accurate for small x.").synonyms(&["log1p"]),
    Binary::Real(LOG_ADD_EXP).op("logaddexp", "log(exp(x) + exp(y)), without overflow."),
    Binary::Real(LOG_ADD_EXP2).op("logaddexp2", "log2(exp2(x) + exp2(y)), without overflow."),
    Unary::Real(SQRT).op("sqrt", "The square root."),
    Unary::Real(INVERSE_SQRT).op("rsqrt", "1 / sqrt(x)."),
    Unary::Real(CBRT).op("cbrt", "The cube root."),
    Binary::Real(HYPOT).op("hypot", "sqrt(x * x + y * y), without overflow or underflow on the way."),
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
