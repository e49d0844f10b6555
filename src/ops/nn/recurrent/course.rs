//! The way through time: its direction, the steps at which each sequence takes part, and threads over the batch.

use crate::array::{View, ViewMut};
use crate::engine::{self, Workspace, pool};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::mapping::apply;
use crate::ops::nn::sequence;
use std::ops::Range;

/// The fewest sequences that a thread takes through time by itself. One alone would be multiplied to other bits.
const LEAST_ROWS: usize = 4;
/// Weights that every thread can read at each step without waiting for memory.
const CACHED_BYTES: usize = 2 << 20;
/// A step shorter than this is not worth the threads' meeting after each of its parts.
const SHORT_STEP_NANOS: usize = 40_000;

formulas! {
    IF_ACTIVE: reals = |active, x, otherwise| select(active != 0.0, x, otherwise);
}

/// `z` is `x` where `active` is not 0, and `otherwise` elsewhere.
pub fn choose(active: &View, x: &View, otherwise: f32, z: &ViewMut) -> Result {
    apply(IF_ACTIVE, &[], &[active, x, &View::of_slice(&[otherwise])], &[z])
}

#[derive(Clone)]
pub struct Course<'a> {
    pub steps: usize,
    pub batch: usize,
    pub reversed: bool,
    /// `[time, batch, 1]`. Where it is 0 a sequence keeps its state, and its output is 0.
    pub active: Option<View<'a>>,
}

impl<'a> Course<'a> {
    /// Forwards through all of `x`.
    pub fn over(x: &View) -> Self {
        Self { steps: x.dims()[0], batch: x.dims()[1], reversed: false, active: None }
    }

    /// Each sequence takes only so many steps from the start.
    pub fn limited(self, work: &'a Workspace, lengths: Option<&View>) -> Result<Self> {
        let Some(lengths) = lengths else { return Ok(self) };
        let (lengths, active) =
            (sequence::lengths("lengths", lengths, self.steps)?, work.blank(&[self.steps, self.batch, 1])?);
        let mut flags = engine::filled(0u8, active.len())?;
        for (time, flags) in flags.chunks_mut(self.batch.max(1)).enumerate() {
            flags.iter_mut().zip(&lengths).for_each(|(flag, &length)| *flag = u8::from((time as u64) < length));
        }
        engine::deliver(&flags, &active)?;
        Ok(Self { active: Some(active.as_input().clone()), ..self })
    }

    pub fn turned(&self) -> Self {
        Self { reversed: !self.reversed, ..self.clone() }
    }

    /// Copies a sequence, with zeros at the idle steps.
    pub fn emit(&self, from: &View, to: &ViewMut) -> Result {
        self.active.as_ref().map_or_else(|| engine::copy(from, to), |active| choose(active, from, 0.0, to))
    }

    /// A dense sequence with zeros at the idle steps, so that whatever pads it can reach no sum.
    pub fn admit(&self, work: &'a Workspace, sequence: &View<'a>) -> Result<View<'a>> {
        if self.active.is_none() {
            return work.dense(sequence);
        }
        let cleaned = work.blank(sequence.dims())?;
        self.emit(sequence, &cleaned)?;
        Ok(cleaned.as_input().clone())
    }

    /// Room for a state of this width at every step. It starts from `initial`, or from zeros.
    pub fn states(&self, work: &'a Workspace, width: usize, initial: Option<&View>) -> Result<States<'a>> {
        let states = self.states_in(&work.blank(&[self.steps + 1, self.batch, width])?);
        engine::copy(initial.unwrap_or(&View::of_slice(&[0f32])), &states.first)?;
        Ok(states)
    }

    fn states_in(&self, all: &ViewMut<'a>) -> States<'a> {
        let (early, late) = (all.narrow(0, 0..self.steps), all.narrow(0, 1..self.steps + 1));
        let (start, end) = (all.index(0, 0), all.index(0, self.steps));
        if self.reversed {
            States { first: end, before: late, after: early, last: start }
        } else {
            States { first: start, before: early, after: late, last: end }
        }
    }

    /// Takes each sequence through its steps, at each of which it meets `weight_bytes` of weights.
    ///
    /// Threads that take sequences of their own never wait for each other. Otherwise they share each step's primitives.
    pub fn follow(&self, weight_bytes: usize, body: impl Fn(&Step) -> Result + Sync) -> Result {
        let step_nanos = self.batch.saturating_mul(weight_bytes / 200 + 20);
        let nanos = step_nanos.saturating_mul(self.steps);
        let threads = pool::threads_for(nanos);
        let most = threads.min(self.batch / LEAST_ROWS).max(1);
        let go_apart = step_nanos < SHORT_STEP_NANOS || most == threads && weight_bytes <= CACHED_BYTES;
        let groups = if go_apart { most } else { 1 }.min(self.batch);
        pool::for_each(groups, nanos, |own| {
            let rows = own.start * self.batch / groups..own.end * self.batch / groups;
            (0..self.steps).try_for_each(|count| {
                let time = if self.reversed { self.steps - 1 - count } else { count };
                body(&Step { time, rows: rows.clone(), active: self.active.as_ref() })
            })
        })
    }
}

/// One state, on either side of each step and at either end of the course.
pub struct States<'a> {
    pub first: ViewMut<'a>,
    pub before: ViewMut<'a>,
    pub after: ViewMut<'a>,
    pub last: ViewMut<'a>,
}

/// Some sequences of the batch at one time.
pub struct Step<'a> {
    time: usize,
    rows: Range<usize>,
    active: Option<&'a View<'a>>,
}

impl Step<'_> {
    /// The step's rows of a sequence, or of a matrix that serves every step.
    pub fn of<'a, Access>(&self, array: &View<'a, Access>) -> View<'a, Access> {
        let rows = self.rows.clone();
        if array.rank() == 2 { array.narrow(0, rows) } else { array.index(0, self.time).narrow(0, rows) }
    }

    /// Undoes the step for the sequences that are idle.
    pub fn hold(&self, states: &States) -> Result {
        let Some(active) = self.active else { return Ok(()) };
        let (before, after) = (self.of(&states.before), self.of(&states.after));
        apply(IF_ACTIVE, &[], &[&self.of(active), after.as_input(), before.as_input()], &[&after])
    }

    /// Clears the rows of the sequences that take part, and says whether any others may be left.
    pub fn keep_idle(&self, rows: &ViewMut) -> Result<bool> {
        let Some(active) = self.active else { return Ok(false) };
        apply(IF_ACTIVE, &[], &[&self.of(active), &View::of_slice(&[0f32]), rows.as_input()], &[rows])?;
        Ok(true)
    }
}
