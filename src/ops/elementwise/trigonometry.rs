//! Circular and hyperbolic functions, their inverses and their derivatives.

use super::prelude::*;

formulas! {
    SIN: reals, Polynomial = |x| x.sin(), else f64::sin;
    COS: reals, Polynomial = |x| x.cos(), else f64::cos;
    TAN: reals, Polynomial = |x| x.tan(), else f64::tan;
    TAN_DERIVATIVE: doubles, Polynomial = |x| x.tan().square() + 1.0, else |x| x.tan().powi(2) + 1.0;
    ASIN: reals, Polynomial = |x| x.asin();
    ACOS: reals, Polynomial = |x| x.acos();
    ATAN: reals, Polynomial = |x| x.atan();
    ANGLE: reals, Polynomial = |x, y| y.atan2(x);
    REVERSE_ANGLE: reals, Polynomial = |y, x| y.atan2(x);

    SINH: reals, Polynomial = |x| x.sinh();
    COSH: reals, Polynomial = |x| x.cosh();
    ASINH: reals, Polynomial = |x| x.asinh();
    ACOSH: reals, Polynomial = |x| x.acosh();
    ATANH: reals, Polynomial = |x| x.atanh();
    ASINH_DERIVATIVE: reals, Polynomial = |x| 1.0 / select(x.abs() > 1e17, x.abs(), x.mul_add(x, 1.0).sqrt());
    ACOSH_DERIVATIVE: reals, Polynomial = |x| 1.0 / ((x - 1.0).sqrt() * (x + 1.0).sqrt());
}

pub const OPS: &[Op] = &[
    Unary::Real(SIN).op("sin", "The sine of an angle in radians."),
    Unary::Real(COS).op("cos", "The cosine of an angle in radians."),
    Unary::Real(TAN).op("tan", "The tangent of an angle in radians."),
    Unary::Real(ASIN).op("asin", "The angle from -pi/2 to pi/2 whose sine is x."),
    Unary::Real(ACOS).op("acos", "The angle from 0 to pi whose cosine is x."),
    Unary::Real(ATAN).op("atan", "The angle from -pi/2 to pi/2 whose tangent is x."),
    Binary::Real(REVERSE_ANGLE).op("tf_atan2", "The angle of the point whose ordinate is x and abscissa y."),
    Unary::Real(SINH).op("sinh", "The hyperbolic sine."),
    Unary::Real(COSH).op("cosh", "The hyperbolic cosine."),
    Unary::Real(ASINH).op("asinh", "The inverse hyperbolic sine."),
    Unary::Real(ACOSH).op("acosh", "The inverse hyperbolic cosine."),
    Unary::Real(ATANH).op("atanh", "The inverse hyperbolic tangent."),
];

pub const LEGACY: &[Row] = &[
    Row::map("Sin", SIN, &[(TransformStrict, 27)]),
    Row::map("Cosine", COS, &[(TransformStrict, 22)]),
    Row::map("Tan", TAN, &[(TransformStrict, 41)]),
    Row::map("TanDerivative", TAN_DERIVATIVE, &[(TransformStrict, 8)]),
    Row::map("ASin", ASIN, &[(TransformStrict, 31)]),
    Row::map("ACos", ACOS, &[(TransformStrict, 30)]),
    Row::map("ATan", ATAN, &[(TransformStrict, 32)]),
    Row::map("Atan2", ANGLE, &[(Broadcast, 26), (Pairwise, 16), (Scalar, 26)]),
    Row::map("Sinh", SINH, &[(TransformStrict, 39)]),
    Row::map("Cosh", COSH, &[(TransformStrict, 40)]),
    Row::map("SinhDerivative", COSH, &[(TransformStrict, 16)]),
    Row::map("ASinh", ASINH, &[(TransformStrict, 47)]),
    Row::map("ACosh", ACOSH, &[(TransformStrict, 46)]),
    Row::map("ATanh", ATANH, &[(TransformStrict, 52)]),
    Row::map("ASinhDerivative", ASINH_DERIVATIVE, &[(TransformStrict, 15)]),
    Row::map("ACoshDerivative", ACOSH_DERIVATIVE, &[(TransformStrict, 14)]),
];
