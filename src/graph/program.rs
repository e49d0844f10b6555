//! Planned steps, with all their layouts and offsets fixed, for one set of input types.

use super::chain::{Axes, Chain, Link, Operand};
use super::passes::{Group, Home, Placement, fuse, merge_repeats, place, remove_dead, replace_idioms};
use super::shelves::{Shared, Shelves};
use super::steps::{Step, Steps, described};
use super::value::{Pending, Storage, Value};
use crate::array::{ArrayType, Layout, Order, View, ViewMut};
use crate::engine::Epilogue;
use crate::error::Result;
use crate::ops::custom::{Arguments, Call, Mode, StoredPlan, registry};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

pub struct Program {
    steps: Steps,
    /// One for each step.
    plans: Vec<(StoredPlan, Arc<Shared>)>,
    /// With the axes of the links, if there are any.
    groups: Vec<(Group, Option<Axes>)>,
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
    pub fn new(mut steps: Steps, mut results: Vec<Value>, shelves: &Shelves) -> Result<Self> {
        merge_repeats(&mut steps, &mut results);
        replace_idioms(&mut steps)?;
        give_own_buffers(&mut steps, &mut results)?;
        remove_dead(&mut steps, &results);
        let groups = fuse(&steps);
        let placement = place(&steps, &groups, &results)?;

        // Planning with the constants is what packs the weights.
        let plan = |step: &Step| {
            let shared = shelves.for_step(step);
            let plan = StoredPlan::new(step.op, &described(&step.inputs)?, &step.arguments, &shared.shelf);
            Ok((plan.map_err(|error| error.within(step.op.name))?, shared))
        };
        let plans = steps.list.iter().map(plan).collect::<Result<_>>()?;
        let with_axes = |group: Group| {
            let links = &steps.list[group.links.clone()];
            let operands = links.iter().flat_map(|link| &link.inputs).map(|input| &input.layout);
            let axes = links.first().map(|link| Axes::new(steps.result_of(link), operands, group.head.is_some()));
            (group, axes)
        };
        let groups = groups.into_iter().map(with_axes).collect();
        Ok(Self {
            steps,
            plans,
            groups,
            placement,
            outputs: results.iter().map(|result| ArrayType::clone(result)).collect(),
        })
    }

    pub fn arena_bytes(&self) -> usize {
        self.placement.arena_bytes
    }

    /// The ops' names, a list for each group.
    pub fn listing(&self) -> Vec<Vec<&'static str>> {
        let names = |(group, _): &(Group, _)| self.steps.list[group.steps()].iter().map(|step| step.op.name).collect();
        self.groups.iter().map(names).collect()
    }

    pub fn run(&self, frame: &Frame) -> Result {
        self.groups.iter().try_for_each(|(Group { head, links }, axes)| {
            let Some(axes) = axes else { return head.map_or(Ok(()), |head| self.run_step(head, frame, None)) };
            let links = links.clone().map(|link| self.link(link, axes, frame)).collect::<Result<_>>()?;
            let chain = Chain { axes, links, scratch_bytes: self.placement.scratch_bytes };
            let Some(head) = *head else { return chain.run() };
            let result = self.whole(self.steps.list[head].buffers.start, frame);
            chain.run_after(&result, |epilogue| self.run_step(head, frame, epilogue))
        })
    }

    fn run_step(&self, number: usize, frame: &Frame, epilogue: Option<&Epilogue>) -> Result {
        let (Step { op, arguments, inputs, buffers }, (plan, _)) = (&self.steps.list[number], &self.plans[number]);
        let inputs = &inputs.iter().map(|input| self.read(input, frame)).collect::<Result<SmallVec<[_; 4]>>>()?;
        let outputs = &buffers.clone().map(|buffer| self.whole(buffer, frame)).collect::<SmallVec<[_; 2]>>();
        let output_buffers: &SmallVec<[_; 4]> = &smallvec![None; outputs.len()];
        // The arena holds leftovers, where an op that reads its output must find zeros.
        let mode = Mode { zeroed: true, ..Mode::default() };
        plan.run(&Call { inputs, outputs, output_buffers, arguments, mode, epilogue })
            .map_err(|error| error.within(op.name))
    }

    fn link<'a>(&'a self, number: usize, axes: &Axes, frame: &'a Frame) -> Result<Link<'a>> {
        let (step, (plan, _)) = (&self.steps.list[number], &self.plans[number]);
        let in_scratch = |buffer: usize| match self.placement.homes[buffer] {
            Home::Scratch(offset) => Some(offset),
            _ => None,
        };
        let inputs = step.inputs.iter().map(|input| match input.buffer().and_then(in_scratch) {
            Some(offset) => Ok(Operand::Scratch(offset, input.dtype)),
            None => axes.of_input(self.read(input, frame)?).map(Operand::Whole),
        });
        let output = match in_scratch(step.buffers.start) {
            Some(offset) => Operand::Scratch(offset, self.steps.result_of(step).dtype),
            None => Operand::Whole(axes.of(&self.whole(step.buffers.start, frame))),
        };
        Ok(Link { plan, inputs: inputs.collect::<Result<_>>()?, output })
    }

    fn whole<'a>(&self, buffer: usize, frame: &Frame<'a>) -> ViewMut<'a> {
        match self.placement.homes[buffer] {
            Home::Output(output) => frame.outputs[output].carve(0, &self.steps.buffers[buffer]),
            Home::Arena(offset) => frame.arena.carve(offset, &self.steps.buffers[buffer]),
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
        match result.buffer().filter(|&buffer| result.fills(&steps.buffers[buffer]) && is_in(result.order())) {
            Some(buffer) if !is_taken[buffer] => is_taken[buffer] = true,
            _ => {
                let arguments = Arguments { ints: vec![result.dtype.code().into()].into(), ..Arguments::default() };
                let ty = ArrayType { dtype: result.dtype, layout: Layout::dense(result.dims(), Order::C)? };
                *result = steps
                    .add_exactly(registry::find_named("cast")?, vec![result.clone()], arguments, vec![ty])
                    .remove(0);
            }
        }
    }
    Ok(())
}
