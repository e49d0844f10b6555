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
    pub(in crate::ops) use crate::ops::arguments::{self, checked_output};
    pub use crate::ops::custom::{
        Argument, Call, Listing, Nature, Op, Operand, Operator, Output, Outputs, Request, Source, Viewer, Viewing,
    };
    pub use crate::ops::elementwise::operands::expanded;

    pub const X: Operand = Operand::new("x", DTypes::VALUES);
    pub const DZ: Operand = Operand::new("dz", DTypes::VALUES);
    pub const Z: Operand = Operand::new("z", DTypes::VALUES);
    pub const DX: Operand = Operand::new("dx", DTypes::VALUES);
    pub const LIKE_X: &[Operand] = &[Z.like_first()];
    pub const VIEW_OF_X: &[Operand] = &[Z.like_first().view_of(0)];
    pub const ZERO: Scalar = Scalar::Signed(0);

    /// An input of whole numbers on which the result's shape depends. ND4J often passes them as floats.
    pub const fn shaping(name: &'static str) -> Operand {
        Operand::new(name, DTypes::NUMBERS).decides_shapes()
    }

    /// Adds an output of the shape and dtype of each of the first inputs.
    pub fn like_inputs(request: &Request, count: usize, outputs: &mut Outputs) -> Result {
        outputs.try_reserve(count).map_err(|_| error!("cannot allocate the shapes of {count} results"))?;
        outputs.extend((0..count).map(|input| Output::like(request.input(input), request.input(input).dtype)));
        Ok(())
    }

    /// An output of the first input's shape and dtype.
    pub fn like_x(request: &Request) -> Output {
        Output::like(request.input(0), request.input(0).dtype)
    }
}
