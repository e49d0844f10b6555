//! Sums, products, signs and rounding.

use super::prelude::*;
use crate::error::Result;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Operator, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::results::real_like;

formulas! {
    pub ADD: commonest = |x, y| x + y;
    SUBTRACT: commonest = |x, y| x - y;
    REVERSE_SUBTRACT: numbers = |x, y| y - x;
    pub MULTIPLY: commonest = |x, y| x * y;
    /// Unlike `MULTIPLY`, leaves the product of half types unrounded for a sum.
    pub REAL_PRODUCT: reals = |x, y| x * y;
    pub SQUARED_DIFFERENCE: numbers = |x, y| (x - y).square();
    pub AXPY: numbers = |x, y; alpha| alpha.mul_add(x, y);
    pub SCALE: reals = |x; factor| x * factor;
    pub AFFINE: reals = |x; slope, intercept| x.mul_add(slope, intercept);
    pub MAXIMUM: numbers = |x, y| x.max(y);
    MINIMUM: numbers = |x, y| x.min(y);
    LARGER_NUMBER: numbers = |x, y| select((x >= y) | y.is_nan(), x, y);
    SMALLER_NUMBER: numbers = |x, y| select((x <= y) | y.is_nan(), x, y);
    SMOOTH_LABELS: reals = |x, y| x * (1.0 - y) + 0.5 * y;

    pub ABS: numbers = |x| x.abs();
    pub NEGATE: numbers = |x| -x;
    SIGN: numbers = |x| select(x > 0.0, 1.0, select(x < 0.0, -1.0, x.abs()));
    COPY_SIGN: reals = |x, y| x.copysign(y);
    HEAVISIDE: reals = |x, y| select(x == 0.0, y, select(x.is_nan(), x, x > 0.0));
    ONE: numbers = |_x| 1.0.into();
    ONE_MINUS: numbers = |x| 1.0 - x;
    TIMES_ONE_MINUS: numbers = |x| x * (1.0 - x);
    pub SQUARE: numbers = |x| x * x;
    pub CUBE: numbers = |x| x * x * x;
    CUBE_DERIVATIVE: reals = |x| 3.0 * x * x;

    FLOOR: numbers = |x| x.floor();
    CEILING: numbers = |x| x.ceil();
    TRUNCATE: numbers = |x| x.trunc();
    ROUND: numbers = |x| x.round();
    ROUND_TIES_EVEN: reals = |x| x.round_ties_even();

    // libnd4j calls these four logical, but only the last is.
    pub BITS_AND: integers = |x, y| x & y;
    pub BITS_OR: integers = |x, y| x | y;
    pub BITS_XOR: integers = |x, y| x ^ y;
    NAND: integers = |x, y| ((x == 0.0) | (y == 0.0)).into();
}

const ALPHA: Argument = Argument::float("alpha", &[Source::Input(2), Source::Float(0)]).or(1.0);

pub const OPS: &[Op] = &[
    Op::new("axpy", "alpha * x + y, for arrays of one shape.", &Axpy)
        .inputs(&[floats("x"), floats("y"), floats("alpha").optional()])
        .outputs(&[floats("z")])
        .arguments(&[ALPHA])
        .overlap_safe()
        .listed(Listing { floats: -2, ..Listing::PLAIN }),
    Unary::Same(SQUARE).op("square", "x * x."),
    Unary::Same(FLOOR).op("Floor", "x, rounded down.").synonyms(&["floor"]),
    Unary::Same(CEILING).op("ceil", "x, rounded up."),
    Unary::Same(TRUNCATE).op("trunc", "x, rounded towards 0."),
    Unary::Real(ROUND_TIES_EVEN).op("rint", "The whole number nearest to x; halves go to the even one."),
    Unary::Same(ABS).op("abs", "The magnitude of x."),
    Unary::Same(NEGATE).op("negative", "-x."),
    Unary::Same(SIGN).op("sign", "-1, 0 or 1, as x is negative, zero or positive; NaN if x is."),
    Binary::Real(COPY_SIGN).op("copysign", "The magnitude of x with the sign bit of y."),
    Binary::Real(HEAVISIDE).op("heaviside", "0 where x is negative, y where it is zero, and 1 where it is positive."),
    Binary::Same(ADD).op("add", "x + y."),
    Binary::Same(SUBTRACT).op("subtract", "x - y.").synonyms(&["Sub", "sub"]),
    Binary::Same(REVERSE_SUBTRACT).op("reversesubtract", "y - x.").synonyms(&["RSub"]),
    Binary::Same(MULTIPLY).op("multiply", "x * y.").synonyms(&["Mul"]),
    Binary::Same(SQUARED_DIFFERENCE).op("squaredsubtract", "(x - y) squared.").synonyms(&["squareddifference"]),
    Binary::Same(MAXIMUM).op("maximum", "The larger of x and y; NaN if either is."),
    Binary::Same(MINIMUM).op("minimum", "The smaller of x and y; NaN if either is."),
    Binary::Same(LARGER_NUMBER).op("fmax", "The larger of x and y; NaN only if both are."),
    Binary::Same(SMALLER_NUMBER).op("fmin", "The smaller of x and y; NaN only if both are."),
    Binary::Same(BITS_AND).op("boolean_and", "The bitwise and of x and y, truncated to integers."),
    Binary::Same(BITS_OR).op("boolean_or", "The bitwise or of x and y, truncated to integers."),
    Binary::Same(BITS_XOR).op("boolean_xor", "The bitwise exclusive or of x and y, truncated to integers."),
];

