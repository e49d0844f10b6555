//! Convolutions: dense, grouped, depthwise and separable.

use super::sliding::{CHANNELS_LAST, Geometry, Sliding, bounded, window_arguments};
use crate::array::{Array, ArrayType, DType, DTypes, Dims, Order, View};
use crate::engine::read_as;
use crate::engine::window::{Filter, Slide, convolve};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request};

/// Zero takes the size from the weights.
const KERNEL: Argument = Argument::int("kernel", &[]).or(0.0);
const WEIGHTS_FORMAT: Argument = Argument::int("weights_format", &[]).or(0.0);
const GROUPS: Argument = Argument::int("groups", &[]).or(1.0);

const X: Operand = Operand::new("x", DTypes::VALUES);
const WEIGHTS: Operand = Operand::new("weights", DTypes::FLOATS);
const BIAS: Operand = Operand::new("bias", DTypes::FLOATS).optional();

const BY_CHANNEL: Sliding =
    Sliding { axes: 2, arguments: window_arguments!("height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT) };

const fn dense(axes: usize, arguments: &'static [Argument]) -> Convolution {
    Convolution { sliding: Sliding { axes, arguments }, kind: Kind::Dense }
}

pub const OPS: &[Op] = &[
    dense(1, window_arguments!("width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS))
        .op("conv1d", "As conv2d, along one axis."),
    dense(2, window_arguments!("height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS)).op(
        "conv2d",
        "Slides filters over images. padding_mode is 0 (explicit), 1 (same) or 2 (causal). weights_format is 0 \
         ([kernel.., in, out]), 1 ([out, in, kernel..]) or 2 ([out, kernel.., in]), where in counts one group's. \
         A pad_end of -1 is the same as that axis's pad.",
    ),
    dense(3, window_arguments!("depth", "height", "width"; KERNEL; CHANNELS_LAST, WEIGHTS_FORMAT, GROUPS))
        .op("conv3dnew", "As conv2d, along three axes."),
    Convolution { sliding: BY_CHANNEL, kind: Kind::Depthwise }
        .op("depthwise_conv2d", "As conv2d, with filters for each channel alone; out counts those of one channel."),
    Convolution { sliding: BY_CHANNEL, kind: Kind::Separable }
        .op("sconv2d", "depthwise_conv2d, and then a 1x1 conv2d if it has weights. Without them, the bias comes third.")
        .inputs(&[X, WEIGHTS, Operand::new("pointwise_weights", DTypes::FLOATS).optional(), BIAS]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Dense,
    Depthwise,
    Separable,
}

struct Convolution {
    sliding: Sliding,
    kind: Kind,
}

struct Plan {
    geometry: Geometry,
    first: Layer,
    pointwise: Option<Layer>,
}

/// One set of weights, with the numbers of the inputs that hold it.
struct Layer {
    weights: usize,
    bias: Option<usize>,
    /// Which axes of the weights are the kernel's, the input channels and the output channels.
    order: Dims,
    /// The same, as the engine takes them.
    dims: Dims,
    groups: usize,
    dtype: DType,
    constant: Option<Filter>,
}

impl Convolution {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(&[X, WEIGHTS, BIAS])
            .outputs(const { &[Operand::new("z", DTypes::FLOATS)] })
            .arguments(self.sliding.arguments)
            .listed(Listing { ints: 4 * self.sliding.axes as i32 + 1, ..Listing::PLAIN })
    }

    fn weights_order(&self, request: &Request) -> Result<Dims> {
        let (axes, formats) =
            (self.sliding.axes, ["[kernel.., in, out]", "[out, in, kernel..]", "[out, kernel.., in]"]);
        Ok(match self.sliding.choice(request, &WEIGHTS_FORMAT, &formats)? {
            0 => (0..axes + 2).collect(),
            1 => (2..axes + 2).chain([1, 0]).collect(),
            _ => (1..axes + 2).chain([0]).collect(),
        })
    }

    fn layer(&self, request: &Request, weights: usize, dtype: DType) -> Result<Layer> {
        let (ty, order) = (request.input(weights), self.weights_order(request)?);
        self.sliding.check_rank(format_args!("input {weights} (weights)"), ty)?;
        let dims = order.iter().map(|&axis| ty.dims()[axis]).collect();
        Ok(Layer { weights, bias: None, order, dims, groups: 1, dtype, constant: None })
    }
}

impl Layer {
    fn out_channels(&self) -> usize {
        self.dims[self.dims.len() - 1]
    }

    fn check_inputs(&self, weights: &ArrayType, channels: usize) -> Result {
        let (taken, groups) = (self.dims[self.dims.len() - 2], self.groups);
        ensure!(
            taken.checked_mul(groups) == Some(channels),
            "input {} (weights) has shape {:?}, for {groups} group(s) of {taken} input channels; it must take {channels}",
            self.weights,
            weights.dims(),
        );
        let outputs = self.out_channels();
        ensure!(
            outputs.is_multiple_of(groups),
            "there are {outputs} output channels; the {groups} groups must share them"
        );
        Ok(())
    }

    /// Makes each input channel a group.
    fn separate_channels(&mut self) {
        let [.., channels, multiplier] = &mut self.dims[..] else { unreachable!("the rank was checked") };
        (self.groups, *multiplier, *channels) = ((*channels).max(1), *channels * *multiplier, (*channels).min(1));
    }

    fn filter(&self, weights: &View, bias: Option<&View>) -> Result<Filter> {
        read_as(&weights.permute(&self.order), &self.dims, |weights| {
            Filter::new(self.dtype, weights, bias, self.groups)
        })
    }

    fn prepare(&mut self, request: &Request) -> Result {
        let bias = self.bias.map(|bias| request.constant(bias));
        if let (Some(weights), None | Some(Some(_))) = (request.constant(self.weights), bias) {
            self.constant = Some(self.filter(weights, bias.flatten())?);
        }
        Ok(())
    }

    fn run(&self, call: &Call, apply: impl FnOnce(&Filter) -> Result) -> Result {
        match &self.constant {
            Some(filter) => apply(filter),
            None => apply(&self.filter(&call.inputs[self.weights], self.bias.map(|bias| &call.inputs[bias]))?),
        }
    }
}

impl Operator for Convolution {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, weights, axes, count) = (request.input(0), request.input(1), self.sliding.axes, request.input_count());
        let has_pointwise = self.kind == Kind::Separable && (count > 3 || count == 3 && request.input(2).rank() == 4);
        let bias = Some(2 + usize::from(has_pointwise)).filter(|&bias| bias < count);
        let dtype = (0..count.min(3 + usize::from(has_pointwise)))
            .fold(DType::F32, |dtype, input| dtype.promote(request.input(input).dtype));

        let mut first = self.layer(request, 1, dtype)?;
        let geometry =
            self.sliding.geometry(request, self.sliding.padding(request)?, Some(&first.dims[..axes]), None)?;
        first.groups = self.sliding.own(&GROUPS).map_or(Ok(1), |groups| bounded(request, groups, 1))?;
        first.check_inputs(weights, geometry.channels(x))?;
        if self.kind != Kind::Dense {
            first.separate_channels();
        }
        let mut pointwise = has_pointwise.then(|| self.layer(request, 2, dtype)).transpose()?;
        if let Some(layer) = &pointwise {
            let ty = request.input(2);
            ensure!(layer.dims[..2] == [1, 1], "pointwise_weights has shape {:?}; its kernel must be 1x1", ty.dims());
            layer.check_inputs(ty, first.out_channels())?;
        }

        let last = pointwise.as_mut().unwrap_or(&mut first);
        let channels = last.out_channels();
        if let Some(ty) = bias.map(|bias| request.input(bias)) {
            ensure!(
                ty.rank() <= 2 && ty.len() == channels,
                "bias has shape {:?}; it must be a vector of {channels}, one for each output channel",
                ty.dims()
            );
        }
        last.bias = bias;
        outputs.push(Output::new(weights.dtype, geometry.output_dims(channels), x.order()));
        [Some(&mut first), pointwise.as_mut()].into_iter().flatten().try_for_each(|layer| layer.prepare(request))?;
        Ok(Plan { geometry, first, pointwise })
    }

    fn run(&self, Plan { geometry, first, pointwise }: &Plan, call: &Call) -> Result {
        let (x, z) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        first.run(call, |filter| {
            let Some(pointwise) = pointwise else { return convolve(filter, &geometry.window, &x, &z) };
            // A few images at a time, so that what passes between the two layers stays small.
            let mut dims: Dims = geometry.points.iter().copied().chain([first.out_channels()]).collect();
            let (batch, image_len) = (dims[0], dims[1..].iter().fold(1usize, |len, &axis| len.saturating_mul(axis)));
            dims[0] = ((1 << 18) / image_len.max(1)).clamp(1, batch);
            let mut between = Array::zeros(first.dtype, &dims, Order::C)?;
            pointwise.run(call, |mixing| {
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
