//! What all the optimisers share: their operands, their settings and their one pass.

use crate::array::Scalar;
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Kernel, MAX_OUTPUTS, MAX_PARAMS, Params};
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;

const MAX_SETTINGS: usize = 4;
const ITERATION: Argument = Argument::int("iteration", &[Source::Int(0)]).or(0.0);

/// By the number of states and of the setting: a scalar input after the arrays, or else a float argument.
const SOURCES: &[[[Source; 2]; MAX_SETTINGS]; MAX_OUTPUTS] = &{
    let mut sources = [[[Source::Float(0); 2]; MAX_SETTINGS]; MAX_OUTPUTS];
    let mut cell = 0;
    while cell < MAX_OUTPUTS * MAX_SETTINGS {
        let (states, setting) = (cell / MAX_SETTINGS, cell % MAX_SETTINGS);
        sources[states][setting] = [Source::Input(1 + states + setting), Source::Float(setting)];
        cell += 1;
    }
    sources
};

/// A state's names as an input and as an output.
pub type State = [&'static str; 2];
pub const MEAN: State = ["mean", "next_mean"];
pub const MEAN_SQUARE: State = ["mean_square", "next_mean_square"];

/// Gives a formula's parameters, from the settings and the number of steps taken with this one.
type Derive = fn([f64; MAX_SETTINGS], f64) -> [f64; MAX_PARAMS];

pub struct Updater {
    /// From the gradient and the states to the update and the next states.
    step: Formula,
    derive: Option<Derive>,
    arrays: usize,
    settings: usize,
    inputs: [Operand; MAX_OUTPUTS + MAX_SETTINGS],
    outputs: [Operand; MAX_OUTPUTS],
    arguments: [Argument; MAX_SETTINGS + 1],
    counts_steps: bool,
}

impl Updater {
    /// The formula's parameters are the settings, unless they are [derived](Self::deriving).
    pub const fn new(step: Formula, states: &[State], settings: &[&'static str]) -> Self {
        let (mut inputs, mut outputs) = ([floats("gradient").like_first(); _], [floats("update").like_first(); _]);
        let (arrays, mut arguments, mut at) = (1 + states.len(), [ITERATION; _], 0);
        while at < arrays {
            if at > 0 {
                [inputs[at].name, outputs[at].name] = states[at - 1];
            }
            outputs[at] = outputs[at].updates(at);
            at += 1;
        }
        while at < arrays + settings.len() {
            let name = settings[at - arrays];
            inputs[at] = floats(name).optional();
            arguments[at - arrays] = Argument::float(name, &SOURCES[states.len()][at - arrays]);
            at += 1;
        }
        Self { step, derive: None, arrays, settings: settings.len(), inputs, outputs, arguments, counts_steps: false }
    }

    pub const fn deriving(self, derive: Derive) -> Self {
        Self { derive: Some(derive), ..self }
    }

    /// Takes the number of earlier steps as an argument.
    pub const fn counting_steps(self) -> Self {
        Self { counts_steps: true, ..self }
    }

    pub const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(self.inputs.split_at(self.arrays + self.settings).0)
            .outputs(self.outputs.split_at(self.arrays).0)
            .arguments(self.arguments.split_at(self.settings + self.counts_steps as usize).0)
            .overlap_safe()
            .listed(Listing::IN_PLACE)
    }
}

impl Operator for Updater {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        let gradient = request.input(0);
        for (index, operand) in self.inputs[..self.arrays].iter().enumerate() {
            check_alike((operand.name, request.input(index)), ("the gradient", gradient))?;
            outputs.push(Output::like(request.input(index), gradient.dtype));
        }
        Ok((self.step.kernel)(gradient.dtype))
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        let (request, mut settings) = (call.request(), [0.0; MAX_SETTINGS]);
        for (setting, argument) in settings.iter_mut().zip(&self.arguments[..self.settings]) {
            *setting = request.float(argument)?;
        }
        let params = match self.derive {
            Some(derive) => {
                Params::new(kernel, derive(settings, request.int(&ITERATION)? as f64 + 1.0).map(Scalar::Float))
            }
            None => Params::new(kernel, settings.map(Scalar::Float)),
        };
        let places: [_; MAX_OUTPUTS] = std::array::from_fn(|place| place.min(self.arrays - 1));
        let (inputs, outputs) = (places.map(|at| &call.inputs[at]), places.map(|at| &call.outputs[at]));
        engine::map(kernel, &params, &inputs[..self.arrays], &outputs[..self.arrays])
    }
}
