//! Walks a graph with its inputs' types. What can be computed already is, and the rest becomes a list of steps.
//!
//! So this is constant and shape folding; and, when the inputs themselves are known, it is the interpreter.

use super::budget::Budget;
use super::steps::{Steps, described};
use super::value::{Pending, Storage, Tensor, Value};
use super::{Graph, Id, Node, Operation};
use crate::array::{Array, ArrayType, Block, Pinned, View};
use crate::error::Result;
use crate::ops::custom::{self, Arguments, Nature, Op};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

pub struct Specialiser {
    budget: Budget,
    steps: RefCell<Steps>,
    /// Memory that stands in for pending arrays, where an op wants a view but reads no element.
    stand_in: RefCell<Option<Pinned>>,
    /// This is a run, so even ops that differ each time are computed now.
    is_running: bool,
    missed_values: Cell<bool>,
}

/// The graph's values by number, of which only those that are still needed are kept.
pub type Bindings = Vec<Option<Value>>;

/// The constants and the inputs, at their numbers.
pub fn bind(graph: &Graph, inputs: impl Iterator<Item = Value>) -> Bindings {
    let mut bindings = vec![None; graph.value_count];
    graph.constants.iter().for_each(|(id, tensor)| bindings[*id] = Some(Value::Known(tensor.clone())));
    graph.inputs.iter().zip(inputs).for_each(|(input, value)| bindings[input.id] = Some(value));
    bindings
}

/// The values that are left after as many nodes as the inputs' types allow, and the number of those nodes.
pub fn specialise(graph: &Graph, types: &[ArrayType]) -> Result<(Specialiser, Bindings, usize)> {
    let pending =
        |(input, ty): (usize, &ArrayType)| Pending { storage: Storage::Input(input), offset: 0, ty: ty.clone() };
    let (specialiser, mut bindings) =
        (Specialiser::new(Budget::of(graph)), bind(graph, types.iter().enumerate().map(pending).map(Value::Pending)));
    let stop = specialiser.walk(graph, 0, &mut bindings)?;
    Ok((specialiser, bindings, stop))
}

impl Specialiser {
    pub(super) fn new(budget: Budget) -> Self {
        let (steps, stand_in, missed_values) = Default::default();
        Self { budget, steps, stand_in, is_running: false, missed_values }
    }

    pub fn interpreter() -> Self {
        Self { is_running: true, ..Self::new(Budget::unlimited()) }
    }

    pub fn into_steps(self) -> Steps {
        self.steps.into_inner()
    }

    /// Goes from the node `first` to the end, or to one whose shapes depend on pending values. Returns where it stopped.
    pub fn walk(&self, graph: &Graph, first: usize, bindings: &mut Bindings) -> Result<usize> {
        let last_use = graph.last_uses();
        for (number, node) in graph.nodes.iter().enumerate().skip(first) {
            let Some(results) = self.expand(node, bindings)? else { return Ok(number) };
            node.results.clone().zip(results).for_each(|(id, result)| bindings[id] = Some(result));
            let touched = node.inputs.iter().flatten().copied().chain(node.results.clone());
            touched.filter(|&id: &Id| last_use[id] <= number).for_each(|id| bindings[id] = None);
        }
        Ok(graph.nodes.len())
    }

    /// A node's results, unless their shapes depend on pending values.
    pub(super) fn expand(&self, node: &Node, bindings: &Bindings) -> Result<Option<Vec<Value>>> {
        let inputs: Vec<_> = node.inputs.iter().map(|id| id.and_then(|id| bindings[id].clone())).collect();
        let results = match &node.operation {
            Operation::Onnx(stored) => stored.expand(self, &inputs),
            Operation::Op(op, arguments) => self.apply(op, inputs.into_iter().flatten().collect(), arguments.clone()),
        };
        let wanted = node.results.len();
        let error = match results {
            Ok(results) if results.len() >= wanted => return Ok(Some(results)),
            Ok(results) => error!("{wanted} results were asked for; it has {}", results.len()),
            Err(_) if self.missed_values.take() => return Ok(None),
            Err(error) => error,
        };
        Err(match &node.operation {
            Operation::Onnx(stored) => error.within(&stored.label),
            Operation::Op(..) => error.within(format_args!("the node of value {}", node.results.start)),
        })
    }

