//! Convolutions of codes.

use super::affine::joined;
use super::layer::{ARGUMENTS, INPUTS, Layer, OUTPUTS, constants};
use crate::array::View;
use crate::engine::window::quantised::QuantisedFilter;
use crate::error::Result;
use crate::ops::convolution::{CONV_1D, CONV_2D, CONV_3D, Convolution, Layers};
use crate::ops::custom::{Call, Cost, Op, Operator, Outputs, Request};
use crate::ops::results::checked_output;

macro_rules! on_codes {
    ($name:literal, $float:ident) => {{
        let doc = concat!("As ", $name, ", in codes. Scales, offsets, the bias and dtype are as in quantized_matmul.");
        Op::new(concat!("quantized_", $name), doc, &OnCodes($float))
            .cost(Cost::Quadratic)
            .prepares_constants()
            .inputs(INPUTS)
            .outputs(OUTPUTS)
            .arguments(joined!($float.sliding.arguments, ARGUMENTS))
    }};
}

pub const OPS: &[Op] = &[on_codes!("conv1d", CONV_1D), on_codes!("conv2d", CONV_2D), on_codes!("conv3dnew", CONV_3D)];

struct OnCodes(Convolution);

struct Plan {
    shapes: Layers,
    layer: Layer,
    constant: Option<QuantisedFilter>,
}

impl Plan {
    fn filter(&self, inputs: &[View]) -> Result<QuantisedFilter> {
        let Layers { geometry, first, .. } = &self.shapes;
        self.layer.filter(&inputs[0].permute(&first.order), &inputs[1..], first.groups, &geometry.window)
    }
}

impl Operator for OnCodes {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let shapes = self.0.layers(request, x.dims(), &[], 1..2)?;
        let mut plan = Plan { layer: Layer::new(request, shapes.first.out_channels())?, shapes, constant: None };
        outputs.push(checked_output(plan.layer.dtype, plan.shapes.output_dims(), x.order())?);
        plan.constant = constants(request).map(|inputs| plan.filter(&inputs)).transpose()?;
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let geometry = &plan.shapes.geometry;
        let (x, z) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        let convolve = |filter: &QuantisedFilter| filter.convolve(&geometry.window, &x, &z);
        plan.constant.as_ref().map_or_else(|| convolve(&plan.filter(&call.inputs[1..])?), convolve)
    }
}
