//! A reducer as a custom op.

use super::reducer::{Kind, Reducer};
use crate::array::{Axes, DType, DTypes, Dims, Order, Scalar};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};

pub const AXES: Argument = Argument::ints("axes", &[Source::Input(1), Source::Int(0)]);
pub const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Bool(0), Source::Float(0)]);
pub(super) const BIAS_CORRECTED: Argument = Argument::flag("bias_corrected", &[Source::Bool(1), Source::Float(1)]);
const INDEX_DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0)]).or(DType::I64.code() as f64);

pub const INPUTS: &[Operand] =
    &[Operand::new("x", DTypes::VALUES), Operand::new("axes", DTypes::NUMBERS).optional().decides_shapes()];

impl Reducer {
    /// Reduces the listed axes, or all of them if none is listed.
    pub(super) const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(INPUTS).arguments(&[AXES, KEEP_DIMS]).overlap_safe();
        let listed = op.listed(Listing { inputs: Some(-1), ..Listing::PLAIN });
        match self.kind {
            Kind::Truth => listed.outputs(const { &[Operand::new("z", DTypes::BOOL)] }),
            Kind::Count => listed.outputs(const { &[Operand::new("z", DTypes::INTEGERS)] }),
            Kind::Same => listed.outputs(const { &[Operand::new("z", DTypes::VALUES)] }),
            Kind::Real => listed.outputs(const { &[Operand::new("z", DTypes::FLOATS)] }),
            Kind::Position => op
                .outputs(const { &[Operand::new("z", DTypes::INTEGERS)] })
                .arguments(&[AXES, KEEP_DIMS, INDEX_DTYPE])
                .listed(Listing::ANY_INTS),
        }
    }

    /// As [`Self::op`], for a reducer whose parameter is Bessel's correction.
    pub(super) const fn op_with_correction(&'static self, name: &'static str, doc: &'static str) -> Op {
        self.op(name, doc).arguments(&[AXES, KEEP_DIMS, BIAS_CORRECTED])
    }
}

/// The listed axes of the first input, or all of them if none is listed.
#[inline]
pub fn axes_of(request: &Request, list: &Argument) -> Result<Axes> {
    Axes::parse(request.axis_list(list)?, request.input(0).rank())
}

#[inline]
pub fn reduced_dims(dims: &[usize], axes: Axes, keep_dims: bool) -> Dims {
    if keep_dims { axes.collapse(dims) } else { axes.others(dims.len()).select(dims) }
}

pub struct Plan {
    axes: Axes,
    correction: Scalar,
}

impl Operator for Reducer {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let axes = axes_of(request, &AXES)?;
        let dims = reduced_dims(x.dims(), axes, request.flag(&KEEP_DIMS)?);
        outputs.push(match self.kind {
            Kind::Truth => Output::new(DType::Bool, dims, x.order()),
            Kind::Count => Output::new(DType::I64, dims, x.order()),
            Kind::Same => Output::new(x.dtype, dims, x.order()),
            Kind::Real => Output::new(x.dtype.or_float(), dims, x.order()),
            Kind::Position => {
                ensure!(
                    axes.len_in(x.dims()) > 0,
                    "shape {:?} has no elements along axes {axes}, so no position to give",
                    x.dims()
                );
                let dtype = request.dtype(&INDEX_DTYPE)?;
                DTypes::INTEGERS.check("the result", dtype)?;
                Output::new(dtype, dims, Order::C)
            }
        });
        Ok(Plan { axes, correction: Scalar::Unsigned(request.flag(&BIAS_CORRECTED)?.into()) })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        Reducer::run(self, &[&call.inputs[0]], plan.axes, &[plan.correction], &call.outputs[0])
    }
}
