//! Ops whose every result depends on one element of each input.
//!
//! A file holds some formulas, and the custom ops and legacy numbers that reach them.

pub mod activation;
pub mod arithmetic;
mod bits;
mod checks;
pub mod comparison;
pub mod conversion;
pub mod division;
pub mod exponential;
mod features;
pub mod gradient;
mod merge;

mod representation;
pub mod selection;
pub mod special;
pub mod trigonometry;

use super::operands::{floats, values};
use crate::array::{ArrayType, DType, DTypes, Flat, FlatMut, broadcast_dims};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Kernel, Params};
use crate::ops::custom::{Call, Listing, Op, Operand, Operator, Output, Outputs, Request};

pub const OPS: &[&[Op]] = &[
    activation::OPS,
    arithmetic::OPS,
    bits::OPS,
    checks::OPS,
    comparison::OPS,
    conversion::OPS,
    division::OPS,
    exponential::OPS,
    features::OPS,
    gradient::OPS,
    merge::OPS,
    representation::OPS,
    selection::OPS,
    special::OPS,
    trigonometry::OPS,
];
pub const LEGACY: &[&[super::legacy::Row]] = &[
    activation::LEGACY,
    arithmetic::LEGACY,
    comparison::LEGACY,
    conversion::LEGACY,
    division::LEGACY,
    exponential::LEGACY,
    selection::LEGACY,
    special::LEGACY,
    trigonometry::LEGACY,
];

/// What every file of this family uses.
mod prelude {
    pub(super) use super::{Binary, Unary};
    pub(crate) use crate::kernels::formula::formulas;
    pub use crate::kernels::select;
    pub use crate::ops::custom::Op;
    pub use crate::ops::legacy::{Family::*, Row};
}

/// One input, and a result of its shape.
pub(super) enum Unary {
    Same(Formula),
    /// Integers compute as floats.
    Real(Formula),
    Test(Formula),
    /// The result is a byte.
    Count(Formula),
}

impl Unary {
    pub(super) const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let outputs: &[Operand] = match self {
            Self::Same(_) => const { &[values("z")] },
            Self::Real(_) => const { &[floats("z")] },
            Self::Test(_) => const { &[Operand::new("z", DTypes::BOOL)] },
            Self::Count(_) => const { &[Operand::new("z", DTypes::of(&[DType::U8]))] },
        };
        let op = Op::new(name, doc, self).inputs(const { &[values("x")] });
        op.outputs(outputs).overlap_safe().listed(Listing::IN_PLACE)
    }
}

impl Operator for Unary {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        let x = request.input(0);
        let (formula, result) = match self {
            Self::Same(formula) => (formula, x.dtype),
            Self::Real(formula) => (formula, x.dtype.or_float()),
            Self::Test(formula) => (formula, DType::Bool),
            Self::Count(formula) => (formula, DType::U8),
        };
        outputs.push(Output::like(x, result));
        Ok((formula.kernel)(x.dtype))
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        engine::map(kernel, &Params::NONE, &[&call.inputs[0]], &[&call.outputs[0]])
    }

    fn block_kernel(&self, &kernel: &Kernel, _: &Request) -> Option<BlockKernel> {
        Some(kernel.into())
    }

    fn map_flat(&self, inputs: &[Flat], z: FlatMut) -> Option<Result> {
        let (Self::Same(formula) | Self::Real(formula) | Self::Test(formula) | Self::Count(formula)) = self;
        engine::map_flat(&(formula.kernel)(inputs[0].dtype()), &Params::NONE, &[inputs[0]], z)
    }
}

/// Two inputs that broadcast as in NumPy, and compute in their promoted type.
enum Binary {
    /// The result has the first input's dtype.
    Same(Formula),
    /// Integers compute as floats.
    Real(Formula),
    Test(Formula),
}

impl Binary {
    const INPUTS: &[Operand] = &[values("x"), values("y")];

    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let outputs: &[Operand] = match self {
            Self::Same(_) => const { &[values("z")] },
            Self::Real(_) => const { &[floats("z")] },
            Self::Test(_) => const { &[Operand::new("z", DTypes::BOOL)] },
        };
        Op::new(name, doc, self).inputs(Self::INPUTS).outputs(outputs).overlap_safe()
    }

    #[inline]
    fn kernel(&self, common: DType) -> Kernel {
        match self {
            Self::Real(formula) if !common.is_float() => (formula.kernel)(DType::F64),
            Self::Same(formula) | Self::Real(formula) | Self::Test(formula) => (formula.kernel)(common),
        }
    }
}

impl Operator for Binary {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        let (x, y) = (request.input(0), request.input(1));
        let result = match self {
            Self::Same(_) => x.dtype,
            Self::Real(_) => x.dtype.or_float(),
            Self::Test(_) => DType::Bool,
        };
        outputs.push(broadcast_output(x, y, result)?);
        Ok(self.kernel(x.dtype.promote(y.dtype)))
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        engine::map(kernel, &Params::NONE, &[&call.inputs[0], &call.inputs[1]], &[&call.outputs[0]])
    }

    fn block_kernel(&self, &kernel: &Kernel, _: &Request) -> Option<BlockKernel> {
        Some(kernel.into())
    }

    fn map_flat(&self, inputs: &[Flat], z: FlatMut) -> Option<Result> {
        engine::map_flat(&self.kernel(inputs[0].dtype()), &Params::NONE, &[inputs[0], inputs[1]], z)
    }
}

#[inline]
fn broadcast_output(x: &ArrayType, y: &ArrayType, dtype: DType) -> Result<Output> {
    let dims = if x.is_shapeless() || y.is_shapeless() { None } else { Some(broadcast_dims(x.dims(), y.dims())?) };
    Ok(Output::with_dims(dtype, dims, if y.len() > x.len() { y.order() } else { x.order() }))
}
