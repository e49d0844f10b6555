//! The cross-entropy of labels and a softmax, taken from the logits so that large ones stay finite.

use super::pointwise::{SMOOTHING, WITH_FLOAT};
use super::weighting::{Gradients, Loss, Losses, weighted_losses};
use crate::array::{Array, ArrayType, Axes, DType, Dims, View, ViewMut, resolve_axis};
use crate::engine::{self, indices};
use crate::error::Result;
use crate::kernels::softmax::{dense_loss_kernel, sparse_loss_kernel};
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::working_dtype;
use crate::ops::operands::{floats, integers, values};
use crate::ops::results::real_like;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);
const DENSE: &[Operand] = &[values("logits"), values("labels")];
const SPARSE: &[Operand] = &[integers("labels"), floats("logits")];
const UNSMOOTHED: [f64; 2] = [1.0, 0.0];

pub const WEIGHTED_OPS: &[Op] = weighted_losses! {
    "softmax_cross_entropy_loss"("logits", SMOOTHING) = Smoothed, WITH_FLOAT,
        "The cross-entropy of the labels and the softmax of the logits along the last axis. Smoothing moves the \
         labels towards 1 over the length of axis 1.";
};

pub const OPS: &[Op] = &[
    Op::new(
        "softmax_cross_entropy_loss_with_logits",
        "The cross-entropy of the labels and the softmax of the logits along an axis.",
        &Dense { gradients: false },
    )
    .inputs(DENSE)
    .outputs(&[floats("losses")])
    .arguments(&[AXIS])
    .overlap_safe(),
    Op::new(
        "softmax_cross_entropy_loss_with_logits_grad",
        "The gradients of the sum of softmax_cross_entropy_loss_with_logits.",
        &Dense { gradients: true },
    )
    .inputs(DENSE)
    .outputs(&[floats("dlogits"), floats("dlabels")])
    .arguments(&[AXIS])
    .overlap_safe(),
    Op::new(
        "sparse_softmax_cross_entropy_loss_with_logits",
        "Minus the logarithm of the softmax of the logits along the last axis, at the class that each label names.",
        &Sparse { gradient: false },
    )
    .inputs(SPARSE)
    .outputs(&[floats("losses")])
    .overlap_safe(),
    Op::new(
        "sparse_softmax_cross_entropy_loss_with_logits_grad",
        "The gradient of the sum of sparse_softmax_cross_entropy_loss_with_logits.",
        &Sparse { gradient: true },
    )
    .inputs(SPARSE)
    .outputs(&[floats("dlogits")])
    .overlap_safe(),
];

/// The shape of the losses along the last axis.
fn examples(logits: &[usize]) -> Result<&[usize]> {
    let (_, examples) = logits.split_last().ok_or_else(|| error!("the logits have shape []; they need an axis"))?;
    Ok(examples)
}

/// Room for a loss for each line.
fn blank_losses(logits: &ArrayType, axis: usize, dtype: DType) -> Result<Array> {
    Array::recycled(dtype, &Axes::one(axis).collapse(logits.dims()), logits.order())
}

/// Labels are read in the logits' precision unless they are floats, so that integers cost no more than those.
fn dense_dtype([logits, labels]: [&View; 2]) -> DType {
    working_dtype(&[logits]).promote(labels.dtype.or_float())
}

/// The gradients are multiplied by the factors, which broadcast to the losses' shape, or else by 1.
fn score(
    operands: [&View; 2],
    (axis, smoothing): (usize, [f64; 2]),
    factors: Option<&View>,
    losses: &ViewMut,
    gradients: &[&ViewMut],
) -> Result {
    let kernel = dense_loss_kernel(dense_dtype(operands), !gradients.is_empty());
    let factors = factors.unwrap_or(&View::of_slice(&[1f32]).element(0)).broadcast(losses.dims())?;
    engine::score_lines((&kernel, smoothing), (&operands, &factors), axis, losses, gradients)
}

struct Smoothed;

impl Loss for Smoothed {
    /// A label becomes itself times the first, plus the second.
    type Plan = [f64; 2];

