//! A reducer as a custom op.

use super::reducer::{Kind, Reducer};
use crate::array::{Axes, DType, DTypes, Order, Scalar};
use crate::error::Result;
use crate::ops::arguments::{axes_of, dtype_among};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{floats, integers, numbers, values};
use crate::ops::results::reduced_dims;

pub const AXES: Argument = Argument::ints("axes", &[Source::Input(1), Source::Int(0)]);
pub const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Bool(0), Source::Float(0)]);
pub(super) const BIAS_CORRECTED: Argument = Argument::flag("bias_corrected", &[Source::Bool(1), Source::Float(1)]);
const INDEX_DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0)]).or(DType::I64.code() as f64);

pub const INPUTS: &[Operand] = &[values("x"), numbers("axes").optional().decides_shapes()];

impl Reducer {
    /// Reduces the listed axes, or all of them if none is listed.
    pub(super) const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(INPUTS).arguments(&[AXES, KEEP_DIMS]).overlap_safe();
        let listed = op.listed(Listing { inputs: Some(-1), ..Listing::PLAIN });
        match self.kind {
            Kind::Truth => listed.outputs(const { &[Operand::new("z", DTypes::BOOL)] }),
            Kind::Count => listed.outputs(const { &[integers("z")] }),
            Kind::Same => listed.outputs(const { &[values("z")] }),
            Kind::Real => listed.outputs(const { &[floats("z")] }),
            Kind::Position => op
                .outputs(const { &[integers("z")] })
                .arguments(&[AXES, KEEP_DIMS, INDEX_DTYPE])
                .listed(Listing::ANY_INTS),
        }
    }

    /// As [`Self::op`], for a reducer whose parameter is Bessel's correction.
    pub(super) const fn op_with_correction(&'static self, name: &'static str, doc: &'static str) -> Op {
        self.op(name, doc).arguments(&[AXES, KEEP_DIMS, BIAS_CORRECTED])
    }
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
                let dtype = dtype_among(request, &INDEX_DTYPE, DTypes::INTEGERS)?;
                Output::new(dtype, dims, Order::C)
            }
        });
        Ok(Plan { axes, correction: Scalar::Unsigned(request.flag(&BIAS_CORRECTED)?.into()) })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        Reducer::run(self, &[&call.inputs[0]], plan.axes, &[plan.correction], &call.outputs[0])
    }
}
