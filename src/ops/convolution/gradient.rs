//! The gradients of convolutions.

use super::convolve::{
    BIAS, CONV_1D, CONV_2D, CONV_3D, DECONV_2D, DECONV_3D, DEPTHWISE, POINTWISE_WEIGHTS, SEPARABLE, WEIGHTS, X,
};
use super::layers::{Convolution, Kind, Layers};
use crate::array::{Array, Axes, Order};
use crate::engine::window::{Slide, convolve};
use crate::error::Result;
use crate::ops::arguments::{input_list, lengths};
use crate::ops::checks::check_gradient;
use crate::ops::custom::{Call, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::operands::{floats, numbers, values};
use crate::ops::reduce::totals::SUM;
use crate::ops::results::checked_output;
use crate::ops::views::expanded;

const DX: Operand = floats("dx");
const DWEIGHTS: Operand = floats("dweights");
const DBIAS: Operand = floats("dbias").optional();

pub const OPS: &[Op] = &[
    Gradient(CONV_1D).op("conv1d_bp", "The gradients of conv1d. dz is the last input."),
    Gradient(CONV_2D).op("conv2d_bp", "The gradients of conv2d. dz is the last input."),
    Gradient(CONV_3D).op("conv3dnew_bp", "The gradients of conv3dnew. dz is the last input."),
    Gradient(DECONV_2D).op("deconv2d_bp", "The gradients of deconv2d. dz is the last input."),
    Gradient(DECONV_3D).op("deconv3d_bp", "The gradients of deconv3d. dz is the last input."),
    Gradient(DEPTHWISE).op("depthwise_conv2d_bp", "The gradients of depthwise_conv2d. dz is the last input."),
    Gradient(SEPARABLE)
        .op("sconv2d_bp", "The gradients of sconv2d, one for each input but dz.")
        .inputs(&[X, values("dz"), WEIGHTS, POINTWISE_WEIGHTS, BIAS])
        .outputs(&[DX, DWEIGHTS, floats("dpointwise_weights").optional(), DBIAS]),
    InputGradient { dtype_of: 2 }.op("conv2d_input_bp", "The gradient of conv2d for an x of the given shape."),
    InputGradient { dtype_of: 1 }
        .op("deconv2d_tf", "TensorFlow's transposed convolution: conv2d_input_bp, in the weights' dtype."),
];

struct Gradient(Convolution);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        self.0
            .declare(Op::new(name, doc, self))
            .inputs(const { &[X, WEIGHTS, values("bias_or_dz"), values("dz").optional()] })
            .outputs(&[DX, DWEIGHTS, DBIAS])
    }
}

impl Operator for Gradient {
    /// The layers, and which input is dz.
    type Plan = (Layers, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (parameters, dz) = match (self.0.kind, request.input_count()) {
            (Kind::Separable, count) => (2..count.min(5), 1),
            (_, count) => (1..count.min(4) - 1, count.min(4) - 1),
        };
        let layers = self.0.layers(request, request.input(0).dims(), &[0, dz], parameters.clone())?;
        check_gradient(request, dz, &layers.output_dims())?;
        let dtype = request.input(dz).dtype.or_float();
        outputs.extend([0].into_iter().chain(parameters).map(|input| Output::like(request.input(input), dtype)));
        Ok((layers, dz))
    }

    fn run(&self, (layers, dz): &Self::Plan, call: &Call) -> Result {
        let Layers { geometry, first, pointwise } = layers;
        let (x, dx) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        let dz = geometry.images(&expanded(&call.inputs[*dz], &layers.output_dims())?);
        if let (Some(_), [.., dbias]) = (layers.last().bias, call.outputs) {
            SUM.run(&[&dz], Axes::all(dz.rank() - 1), &[], dbias)?;
        }

        let mut between =
            pointwise.as_ref().map(|_| Array::recycled(first.dtype, &layers.inner_dims(), Order::C)).transpose()?;
        let between = between.as_mut().map(Array::view_mut);
        if let Some((pointwise, between)) = pointwise.as_ref().zip(between.as_ref()) {
            first.forward(call, |filter| convolve(filter, &geometry.window, &x, between))?;
            pointwise.weights_gradient(&[Slide::ONE_BY_ONE; 2], between.as_input(), &dz, &call.outputs[2])?;
            pointwise.input_gradient(call, &[Slide::ONE_BY_ONE; 2], &dz, between)?;
        }
        let dz = between.as_ref().map_or(&dz, |between| between.as_input());
        first.weights_gradient(&geometry.window, &x, dz, &call.outputs[1])?;
        first.input_gradient(call, &geometry.window, dz, &dx)
    }
}

struct InputGradient {
    /// The input whose dtype the result has.
    dtype_of: usize,
}

impl InputGradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        CONV_2D
            .declare(Op::new(name, doc, self))
            .inputs(const { &[numbers("shape").decides_shapes(), WEIGHTS, values("dz")] })
            .outputs(&[DX])
    }
}

impl Operator for InputGradient {
    type Plan = Layers;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Layers> {
        let dims = lengths("shape", &input_list(request, 0, "shape")?)?;
        let output = checked_output(request.input(self.dtype_of).dtype.or_float(), dims, request.input(2).order())?;
        let layers = CONV_2D.layers(request, output.dims(), &[2], 1..2)?;
        check_gradient(request, 2, &layers.output_dims())?;
        outputs.push(output);
        Ok(layers)
    }

    fn run(&self, layers @ Layers { geometry, first, .. }: &Layers, call: &Call) -> Result {
        let dz = geometry.images(&expanded(&call.inputs[2], &layers.output_dims())?);
        first.input_gradient(call, &geometry.window, &dz, &geometry.images(&call.outputs[0]))
    }
}
