//! Comparisons and other tests.

use super::prelude::*;
use crate::array::Float;
use crate::kernels::Lane;
use crate::simd::Isa;

formulas! {
    pub EQUAL: numbers -> bool = |x, y| x == y;
    NOT_EQUAL: numbers -> bool = |x, y| x != y;
    pub GREATER: numbers -> bool = |x, y| x > y;
    GREATER_OR_EQUAL: numbers -> bool = |x, y| x >= y;
    LESS: numbers -> bool = |x, y| x < y;
    pub LESS_OR_EQUAL: numbers -> bool = |x, y| x <= y;
    NEARLY_EQUAL: numbers -> bool = |x, y| if P::IS_FLOAT { x.distance(y) <= 1e-12 } else { x == y };

    AND: numbers -> bool = |x, y; falsehood| (x != falsehood) & (y != falsehood);
    OR: numbers -> bool = |x, y; falsehood| (x != falsehood) | (y != falsehood);
    XOR: numbers -> bool = |x, y; falsehood| (x != falsehood) != (y != falsehood);

    pub MEETS_CONSTANT: numbers -> bool = |x; target, tolerance, mode| x.meets(target, tolerance, mode);
    MEETS: numbers -> bool = |x, y; tolerance, mode| x.meets(y, tolerance, mode);

    pub IS_ZERO: numbers -> bool = |x| x == 0.0;
    pub IS_NONZERO: numbers -> bool = |x| x != 0.0;
    pub IS_POSITIVE: numbers -> bool = |x| x > 0.0;
    pub IS_NEGATIVE: numbers -> bool = |x| x < 0.0;
    pub IS_NAN: reals -> bool = |x| x.is_nan();
    pub IS_INFINITE: reals -> bool = |x| x.is_infinite();
    pub IS_FINITE: reals -> bool = |x| x.is_finite();
    pub IS_NOT_FINITE: reals -> bool = |x| !x.is_finite();

    RELATIVE_ERROR: reals, Polynomial = |x, y| relative_error(x, y);
    EXCEEDS_RELATIVE: reals, Polynomial = |x, y; threshold| (relative_error(x, y) > threshold).into();
    EXCEEDS_BOTH: reals, Polynomial = |x, y; threshold, floor|
        select(x.distance(y) < floor, false, relative_error(x, y) > threshold);
}

#[inline(always)]
fn relative_error<F: Float, I: Isa>(x: Lane<F, I>, y: Lane<F, I>) -> Lane<F, I> {
    select((x == 0.0) & (y == 0.0), 0.0, x.distance(y) / (x.abs() + y.abs()))
}

pub const OPS: &[Op] = &[
    Binary::Test(EQUAL).op("equals", "x == y.").synonyms(&["equal"]),
    Binary::Test(NOT_EQUAL).op("not_equals", "x != y."),
    Binary::Test(GREATER).op("greater", "x > y."),
    Binary::Test(GREATER_OR_EQUAL).op("greater_equal", "x >= y."),
    Binary::Test(LESS).op("less", "x < y."),
    Binary::Test(LESS_OR_EQUAL).op("less_equal", "x <= y."),
];

/// The three bool families number their ops alike.
macro_rules! bool_families {
    ($number:literal) => {
        &[(BroadcastBool, $number), (PairwiseBool, $number), (ScalarBool, $number)]
    };
}

pub const LEGACY: &[Row] = &[
    Row::map("EqualTo", EQUAL, bool_families!(0)),
    Row::map("GreaterThan", GREATER, bool_families!(1)),
    Row::map("LessThan", LESS, bool_families!(2)),
    Row::map("Epsilon", NEARLY_EQUAL, bool_families!(3)),
    Row::map("GreaterThanOrEqual", GREATER_OR_EQUAL, bool_families!(4)),
    Row::map("MatchCondition", MEETS, bool_families!(5)).reading(&[1, 2]),
    Row::map("NotEqualTo", NOT_EQUAL, bool_families!(6)),
    Row::map("And", AND, bool_families!(7)).or_zeros(),
    Row::map("Or", OR, bool_families!(8)).or_zeros(),
    Row::map("Xor", XOR, bool_families!(9)).or_zeros(),
    Row::map("Not", NOT_EQUAL, bool_families!(10)),
    Row::map("LessThanOrEqual", LESS_OR_EQUAL, bool_families!(11)),
    Row::map("IsInf", IS_INFINITE, &[(TransformBool, 1)]),
    Row::map("IsNan", IS_NAN, &[(TransformBool, 2)]),
    Row::map("IsFinite", IS_FINITE, &[(TransformBool, 3)]),
    Row::map("IsInfOrNan", IS_NOT_FINITE, &[(TransformBool, 4)]),
    Row::map("MatchConditionBool", MEETS_CONSTANT, &[(TransformBool, 5)]),
    Row::map("IsPositive", IS_POSITIVE, &[(TransformBool, 6)]),
    Row::map("Not", IS_ZERO, &[(TransformBool, 7)]),
    Row::map("IsNegative", IS_NEGATIVE, &[(TransformBool, 8)]),
    Row::map("RelativeError", RELATIVE_ERROR, &[(Pairwise, 24)]),
    Row::map("BinaryRelativeError", EXCEEDS_RELATIVE, &[(Pairwise, 25)]),
    Row::map("BinaryMinimumAbsoluteRelativeError", EXCEEDS_BOTH, &[(Pairwise, 26)]),
];
