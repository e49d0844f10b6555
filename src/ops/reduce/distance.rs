//! Distances and similarities between two arrays.

use super::prelude::*;
use super::totals::{PER_ELEMENT, ROOT};
use crate::kernels::select;
use crate::ops::elementwise::arithmetic::{REAL_PRODUCT, SQUARED_DIFFERENCE};

formulas! {
    DISTANCE: reals = |x, y| x.distance(y);
    DIFFERS: numbers -> f64 = |x, y| (x != y).into();
    NOT_CLOSE: numbers -> f64 = |x, y; tolerance| {
        let (a, b) = (x.convert::<f64>(), y.convert::<f64>());
        // Distinct 64-bit integers can round to one double.
        let distance = a.distance(b).at_least(if P::IS_FLOAT { 0.0 } else { 1.0 });
        let allowed = tolerance.abs() * a.abs().max(b.abs()).at_least(1.0);
        select((x == y) | a.is_finite() & b.is_finite() & (distance <= allowed), 0.0, 1.0)
    };

    PRODUCTS: reals -> 3 = |x, y| [x * y, x * x, y * y];
    COSINE: reals = |dot, x_squares, y_squares| dot / (x_squares.sqrt() * y_squares.sqrt());
    ONE_LESS_COSINE: reals = |dot, x_squares, y_squares| 1.0 - dot / (x_squares.sqrt() * y_squares.sqrt());

    BOUNDS: reals -> 2 = |x, y| [x.min(y), x.max(y)];
    ONE_LESS_RATIO: reals = |shared, either| 1.0 - shared / either;
}

const SUM: Reducer = Reducer::real(fold::sum);
const COUNT: Reducer = Reducer::count(fold::sum);
const RATIO: Reducer = SUM.if_empty(Empty::Value(f64::NAN));

pub const LEGACY: &[Row] = &[
    Row::reduce("ManhattanDistance", &SUM.of(DISTANCE), &[(Reduce3, 0)]),
    Row::reduce("EuclideanDistance", &SUM.of(SQUARED_DIFFERENCE).then(ROOT), &[(Reduce3, 1)]),
    Row::reduce("CosineSimilarity", &RATIO.of(PRODUCTS).then(COSINE), &[(Reduce3, 2)]),
    Row::reduce("Dot", &SUM.of(REAL_PRODUCT), &[(Reduce3, 3)]),
    Row::reduce("EqualsWithEps", &COUNT.of(NOT_CLOSE), &[(Reduce3, 4)]).reading(&[2]).or_zeros(),
    Row::reduce("CosineDistance", &RATIO.of(PRODUCTS).then(ONE_LESS_COSINE), &[(Reduce3, 5)]),
    Row::reduce("JaccardDistance", &RATIO.of(BOUNDS).then(ONE_LESS_RATIO), &[(Reduce3, 6)]),
    Row::reduce(
        "SimpleHammingDistance",
        &COUNT.of(DIFFERS).then(PER_ELEMENT).if_empty(Empty::Value(f64::NAN)),
        &[(Reduce3, 7)],
    ),
];
