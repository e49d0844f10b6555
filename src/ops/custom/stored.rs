//! A plan made once and run many times, from any number of threads.

use super::execute::{check_inputs, run_checked};
use super::steps::Run;
use super::{Arguments, Call, Input, Op, Outputs, Request, Shelf, execute};
use crate::array::ArrayType;
use crate::error::Result;

pub struct StoredPlan {
    pub op: &'static Op,
    arguments: Arguments<'static>,
    inputs: Vec<ArrayType>,
    /// `None` if planning needs values that are not constant, and so happens on each run.
    planned: Option<(Outputs, Box<Run<'static>>)>,
}

impl StoredPlan {
    /// The inputs that have values are constants. Plans may share a shelf if they differ only in the others' shapes.
    pub fn new(op: &'static Op, inputs: &[Input], arguments: &Arguments, shelf: &Shelf) -> Result<Self> {
        let (request, mut outputs) =
            (Request::ahead(inputs, arguments, op.prepares_constants.then_some(shelf)), Outputs::new());
        check_inputs(op, &request)?;
        let planned = match op.steps.plan_boxed(&request, &mut outputs) {
            Err(_) if request.missed_values() => None,
            run => Some((outputs, run?)),
        };
        Ok(Self {
            op,
            arguments: arguments.to_static()?,
            inputs: inputs.iter().map(|input| input.ty.clone()).collect(),
            planned,
        })
    }

    /// Runs with the plan's arguments in place of the call's.
    pub fn run(&self, call: &Call) -> Result {
        ensure!(
            call.inputs.len() == self.inputs.len(),
            "{} inputs were given; the plan has {}",
            call.inputs.len(),
            self.inputs.len()
        );
        for (index, (given, planned)) in call.inputs.iter().zip(&self.inputs).enumerate() {
            ensure!(
                given.dtype == planned.dtype
                    && given.has_dims(planned.dims())
                    && given.is_shapeless() == planned.is_shapeless(),
                "input {index} is {} of shape {:?}; the plan is for {} of shape {:?}",
                given.dtype,
                given.dims(),
                planned.dtype,
                planned.dims(),
            );
        }
        let call = Call { arguments: &self.arguments, ..*call };
        match &self.planned {
            Some((outputs, run)) => run_checked(self.op, outputs, &call, run),
            None => execute(self.op, &call),
        }
    }
}