    /// The elements of a value that decides some shape.
    pub fn known<'a>(&self, value: &'a Value) -> Result<View<'a>> {
        match value {
            Value::Known(tensor) => tensor.view(),
            Value::Pending(_) => Err(self.miss()),
        }
    }

    fn miss(&self) -> crate::error::Error {
        self.missed_values.set(true);
        error!("a shape depends on values that are known only in a run")
    }

    pub fn apply(&self, op: &'static Op, inputs: Vec<Value>, arguments: Arc<Arguments<'static>>) -> Result<Vec<Value>> {
        let is_computable = match op.nature {
            Nature::Measuring => true,
            Nature::Unrepeatable => self.is_running,
            _ => inputs.iter().all(|input| matches!(input, Value::Known(_))),
        };
        self.budget.count_call()?;
        let computed = if is_computable { self.compute(op, &inputs, &arguments).transpose() } else { None };
        computed.unwrap_or_else(|| self.defer(op, inputs, arguments)).map_err(|error| error.within(op.name))
    }

    /// `None` if that is too much work to do before a run.
    fn compute(&self, op: &Op, inputs: &[Value], arguments: &Arguments) -> Result<Option<Vec<Value>>> {
        if let Some(view) = self.as_view(op, inputs, arguments)? {
            return Ok(Some(vec![view]));
        }
        if op.nature != Nature::Measuring && !self.budget.pay_for_inputs(op, inputs)? {
            return Ok(None);
        }
        let (tensors, mut results) = (self.with_stand_ins(inputs)?, None);
        let views = tensors.iter().map(Tensor::view).collect::<Result<Vec<_>>>()?;
        custom::execute_with(op, &views, arguments, |planned, run| {
            if !self.budget.pay_for_results(op, planned)? {
                return Ok(());
            }
            let new = if op.reads_outputs() { Array::zeros } else { Array::recycled };
            let mut arrays =
                planned.iter().map(|each| new(each.dtype, each.dims(), each.order)).collect::<Result<Vec<_>>>()?;
            run(&arrays.iter_mut().map(Array::view_mut).collect::<Vec<_>>(), &vec![None; planned.len()])?;
            results = Some(arrays.into_iter().map(|array| Value::Known(array.into())).collect());
            Ok(())
        })?;
        Ok(results)
    }

    fn defer(&self, op: &'static Op, inputs: Vec<Value>, arguments: Arc<Arguments<'static>>) -> Result<Vec<Value>> {
        let longest = self.budget.pay_for_sight(op, &inputs);
        let planned =
            custom::plan_outputs(op, &described(&inputs, longest)?, &arguments)?.ok_or_else(|| self.miss())?;
        match self.as_view(op, &inputs, &arguments)? {
            Some(view) => Ok(vec![view]),
            None => self.steps.borrow_mut().add(op, inputs, arguments, &planned),
        }
    }

    fn as_view(&self, op: &Op, inputs: &[Value], arguments: &Arguments) -> Result<Option<Value>> {
        if !op.gives_a_view() || inputs.is_empty() {
            return Ok(None);
        }
        let tensors = self.with_stand_ins(inputs)?;
        let views = tensors.iter().map(Tensor::view).collect::<Result<Vec<_>>>()?;
        Ok(custom::execute_as_view(op, &views, arguments)?.map(|view| {
            let (offset, ty) = (tensors[0].offset_of(&view), ArrayType::clone(&view));
            match &inputs[0] {
                Value::Known(tensor) => Value::Known(tensor.shifted(offset, ty)),
                Value::Pending(base) => {
                    Value::Pending(Pending { storage: base.storage, offset: base.offset + offset, ty })
                }
            }
        }))
    }

    fn with_stand_ins(&self, values: &[Value]) -> Result<Vec<Tensor>> {
        let tensor = |value: &Value| match value {
            Value::Known(tensor) => Ok(tensor.clone()),
            Value::Pending(Pending { ty, .. }) => {
                let (size, mut kept) = (ty.dtype.size(), self.stand_in.borrow_mut());
                let span = ty.extent().len() * size;
                let memory = match kept.take().filter(|memory| memory.bounds().len() >= span) {
                    Some(memory) => kept.insert(memory),
                    None => kept.insert(Pinned::new(Block::zeroed(span)?, 0)),
                };
                let below = -ty.extent().start * size as isize;
                Ok(Tensor { memory: memory.clone(), ty: ty.clone() }.shifted(below, ty.clone()))
            }
        };
        values.iter().map(tensor).collect()
    }
}
