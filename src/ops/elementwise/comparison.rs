//! Comparisons and other tests.

use super::prelude::*;
use crate::array::{DType, Float};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Lane, Params};
use crate::ops::custom::{Call, Listing, Operator, Output, Outputs, Request};
use crate::ops::operands::values;
use crate::simd::Isa;

formulas! {
    pub EQUAL: numbers -> bool = |x, y| x == y;
    NOT_EQUAL: numbers -> bool = |x, y| x != y;
    pub GREATER: numbers -> bool = |x, y| x > y;
    GREATER_OR_EQUAL: numbers -> bool = |x, y| x >= y;
    LESS: numbers -> bool = |x, y| x < y;
    pub LESS_OR_EQUAL: numbers -> bool = |x, y| x <= y;
    NEARLY_EQUAL: numbers -> bool = |x, y| if P::IS_FLOAT { x.distance(y) <= 1e-12 } else { x == y };

    AND: truths -> bool = |x, y; falsehood| (x != falsehood) & (y != falsehood);
    OR: truths -> bool = |x, y; falsehood| (x != falsehood) | (y != falsehood);
    XOR: truths -> bool = |x, y; falsehood| (x != falsehood) != (y != falsehood);

    pub MEETS_CONSTANT: numbers -> bool = |x; target, tolerance, mode| x.meets(target, tolerance, mode);
    pub MEETS: numbers -> bool = |x, y; tolerance, mode| x.meets(y, tolerance, mode);

    pub IS_ZERO: truths -> bool = |x| x == 0.0;
    pub IS_NONZERO: truths -> bool = |x| x != 0.0;
    pub IS_POSITIVE: numbers -> bool = |x| x > 0.0;
    pub IS_NEGATIVE: numbers -> bool = |x| x < 0.0;
    HAS_SIGN_BIT: reals -> bool = |x| Lane::from(1.0).copysign(x) < 0.0;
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
    Unary::Test(IS_ZERO).op("boolean_not", "Whether x is false or 0."),
    Binary::Test(AND).op("logical_and", "Whether neither x nor y is false or 0."),
    Binary::Test(OR).op("logical_or", "Whether x or y is other than false or 0."),
    Binary::Test(XOR).op("logical_xor", "Whether just one of x and y is false or 0."),
    Unary::Test(IS_NAN).op("isnan", "Whether x is NaN."),
    Unary::Test(IS_INFINITE).op("isinf", "Whether x is an infinity."),
    Unary::Test(IS_FINITE).op("isfinite", "Whether x is neither an infinity nor NaN."),
    Unary::Test(HAS_SIGN_BIT).op("signbit", "Whether the sign bit of x is set, as it is in -0."),
    OfFirsts(EQUAL).op("eq_scalar", "x == y, for the first element of each.").synonyms(&["Equals"]),
    OfFirsts(NOT_EQUAL)
        .op("neq_scalar", "x != y, for the first element of each.")
        .synonyms(&["NotEquals", "notequals"]),
    OfFirsts(GREATER).op("gt_scalar", "x > y, for the first element of each."),
    OfFirsts(GREATER_OR_EQUAL)
        .op("gte_scalar", "x >= y, for the first element of each.")
        .synonyms(&["GreaterOrEquals", "greaterOrEquals"]),
    OfFirsts(LESS).op("lt_scalar", "x < y, for the first element of each."),
    OfFirsts(LESS_OR_EQUAL)
        .op("lte_scalar", "x <= y, for the first element of each.")
        .synonyms(&["LessOrEquals", "lessorequals"]),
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

struct OfFirsts(Formula);

impl OfFirsts {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(Binary::INPUTS).outputs(const { &[values("z")] });
        op.overlap_safe().listed(Listing::IN_PLACE)
    }
}

impl Operator for OfFirsts {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, y) = (request.input(0), request.input(1));
        ensure!(
            !x.is_empty() && !y.is_empty(),
            "x has shape {:?} and y {:?}; neither may be empty",
            x.dims(),
            y.dims()
        );
        outputs.push(Output::scalar(DType::Bool));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let [x, y] = [0, 1].map(|input| call.inputs[input].element(0));
        engine::map(&(self.0.kernel)(x.dtype.promote(y.dtype)), &Params::NONE, &[&x, &y], &[&call.outputs[0]])
    }
}
