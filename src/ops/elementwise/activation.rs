//! Activation functions and their derivatives.
//!
//! Those that scale the argument of an exponential, or whose terms cancel, compute in `f64`.

use super::prelude::*;
use crate::array::Float;
use crate::kernels::Lane;
use crate::simd::Isa;

pub const SELU_SCALE: f64 = 1.0507009873554805;
pub const SELU_ALPHA: f64 = 1.6732632423543772;
const GELU_SLOPE: f64 = 1.702;
/// `(1 + tanh u)/2 = sigmoid(2u)`, so these are twice the usual coefficients of `x` and `x³`.
pub const GELU_LINEAR: f64 = 1.5957691216057308;
pub const GELU_CUBIC: f64 = GELU_LINEAR * 0.044715;
const RATIONAL_SCALE: f64 = 1.7159;
const RATIONAL_QUARTIC: f64 = 1.41645;

formulas! {
    pub RELU: numbers = |x, floor| select(x < floor, floor, x);
    pub RELU6: numbers = |x, floor| select(x < floor, floor, x).at_most(6.0);
    STEP: numbers = |x, threshold| (x > threshold).into();
    pub LEAKY_RELU: numbers = |x, slope| select(x < 0.0, slope * x, x);
    LEAKY_RELU_DERIVATIVE: numbers = |x, slope| select(x >= 0.0, 1.0, slope);
    pub ELU: reals, Polynomial = |x, alpha| select(x >= 0.0, x, alpha * x.exp_m1());
    ELU_DERIVATIVE: reals, Polynomial = |x, alpha| select(x >= 0.0, 1.0, alpha * x.exp());
    pub SELU: reals, Polynomial = |x| select(x > 0.0, x * SELU_SCALE, x.exp_m1() * (SELU_SCALE * SELU_ALPHA));
    SELU_DERIVATIVE: reals, Polynomial = |x| select(x > 0.0, SELU_SCALE, x.exp() * (SELU_SCALE * SELU_ALPHA));

    pub SIGMOID: reals, Polynomial = |x| x.sigmoid();
    SIGMOID_DERIVATIVE: reals, Polynomial = |x| sigmoid_slope(x);
    pub HARD_SIGMOID: reals = |x| x.mul_add(0.2, 0.5).at_least(0.0).at_most(1.0);
    HARD_SIGMOID_DERIVATIVE: reals = |x| select(x.abs() > 2.5, 0.0, 0.2);
    LOG_SIGMOID: reals, Polynomial = |x| -(-x).softplus();
    LOG_SIGMOID_DERIVATIVE: reals, Polynomial = |x| (-x).sigmoid();
    pub SOFTPLUS: reals, Polynomial = |x| x.softplus();
    pub SOFTSIGN: reals, Polynomial = |x| x / (x.abs() + 1.0);
    SOFTSIGN_DERIVATIVE: reals, Polynomial = |x| (1.0 / (x.abs() + 1.0)).square();

    pub TANH: reals, Polynomial = |x| x.tanh();
    TANH_DERIVATIVE: reals, Polynomial = |x| sigmoid_slope(x + x) * 4.0;
    pub SCALED_TANH: reals, Polynomial = |x; height, slope| height * (slope * x).tanh();
    pub HARD_TANH: reals = |x| x.at_least(-1.0).at_most(1.0);
    HARD_TANH_DERIVATIVE: reals = |x| (x.abs() <= 1.0).into();
    pub RECTIFIED_TANH: reals, Polynomial = |x| x.tanh().at_least(0.0);
    RECTIFIED_TANH_DERIVATIVE: reals, Polynomial = |x| select(x > 0.0, sigmoid_slope(x + x) * 4.0, 0.0);
    pub RATIONAL_TANH: doubles, Polynomial = |x| {
        let (_, excess) = rational_terms(x);
        (excess / (excess + 1.0) * RATIONAL_SCALE).copysign(x)
    };
    RATIONAL_TANH_DERIVATIVE: doubles, Polynomial = |x| rational_slope(x);

    SWISH: reals, Polynomial = |x| x * x.sigmoid();
    SWISH_DERIVATIVE: doubles, Polynomial = |x| gated_slope(x, x);
    GELU: doubles, Polynomial = |x| x * (x * GELU_SLOPE).sigmoid();
    GELU_DERIVATIVE: doubles, Polynomial = |x| gated_slope(x * GELU_SLOPE, x * GELU_SLOPE);
    TANH_GELU: doubles, Polynomial = |x| x * (x * x.square().mul_add(GELU_CUBIC, GELU_LINEAR)).sigmoid();
    TANH_GELU_DERIVATIVE: doubles, Polynomial = |x|
        gated_slope(x * x.square().mul_add(GELU_CUBIC, GELU_LINEAR), x * x.square().mul_add(3.0 * GELU_CUBIC, GELU_LINEAR));
    MISH: doubles, Polynomial = |x| x * mish_gate(x).0;
    MISH_DERIVATIVE: doubles, Polynomial = |x| {
        let (gate, slope) = mish_gate(x);
        gate + select(slope == 0.0, 0.0, x * slope)
    };
}

/// `s·(1 - s)` for `s = sigmoid(x)`, without the subtraction.
#[inline(always)]
pub fn sigmoid_slope<F: Float, I: Isa>(x: Lane<F, I>) -> Lane<F, I> {
    let decay = (-x.abs()).exp();
    decay / decay.mul_add(decay + 2.0, 1.0)
}

