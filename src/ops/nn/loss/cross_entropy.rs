//! Cross-entropies, taken from logits so that large ones stay finite.

use super::weighting::{REDUCTION, Weighting};
use crate::array::{Array, Axes, DTypes, Dims, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{select, softmax};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::operands::{aligned, apply, check_alike, floats, real_like, values, working_dtype};
use crate::ops::reduce::totals::SUM;

const SMOOTHING: Argument = Argument::float("label_smoothing", &[Source::Float(0)]).or(0.0);
const INPUTS: &[Operand] = &[floats("logits"), floats("weights"), Operand::new("labels", DTypes::NUMBERS)];
const LISTING: Listing = Listing { floats: 1, ints: 1, ..Listing::PLAIN };

pub const OPS: &[Op] = &[
    Op::new(
        "softmax_cross_entropy_loss",
        "The weighted cross-entropy of the labels and the softmax of the logits along the last axis. Smoothing moves \
         the labels towards 1 over the length of axis 1. Reductions 0 to 3 are none, the sum, the sum over that of \
         the weights, and the sum over the number of weights that are not 0.",
        &SoftmaxLoss,
    )
    .inputs(INPUTS)
    .outputs(&[floats("loss")])
    .arguments(&[REDUCTION, SMOOTHING])
    .overlap_safe()
    .listed(LISTING),
    Op::new(
        "softmax_cross_entropy_loss_grad",
        "The gradients of softmax_cross_entropy_loss. Reduction 0 counts as the sum.",
        &SoftmaxLossGradient,
    )
    .inputs(INPUTS)
    .outputs(&[floats("dlogits"), floats("dweights"), floats("dlabels")])
    .arguments(&[REDUCTION, SMOOTHING])
    .overlap_safe()
    .listed(LISTING),
    Op::new(
        "weighted_cross_entropy_with_logits",
        "The cross-entropy of each target and the sigmoid of its logit, with the positive part weighted. There is one \
         weight, or one for each position along the last axis.",
        &SigmoidLoss,
    )
    .inputs(&[values("targets"), values("logits"), values("weights")])
    .outputs(&[floats("losses")])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
];

formulas! {
    WEIGHTED_BINARY: reals, Polynomial = |target, logit, weight| {
        let shared = (-logit.abs()).exp_nonpositive().ln_1p();
        (1.0 - target) * (shared + logit.at_least(0.0)) + weight * target * (shared - logit.at_most(0.0))
    };
    /// A class with no label costs nothing, even if it is impossible.
    SURPRISE: reals = |log_chance, label; kept, spread| {
        let label = label.mul_add(kept, spread);
        select((label == 0.0) & !log_chance.is_nan(), 0.0, -label * log_chance)
    };
    SMOOTHED: reals = |label; kept, spread| label.mul_add(kept, spread);
    SLOPES: reals, Polynomial -> 2 = |log_chance, label, all_labels, factor; kept, spread|
        [(log_chance.exp_nonpositive() * all_labels - label.mul_add(kept, spread)) * factor, -log_chance * kept * factor];
}

struct Plan {
    weighting: Weighting,
    /// A label becomes `label * kept + spread`.
    smoothing: [f64; 2],
}

impl Plan {
    fn new(request: &Request) -> Result<Self> {
        let (logits, smoothing) = (request.input(0), request.float(&SMOOTHING)?);
        check_alike(("labels", request.input(2)), ("logits", logits))?;
        let Some((&last, examples)) = logits.dims().split_last() else {
            bail!("the logits have shape []; they must have rank 1 or more")
        };
        let classes = logits.dims().get(1).copied().unwrap_or(last).max(1);
        let weighting = Weighting::plan(request, request.input(1), examples)?;
        Ok(Self { weighting, smoothing: [1.0 - smoothing, smoothing / classes as f64] })
    }

    /// The logarithm of each class's chance, and the loss of each example.
    fn losses(&self, logits: &View, labels: &View) -> Result<(Array, Array)> {
        let (dtype, last) = (working_dtype(&[logits]).promote(labels.dtype.or_float()), logits.rank() - 1);
        let mut log_chances = Array::zeros(dtype, logits.dims(), logits.order())?;
        engine::map_lines(&softmax::log_kernel(dtype), &[logits], last, &log_chances.view_mut())?;
        let (inputs, smoothing) = ([&log_chances.view(), labels], self.smoothing.map(Into::into));
        let losses = SUM.of(SURPRISE).to_array_with(&inputs, Axes::one(last), &smoothing, dtype)?;
        Ok((log_chances, losses))
    }
}

struct SoftmaxLoss;

impl Operator for SoftmaxLoss {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (plan, logits) = (Plan::new(request)?, request.input(0));
        // libnd4j gives a vector of losses as a column.
        let dims = match *logits.dims() {
            [examples, _] => Dims::from_slice(&[examples, 1]),
            ref dims => Dims::from_slice(&dims[..dims.len() - 1]),
        };
        outputs.push(plan.weighting.output(Output::new(logits.dtype, dims, logits.order())));
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (_, losses) = plan.losses(&call.inputs[0], &call.inputs[2])?;
        plan.weighting.reduce(&losses.view(), &call.inputs[1], &call.outputs[0])
    }
}

struct SoftmaxLossGradient;

impl Operator for SoftmaxLossGradient {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        outputs.extend([0, 1, 2].map(|input| Output::like(request.input(input), request.input(0).dtype)));
        Plan::new(request)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let [logits, weights, labels] = [0, 1, 2].map(|input| &call.inputs[input]);
        let [dlogits, dweights, dlabels] = [0, 1, 2].map(|output| &call.outputs[output]);
        let ((log_chances, losses), classes) = (plan.losses(logits, labels)?, Axes::one(logits.rank() - 1));
        let (log_chances, smoothing) = (log_chances.view(), plan.smoothing.map(Into::into));
        let all_labels = SUM.of(SMOOTHED).to_array_with(&[labels], classes, &smoothing, log_chances.dtype)?;
        plan.weighting.backward(&losses.view(), weights, dweights, |factors| {
            let factors = factors.with_unit_axes(&factors.dims().iter().copied().chain([1]).collect::<Dims>());
            apply(SLOPES, &plan.smoothing, &[&log_chances, labels, &all_labels.view(), &factors], &[dlogits, dlabels])
        })
    }
}

struct SigmoidLoss;

impl Operator for SigmoidLoss {
    type Plan = [usize; 1];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[usize; 1]> {
        let (targets, weights) = (request.input(0), request.input(2));
        check_alike(("logits", request.input(1)), ("targets", targets))?;
        let classes = [targets.dims().last().copied().unwrap_or(1)];
        ensure!(
            weights.len() == 1 || weights.has_long_axes_of(&classes),
            "the weights have shape {:?}; it must be {classes:?}, or they must have one element",
            weights.dims()
        );
        outputs.push(real_like(targets));
        Ok(classes)
    }

    fn run(&self, classes: &[usize; 1], call: &Call) -> Result {
        let (targets, logits) = (&call.inputs[0], &call.inputs[1]);
        let weights = aligned(&call.inputs[2], &classes[..targets.rank().min(1)]);
        apply(WEIGHTED_BINARY, &[], &[targets, logits, &weights], &[&call.outputs[0]])
    }
}
