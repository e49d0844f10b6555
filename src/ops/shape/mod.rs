//! Ops that rearrange elements without changing them.

mod bitcast;
mod blocks;
mod concat;
mod duplicate;
mod pad;
mod permute;
mod repeat;
mod reshape;
mod reverse;
mod roll;
mod shuffle;
mod split;
mod squeeze;
mod stack;
mod tile;

pub const OPS: &[&[super::custom::Op]] = &[
    bitcast::OPS,
    blocks::OPS,
    concat::OPS,
    duplicate::OPS,
    pad::OPS,
    permute::OPS,
    repeat::OPS,
    reshape::OPS,
    reverse::OPS,
    roll::OPS,
    shuffle::OPS,
    split::OPS,
    squeeze::OPS,
    stack::OPS,
    tile::OPS,
];

/// What the files of this family use, and those of the others that only move or make elements.
pub(super) mod prelude {
    pub use crate::array::{Axes, DType, DTypes, Dims, Order, Scalar, View, ViewMut, resolve_axis};
    pub(crate) use crate::engine;
    pub use crate::error::Result;
    pub(in crate::ops) use crate::ops::arguments;
    pub use crate::ops::custom::{
        Argument, Call, Listing, Nature, Op, Operand, Operator, Output, Outputs, Request, Source, Viewer, Viewing,
    };
    use crate::ops::operands::{numbers, values};
    pub use crate::ops::results::{checked_output, like_inputs, like_x};
    pub use crate::ops::views::expanded;

    pub const X: Operand = values("x");
    pub const DZ: Operand = values("dz");
    pub const Z: Operand = values("z");
    pub const DX: Operand = values("dx");
    pub const LIKE_X: &[Operand] = &[Z.like_first()];
    pub const VIEW_OF_X: &[Operand] = &[Z.like_first().view_of(0)];
    pub const ZERO: Scalar = Scalar::Signed(0);

    /// An input of whole numbers on which the result's shape depends. ND4J often passes them as floats.
    pub const fn shaping(name: &'static str) -> Operand {
        numbers(name).decides_shapes()
    }
}
