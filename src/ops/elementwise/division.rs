//! Quotients and remainders. An integer divided by zero gives 0, and so does its remainder.

use super::bits::magnitude;
use super::prelude::*;
use crate::array::common_divisor;

formulas! {
    pub DIVIDE: commonest, Polynomial = |x, y| x / y;
    REVERSE_DIVIDE: numbers, Polynomial = |x, y| y / x;
    SAFE_DIVIDE: numbers, Polynomial = |x, y| select(y == 0.0, 0.0, x / y);
    FLOOR_DIVIDE: numbers, Polynomial = |x, y| x.floor_div(y);
    /// The quotient that goes with `FLOOR_MOD`, which rounding `x / y` can miss by one.
    EXACT_FLOOR_DIVIDE: reals, Scalar = |x, y| {
        let rest = x % y;
        let whole = ((x - rest) / y - select(x.floor_mod(y) == rest, 0.0, 1.0)).round_ties_even();
        select(y == 0.0, x / y, select(whole == 0.0, x / y * 0.0, whole))
    };
    TRUNCATED_DIVIDE: numbers, Polynomial = |x, y| (x.trunc() / y.trunc()).trunc();
    RECIPROCAL: numbers, Polynomial = |x| 1.0 / x;

    MOD: numbers, Polynomial = |x, y| if P::IS_FLOAT { x - (x / y).floor() * y } else { x % y };
    FMOD: numbers, Scalar = |x, y| x % y;
    FLOOR_MOD: numbers, Scalar = |x, y| x.floor_mod(y);
    TRUNCATED_MOD: numbers, Scalar = |x, y| x.trunc() % y.trunc();
    REVERSE_MOD: numbers, Scalar = |x, y| y.trunc() % x.trunc();
    REMAINDER: numbers, Scalar = |x, y| x.nearest_remainder(y);

    GCD: integers, Scalar = |x, y| Lane::new(common_divisor(magnitude(x.0), magnitude(y.0)).convert());
    LCM: integers, Scalar = |x, y| Lane::new(common_multiple(magnitude(x.0), magnitude(y.0)).convert());
}

#[inline(never)]
fn common_multiple(a: u64, b: u64) -> u64 {
    a.checked_div(common_divisor(a, b)).map_or(0, |factor| factor.wrapping_mul(b))
}

pub const OPS: &[Op] = &[
    Binary::Same(DIVIDE).op("divide", "x / y; integers truncate.").synonyms(&["Div"]),
    Binary::Real(DIVIDE).op("realdiv", "x / y, as floats.").synonyms(&["RealDiv"]),
    Binary::Same(REVERSE_DIVIDE).op("reversedivide", "y / x; integers truncate.").synonyms(&["RDiv"]),
    Binary::Same(SAFE_DIVIDE).op("divide_no_nan", "x / y, or 0 where y is 0."),
    Binary::Same(FLOOR_DIVIDE).op("floordiv", "x / y, rounded down."),
    Binary::Real(EXACT_FLOOR_DIVIDE).op("floor_divide", "x // y of floats, as in NumPy: the quotient for floormod."),
    Binary::Same(TRUNCATED_DIVIDE).op("truncatediv", "x / y, with the operands and the quotient truncated."),
    Unary::Same(RECIPROCAL).op("reciprocal", "1 / x; integers truncate."),
    Binary::Same(FMOD).op("fmod", "The remainder of x / y with the sign of x."),
    Binary::Same(MOD).op("mod", "x - floor(x / y) * y for floats; the remainder with the sign of x for integers."),
    Binary::Same(FLOOR_MOD).op("floormod", "The remainder of x / y with the sign of y."),
    Binary::Same(REVERSE_MOD).op("reversemod", "The remainder of y / x with the sign of y, the operands truncated."),
    Binary::Same(GCD).op("gcd", "The greatest common divisor of the magnitudes of x and y, truncated to integers."),
    Binary::Same(LCM).op("lcm", "The least common multiple of the magnitudes of x and y, truncated to integers."),
];

pub const LEGACY: &[Row] = &[
    Row::map("Divide", DIVIDE, &[(Broadcast, 3), (Pairwise, 2), (Scalar, 3)]),
    Row::map("ReverseDivide", REVERSE_DIVIDE, &[(Broadcast, 4), (Pairwise, 11), (Scalar, 4)]),
    Row::map("SafeDivide", SAFE_DIVIDE, &[(Broadcast, 21), (Pairwise, 22), (Scalar, 23)]),
    Row::map("DivideNoNan", SAFE_DIVIDE, &[(Broadcast, 31), (Pairwise, 38), (Scalar, 46)]),
    Row::map("FloorDiv", FLOOR_DIVIDE, &[(Broadcast, 19), (Pairwise, 18), (Scalar, 20)]),
    Row::map("TruncateDiv", TRUNCATED_DIVIDE, &[(Broadcast, 23), (Pairwise, 17), (Scalar, 19)]),
    Row::map("Reciprocal", RECIPROCAL, &[(TransformSame, 11)]),
    Row::map("Mod", MOD, &[(Broadcast, 22), (Pairwise, 23), (Scalar, 15)]),
    Row::map("FMod", FMOD, &[(Pairwise, 15), (Scalar, 18)]),
    Row::map("FloorMod", FLOOR_MOD, &[(Broadcast, 18), (Pairwise, 19), (Scalar, 21)]),
    Row::map("TruncateMod", TRUNCATED_MOD, &[(Pairwise, 36), (Scalar, 43)]),
    Row::map("ReverseMod", REVERSE_MOD, &[(Broadcast, 20), (Pairwise, 21), (Scalar, 16)]),
    Row::map("Remainder", REMAINDER, &[(Pairwise, 14), (Scalar, 17)]),
];
