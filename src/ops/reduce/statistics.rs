//! Means, spreads and entropies.

use super::prelude::*;
use super::totals::PER_ELEMENT;
use crate::ops::custom::Op;
use std::f64::consts::LOG2_E;

formulas! {
    // One element has no spread, with or without the correction.
    SPREAD: doubles = |squares, count, _pivot, _offset; _count, correction| squares / (count - correction).at_least(1.0);
    ROOT_SPREAD: doubles = |squares, count, _pivot, _offset; _count, correction|
        (squares / (count - correction).at_least(1.0)).sqrt();

    INFORMATION: reals, Polynomial = |x| -x * x.ln();
    LOG: reals, Polynomial = |nats| nats.ln();
    IN_BITS: reals = |nats| nats * LOG2_E;
}

pub const MEAN: Reducer = Reducer::real(fold::sum).then(PER_ELEMENT).if_empty(Empty::Value(f64::NAN));
pub const VARIANCE: Reducer = Reducer::real(fold::moments).then(SPREAD);
pub const DEVIATION: Reducer = Reducer::real(fold::moments).then(ROOT_SPREAD);
/// Of x, y and a centre: the sums of y, of x less the centre, and of the products of those.
pub const COVARIATION: Reducer = Reducer::real(fold::covariation);
const ENTROPY: Reducer = Reducer::real(fold::sum).of(INFORMATION);

pub const OPS: &[Op] = &[
    MEAN.op("reduce_mean", "The mean along the axes."),
    VARIANCE.op_with_correction("reduce_variance", "The variance along the axes; 0 for fewer than two elements."),
    DEVIATION
        .op_with_correction("reduce_stdev", "The standard deviation along the axes; 0 for fewer than two elements."),
];

pub const LEGACY: &[Row] = &[
    Row::reduce("Mean", &MEAN, &[(ReduceFloat, 0)]),
    Row::reduce("SummaryStatsVariance", &VARIANCE, &[(SummaryStats, 0)]),
    Row::reduce("SummaryStatsStandardDeviation", &DEVIATION, &[(SummaryStats, 1)]),
    Row::reduce("Entropy", &ENTROPY, &[(ReduceFloat, 8)]),
    Row::reduce("LogEntropy", &ENTROPY.then(LOG), &[(ReduceFloat, 9)]),
    Row::reduce("ShannonEntropy", &ENTROPY.then(IN_BITS), &[(ReduceFloat, 10)]),
];