pub const LEGACY: &[Row] = &[
    Row::map("Add", ADD, &[(Broadcast, 0), (Pairwise, 0), (Scalar, 0)]),
    Row::map("Subtract", SUBTRACT, &[(Broadcast, 1), (Pairwise, 6), (Scalar, 1)]),
    Row::map("ReverseSubtract", REVERSE_SUBTRACT, &[(Broadcast, 5), (Pairwise, 5), (Scalar, 5)]),
    Row::map("Multiply", MULTIPLY, &[(Broadcast, 2), (Pairwise, 3), (Scalar, 2)]),
    Row::map("SquaredSubtract", SQUARED_DIFFERENCE, &[(Broadcast, 17), (Pairwise, 20), (Scalar, 22)]),
    Row::map("SquaredReverseSubtract", SQUARED_DIFFERENCE, &[(Scalar, 44)]),
    Row::map("Axpy", AXPY, &[(Pairwise, 10)]),
    Row::map("Affine", AFFINE, &[(TransformStrict, 3)]),
    Row::map("MaxPairwise", MAXIMUM, &[(Broadcast, 14), (Pairwise, 7), (Scalar, 6)]),
    Row::map("MinPairwise", MINIMUM, &[(Broadcast, 13), (Pairwise, 8), (Scalar, 13)]),
    Row::map("SXELogitsSmoother", SMOOTH_LABELS, &[(Scalar, 34)]),
    Row::map("Abs", ABS, &[(TransformSame, 0)]),
    Row::map("Neg", NEGATE, &[(TransformSame, 3)]),
    Row::map("Sign", SIGN, &[(TransformSame, 1)]),
    Row::map("Ones", ONE, &[(TransformSame, 2)]),
    Row::map("OneMinus", ONE_MINUS, &[(TransformSame, 7)]),
    Row::map("TimesOneMinus", TIMES_ONE_MINUS, &[(TransformSame, 5)]),
    Row::map("SpecialDerivative", TIMES_ONE_MINUS, &[(TransformStrict, 18)]),
    Row::map("Square", SQUARE, &[(TransformSame, 12)]),
    Row::map("Cube", CUBE, &[(TransformSame, 6)]),
    Row::map("CubeDerivative", CUBE_DERIVATIVE, &[(TransformStrict, 21)]),
    Row::map("Floor", FLOOR, &[(TransformSame, 18)]),
    Row::map("Ceiling", CEILING, &[(TransformSame, 17)]),
    Row::map("Round", ROUND, &[(TransformSame, 4)]),
    Row::map("Rint", ROUND_TIES_EVEN, &[(TransformStrict, 48)]),
    Row::map("LogicalAnd", BITS_AND, &[(Broadcast, 30), (Pairwise, 30), (Scalar, 30)]),
    Row::map("LogicalOr", BITS_OR, &[(Broadcast, 27), (Pairwise, 27), (Scalar, 27)]),
    Row::map("LogicalXor", BITS_XOR, &[(Broadcast, 28), (Pairwise, 28), (Scalar, 28)]),
    Row::map("LogicalNot", NAND, &[(Broadcast, 29), (Pairwise, 29), (Scalar, 29)]),
];

struct Axpy;

impl Operator for Axpy {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(real_like(request.input(0)));
        check_alike(("y", request.input(1)), ("x", request.input(0)))
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        apply(AXPY, &[call.request().float(&ALPHA)?], &[&call.inputs[0], &call.inputs[1]], &[&call.outputs[0]])
    }
}