/// The derivative of `x·sigmoid(u(x))`, given `u` and `x·u'`.
#[inline(always)]
fn gated_slope<F: Float, I: Isa>(u: Lane<F, I>, x_times_slope: Lane<F, I>) -> Lane<F, I> {
    let slope = sigmoid_slope(u);
    u.sigmoid() + select(slope == 0.0, 0.0, x_times_slope * slope)
}

/// `tanh(softplus(x))` and its derivative, which are rational in `e^x`.
#[inline(always)]
fn mish_gate<F: Float, I: Isa>(x: Lane<F, I>) -> (Lane<F, I>, Lane<F, I>) {
    let grown = x.at_most(40.0).exp();
    let top = grown * (grown + 2.0);
    (top / (top + 2.0), select(x > 40.0, 0.0, grown * (grown + 1.0) * 4.0 / (top + 2.0).square()))
}

/// `d = |2x/3|`, held where the curve is flat, and `d + d² + c·d⁴`.
#[inline(always)]
fn rational_terms<F: Float, I: Isa>(x: Lane<F, I>) -> (Lane<F, I>, Lane<F, I>) {
    let size = (x.abs() * (2.0 / 3.0)).at_most(1e70);
    (size, size + size.square() * size.square().mul_add(RATIONAL_QUARTIC, 1.0))
}

#[inline(always)]
pub fn rational_slope<F: Float, I: Isa>(x: Lane<F, I>) -> Lane<F, I> {
    let (size, excess) = rational_terms(x);
    (size * (size.square() * (4.0 * RATIONAL_QUARTIC) + 2.0) + 1.0) / (excess + 1.0).square()
        * (RATIONAL_SCALE * 2.0 / 3.0)
}

pub const OPS: &[Op] = &[
    Unary::Real(SIGMOID).op("sigmoid", "1 / (1 + exp(-x))."),
    Unary::Real(SWISH).op("swish", "x * sigmoid(x)."),
    Unary::Real(TANH).op("tanh", "The hyperbolic tangent."),
];

pub const LEGACY: &[Row] = &[
    Row::map("RELU", RELU, &[(Scalar, 39)]),
    Row::map("RELU6", RELU6, &[(Scalar, 40)]),
    Row::map("RELUDerivative", STEP, &[(Scalar, 49)]),
    Row::map("Step", STEP, &[(Scalar, 41)]),
    Row::map("LeakyRELU", LEAKY_RELU, &[(Scalar, 35)]),
    Row::map("LeakyRELUDerivative", LEAKY_RELU_DERIVATIVE, &[(Scalar, 36)]),
    Row::map("ELU", ELU, &[(Scalar, 7)]),
    Row::map("ELUDerivative", ELU_DERIVATIVE, &[(Scalar, 8)]),
    Row::map("SELU", SELU, &[(TransformStrict, 42)]),
    Row::map("SELUDerivative", SELU_DERIVATIVE, &[(TransformStrict, 9)]),
    Row::map("Sigmoid", SIGMOID, &[(TransformStrict, 26)]),
    Row::map("SigmoidDerivative", SIGMOID_DERIVATIVE, &[(TransformStrict, 6)]),
    Row::map("HardSigmoid", HARD_SIGMOID, &[(TransformStrict, 36)]),
    Row::map("HardSigmoidDerivative", HARD_SIGMOID_DERIVATIVE, &[(TransformStrict, 10)]),
    Row::map("LogSigmoid", LOG_SIGMOID, &[(TransformStrict, 49)]),
    Row::map("LogSigmoidDerivative", LOG_SIGMOID_DERIVATIVE, &[(TransformStrict, 17)]),
    Row::map("SoftPlus", SOFTPLUS, &[(TransformStrict, 28)]),
    Row::map("SoftSign", SOFTSIGN, &[(TransformStrict, 34)]),
    Row::map("SoftSignDerivative", SOFTSIGN_DERIVATIVE, &[(TransformStrict, 7)]),
    Row::map("Tanh", TANH, &[(TransformStrict, 29)]),
    Row::map("TanhDerivative", TANH_DERIVATIVE, &[(TransformStrict, 4)]),
    Row::map("ScaledTanh", SCALED_TANH, &[(TransformStrict, 2)]),
    Row::map("HardTanh", HARD_TANH, &[(TransformStrict, 33)]),
    Row::map("HardTanhDerivative", HARD_TANH_DERIVATIVE, &[(TransformStrict, 5)]),
    Row::map("RectifiedTanh", RECTIFIED_TANH, &[(TransformStrict, 38)]),
    Row::map("RectifiedTanhDerivative", RECTIFIED_TANH_DERIVATIVE, &[(TransformStrict, 12)]),
    Row::map("RationalTanh", RATIONAL_TANH, &[(TransformStrict, 37)]),
    Row::map("RationalTanhDerivative", RATIONAL_TANH_DERIVATIVE, &[(TransformStrict, 11)]),
    Row::map("Swish", SWISH, &[(TransformStrict, 43)]),
    Row::map("SwishDerivative", SWISH_DERIVATIVE, &[(TransformStrict, 13)]),
    Row::map("GELU", GELU, &[(TransformStrict, 53)]),
    Row::map("GELUDerivative", GELU_DERIVATIVE, &[(TransformStrict, 54)]),
    Row::map("PreciseGELU", TANH_GELU, &[(TransformStrict, 55)]),
    Row::map("PreciseGELUDerivative", TANH_GELU_DERIVATIVE, &[(TransformStrict, 56)]),
    Row::map("Mish", MISH, &[(TransformStrict, 57)]),
    Row::map("MishDerivative", MISH_DERIVATIVE, &[(TransformStrict, 58)]),
];