    fn plan(&self, request: &Request, dims: &[usize]) -> Result<([f64; 2], Dims)> {
        let (examples, smoothing) = (examples(dims)?, request.float(&SMOOTHING)?);
        let classes = dims[examples.len().min(1)].max(1);
        Ok(([1.0 - smoothing, smoothing / classes as f64], examples.into()))
    }

    /// libnd4j gives a vector of losses as a column.
    fn unreduced(&self, dims: &[usize]) -> Dims {
        if let &[examples] = dims { Dims::from_slice(&[examples, 1]) } else { dims.into() }
    }

    fn evaluate(&self, &smoothing: &[f64; 2], operands: [&View; 2], gradients: Option<Gradients>) -> Result<Losses> {
        let last = operands[0].rank() - 1;
        let mut losses = blank_losses(operands[0], last, dense_dtype(operands))?;
        let factors = gradients.map(|Gradients { factors, .. }| {
            factors.with_unit_axes(&factors.dims().iter().copied().chain([1]).collect::<Dims>())
        });
        let outputs = gradients.as_ref().map_or(&[][..], |gradients| &gradients.outputs);
        score(operands, (last, smoothing), factors.as_ref(), &losses.view_mut(), outputs)?;
        Ok(Losses::Stored(losses))
    }
}

struct Dense {
    gradients: bool,
}

impl Operator for Dense {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (logits, labels) = (request.input(0), request.input(1));
        check_alike(("labels", labels), ("logits", logits))?;
        let (axis, dtype) = (resolve_axis(request.int(&AXIS)?, logits.rank())?, logits.dtype.or_float());
        if self.gradients {
            outputs.extend([real_like(logits), Output::like(labels, dtype)]);
        } else {
            let dims = Axes::one(axis).others(logits.rank()).select(logits.dims());
            outputs.push(Output::new(dtype, dims, labels.order()));
        }
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        let (operands, z) = ([&call.inputs[0], &call.inputs[1]], &call.outputs[0]);
        if !self.gradients {
            let losses = z.with_unit_axes(&Axes::one(axis).collapse(operands[0].dims()));
            return score(operands, (axis, UNSMOOTHED), None, &losses, &[]);
        }
        let mut losses = blank_losses(operands[0], axis, dense_dtype(operands))?;
        score(operands, (axis, UNSMOOTHED), None, &losses.view_mut(), &[z, &call.outputs[1]])
    }
}

struct Sparse {
    gradient: bool,
}

impl Operator for Sparse {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (labels, logits) = (request.input(0), request.input(1));
        let (own, dims) = (labels.dims(), examples(logits.dims())?);
        ensure!(own == dims, "the labels have shape {own:?}; it must be {dims:?}, the logits' without the last axis");
        outputs.push(Output::like(if self.gradient { logits } else { labels }, logits.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (labels, logits, z) = (&call.inputs[0], &call.inputs[1], &call.outputs[0]);
        let (axis, classes) = (labels.rank(), logits.dims()[labels.rank()]);
        let outside = engine::read_as(labels, &[labels.len()], |all| indices::first_outside(all, 0..classes as i64))?;
        if let Some(label) = outside {
            bail!("a label is {label}; it must be at least 0 and less than {classes}, the number of classes");
        }
        // The kernel counts the classes in its own dtype.
        let dtype = if classes >> f32::MANTISSA_DIGITS == 0 { working_dtype(&[logits]) } else { DType::F64 };
        let (kernel, dims) = (sparse_loss_kernel(dtype, self.gradient), Axes::one(axis).collapse(logits.dims()));
        let score = |losses: &ViewMut, gradients: &[&ViewMut]| {
            engine::score_lines(
                (&kernel, UNSMOOTHED),
                (&[logits], &labels.with_unit_axes(&dims)),
                axis,
                losses,
                gradients,
            )
        };
        if self.gradient {
            score(&blank_losses(logits, axis, dtype)?.view_mut(), &[z])
        } else {
            score(&z.with_unit_axes(&dims), &[])
        }
    }
}
