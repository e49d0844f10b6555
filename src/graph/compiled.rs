//! A graph that is ready to run, from any number of threads, with the plans for the input types that it has met.

use super::budget::Budget;
use super::passes::fold_constants;
use super::program::{Frame, Program};
use super::shelves::Shelves;
use super::specialise::{Bindings, Specialiser, specialise};
use super::value::{Tensor, Value, are_alike};
use super::{Graph, Id};
use crate::array::{Array, ArrayType, DType, Order, View, ViewMut, overlap};
use crate::engine::{copy, duplicate};
use crate::error::Result;
use crate::ops::isolation::Written;
use parking_lot::Mutex;
use std::sync::Arc;

const MOST_PLANS: usize = 8;

pub struct Compiled {
    /// As it was built, for questions about any of its values.
    pub source: Graph,
    /// Without the nodes that no output needs, or that constants decide.
    graph: Graph,
    /// The last that was used comes last.
    plans: Mutex<Vec<Arc<Plan>>>,
    shelves: Shelves,
    /// One for each of the runs that have gone on at once.
    arenas: Mutex<Vec<Array>>,
}

struct Plan {
    inputs: Vec<ArrayType>,
    program: Program,
    rest: Option<Rest>,
}

/// The nodes from the first whose shapes depend on values. They are interpreted.
struct Rest {
    first_node: usize,
    /// What is needed of the values before it. The program's outputs are the pending ones, in turn.
    bindings: Bindings,
}

fn outputs_in(graph: &Graph, bindings: &Bindings) -> Vec<Value> {
    graph.outputs.iter().map(|&(_, id)| bindings[id].clone().expect("outputs are kept")).collect()
}

impl Plan {
    fn new(graph: &Graph, inputs: Vec<ArrayType>, shelves: &Shelves) -> Result<Self> {
        let (specialiser, bindings, stop) = specialise(graph, &inputs)?;
        let (results, rest) = if stop == graph.nodes.len() {
            (outputs_in(graph, &bindings), None)
        } else {
            let pending = bindings.iter().flatten().filter(|value| matches!(value, Value::Pending(_)));
            (pending.cloned().collect(), Some(Rest { first_node: stop, bindings }))
        };
        Ok(Self {
            inputs,
            program: Program::new(specialiser.into_steps(), results, shelves, &Budget::of(graph))?,
            rest,
        })
    }
}

impl Compiled {
    /// Plans at once if the inputs' shapes are fixed, so that a mistake shows here.
    pub fn new(source: &Graph) -> Result<Self> {
        ensure!(!source.outputs.is_empty(), "the graph has no outputs");
        let mut graph = source.clone();
        graph.keep_only_for(source.outputs.iter().map(|&(_, id)| id));
        fold_constants(&mut graph)?;
        let compiled = Self {
            source: source.clone(),
            graph,
            plans: Mutex::default(),
            shelves: Shelves::default(),
            arenas: Mutex::default(),
        };
        if let Some(types) = source.fixed_types() {
            compiled.plan_for(types?.iter())?;
        }
        Ok(compiled)
    }

    /// What is known of a value before any run.
    pub fn inspect(&self, id: Id) -> Result<Value> {
        self.source.check_value(id)?;
        let types =
            self.source.fixed_types().ok_or_else(|| error!("shapes are unknown, since an input's is not fixed"))??;
        let mut graph = Graph { outputs: vec![(String::new(), id)], ..self.source.clone() };
        graph.keep_only_for([id].into_iter());
        specialise(&graph, &types)?.1[id]
            .take()
            .ok_or_else(|| error!("the shape of value {id} depends on the inputs' values"))
    }

    /// The ops of the plan that was used last, a list for each group that runs as one, and the bytes of its arena.
    pub fn last_plan(&self) -> Option<(Vec<Vec<&'static str>>, usize)> {
        self.plans.lock().last().map(|plan| (plan.program.listing(), plan.program.arena_bytes()))
    }

