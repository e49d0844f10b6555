//! Ops that pick one of their operands, or clip.

use super::prelude::*;

/// Beyond this, `Stabilize` holds its product back.
const CUTOFF: f64 = 3.79297773665;

formulas! {
    LARGER_MAGNITUDE: numbers = |x, y| select((x.abs() > y.abs()) | x.is_nan(), x, y);
    SMALLER_MAGNITUDE: numbers = |x, y| select((x.abs() < y.abs()) | x.is_nan(), x, y);
    REPLACE_NAN: numbers = |x, y| select(x.is_nan(), y, x);
    REPLACE_IF_X: numbers = |x, y; target, tolerance, mode| select(x.meets(target, tolerance, mode), y, x);
    REPLACE_IF_Y: numbers = |x, y; target, tolerance, mode| select(y.meets(target, tolerance, mode), y, x);
    SET_IF: numbers = |x; target, value, tolerance, mode| select(x.meets(target, tolerance, mode), value, x);

    CLIP: numbers = |x; low, high| select(x > high, high, select(x < low, low, x));
    CLIP_SYMMETRIC: numbers = |x, y| select(x > y, y, select((x < -y) & (P::LOWEST < P::ZERO), -y, x));
    STABILIZE: reals = |x; factor| select(x * factor > CUTOFF, CUTOFF / factor, select(x * factor < -CUTOFF, -CUTOFF / factor, x));
    STABILIZE_HALF: reals = |x| select(x <= 0.0, 6.1035e-5, x);
    /// Not a clip: the result may lie outside the range.
    SET_RANGE: reals, Polynomial = |x; low, high| {
        let outside = select((low == 0.0) & (high == 1.0), x.sigmoid().floor(), (x * (high - low)).floor() + low);
        select((low <= x) & (x <= high), x, outside)
    };
}

pub const LEGACY: &[Row] = &[
    Row::map("AMaxPairwise", LARGER_MAGNITUDE, &[(Broadcast, 16), (Pairwise, 34), (Scalar, 24)]),
    Row::map("AMinPairwise", SMALLER_MAGNITUDE, &[(Broadcast, 15), (Pairwise, 35), (Scalar, 25)]),
    Row::map("ReplaceNans", REPLACE_NAN, &[(Pairwise, 37), (Scalar, 37)]),
    Row::map("CompareAndReplace", REPLACE_IF_X, &[(Pairwise, 13)]).reading(&[0, 2, 3]),
    Row::map("CompareAndSet", REPLACE_IF_Y, &[(Pairwise, 12), (Scalar, 33)]).reading(&[0, 2, 3]),
    Row::map("CompareAndSetTransform", SET_IF, &[(TransformSame, 13)]),
    Row::map("ClipByValue", CLIP, &[(TransformSame, 19)]),
    Row::map("LstmClip", CLIP_SYMMETRIC, &[(Scalar, 42)]),
    Row::map("Stabilize", STABILIZE, &[(TransformStrict, 19)]),
    Row::map("StabilizeFP16", STABILIZE_HALF, &[(TransformStrict, 20)]),
    Row::map("SetRange", SET_RANGE, &[(TransformStrict, 25)]),
];
