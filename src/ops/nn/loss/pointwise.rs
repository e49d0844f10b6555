//! Losses of each prediction and its label alone.

use super::weighting::{Gradients, Loss, Losses, weighted_losses};
use crate::array::{Dims, Float, View};
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::{Lane, select};
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::aligned;
use crate::simd::Isa;
use std::f64::consts::TAU;

const DELTA: Argument = Argument::float("delta", &[Source::Float(0)]).or(1.0);
const EPSILON: Argument = Argument::float("epsilon", &[Source::Float(0)]).or(1e-7);
const FULL: Argument = Argument::flag("full", &[Source::Int(1)]);
pub(super) const SMOOTHING: Argument = Argument::float("label_smoothing", &[Source::Float(0)]).or(0.0);
pub(super) const WITH_FLOAT: Listing = Listing { floats: 1, ..Listing::ints(1) };

pub const OPS: &[Op] = weighted_losses! {
    "absolute_difference_loss"("predictions") = Pointwise(ABSOLUTE, ABSOLUTE_SLOPES, None), Listing::ints(1),
        "The distance of each prediction from its label.";
    "mean_sqerr_loss"("predictions") = Pointwise(SQUARED, SQUARED_SLOPES, None), Listing::ints(1),
        "The square of each error.";
    "huber_loss"("predictions", DELTA) = Pointwise(HUBER, HUBER_SLOPES, Some(DELTA)), WITH_FLOAT,
        "Half the square of each error up to delta, and a straight line beyond.";
    "hinge_loss"("logits") = Pointwise(HINGE, HINGE_SLOPES, None), Listing::ints(1),
        "How far each logit is from being at least 1 for the label 1, or at most -1 for the label 0.";
    "log_loss"("predictions", EPSILON) = Pointwise(LOG, LOG_SLOPES, Some(EPSILON)), WITH_FLOAT,
        "The cross-entropy of each label and its predicted chance. Epsilon is added inside both logarithms.";
    "log_poisson_loss"("log_predictions", FULL) = Pointwise(POISSON, POISSON_SLOPES, Some(FULL)),
        Listing { in_place: true, ..Listing::ints(1) },
        "Minus the log-likelihood of each count under a Poisson distribution, from the logarithm of its mean. Only \
         the full loss has the logarithm of the count's factorial, by Stirling's formula.";
    "sigm_cross_entropy_loss"("logits", SMOOTHING) = Pointwise(SIGMOID, SIGMOID_SLOPES, Some(SMOOTHING)), WITH_FLOAT,
        "The cross-entropy of each label and the sigmoid of its logit. Smoothing moves the labels towards a half.";
};

pub const PLAIN_OPS: &[Op] = &[Op::new(
    "weighted_cross_entropy_with_logits",
    "The cross-entropy of each target and the sigmoid of its logit, with the positive part weighted. There is one \
     weight, or one for each position along the last axis.",
    &SigmoidLoss,
)
.inputs(&[values("targets"), values("logits"), values("weights")])
.outputs(&[floats("losses")])
.overlap_safe()
.listed(Listing::IN_PLACE)];

formulas! {
    ABSOLUTE: reals = |x, label, weight| (x - label).abs() * weight;
    ABSOLUTE_SLOPES: reals -> 2 = |x, label, factor|
        opposed(select(x > label, 1.0, select(x < label, -1.0, x - label)) * factor);
    SQUARED: reals = |x, label, weight| (x - label).square() * weight;
    SQUARED_SLOPES: reals -> 2 = |x, label, factor| opposed(2.0 * (x - label) * factor);
    HUBER: reals = |x, label, weight; delta| {
        let error = (x - label).abs();
        let curved = error.min(delta);
        curved * (error - 0.5 * curved) * weight
    };
    HUBER_SLOPES: reals -> 2 = |x, label, factor; delta| opposed((x - label).abs().min(delta).times_sign_of(x - label) * factor);
    HINGE: reals = |x, label, weight| (1.0 - (2.0 * label - 1.0) * x).at_least(0.0) * weight;
    HINGE_SLOPES: reals -> 2 = |x, label, factor| {
        let sign = 2.0 * label - 1.0;
        let factor = select(sign * x < 1.0, factor, (1.0 - sign * x).at_least(0.0));
        [-sign * factor, -2.0 * x * factor]
    };
    LOG: reals, Polynomial = |x, label, weight; epsilon|
        -(label * (x + epsilon).ln() + (1.0 - label) * (1.0 - x + epsilon).ln()) * weight;
    LOG_SLOPES: reals, Polynomial -> 2 = |x, label, factor; epsilon| {
        let (yes, no) = (x + epsilon, 1.0 - x + epsilon);
        [((1.0 - label) / no - label / yes) * factor, (no / yes).ln() * factor]
    };
    /// Stirling's formula has no value at 0, whose factorial is 1.
    POISSON: reals, Polynomial = |x, count, weight; full| {
        let log_factorial = (count + 0.5) * count.ln() - count + 0.5 * TAU.ln();
        (x.exp() - count * x + select((full == 0.0) | (count == 0.0), 0.0, log_factorial)) * weight
    };
    POISSON_SLOPES: reals, Polynomial -> 2 = |x, count, factor; full|
        [(x.exp() - count) * factor, (select((full == 0.0) | (count == 0.0), 0.0, count.ln() + 0.5 / count) - x) * factor];
    SIGMOID: reals, Polynomial = |x, label, weight; smoothing|
        binary_entropy(x, label.mul_add(1.0 - smoothing, 0.5 * smoothing), 1.0.into()) * weight;
    SIGMOID_SLOPES: reals, Polynomial -> 2 = |x, label, factor; smoothing|
        [(x.sigmoid() - label.mul_add(1.0 - smoothing, 0.5 * smoothing)) * factor, (smoothing - 1.0) * x * factor];
    WEIGHTED_BINARY: reals, Polynomial = |target, logit, weight| binary_entropy(logit, target, weight);
}

/// The slopes of a loss that depends on the error alone.
#[inline(always)]
fn opposed<F: Float, I: Isa>(slope: Lane<F, I>) -> [Lane<F, I>; 2] {
    [slope, -slope]
}

/// With the positive part weighted. No logit overflows it.
#[inline(always)]
fn binary_entropy<F: Float, I: Isa>(logit: Lane<F, I>, target: Lane<F, I>, weight: Lane<F, I>) -> Lane<F, I> {
    let shared = (-logit.abs()).exp_nonpositive().ln_1p();
    (1.0 - target) * (shared + logit.at_least(0.0)) + weight * target * (shared - logit.at_most(0.0))
}

/// The weighted loss, its two slopes times a factor, and the parameter of both.
struct Pointwise(Formula, Formula, Option<Argument>);

impl Loss for Pointwise {
    type Plan = f64;

    fn plan(&self, request: &Request, dims: &[usize]) -> Result<(f64, Dims)> {
        Ok((self.2.as_ref().map_or(Ok(0.0), |argument| request.float(argument))?, dims.into()))
    }

    fn evaluate(&self, &param: &f64, [x, labels]: [&View; 2], gradients: Option<Gradients>) -> Result<Losses> {
        if let Some(Gradients { factors, outputs }) = gradients {
            apply(self.1, &[param], &[x, labels, factors], &outputs)?;
        }
        Ok(Losses::Pointwise(self.0, param))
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
