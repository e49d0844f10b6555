//! The CTC loss and its gradient, by summing over alignments forwards and backwards.

use super::{BLANK, Frames, NEVER, log_sum};
use crate::array::{Scalar, View, ViewMut, try_vec};
use crate::engine::{self, pool};
use crate::error::Result;
use crate::ops::checks::{check_shapes, dims_of};
use crate::ops::custom::{Call, Cost, Listing, Op, Operand, Operator, Outputs, Request};
use crate::ops::elementwise::exponential::EXP;
use crate::ops::mapping::apply;
use crate::ops::nn::sequence::lengths;
use crate::ops::operands::{floats, integers};
use crate::ops::results::{real_like, result_like};

const INPUTS: &[Operand] =
    &[integers("labels"), floats("logits"), integers("label_lengths"), integers("logit_lengths")];

pub const OPS: &[Op] = &[
    Op::new(
        "ctc_loss",
        "Minus the log-probability of each row of labels, under the softmax of logits that are [batch, time, classes]. \
         It is infinite if the labels do not fit in the frames. A negative blank is the last class.",
        &Loss { gradient: false },
    )
    .cost(Cost::Quadratic)
    .inputs(INPUTS)
    .outputs(&[floats("losses")])
    .arguments(&[BLANK])
    .listed(Listing::ints(1)),
    Op::new(
        "ctc_loss_grad",
        "The gradient of each ctc_loss against its logits; 0 where the loss is infinite.",
        &Loss { gradient: true },
    )
    .cost(Cost::Quadratic)
    .inputs(INPUTS)
    .outputs(&[floats("dlogits")])
    .arguments(&[BLANK])
    .listed(Listing::ints(1)),
];

/// The states that an alignment passes through, as their classes: the labels, with a blank around each.
struct States(Vec<usize>);

impl States {
    fn new(labels: &[i64], blank: usize) -> Result<Self> {
        let mut classes = try_vec(2 * labels.len() + 1)?;
        classes.extend(labels.iter().flat_map(|&label| [blank, label as usize]).chain([blank]));
        Ok(Self(classes))
    }

    /// The log-probability of being in each state before any frame. The first frame may stay there, or move on.
    fn start(&self) -> Result<Vec<f64>> {
        let mut logs = engine::filled(NEVER, self.0.len())?;
        logs[0] = 0.0;
        Ok(logs)
    }

    /// Moves each alignment on by at most one state, or past a blank between labels that differ.
    fn spread(&self, logs: &mut [f64]) {
        for state in (1..logs.len()).rev() {
            logs[state] = if state > 1 && self.0[state] != self.0[state - 2] {
                log_sum([logs[state], logs[state - 1], logs[state - 2]])
            } else {
                log_sum([logs[state], logs[state - 1]])
            };
        }
    }

    fn observe(&self, logs: &mut [f64], frame: &[f64]) {
        logs.iter_mut().zip(&self.0).for_each(|(log, &class)| *log += frame[class]);
    }

    /// The log-probability of the labels. `visit` sees that of each state after each frame.
    fn forwards(&self, frames: &[f64], classes: usize, mut visit: impl FnMut(&[f64])) -> Result<f64> {
        let mut logs = self.start()?;
        for frame in frames.chunks(classes) {
            self.spread(&mut logs);
            self.observe(&mut logs, frame);
            visit(&logs);
        }
        self.spread(&mut logs);
        Ok(logs[logs.len() - 1])
    }

    /// Each class's probability in each frame, less its share of the alignments there.
    fn gradient(mut self, frames: &[f64], classes: usize) -> Result<Vec<f64>> {
        let mut reached = try_vec((frames.len() / classes).saturating_mul(self.0.len()))?;
        let total = self.forwards(frames, classes, |logs| reached.extend_from_slice(logs))?;
        let mut slopes = engine::filled(0.0, frames.len())?;
        if total == NEVER {
            return Ok(slopes);
        }
        apply(EXP, &[], &[&View::of_slice(frames)], &[&ViewMut::of_mut_slice(&mut slopes)])?;

        // The ways to finish are the ways to begin the labels in reverse.
        self.0.reverse();
        let mut remaining = self.start()?;
        let steps = frames.chunks(classes).zip(slopes.chunks_mut(classes)).zip(reached.chunks(self.0.len()));
        for ((frame, slopes), reached) in steps.rev() {
            self.spread(&mut remaining);
            // Each frame's shares are made to sum to 1, which large logits would otherwise round away.
            let through = || reached.iter().rev().zip(&remaining).map(|(before, after)| before + after);
            let largest = through().fold(NEVER, f64::max);
            let whole: f64 = through().map(|log| libm::exp(log - largest)).sum();
            for (log, &class) in through().zip(&self.0) {
                slopes[class] -= libm::exp(log - largest) / whole;
            }
            self.observe(&mut remaining, frame);
        }
        Ok(slopes)
    }
}

struct Loss {
    gradient: bool,
}

impl Operator for Loss {
    type Plan = Frames;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Frames> {
        let (frames, logits) = (Frames::of(request, 1)?, request.input(1));
        let ([_, longest], batch) = (dims_of("labels", request.input(0))?, frames.batch);
        check_shapes(request, 0, &[("labels", &[batch, longest])])?;
        check_shapes(request, 2, &[("label_lengths", &[batch]), ("logit_lengths", &[batch])])?;
        outputs.push(if self.gradient { real_like(logits) } else { result_like(logits, &[batch])? });
        Ok(frames)
    }

    fn run(&self, frames: &Frames, call: &Call) -> Result {
        let (&Frames { classes, blank, .. }, longest) = (frames, call.inputs[0].dims()[1]);
        let label_lengths = lengths("label_lengths", &call.inputs[2], longest)?;
        let logit_lengths = lengths("logit_lengths", &call.inputs[3], frames.steps)?;
        let all_labels = engine::to_vec::<i64>(&call.inputs[0])?;
        let labels = |example: usize| &all_labels[example * longest..][..label_lengths[example] as usize];
        for &label in (0..frames.batch).flat_map(labels) {
            ensure!(
                (0..classes as i64).contains(&label) && label != blank as i64,
                "there is a label {label}; each must be from 0 to {}, and not the blank, {blank}",
                classes - 1
            );
        }
        pool::for_each(frames.batch, frames.nanos(2 * classes + 50 * longest), |examples| {
            for example in examples {
                let (states, steps) = (States::new(labels(example), blank)?, logit_lengths[example]);
                let (logs, output) =
                    (frames.read(&call.inputs[1], example, steps, true)?, call.outputs[0].index(0, example));
                if !self.gradient {
                    engine::fill(Scalar::Float(0.0 - states.forwards(&logs, classes, |_| {})?), &output)?;
                    continue;
                }
                let (slopes, used) = (states.gradient(&logs, classes)?, output.narrow(0, 0..steps as usize));
                engine::deliver(&slopes, &used)?;
                engine::fill(Scalar::Signed(0), &output.narrow(0, steps as usize..frames.steps))?;
            }
            Ok(())
        })
    }
}
