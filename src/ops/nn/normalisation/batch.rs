//! Batch normalisation. Each op makes at most one pass to add up, and one to write.

use super::scores::neutral_parameters;
use super::{EPSILON, epsilon};
use crate::array::{Array, Axes, DType, Dims, Order, Scalar, ScratchArray, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::checks::{check_gradient, check_rank};
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::statistics::{COVARIATION, VARIANCE};
use crate::ops::results::real_like;
use crate::ops::views::expanded;
use std::ops::Range;

const HAS_GAIN: Argument = Argument::flag("has_gain", &[Source::Int(0)]);
const HAS_BIAS: Argument = Argument::flag("has_bias", &[Source::Int(1)]);
const AXES: Argument = Argument::ints("axes", &[Source::Int(2)]);
const ARGUMENTS: &[Argument] = &[EPSILON, HAS_GAIN, HAS_BIAS, AXES];
const LISTING: Listing = Listing { floats: 1, ..Listing::ints(2) };

const CHANNELS_FIRST: Argument = Argument::flag("channels_first", &[Source::Int(0)]);
const IS_TRAINING: Argument = Argument::flag("is_training", &[Source::Int(1)]);
const FUSED_EPSILON: Argument = EPSILON.or(1e-3);
/// TensorFlow's, after cuDNN.
const LEAST_FUSED_EPSILON: f64 = 1.001e-5;

pub const OPS: &[Op] = &[
    Op::new(
        "batchnorm",
        "(x - mean) / sqrt(variance + epsilon), times the gain if has_gain, plus the bias if has_bias. Those four lie \
         along the axes, by default the last. Without a gain, the bias takes its place.",
        &BatchNorm,
    )
    .inputs(&[floats("x"), floats("mean"), floats("variance"), floats("gain").optional(), floats("bias").optional()])
    .outputs(&[floats("z")])
    .arguments(ARGUMENTS)
    .overlap_safe()
    .listed(LISTING),
    Op::new(
        "batchnorm_bp",
        "The gradients of batchnorm in training, where the mean and variance are those of x. So dx includes what \
         passes through them, and their own gradients are 0. dz is the last input.",
        &Gradient,
    )
    .inputs(&[
        values("x"),
        values("mean"),
        values("variance"),
        floats("gain_or_dz"),
        values("bias_or_dz").optional(),
        values("dz").optional(),
    ])
    .outputs(&[
        floats("dx"),
        floats("dmean"),
        floats("dvariance"),
        floats("dgain").optional(),
        floats("dbias").optional(),
    ])
    .arguments(ARGUMENTS)
    .listed(LISTING),
    Op::new(
        "fused_batch_norm",
        "TensorFlow's batchnorm of images. In training it uses the batch's own statistics, and gives the mean and the \
         corrected variance. Otherwise it uses the last two inputs, and gives zeros. epsilon is at least 1.001e-5.",
        &Fused,
    )
    .inputs(&[values("x"), values("gain"), values("bias"), values("mean").optional(), values("variance").optional()])
    .outputs(&[floats("z"), floats("batch_mean"), floats("batch_variance")])
    .arguments(&[CHANNELS_FIRST, IS_TRAINING, FUSED_EPSILON])
    .listed(Listing::ints(2)),
];

formulas! {
    SCALE: doubles = |variance, gain; epsilon| gain / (variance + epsilon).sqrt();
    RESCALE: reals = |x, mean, scale, bias| (x - mean).mul_add(scale, bias);
    STATISTICS: doubles -> 3 = |squares, count, pivot, offset|
        [pivot + offset, squares / count, squares / (count - 1.0).at_least(1.0)];

    /// Those of [`SLOPE`], from [`COVARIATION`].
    FACTORS: doubles -> 3 = |dz, deviations, products, variance, gain; epsilon, count| {
        let of_dz = gain / (variance + epsilon).sqrt();
        let of_x = -of_dz * products / (count * (variance + epsilon));
        [of_dz, of_x, -(of_dz * dz + of_x * deviations) / count]
    };
    SLOPE: reals = |x, dz, mean, of_dz, of_x, constant| dz.mul_add(of_dz, (x - mean).mul_add(of_x, constant));
}

struct Plan {
    /// The axes that make the batch.
    batch: Axes,
    /// Of each parameter, with the rank of x.
    dims: Dims,
    epsilon: f64,
    /// Which inputs are the gain and the bias.
    affine: [Option<usize>; 2],
}

impl Plan {
    fn new(request: &Request, channels: Axes, epsilon: f64, affine: [Option<usize>; 2]) -> Self {
        let batch = channels.others(request.input(0).rank());
        Self { batch, dims: batch.collapse(request.input(0).dims()), epsilon, affine }
    }

    /// For batchnorm's inputs and arguments. Also gives the number of those inputs, which `more` must follow.
    fn of_arguments(request: &Request, more: usize) -> Result<(Self, usize)> {
        let (has_gain, has_bias) = (request.flag(&HAS_GAIN)?, request.flag(&HAS_BIAS)?);
        let bias = 3 + usize::from(has_gain);
        let (count, mut axes) = (bias + usize::from(has_bias), request.axis_list(&AXES)?);
        if axes.is_empty() {
            axes.push(-1);
        }
        let (channels, affine) =
            (Axes::parse(axes, request.input(0).rank())?, [has_gain.then_some(3), has_bias.then_some(bias)]);
        let plan = Self::new(request, channels, epsilon(request, &EPSILON)?, affine);
        plan.check(request, 1..count, count + more)?;
        Ok((plan, count))
    }

    fn check(&self, request: &Request, parameters: Range<usize>, needed: usize) -> Result {
        let given = request.input_count();
        ensure!(given >= needed, "{given} inputs were given; with these arguments it needs {needed}");
        parameters.into_iter().try_for_each(|input| {
            let ty = request.input(input);
            ensure!(
                ty.has_long_axes_of(&self.dims),
                "input {input} has shape {:?}; it must be {:?}, axes of length 1 aside",
                ty.dims(),
                self.dims
            );
            Ok(())
        })
    }

    fn along_channels<'a, Access>(&self, parameter: &View<'a, Access>) -> View<'a, Access> {
        parameter.with_unit_axes(&self.dims)
    }

    fn gain_and_bias<'a>(&self, call: &Call<'a>) -> [View<'a>; 2] {
        let neutral = neutral_parameters();
        [0, 1].map(|which| match self.affine[which] {
            Some(input) => self.along_channels(&call.inputs[input]),
            None => neutral[which].clone(),
        })
    }

    fn room(&self, dtype: DType) -> Result<Array> {
        Array::recycled(dtype, &self.dims, Order::C)
    }

    fn normalise(&self, call: &Call, mean: &View, variance: &View) -> Result {
        let (x, z, [gain, bias]) = (&call.inputs[0], &call.outputs[0], self.gain_and_bias(call));
        let [mean, variance] = [mean, variance].map(|statistic| self.along_channels(statistic));
        let mut scale = ScratchArray::new(working_dtype(&[x, z.as_input(), &variance, &gain]), &self.dims)?;
        apply(SCALE, &[self.epsilon], &[&variance, &gain], &[&scale.view_mut()])?;
        apply(RESCALE, &[], &[x, &mean, &scale.view(), &bias], &[z])
    }
}

