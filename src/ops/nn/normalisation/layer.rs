//! Layer normalisation.

use super::scores::Scores;
use crate::array::Dims;
use crate::error::Result;
use crate::ops::arguments::axes_of;
use crate::ops::checks::{check_alike, check_broadcast, check_gradient};
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::results::real_like;
use crate::ops::views::expanded;

const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const CHANNELS_FIRST: Argument = Argument::flag("channels_first", &[Source::Bool(0)]).or(1.0);
const EPSILON: Argument = super::EPSILON.or(0.0);
const ARGUMENTS: &[Argument] = &[AXES, CHANNELS_FIRST, EPSILON];

pub const OPS: &[Op] = &[
    Op::new(
        "layer_norm",
        "standardize with epsilon added to the variance, times the gain, plus the bias. If those are vectors they lie \
         along axis 1, or without channels_first along the last. With another rank they broadcast to x.",
        &LayerNorm,
    )
    .inputs(&[floats("x"), floats("gain"), floats("bias").optional()])
    .outputs(&[floats("z")])
    .arguments(ARGUMENTS)
    .overlap_safe()
    .listed(Listing::ints(-1)),
    Op::new("layer_norm_bp", "The gradients of layer_norm. dz is the last input.", &Gradient)
        .inputs(&[floats("x"), floats("gain"), floats("bias_or_dz"), floats("dz").optional()])
        .outputs(&[floats("dx"), floats("dgain"), floats("dbias").optional()])
        .arguments(ARGUMENTS)
        .overlap_safe()
        .listed(Listing { outputs: Some(-1), ..Listing::ints(-1) }),
];

fn scores(request: &Request, has_bias: bool) -> Result<Scores> {
    let (x, gain) = (request.input(0), request.input(1));
    let mut parameter_dims = Dims::from_elem(1, x.rank());
    if let (&[len], 2..) = (gain.dims(), x.rank()) {
        let axis = if request.flag(&CHANNELS_FIRST)? { 1 } else { x.rank() - 1 };
        ensure!(len == x.dims()[axis], "gain has length {len}; it must be {}, as axis {axis} of x has", x.dims()[axis]);
        parameter_dims[axis] = len;
    } else {
        check_broadcast("gain", gain.dims(), x.dims())?;
        parameter_dims[x.rank() - gain.rank()..].copy_from_slice(gain.dims());
    }
    if has_bias {
        check_alike(("bias", request.input(2)), ("gain", gain))?;
    }
    Ok(Scores { axes: axes_of(request, &AXES)?, epsilon: super::epsilon(request, &EPSILON)?, parameter_dims })
}

struct LayerNorm;

impl Operator for LayerNorm {
    type Plan = Scores;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Scores> {
        outputs.push(real_like(request.input(0)));
        scores(request, request.input_count() > 2)
    }

    fn run(&self, scores: &Scores, call: &Call) -> Result {
        scores.forward(&call.inputs[0], &call.inputs[1..call.inputs.len().min(3)], &call.outputs[0])
    }
}

struct Gradient;

impl Operator for Gradient {
    type Plan = Scores;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Scores> {
        let dz = request.input_count().min(4) - 1;
        check_gradient(request, dz, request.input(0).dims())?;
        outputs.extend((0..dz).map(|input| real_like(request.input(input))));
        scores(request, dz > 2)
    }

    fn run(&self, scores: &Scores, call: &Call) -> Result {
        let (x, dz) = (&call.inputs[0], call.outputs.len());
        scores.backward(x, &call.inputs[1..dz], &expanded(&call.inputs[dz], x.dims())?, call.outputs)
    }
}
