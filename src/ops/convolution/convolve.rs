//! Convolutions: dense, grouped, depthwise, separable and transposed.

use super::layers::{Convolution, GROUPS, Kind, Layers, WEIGHTS_FORMAT};
use super::sliding::{CHANNELS_LAST, Sliding, in_order, window_arguments};
use crate::array::{Array, Order};
use crate::engine::window::{Slide, convolve, convolve_then};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Cost, Listing, Nature, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::operands::{floats, values};
use crate::ops::results::checked_output;

/// Zero takes the size from the weights.
const KERNEL: Argument = Argument::int("kernel", &[]).or(0.0);

/// Enough to fill vectors.
const MANY_CHANNELS: usize = 8;

pub const X: Operand = values("x");
pub const WEIGHTS: Operand = floats("weights");
pub const POINTWISE_WEIGHTS: Operand = floats("pointwise_weights").optional();
pub const BIAS: Operand = floats("bias").optional();

const fn of(kind: Kind, axes: usize, arguments: &'static [Argument]) -> Convolution {
    Convolution { sliding: Sliding { axes, arguments }, kind }
}

pub const CONV_1D: Convolution =
    of(Kind::Dense, 1, window_arguments!("width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS));
pub const CONV_2D: Convolution =
    of(Kind::Dense, 2, window_arguments!("height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS));
pub const CONV_3D: Convolution =
    of(Kind::Dense, 3, window_arguments!("depth", "height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS));
pub const DECONV_2D: Convolution = Convolution { kind: Kind::Transposed, ..CONV_2D };
pub const DECONV_3D: Convolution = Convolution { kind: Kind::Transposed, ..CONV_3D };
pub const DEPTHWISE: Convolution =
    of(Kind::Depthwise, 2, window_arguments!("height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT));
pub const SEPARABLE: Convolution = Convolution { kind: Kind::Separable, ..DEPTHWISE };
const POINTWISE: Convolution = of(Kind::Pointwise, 2, &in_order([CHANNELS_LAST, WEIGHTS_FORMAT]));

pub const OPS: &[Op] = &[
    CONV_1D.op("conv1d", "As conv2d, along one axis."),
    CONV_2D.op(
        "conv2d",
        "Slides filters over images. padding_mode is 0 (explicit), 1 (same) or 2 (causal). weights_format is 0 \
         ([kernel.., in, out]), 1 ([out, in, kernel..]) or 2 ([out, kernel.., in]), where in counts one group's. \
         A pad_end of -1 is the same as that axis's pad.",
    ),
    CONV_3D.op("conv3dnew", "As conv2d, along three axes."),
    DECONV_2D.op(
        "deconv2d",
        "The transpose of the conv2d that has these weights and arguments, so x has its out channels and z its in \
         channels. The pads are cut from z. In the same mode, z is as many times longer than x as the stride.",
    ),
    DECONV_3D.op("deconv3d", "As deconv2d, along three axes."),
    DEPTHWISE
        .op("depthwise_conv2d", "As conv2d, with filters for each channel alone; out counts those of one channel."),
    SEPARABLE
        .op("sconv2d", "depthwise_conv2d, and then a 1x1 conv2d if it has weights. Without them, the bias comes third.")
        .inputs(&[X, WEIGHTS, POINTWISE_WEIGHTS, BIAS]),
    POINTWISE.op("pointwise_conv2d", "conv2d with a 1x1 kernel.").listed(Listing::PLAIN),
];

impl Convolution {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        self.declare(Op::new(name, doc, self))
            .inputs(&[X, WEIGHTS, BIAS])
            .outputs(const { &[floats("z")] })
            .nature(Nature::Blockwise)
            .prepares_constants()
    }

    pub const fn declare(&self, op: Op) -> Op {
        op.cost(Cost::Quadratic)
            .arguments(self.sliding.arguments)
            .listed(Listing::ints(4 * self.sliding.axes as i32 + 1))
    }
}

impl Operator for Convolution {
    type Plan = Layers;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Layers> {
        let x = request.input(0);
        let mut layers = self.layers(request, x.dims(), &[0], 1..request.input_count())?;
        let z = checked_output(request.input(1).dtype, layers.output_dims(), x.order())?;
        let prefers_contiguous_channels = !layers.geometry.channels_last && z.dims()[1] >= MANY_CHANNELS;
        outputs.push(Output { prefers_contiguous_channels, ..z });
        let each = [Some(&mut layers.first), layers.pointwise.as_mut()];
        each.into_iter().flatten().try_for_each(|layer| layer.prepare(request))?;
        Ok(layers)
    }

    fn run(&self, layers @ Layers { geometry, first, pointwise }: &Layers, call: &Call) -> Result {
        let (x, z) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        first.forward(call, |filter| {
            let Some(pointwise) = pointwise else {
                return convolve_then(filter, &geometry.window, &x, &z, call.epilogue);
            };
            // A few images at a time, so that what passes between the two layers stays small.
            let mut dims = layers.inner_dims();
            let (batch, image_len) = (dims[0], dims[1..].iter().fold(1usize, |len, &axis| len.saturating_mul(axis)));
            dims[0] = ((1 << 18) / image_len.max(1)).clamp(1, batch);
            let mut between = Array::zeros(first.dtype, &dims, Order::C)?;
            pointwise.forward(call, |mixing| {
                (0..batch).step_by(dims[0]).try_for_each(|start| {
                    let images = start..batch.min(start + dims[0]);
                    let between = between.view_mut().narrow(0, 0..images.len());
                    convolve(filter, &geometry.window, &x.narrow(0, images.clone()), &between)?;
                    convolve(mixing, &[Slide::ONE_BY_ONE; 2], between.as_input(), &z.narrow(0, images))
                })
            })
        })
    }
}