fn zero(outputs: &[ViewMut]) -> Result {
    outputs.iter().try_for_each(|output| engine::fill(Scalar::Signed(0), output))
}

struct BatchNorm;

impl Operator for BatchNorm {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        outputs.push(real_like(request.input(0)));
        Ok(Plan::of_arguments(request, 0)?.0)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        plan.normalise(call, &call.inputs[1], &call.inputs[2])
    }
}

struct Gradient;

impl Operator for Gradient {
    /// With which input is dz.
    type Plan = (Plan, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let ((plan, count), x, dz) =
            (Plan::of_arguments(request, 1)?, request.input(0), request.input_count().min(6) - 1);
        check_gradient(request, dz, x.dims())?;
        outputs.extend((0..count).map(|input| Output::like(request.input(input), x.dtype.or_float())));
        Ok((plan, dz))
    }

    fn run(&self, (plan, dz): &Self::Plan, call: &Call) -> Result {
        let (x, dx) = (&call.inputs[0], &call.outputs[0]);
        if x.is_empty() {
            return zero(call.outputs);
        }
        let (dz, [gain, _]) = (&expanded(&call.inputs[*dz], x.dims())?, plan.gain_and_bias(call));
        let [mean, variance] = [1, 2].map(|input| plan.along_channels(&call.inputs[input]));
        let dtype = working_dtype(&[x, dz, &mean, &variance, &gain, dx.as_input()]);
        let sums: [_; 3] = COVARIATION.to_arrays(&[x, dz, &mean.broadcast(x.dims())?], plan.batch, &[], dtype)?;
        let [total, deviations, products] = &sums.each_ref().map(Array::view);

        let mut factors = [plan.room(dtype)?, plan.room(dtype)?, plan.room(dtype)?];
        let (factors, constants) =
            (factors.each_mut().map(Array::view_mut), [plan.epsilon, plan.batch.len_in(x.dims()) as f64]);
        apply(FACTORS, &constants, &[total, deviations, products, &variance, &gain], &factors.each_ref())?;
        let [of_dz, of_x, constant] = factors.each_ref().map(|factor| factor.as_input());
        apply(SLOPE, &[], &[x, dz, &mean, of_dz, of_x, constant], &[dx])?;

        let [dgain, dbias] = plan.affine.map(|output| output.map(|output| plan.along_channels(&call.outputs[output])));
        dgain.map_or(Ok(()), |dgain| apply(SCALE, &[plan.epsilon], &[&variance, products], &[&dgain]))?;
        dbias.map_or(Ok(()), |dbias| engine::copy(total, &dbias))?;
        zero(&call.outputs[1..3])
    }
}

struct Fused;

impl Operator for Fused {
    /// With whether it is training.
    type Plan = (Plan, bool);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, is_training) = (request.input(0), request.flag(&IS_TRAINING)?);
        check_rank("x", x.dims(), 4)?;
        let channels = Axes::one(if request.flag(&CHANNELS_FIRST)? { 1 } else { 3 });
        let epsilon = epsilon(request, &FUSED_EPSILON)?.max(LEAST_FUSED_EPSILON);
        let (plan, count) =
            (Plan::new(request, channels, epsilon, [Some(1), Some(2)]), if is_training { 3 } else { 5 });
        plan.check(request, 1..count, count)?;
        outputs.extend([0, 1, 1].map(|input| real_like(request.input(input))));
        Ok((plan, is_training))
    }

    fn run(&self, (plan, is_training): &Self::Plan, call: &Call) -> Result {
        let x = &call.inputs[0];
        if !is_training {
            plan.normalise(call, &call.inputs[3], &call.inputs[4])?;
        }
        if !is_training || x.is_empty() {
            return zero(&call.outputs[1..]);
        }
        let dtype = working_dtype(&[x, &call.inputs[1], call.outputs[0].as_input()]);
        let [mean, variance, corrected] = VARIANCE.then(STATISTICS).to_arrays(&[x], plan.batch, &[], dtype)?;
        plan.normalise(call, &mean.view(), &variance.view())?;
        engine::copy(&mean.view(), &plan.along_channels(&call.outputs[1]))?;
        engine::copy(&corrected.view(), &plan.along_channels(&call.outputs[2]))
    }
}
