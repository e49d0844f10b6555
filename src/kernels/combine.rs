//! The ways in which a value that arrives can change one that is held.

use crate::array::Primitive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combine {
    Add,
    Subtract,
    Multiply,
    Divide,
    ReverseSubtract,
    ReverseDivide,
    Replace,
    Max,
    Min,
}

impl Combine {
    /// In declaration order, so that a number can stand for one in a type. The first seven are libnd4j's op codes.
    pub const ALL: [Self; 9] = {
        use Combine::*;
        [Add, Subtract, Multiply, Divide, ReverseSubtract, ReverseDivide, Replace, Max, Min]
    };

    /// NaN propagates through the extremes.
    #[inline(always)]
    pub(super) fn apply<P: Primitive>(self, held: P, new: P) -> P {
        match self {
            Self::Add => held.add(new),
            Self::Subtract => held.sub(new),
            Self::Multiply => held.mul(new),
            Self::Divide => held.div(new),
            Self::ReverseSubtract => new.sub(held),
            Self::ReverseDivide => new.div(held),
            Self::Max if (held > new) | held.is_nan() => held,
            Self::Min if (held < new) | held.is_nan() => held,
            Self::Replace | Self::Max | Self::Min => new,
        }
    }
}
