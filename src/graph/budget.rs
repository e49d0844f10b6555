//! Bounds the work of compiling, since a small model can describe huge constants.
//!
//! Work is counted in elements. What the budget cannot pay for is left to the run.

use super::{Graph, Value};
use crate::error::Result;
use crate::ops::custom::{Cost, Op, Output};
use std::cell::Cell;

const BASE_WORK: usize = 1 << 25;
const WORK_PER_STORED_ELEMENT: usize = 16;
/// So little is always done, so that shapes are folded whatever else has been.
pub const FREE_WORK: usize = 1 << 10;
/// An op on constants alone that touches more elements, and is not paid for, is refused.
const MOST_ELEMENTS: usize = 1 << 32;
const BASE_CALLS: usize = 1 << 19;
const CALLS_PER_VALUE: usize = 16;

pub struct Budget {
    work: Cell<usize>,
    calls: Cell<usize>,
    most_calls: usize,
}

fn total(lengths: impl Iterator<Item = usize>) -> usize {
    lengths.fold(0, usize::saturating_add)
}

fn work_of(op: &Op, elements: usize) -> usize {
    if elements <= FREE_WORK {
        return 0;
    }
    let per_element = match op.cost {
        Cost::Linear => 1,
        Cost::Matrix => elements.isqrt() / 16,
        Cost::Quadratic => elements / 64,
    };
    elements.saturating_mul(per_element.max(1))
}

impl Budget {
    pub fn of(graph: &Graph) -> Self {
        let work = BASE_WORK + WORK_PER_STORED_ELEMENT * graph.stored_elements;
        Self { work: work.into(), calls: 0.into(), most_calls: BASE_CALLS + CALLS_PER_VALUE * graph.value_count }
    }

    pub fn unlimited() -> Self {
        Self { work: usize::MAX.into(), calls: 0.into(), most_calls: usize::MAX }
    }

    pub fn count_call(&self) -> Result {
        self.calls.set(self.calls.get() + 1);
        ensure!(self.calls.get() <= self.most_calls, "the graph passes its limit of {} calls of ops", self.most_calls);
        Ok(())
    }

    fn pay(&self, work: usize) -> bool {
        let left = self.work.get().checked_sub(if work > FREE_WORK { work } else { 0 });
        left.inspect(|&left| self.work.set(left)).is_some()
    }

    fn pay_for(&self, op: &Op, elements: usize) -> Result<bool> {
        let is_paid = self.pay(work_of(op, elements));
        ensure!(
            is_paid || elements <= MOST_ELEMENTS,
            "its constants have {elements} elements; the limit is {MOST_ELEMENTS}"
        );
        Ok(is_paid)
    }

    /// Whether an op may be planned on these constants. That is most of the work if they decide its shapes.
    pub fn pay_for_inputs(&self, op: &Op, inputs: &[Value]) -> Result<bool> {
        self.pay_for(op, total(inputs.iter().map(|input| input.len())))
    }

    pub fn pay_for_results(&self, op: &Op, planned: &[Output]) -> Result<bool> {
        let len = |output: &Output| output.dims().iter().copied().fold(1, usize::saturating_mul);
        self.pay_for(op, total(planned.iter().map(len)))
    }

    /// The length up to which a step's plan may see its constants, to read or to pack them.
    pub fn pay_for_sight(&self, op: &Op, inputs: &[Value]) -> usize {
        let constants = inputs.iter().filter(|input| matches!(input, Value::Known(_)));
        let looks = op.plans_from_values() || op.prepares_constants;
        if !looks || self.pay(total(constants.map(|constant| constant.len()))) { usize::MAX } else { FREE_WORK }
    }
}
