//! Planned steps, with all their layouts and offsets fixed, for one set of input types.

use super::budget::Budget;
use super::maps::Maps;
use super::passes::{
    Group, Home, Placement, find_maps, fuse, gather_maps, merge_repeats, place, remove_dead, replace_idioms,
};
use super::shelves::{Shared, Shelves};
use super::steps::{Step, Steps, described};
use super::value::{Pending, Storage, Value};
use crate::array::{ArrayType, Layout, Order, View, ViewMut};
use crate::engine::Epilogue;
use crate::error::Result;
use crate::ops::custom::{Arguments, Call, Mode, StoredPlan, registry};
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

pub struct Program {
    steps: Steps,
    /// One for each step.
    plans: Vec<(StoredPlan, Arc<Shared>)>,
    groups: Vec<(Group, Option<Maps>)>,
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
    pub fn new(mut steps: Steps, mut results: Vec<Value>, shelves: &Shelves, budget: &Budget) -> Result<Self> {
        merge_repeats(&mut steps, &mut results);
        replace_idioms(&mut steps)?;
        give_own_buffers(&mut steps, &mut results)?;
        remove_dead(&mut steps, &results);
        find_maps(&mut steps)?;
        gather_maps(&mut steps);
        let groups = fuse(&steps);
        let placement = place(&steps, &groups, &results)?;

        // Planning with the constants is what packs the weights. Steps that share a shelf pay once.
        let mut sights = HashMap::default();
        let plan = |step: &Step| {
            let shared = shelves.for_step(step);
            let longest =
                *sights.entry(Arc::as_ptr(&shared)).or_insert_with(|| budget.pay_for_sight(step.op, &step.inputs));
            let plan = StoredPlan::new(step.op, &described(&step.inputs, longest)?, &step.arguments, &shared.shelf);
            Ok((plan.map_err(|error| error.within(step.op.name))?, shared))
        };
        let plans = steps.list.iter().map(plan).collect::<Result<_>>()?;
        let maps: Vec<_> = groups.iter().map(|group| Maps::of(group, &steps, &placement.homes)).collect();
        let groups = groups.into_iter().zip(maps).collect();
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
        self.groups.iter().try_for_each(|(Group { head, .. }, maps)| {
            let Some(Maps { chain, inputs, kept }) = maps else {
                return head.map_or(Ok(()), |head| self.run_step(head, frame, None));
            };
            let (inputs, outputs) = (self.read_all(inputs, frame)?, self.all_whole(kept.iter().copied(), frame));
            let Some(head) = *head else { return chain.run(&inputs, &outputs) };
            let result = self.whole(self.steps.list[head].buffers.start, frame);
            chain.run_after(&inputs, &outputs, result.as_input(), |epilogue| self.run_step(head, frame, epilogue))
        })
    }

    fn run_step(&self, number: usize, frame: &Frame, epilogue: Option<&Epilogue>) -> Result {
        let (Step { op, arguments, inputs, buffers, .. }, (plan, _)) = (&self.steps.list[number], &self.plans[number]);
        let (inputs, outputs) = (&self.read_all(inputs, frame)?, &self.all_whole(buffers.clone(), frame));
        let output_buffers: &SmallVec<[_; 4]> = &smallvec![None; outputs.len()];
        // The arena holds leftovers, where an op that reads its output must find zeros.
        let mode = Mode { zeroed: true, ..Mode::default() };
        plan.run(&Call { inputs, outputs, output_buffers, arguments, mode, epilogue })
            .map_err(|error| error.within(op.name))
    }

    fn read_all<'a>(&self, values: &'a [Value], frame: &Frame<'a>) -> Result<SmallVec<[View<'a>; 16]>> {
        values.iter().map(|value| self.read(value, frame)).collect()
    }

    fn all_whole<'a>(&self, buffers: impl Iterator<Item = usize>, frame: &Frame<'a>) -> SmallVec<[ViewMut<'a>; 4]> {
        buffers.map(|buffer| self.whole(buffer, frame)).collect()
    }

    fn whole<'a>(&self, buffer: usize, frame: &Frame<'a>) -> ViewMut<'a> {
        match self.placement.homes[buffer] {
            Home::Output(output) => frame.outputs[output].carve(0, &self.steps.buffers[buffer]),
            Home::Arena(offset) => frame.arena.carve(offset, &self.steps.buffers[buffer]),
            Home::Chain => unreachable!("only its chain touches it"),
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
                    .add_exactly(registry::find_named("cast")?, vec![result.clone()], arguments.into(), vec![ty])
                    .remove(0);
            }
        }
    }
    Ok(())
}
