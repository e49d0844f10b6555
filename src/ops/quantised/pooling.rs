//! Average pooling of codes: the float op, between taking out one offset and putting in the other.

use super::affine::{Affine, UNARY_Z, X, code_dtype, codes, joined};
use crate::array::{Array, DType, View};
use crate::engine::map;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use crate::kernels::quantised::coding::{CENTRE, place};
use crate::ops::arguments::DTYPE;
use crate::ops::convolution;
use crate::ops::custom::{Call, Cost, Op, Operator, Outputs, Request, Run, declared};
use crate::ops::mapping::apply;

formulas! {
    RESCALE: reals = |mean; x_scale, z_scale, z_offset| place(mean * x_scale, z_scale, z_offset).round();
}

macro_rules! on_codes {
    ($name:literal) => {{
        const FLOAT: &Op = declared(convolution::OPS, $name);
        Op::new(concat!("quantized_", $name), concat!("As ", $name, ", in codes."), &OnCodes(FLOAT))
            .cost(Cost::Quadratic)
            .inputs(&[codes("x")])
            .outputs(&[codes("z")])
            .arguments(joined!(FLOAT.arguments, X, UNARY_Z, [DTYPE]))
    }};
}

pub const OPS: &[Op] = &[on_codes!("avgpool2d"), on_codes!("avgpool3dnew"), on_codes!("adaptive_avgpool2d")];

struct OnCodes(&'static Op);

impl Operator for OnCodes {
    type Plan = (Box<Run<'static>>, Affine, Affine);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, pool) = (request.input(0), self.0.plan(request, outputs)?);
        let dtype = code_dtype(request, x.dtype)?;
        outputs[0].dtype = dtype;
        Ok((pool, Affine::read(request, &X, x.dtype)?, Affine::read(request, &UNARY_Z, dtype)?))
    }

    fn run(&self, (pool, from, to): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let dtype = DType::F32.promote(x.dtype).promote(z.dtype);
        let mut centred = Array::recycled(dtype, x.dims(), x.order())?;
        let mut means = Array::recycled(dtype, z.dims(), z.order())?;
        let offset = [from.offset];
        map(&(CENTRE.kernel)(dtype), &Params::NONE, &[x, &View::of_slice(&offset)], &[&centred.view_mut()])?;
        pool(&Call { inputs: &[centred.view()], outputs: &[means.view_mut()], ..*call })?;
        apply(RESCALE, &[from.scale, to.scale, to.offset], &[&means.view()], &[z])
    }
}
