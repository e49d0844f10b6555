//! Planned steps, with all their layouts and offsets fixed, for one set of input types.

use super::chain::{Link, Operand, run_chain};
use super::passes::{Home, Placement, fuse, merge_repeats, place, remove_dead};
use super::specialise::{Specialiser, Step, Steps};
use super::value::{Pending, Storage, Value, byte_len};
use crate::array::{ArrayType, Layout, Order, View, ViewMut};
use crate::error::Result;
use crate::ops::custom::{Arguments, Call, Mode, Output, StoredPlan, registry};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

pub struct Program {
    steps: Vec<(Step, StoredPlan)>,
    groups: Vec<Range<usize>>,
    buffers: Vec<ArrayType>,
    placement: Placement,
    /// Dense, in c or f order.
    pub outputs: Vec<ArrayType>,
}

/// The memory of one run.
pub struct Frame<'a> {
    pub inputs: &'a [View<'a>],
    /// Exactly of the program's types, and apart from each other and from the inputs.
    pub outputs: &'a [ViewMut<'a>],
    pub arena: ViewMut<'a>,
}

impl Program {
    pub fn new(specialiser: Specialiser, mut results: Vec<Value>) -> Result<Self> {
        let mut steps = specialiser.into_steps();
        merge_repeats(&mut steps, &mut results);
        give_own_buffers(&mut steps, &mut results)?;
        remove_dead(&mut steps, &results);
        let groups = fuse(&steps);
        let placement = place(&steps, &groups, &results)?;

        // Planning with the constants is what packs the weights.
        let plan = |step: Step| {
            let plan = StoredPlan::new(step.op, &Step::described(&step.inputs)?, &step.arguments)?;
            Ok((step, plan))
        };
        let outputs = results.iter().map(|result| ArrayType::clone(result)).collect();
        let Steps { list, buffers } = steps;
        Ok(Self { steps: list.into_iter().map(plan).collect::<Result<_>>()?, groups, buffers, placement, outputs })
    }

    pub fn arena_bytes(&self) -> usize {
        self.placement.arena_bytes
    }

    /// The ops' names, a list for each group.
    pub fn listing(&self) -> Vec<Vec<&'static str>> {
        self.groups
            .iter()
            .map(|group| self.steps[group.clone()].iter().map(|(step, _)| step.op.name).collect())
            .collect()
    }

    pub fn run(&self, frame: &Frame) -> Result {
        self.groups.iter().try_for_each(|group| match &self.steps[group.clone()] {
            [(step, plan)] => self.run_step(step, plan, frame).map_err(|error| error.within(step.op.name)),
            chain => {
                let links =
                    chain.iter().map(|(step, plan)| self.link(step, plan, frame)).collect::<Result<Vec<_>>>()?;
                run_chain(&links, &self.buffers[chain[0].0.buffers.start], self.placement.scratch_bytes)
            }
        })
    }

    fn run_step(&self, step: &Step, plan: &StoredPlan, frame: &Frame) -> Result {
        let inputs = step.inputs.iter().map(|input| self.read(input, frame)).collect::<Result<SmallVec<[_; 4]>>>()?;
        let outputs: SmallVec<[_; 2]> = step.buffers.clone().map(|buffer| self.whole(buffer, frame)).collect();
        let output_buffers: SmallVec<[_; 4]> = smallvec![None; outputs.len()];
        // The arena holds leftovers, where an op that reads its output must find zeros.
        let mode = Mode { zeroed: true, ..Mode::default() };
        plan.run(&Call {
            inputs: &inputs,
            outputs: &outputs,
            output_buffers: &output_buffers,
            arguments: &step.arguments,
            mode,
        })
    }

    fn link<'a>(&'a self, step: &'a Step, plan: &'a StoredPlan, frame: &'a Frame) -> Result<Link<'a>> {
        let in_scratch = |buffer: usize| match self.placement.homes[buffer] {
            Home::Scratch(offset) => Some((offset, self.buffers[buffer].dtype)),
            _ => None,
        };
        let inputs = step.inputs.iter().map(|input| match input.buffer().and_then(in_scratch) {
            Some((offset, dtype)) => Ok(Operand::Scratch(offset, dtype)),
            None => self.read(input, frame).map(Operand::Whole),
        });
        let output = match in_scratch(step.buffers.start) {
            Some((offset, dtype)) => Operand::Scratch(offset, dtype),
            None => Operand::Whole(self.whole(step.buffers.start, frame)),
        };
        Ok(Link { plan, inputs: inputs.collect::<Result<_>>()?, output })
    }

    fn whole<'a>(&self, buffer: usize, frame: &Frame<'a>) -> ViewMut<'a> {
        match self.placement.homes[buffer] {
            Home::Output(output) => frame.outputs[output].carve(0, &self.buffers[buffer]),
            Home::Arena(offset) => frame.arena.carve(offset, &self.buffers[buffer]),
            Home::Scratch(_) => unreachable!("only its chain touches it"),
        }
    }

    fn read<'a>(&self, value: &'a Value, frame: &Frame<'a>) -> Result<View<'a>> {
        match value {
            Value::Known(tensor) => tensor.view(),
            Value::Pending(Pending { storage, offset, ty }) => Ok(match *storage {
                Storage::Input(input) => frame.inputs[input].part(*offset, ty),
                Storage::Buffer(buffer) => self.whole(buffer, frame).as_input().part(*offset, ty),
            }),
        }
    }
}

/// Adds a copy of each result that is not, in c or f order, the whole of a buffer that no other result has.
fn give_own_buffers(steps: &mut Steps, results: &mut [Value]) -> Result {
    let mut is_taken = vec![false; steps.buffers.len()];
    for result in results {
        let is_in = |order: Order| Layout::dense(result.dims(), order).is_ok_and(|layout| layout.matches(result));
        let fills = |&buffer: &usize| byte_len(result) == byte_len(&steps.buffers[buffer]) && is_in(result.order());
        match result.buffer().filter(fills) {
            Some(buffer) if !is_taken[buffer] => is_taken[buffer] = true,
            _ => {
                let arguments = Arguments { ints: vec![result.dtype.code().into()].into(), ..Arguments::default() };
                let planned = [Output::new(result.dtype, result.dims().into(), Order::C)];
                *result =
                    steps.add(registry::find_named("cast")?, vec![result.clone()], arguments, &planned)?.remove(0);
            }
        }
    }
    Ok(())
}
