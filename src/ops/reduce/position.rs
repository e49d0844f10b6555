//! Where an element stands, counted in c order over the reduced axes.

use super::prelude::*;
use crate::kernels::select;
use crate::ops::custom::Op;
use crate::ops::elementwise::arithmetic::ABS;
use crate::ops::elementwise::comparison::MEETS_CONSTANT;

formulas! {
    IF_FOUND: longs = |position, found| select(found != 0.0, position, -1.0);
    FROM_END_IF_FOUND: longs = |position, found; count| select(found != 0.0, count - 1.0 - position, -1.0);
}

pub const OF_MAX: Reducer = Reducer::position(fold::position_of_max);
pub(super) const OF_MIN: Reducer = Reducer::position(fold::position_of_min);
const OF_MATCH: Reducer = OF_MAX.of(MEETS_CONSTANT).if_empty(Empty::Value(-1.0));

pub const OPS: &[Op] = &[
    OF_MAX.op("argmax", "The position of the first maximum, or of the first NaN."),
    OF_MIN.op("argmin", "The position of the first minimum, or of the first NaN."),
    OF_MAX.of(ABS).op("argamax", "The position of the first largest magnitude, or of the first NaN."),
    OF_MIN.of(ABS).op("argamin", "The position of the first smallest magnitude, or of the first NaN."),
];

pub const LEGACY: &[Row] = &[
    Row::reduce("IndexMax", &OF_MAX, &[(IndexReduce, 0)]),
    Row::reduce("IndexMin", &OF_MIN, &[(IndexReduce, 1)]),
    Row::reduce("IndexAbsoluteMax", &OF_MAX.of(ABS), &[(IndexReduce, 2)]),
    Row::reduce("IndexAbsoluteMin", &OF_MIN.of(ABS), &[(IndexReduce, 3)]),
    Row::reduce("FirstIndex", &OF_MATCH.then(IF_FOUND), &[(IndexReduce, 4)]),
    Row::reduce("LastIndex", &OF_MATCH.backwards().then(FROM_END_IF_FOUND), &[(IndexReduce, 5)]),
];
