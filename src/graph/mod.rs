//! Stored graphs of ops.
//!
//! A [`Graph`] says nothing of sizes beyond what its inputs declare. For each set of input types, `specialise` turns
//! it into steps on arrays of known layout, the `passes` improve those, and a `Program` runs them.

mod budget;
mod compiled;
mod maps;
pub mod onnx;
mod passes;
mod program;
mod shelves;
mod specialise;
mod steps;
mod value;

pub use compiled::Compiled;
pub use value::{Tensor, Value};

use crate::array::{ArrayType, DType, DTypes, Layout, Order};
use crate::error::Result;
use crate::ops::custom::{Arguments, Op};
use std::ops::Range;
use std::sync::Arc;

/// The number of a value: an input, a constant, or a node's result.
pub type Id = usize;

pub const MOST_VALUES: usize = 1 << 20;

/// A node can name only earlier values, so a graph has no cycles.
#[derive(Clone, Default)]
pub struct Graph {
    pub inputs: Vec<Input>,
    pub outputs: Vec<(String, Id)>,
    constants: Vec<(Id, Tensor)>,
    nodes: Vec<Node>,
    value_count: usize,
    /// In the constants that were added. Those that are folded from them do not count.
    stored_elements: usize,
}

#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub dtype: DType,
    /// Without them, any rank will do; and any length will for one that is `None`.
    pub dims: Option<Vec<Option<usize>>>,
    id: Id,
}

#[derive(Clone)]
struct Node {
    operation: Operation,
    /// ONNX may leave out an input before others.
    inputs: Vec<Option<Id>>,
    results: Range<Id>,
}

#[derive(Clone)]
enum Operation {
    Op(&'static Op, Arc<Arguments<'static>>),
    /// It becomes ops once its inputs' types are known.
    Onnx(Arc<onnx::Stored>),
}

impl Graph {
    pub fn add_input(&mut self, name: &str, dtype: DType, dims: Option<Vec<Option<usize>>>) -> Result<Id> {
        DTypes::VALUES.check(format_args!("input {name:?}"), dtype)?;
        let id = self.new_values(1)?.start;
        self.inputs.push(Input { name: name.to_owned(), dtype, dims, id });
        Ok(id)
    }

    pub fn add_constant(&mut self, tensor: Tensor) -> Result<Id> {
        let id = self.new_values(1)?.start;
        self.stored_elements += tensor.ty.len();
        self.constants.push((id, tensor));
        Ok(id)
    }

    /// The node's first `result_count` results become consecutive values, from the one returned.
    pub fn add_op(
        &mut self,
        op: &'static Op,
        inputs: &[Id],
        arguments: Arguments<'static>,
        result_count: usize,
    ) -> Result<Id> {
        self.add_node(Operation::Op(op, arguments.into()), inputs.iter().copied().map(Some).collect(), result_count)
    }

    fn add_node(&mut self, operation: Operation, inputs: Vec<Option<Id>>, result_count: usize) -> Result<Id> {
        inputs.iter().flatten().try_for_each(|&id| self.check_value(id))?;
        let results = self.new_values(result_count)?;
        self.nodes.push(Node { operation, inputs, results: results.clone() });
        Ok(results.start)
    }

    pub fn add_output(&mut self, name: &str, id: Id) -> Result {
        self.check_value(id)?;
        self.outputs.push((name.to_owned(), id));
        Ok(())
    }

    fn check_value(&self, id: Id) -> Result {
        ensure!(id < self.value_count, "there is no value {id}; the graph has {}", self.value_count);
        Ok(())
    }

    fn new_values(&mut self, count: usize) -> Result<Range<Id>> {
        let first = self.value_count;
        ensure!(count <= MOST_VALUES - first, "{count} more values would pass the limit of {MOST_VALUES} for a graph");
        self.value_count += count;
        Ok(first..self.value_count)
    }

    fn check_inputs<'a>(&self, types: impl ExactSizeIterator<Item = &'a ArrayType>) -> Result {
        ensure!(
            types.len() == self.inputs.len(),
            "{} inputs were given; the graph has {}",
            types.len(),
            self.inputs.len()
        );
        self.inputs.iter().zip(types).try_for_each(|(input, ty)| input.check(ty))
    }

    fn fixed_types(&self) -> Option<Result<Vec<ArrayType>>> {
        self.inputs.iter().map(Input::fixed_type).collect::<Option<Vec<_>>>().map(Result::from_iter)
    }

    /// For each value, the number of the last node that reads it. Outputs are needed to the end.
    fn last_uses(&self) -> Vec<usize> {
        let mut last_uses = vec![0; self.value_count];
        for (number, node) in self.nodes.iter().enumerate() {
            node.inputs.iter().flatten().for_each(|&id| last_uses[id] = number);
        }
        self.outputs.iter().for_each(|&(_, id)| last_uses[id] = usize::MAX);
        last_uses
    }

    /// Drops the nodes that none of these values depends on.
    fn keep_only_for(&mut self, wanted: impl Iterator<Item = Id>) {
        let mut is_needed = vec![false; self.value_count];
        wanted.for_each(|id| is_needed[id] = true);
        self.nodes.reverse();
        self.nodes.retain(|node| {
            let is_kept = is_needed[node.results.clone()].contains(&true);
            node.inputs.iter().flatten().for_each(|&id| is_needed[id] |= is_kept);
            is_kept
        });
        self.nodes.reverse();
        self.constants.retain(|&(id, _)| is_needed[id]);
    }
}

impl Input {
    fn check(&self, given: &ArrayType) -> Result {
        let Self { name, dtype, dims, .. } = self;
        ensure!(given.dtype == *dtype, "input {name:?} has dtype {}; it must be {dtype}", given.dtype);
        let Some(dims) = dims else { return Ok(()) };
        let fits = |(&len, declared): (&usize, &Option<usize>)| declared.is_none_or(|declared| declared == len);
        if given.rank() != dims.len() || !given.dims().iter().zip(dims).all(fits) {
            let shown: Vec<_> = dims.iter().map(|len| len.map_or("any".to_owned(), |len| len.to_string())).collect();
            bail!("input {name:?} has shape {:?}; it must be [{}]", given.dims(), shown.join(", "));
        }
        Ok(())
    }

    /// In c order, if every length is declared.
    fn fixed_type(&self) -> Option<Result<ArrayType>> {
        let dims = self.dims.as_ref()?.iter().copied().collect::<Option<Vec<_>>>()?;
        Some(Layout::dense(&dims, Order::C).map(|layout| ArrayType { dtype: self.dtype, layout }))
    }
}
