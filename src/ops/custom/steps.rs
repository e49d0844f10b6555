//! The two steps of an op, and their type-erased form.

use super::{Call, Output, Outputs, Request};
use crate::array::{Flat, FlatMut, View};
use crate::engine::{self, BlockKernel};
use crate::error::Result;

pub trait Operator: Sync + 'static {
    type Plan: Send + Sync;

    /// Validates shapes and arguments, describes each output, and prepares what runs can share.
    /// The counts and dtypes of the inputs have been checked against the declaration.
    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan>;

    /// Checks any values that could be wrong, and then computes. The outputs have the planned shapes,
    /// and not all are empty; their dtypes are any that the declaration allows.
    fn run(&self, plan: &Self::Plan, call: &Call) -> Result;

    /// For an output declared `view_of(0)`: the result as a view of that input, if strides can make it.
    fn result_as_view<'a>(&self, _plan: &Self::Plan, _input: &View<'a>) -> Option<View<'a>> {
        None
    }

    /// For an op whose `run` is one map into the planned output: that map, for a graph to chain with others.
    fn block_kernel(&self, _plan: &Self::Plan, _request: &Request) -> Option<BlockKernel> {
        None
    }

    /// For an op that does nothing but map its inputs to one output: both steps at once, as [`engine::map_flat`].
    fn map_flat(&self, _inputs: &[Flat], _output: FlatMut) -> Option<Result> {
        None
    }
}

/// An op whose result is its first input under other strides.
pub trait Viewer: Sync + 'static {
    type Plan: Send + Sync;

    fn plan(&self, request: &Request) -> Result<(Self::Plan, Output)>;
    fn view<'a>(&self, plan: &Self::Plan, input: &View<'a>) -> View<'a>;
}

/// Runs a [`Viewer`] for a caller who supplies the output.
pub struct Viewing<V>(pub V);

impl<V: Viewer> Operator for Viewing<V> {
    type Plan = V::Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<V::Plan> {
        let (plan, output) = self.0.plan(request)?;
        outputs.push(output);
        Ok(plan)
    }

    fn run(&self, plan: &V::Plan, call: &Call) -> Result {
        engine::copy(&self.0.view(plan, &call.inputs[0]), &call.outputs[0])
    }

    fn result_as_view<'a>(&self, plan: &V::Plan, input: &View<'a>) -> Option<View<'a>> {
        Some(self.0.view(plan, input))
    }
}

/// `run`, with its plan bound.
pub type Run<'a> = dyn Fn(&Call) -> Result + Send + Sync + 'a;

pub trait Steps: Sync {
    /// Plans on the stack, so that an eager call allocates nothing.
    fn plan_then(&self, request: &Request, then: &mut dyn FnMut(&Outputs, &Run) -> Result) -> Result;

    fn plan_boxed(&'static self, request: &Request, outputs: &mut Outputs) -> Result<Box<Run<'static>>>;

    fn plan_view<'a>(&self, request: &Request, input: &View<'a>) -> Result<Option<View<'a>>>;

    fn plan_block_kernel(&self, request: &Request) -> Option<BlockKernel>;

    fn map_flat(&self, inputs: &[Flat], output: FlatMut) -> Option<Result>;
}

impl<O: Operator> Steps for O {
    fn plan_then(&self, request: &Request, then: &mut dyn FnMut(&Outputs, &Run) -> Result) -> Result {
        let mut outputs = Outputs::new();
        let plan = self.plan(request, &mut outputs)?;
        then(&outputs, &|call| self.run(&plan, call))
    }

    fn plan_boxed(&'static self, request: &Request, outputs: &mut Outputs) -> Result<Box<Run<'static>>> {
        let plan = self.plan(request, outputs)?;
        Ok(Box::new(move |call| self.run(&plan, call)))
    }

    fn plan_view<'a>(&self, request: &Request, input: &View<'a>) -> Result<Option<View<'a>>> {
        let mut outputs = Outputs::new();
        let plan = self.plan(request, &mut outputs)?;
        Ok(self.result_as_view(&plan, input).filter(|view| view.dtype == outputs[0].dtype))
    }

    fn plan_block_kernel(&self, request: &Request) -> Option<BlockKernel> {
        self.block_kernel(&self.plan(request, &mut Outputs::new()).ok()?, request)
    }

    fn map_flat(&self, inputs: &[Flat], output: FlatMut) -> Option<Result> {
        Operator::map_flat(self, inputs, output)
    }
}
