//! libnd4j's sixteen numbered conditions, as one branch-free test.

use super::{Lane, select};
use crate::array::Primitive;
use crate::simd::Isa;

pub const CONDITION_MODES: usize = 16;

// Every condition compares two numbers, and accepts some of the four outcomes.
const BELOW: u8 = 1;
const EQUAL: u8 = 1 << 1;
const ABOVE: u8 = 1 << 2;
const UNORDERED: u8 = 1 << 3;
// The two are the value and the target, unless these say otherwise.
const MAGNITUDE: u8 = 1 << 4;
const DISTANCE_TO_TOLERANCE: u8 = 1 << 5;
const TO_INFINITY: u8 = 1 << 6;

const CONDITIONS: [u8; CONDITION_MODES] = [
    DISTANCE_TO_TOLERANCE | BELOW | EQUAL,
    DISTANCE_TO_TOLERANCE | ABOVE,
    BELOW,
    ABOVE,
    BELOW | EQUAL,
    ABOVE | EQUAL,
    MAGNITUDE | BELOW,
    MAGNITUDE | ABOVE,
    MAGNITUDE | TO_INFINITY | EQUAL,
    MAGNITUDE | TO_INFINITY | UNORDERED,
    EQUAL,
    BELOW | ABOVE | UNORDERED,
    MAGNITUDE | ABOVE | EQUAL,
    MAGNITUDE | BELOW | EQUAL,
    MAGNITUDE | TO_INFINITY | BELOW,
    MAGNITUDE | TO_INFINITY | EQUAL | UNORDERED,
];

impl<P: Primitive, I: Isa> Lane<P, I> {
    /// Whether this value meets condition number `mode`, which is the same in every lane.
    #[inline(always)]
    pub fn meets(self, target: Self, tolerance: Self, mode: Self) -> bool {
        let condition = CONDITIONS[usize::from(mode.0.convert::<u8>()) % CONDITION_MODES];
        let has = |flag: u8| condition & flag != 0;

        let left = select(has(DISTANCE_TO_TOLERANCE), self.distance(target), select(has(MAGNITUDE), self.abs(), self));
        let right = select(has(DISTANCE_TO_TOLERANCE), tolerance, select(has(TO_INFINITY), f64::INFINITY, target));
        // Every integer is below infinity. So is a distance that wrapped, and it is above any tolerance.
        let finite = !P::IS_FLOAT & has(TO_INFINITY);
        let wrapped = !P::IS_FLOAT & has(DISTANCE_TO_TOLERANCE) & (left < 0.0);
        let compared = has(BELOW) & (left < right)
            | has(EQUAL) & (left == right)
            | has(ABOVE) & (left > right)
            | has(UNORDERED) & (left.is_nan() | right.is_nan());
        finite & has(BELOW) | wrapped & has(ABOVE) | !(finite | wrapped) & compared
    }
}
