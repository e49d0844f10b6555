//! Adam (Kingma and Ba), with the bias corrections folded into the step size.

use crate::array::{DTypes, Scalar};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Kernel, Params};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};

const LEARNING_RATE: Argument = Argument::float("learning_rate", &[Source::Input(3), Source::Float(0)]);
const BETA1: Argument = Argument::float("beta1", &[Source::Input(4), Source::Float(1)]);
const BETA2: Argument = Argument::float("beta2", &[Source::Input(5), Source::Float(2)]);
const EPSILON: Argument = Argument::float("epsilon", &[Source::Input(6), Source::Float(3)]);
const ITERATION: Argument = Argument::int("iteration", &[Source::Int(0)]).or(0.0);

const fn array(name: &'static str) -> Operand {
    Operand::new(name, DTypes::FLOATS).like_first()
}

const fn setting(argument: &Argument) -> Operand {
    Operand::new(argument.name, DTypes::FLOATS).optional()
}

pub const OPS: &[Op] =
    &[Op::new("adam_updater", "One step of Adam: the update to subtract, and the next moments.", &Adam)
        .inputs(&[
            array("gradient"),
            array("mean_square"),
            array("mean"),
            setting(&LEARNING_RATE),
            setting(&BETA1),
            setting(&BETA2),
            setting(&EPSILON),
        ])
        .outputs(&[array("update").updates(0), array("next_mean_square").updates(1), array("next_mean").updates(2)])
        .arguments(&[LEARNING_RATE, BETA1, BETA2, EPSILON, ITERATION])
        .overlap_safe()
        .listed(Listing::IN_PLACE)];

formulas! {
    STEP: reals, Polynomial -> 3 = |gradient, mean_square, mean; step, beta1, rest1, beta2, rest2, epsilon| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let mean_square = mean_square.mul_add(beta2, gradient.square() * rest2);
        [mean * step / (mean_square.sqrt() + epsilon), mean_square, mean]
    };
}

struct Adam;

impl Operator for Adam {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        let gradient = request.input(0);
        for index in 0..3 {
            let dims = request.input(index).dims();
            ensure!(
                gradient.has_dims(dims),
                "input {index} has shape {dims:?}; it must be {:?}, as the gradient is",
                gradient.dims()
            );
            outputs.push(Output::like(request.input(index), gradient.dtype));
        }
        Ok((STEP.kernel)(gradient.dtype))
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        let request = call.request();
        let (rate, beta1, beta2) = (request.float(&LEARNING_RATE)?, request.float(&BETA1)?, request.float(&BETA2)?);
        let (epsilon, steps) = (request.float(&EPSILON)?, request.int(&ITERATION)? as f64 + 1.0);
        let step = rate * (1.0 - beta2.powf(steps)).sqrt() / (1.0 - beta1.powf(steps));
        // As in libnd4j and Deeplearning4j, a degenerate step size falls back to epsilon.
        let step = if step.is_finite() && step != 0.0 { step } else { epsilon };

        let params = Params::new(kernel, [step, beta1, 1.0 - beta1, beta2, 1.0 - beta2, epsilon].map(Scalar::Float));
        engine::map(
            kernel,
            &params,
            &[0, 1, 2].map(|index| &call.inputs[index]),
            &[0, 1, 2].map(|index| &call.outputs[index]),
        )
    }
}
