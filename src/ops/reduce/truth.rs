//! Whether any or all elements pass a test, and how many do.

use super::prelude::*;
use crate::ops::custom::Op;
use crate::ops::elementwise::comparison::{
    IS_FINITE, IS_INFINITE, IS_NAN, IS_NEGATIVE, IS_NONZERO, IS_NOT_FINITE, IS_POSITIVE, IS_ZERO, MEETS_CONSTANT,
};

pub const ANY: Reducer = Reducer::truth(fold::max);
const ALL: Reducer = Reducer::truth(fold::min).if_empty(Empty::Value(1.0));
pub const NONE: Reducer = ANY.then(IS_ZERO).if_empty(Empty::Value(1.0));
pub const COUNT: Reducer = Reducer::count(fold::sum);

pub const OPS: &[Op] = &[
    ANY.of(IS_NONZERO).op("reduce_any", "Whether any element along the axes is other than false or 0."),
    ALL.of(IS_NONZERO).op("reduce_all", "Whether no element along the axes is false or 0."),
    COUNT.of(IS_NONZERO).op("count_nonzero", "How many elements along the axes are other than false or 0."),
];

pub const LEGACY: &[Row] = &[
    Row::reduce("Any", &ANY.of(IS_NONZERO), &[(ReduceBool, 0)]),
    Row::reduce("All", &ALL.of(IS_NONZERO), &[(ReduceBool, 1)]),
    Row::reduce("IsFinite", &ALL.of(IS_FINITE), &[(ReduceBool, 2)]),
    Row::reduce("IsInfOrNan", &ANY.of(IS_NOT_FINITE), &[(ReduceBool, 3)]),
    Row::reduce("IsNan", &ANY.of(IS_NAN), &[(ReduceBool, 4)]),
    Row::reduce("IsInf", &ANY.of(IS_INFINITE), &[(ReduceBool, 5)]),
    Row::reduce("IsPositive", &ANY.of(IS_POSITIVE), &[(ReduceBool, 6)]),
    Row::reduce("IsNegative", &ANY.of(IS_NEGATIVE), &[(ReduceBool, 7)]),
    Row::reduce("CountNonZero", &COUNT.of(IS_NONZERO), &[(ReduceLong, 0)]),
    Row::reduce("CountZero", &COUNT.of(IS_ZERO), &[(ReduceLong, 1)]),
    Row::reduce("MatchCondition", &COUNT.of(MEETS_CONSTANT), &[(ReduceLong, 2)]),
];
