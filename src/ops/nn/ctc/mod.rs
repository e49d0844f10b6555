//! Connectionist temporal classification, in float64 logarithms, with threads across the batch.

pub mod beam;
pub mod loss;

use crate::array::{DType, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::softmax;
use crate::ops::checks::dims_of;
use crate::ops::custom::{Argument, Request, Source};

/// The logarithm of a probability of 0.
const NEVER: f64 = f64::NEG_INFINITY;

const BLANK: Argument = Argument::int("blank", &[Source::Int(0)]).or(-1.0);

/// The logarithm of the sum of some probabilities, given theirs.
fn log_sum<const N: usize>(logs: [f64; N]) -> f64 {
    let largest =
        logs.into_iter().fold(NEVER, |largest, log| if log > largest || log.is_nan() { log } else { largest });
    if largest == NEVER {
        return NEVER;
    }
    let share = |log: f64| if log == largest { 1.0 } else { libm::exp(log - largest) };
    largest + libm::log(logs.into_iter().map(share).sum())
}

/// The shape of the logits, and their class that stands for no label.
#[derive(Clone, Copy)]
struct Frames {
    batch: usize,
    steps: usize,
    classes: usize,
    blank: usize,
}

impl Frames {
    fn of(request: &Request, logits: usize) -> Result<Self> {
        let ([batch, steps, classes], blank) = (dims_of("logits", request.input(logits))?, request.int(&BLANK)?);
        ensure!(classes > 0, "the logits have 0 classes; there must be one for the blank");
        ensure!(blank < classes as i64, "blank is {blank}; it must be below the number of classes, {classes}");
        Ok(Self { batch, steps, classes, blank: usize::try_from(blank).unwrap_or(classes - 1) })
    }

    /// The first frames of one example, one after another. They are made log-probabilities if `normalise` is set.
    fn read(&self, logits: &View, example: usize, steps: u64, normalise: bool) -> Result<Vec<f64>> {
        let frames = logits.index(0, example).narrow(0, 0..steps as usize);
        if !normalise {
            return engine::to_vec(&frames);
        }
        let mut logs = engine::filled(0.0, frames.len())?;
        engine::write_as(&ViewMut::of_mut_slice(&mut logs), frames.dims(), |logs| {
            engine::map_lines(&softmax::log_kernel(DType::F64), &[&frames], 1, logs)
        })?;
        Ok(logs)
    }

    /// A rough time for the batch, at so many for each frame.
    fn nanos(&self, each: usize) -> usize {
        self.batch.saturating_mul(self.steps).saturating_mul(each)
    }
}