    fn plan_for<'a>(&self, types: impl ExactSizeIterator<Item = &'a ArrayType> + Clone) -> Result<Arc<Plan>> {
        let is_for_these = |plan: &Arc<Plan>| {
            plan.inputs.len() == types.len() && plan.inputs.iter().zip(types.clone()).all(|(a, b)| are_alike(a, b))
        };
        let reuse = |plans: &mut Vec<Arc<Plan>>| {
            let found = plans.iter().position(is_for_these)?;
            plans[found..].rotate_left(1);
            plans.last().cloned()
        };
        if let Some(plan) = reuse(&mut self.plans.lock()) {
            return Ok(plan);
        }
        self.graph.check_inputs(types.clone())?;
        // Other threads go on running meanwhile, and one may make the same plan.
        self.shelves.forget_unused();
        let plan = Arc::new(Plan::new(&self.graph, types.clone().cloned().collect(), &self.shelves)?);
        let mut plans = self.plans.lock();
        Ok(reuse(&mut plans).unwrap_or_else(|| {
            if plans.len() == MOST_PLANS {
                plans.remove(0);
            }
            plans.push(plan.clone());
            plan
        }))
    }

    pub fn run(&self, inputs: &[View]) -> Result<Vec<Array>> {
        self.run_plan(&*self.plan_for(inputs.iter().map(|input| &**input))?, inputs)
    }

    pub fn run_into(&self, inputs: &[View], outputs: &[ViewMut]) -> Result {
        let (plan, count) = (self.plan_for(inputs.iter().map(|input| &**input))?, self.graph.outputs.len());
        ensure!(outputs.len() == count, "{} outputs were given; the graph has {count}", outputs.len());
        if let Some([a, b]) = overlap::find_clash(outputs, overlap::may_overlap) {
            bail!("outputs {a} and {b} overlap; each needs memory of its own");
        }
        let are_as_planned = outputs.iter().zip(&plan.program.outputs).all(|(output, ty)| are_alike(output, ty));
        let written = Written::by(outputs);
        if plan.rest.is_none() && are_as_planned && !inputs.iter().any(|input| written.may_reach(input)) {
            return self.run_program(&plan.program, inputs, outputs);
        }
        let results = self.run_plan(&plan, inputs)?;
        let pairs = || results.iter().map(Array::view).zip(outputs);
        for ((result, output), (name, _)) in pairs().zip(&self.graph.outputs) {
            ensure!(
                output.dtype == result.dtype && output.has_dims(result.dims()),
                "output {name:?} is {} of shape {:?}; it must be {} of shape {:?}",
                output.dtype,
                output.dims(),
                result.dtype,
                result.dims()
            );
        }
        pairs().try_for_each(|(result, output)| copy(&result, output))
    }

    fn run_plan(&self, plan: &Plan, inputs: &[View]) -> Result<Vec<Array>> {
        let new = |ty: &ArrayType| Array::recycled(ty.dtype, ty.dims(), ty.order());
        let mut arrays = plan.program.outputs.iter().map(new).collect::<Result<Vec<_>>>()?;
        self.run_program(&plan.program, inputs, &arrays.iter_mut().map(Array::view_mut).collect::<Vec<_>>())?;
        let Some(rest) = &plan.rest else { return Ok(arrays) };

        let mut bindings = rest.bindings.clone();
        let pending = bindings.iter_mut().flatten().filter(|value| matches!(value, Value::Pending(_)));
        pending.zip(arrays).for_each(|(value, array)| *value = Value::Known(Tensor::from(array)));
        let interpreter = Specialiser::interpreter();
        interpreter.walk(&self.graph, rest.first_node, &mut bindings)?;
        let own = |value: &Value| duplicate(&interpreter.known(value)?, value.dtype, value.order());
        outputs_in(&self.graph, &bindings).iter().map(own).collect()
    }

    fn run_program(&self, program: &Program, inputs: &[View], outputs: &[ViewMut]) -> Result {
        let kept = self.arenas.lock().pop().filter(|arena| arena.view().len() >= program.arena_bytes());
        let mut arena = kept.map_or_else(|| Array::zeros(DType::U8, &[program.arena_bytes()], Order::C), Ok)?;
        let outcome = program.run(&Frame { inputs, outputs, arena: arena.view_mut() });
        self.arenas.lock().push(arena);
        outcome
    }
}
