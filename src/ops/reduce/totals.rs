//! Sums, products, extremes and norms.

use super::prelude::*;
use crate::ops::custom::{Listing, Op};
use crate::ops::elementwise::arithmetic::ABS;
use std::f64::consts::{E, PI};

formulas! {
    pub PER_ELEMENT: reals = |sum; count| sum / count;
    pub ROOT: reals = |sum| sum.sqrt();
    pub ABS_POWER: reals, Scalar = |x; order| x.abs().pow(order);
    pub ORDER_ROOT: reals, Scalar = |sum; _count, order| sum.pow(1.0 / order);
    LOG_OF_SHIFTED: reals, Polynomial = |max, sum| max + sum.ln();
    /// libnd4j's deliberately slow term, for its own benchmarks.
    BUSYWORK: reals, Scalar = |x|
        x * x * x + x.ln() * x.scalar(f64::sin) / (x * (E * PI)).tanh() * (PI / x).sqrt() - (E / x).atan();
}

pub const SUM: Reducer = Reducer::same(fold::sum);
pub const PRODUCT: Reducer = Reducer::same(fold::product).if_empty(Empty::Value(1.0));
pub const MAX: Reducer = Reducer::same(fold::max).if_empty(Empty::Lowest);
pub const MIN: Reducer = Reducer::same(fold::min).if_empty(Empty::Value(f64::INFINITY));
pub(super) const NORM1: Reducer = Reducer::real(fold::sum).of(ABS);
pub const SQUARED_NORM: Reducer = Reducer::real(fold::sum_of_squares);
pub const NORM2: Reducer = SQUARED_NORM.then(ROOT);
pub(super) const NORM_MAX: Reducer = Reducer::real(fold::max).of(ABS);
pub(super) const NORM_P: Reducer = Reducer::real(fold::sum).of(ABS_POWER).then(ORDER_ROOT);
pub const LOG_SUM_EXP: Reducer =
    Reducer::real(fold::log_sum_exp).then(LOG_OF_SHIFTED).if_empty(Empty::Value(f64::NEG_INFINITY));

pub const OPS: &[Op] = &[
    SUM.op("reduce_sum", "The sum along the axes."),
    PRODUCT.op("reduce_prod", "The product along the axes."),
    MAX.op("reduce_max", "The maximum along the axes; NaN if any element is."),
    MIN.op("reduce_min", "The minimum along the axes; NaN if any element is."),
    NORM1.op("reduce_norm1", "The sum of magnitudes along the axes."),
    NORM2.op("reduce_norm2", "The Euclidean norm along the axes."),
    SQUARED_NORM.op("reduce_sqnorm", "The sum of squares along the axes."),
    NORM_MAX.op("reduce_norm_max", "The largest magnitude along the axes."),
    LOG_SUM_EXP
        .op("reduce_logsumexp", "The logarithm of the sum of exponentials along the axes, without overflow.")
        .listed(Listing { inputs: Some(-1), ..Listing::ANY_INTS }),
];

pub const LEGACY: &[Row] = &[
    Row::reduce("Sum", &SUM, &[(ReduceSame, 0)]),
    Row::reduce("Max", &MAX, &[(ReduceSame, 1)]),
    Row::reduce("Min", &MIN, &[(ReduceSame, 2)]),
    Row::reduce("Prod", &PRODUCT, &[(ReduceSame, 3)]),
    Row::reduce("ASum", &SUM.of(ABS), &[(ReduceSame, 4)]),
    Row::reduce("AMax", &Reducer::same(fold::max).of(ABS), &[(ReduceSame, 5)]),
    Row::reduce("AMin", &Reducer::same(fold::min).of(ABS), &[(ReduceSame, 6)]),
    Row::reduce("ReduceSameBenchmarkOp", &SUM.of(BUSYWORK), &[(ReduceSame, 7)]),
    Row::reduce("AMean", &NORM1.then(PER_ELEMENT), &[(ReduceFloat, 1)]),
    Row::reduce("Norm1", &NORM1, &[(ReduceFloat, 2)]),
    Row::reduce("Norm2", &NORM2, &[(ReduceFloat, 3)]),
    Row::reduce("NormMax", &NORM_MAX, &[(ReduceFloat, 4)]),
    Row::reduce("NormFrobenius", &NORM2, &[(ReduceFloat, 5)]),
    Row::reduce("NormP", &NORM_P, &[(ReduceFloat, 6)]),
    Row::reduce("SquaredNorm", &SQUARED_NORM, &[(ReduceFloat, 7)]),
    Row::reduce(
        "ReduceFloatBenchmarkOp",
        &Reducer::real(fold::sum).of(BUSYWORK).then(PER_ELEMENT),
        &[(ReduceFloat, 12)],
    ),
];
