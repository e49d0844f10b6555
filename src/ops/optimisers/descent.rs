//! Gradient descent, plain and with momentum.

use super::updater::Updater;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{AXPY, SCALE};
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::results::real_like;

const LEARNING_RATE: Argument = Argument::float("learning_rate", &[Source::Input(2), Source::Float(0)]);

pub const OPS: &[Op] = &[
    Updater::new(SCALE, &[], &["learning_rate"])
        .op("sgd_updater", "One step of gradient descent: the update to subtract, learning_rate * gradient."),
    Updater::new(NESTEROV, &[["velocity", "next_velocity"]], &["learning_rate", "momentum"])
        .op("nesterovs_updater", "One step with Nesterov momentum: the update to subtract, and the next velocity."),
    Op::new("apply_sgd", "parameters - learning_rate * gradient.", &Descend)
        .synonyms(&["ApplyGradientDescent"])
        .inputs(&[floats("parameters"), floats("gradient"), floats("learning_rate").optional()])
        .outputs(&[floats("next_parameters").updates(0)])
        .arguments(&[LEARNING_RATE])
        .overlap_safe()
        .listed(Listing { floats: -2, ..Listing::IN_PLACE }),
];

formulas! {
    NESTEROV: reals -> 2 = |gradient, velocity; rate, momentum| {
        let step = gradient * rate;
        let velocity = velocity.mul_add(momentum, -step);
        [velocity.mul_add(-momentum, step), velocity]
    };
}

struct Descend;

impl Operator for Descend {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(real_like(request.input(0)));
        check_alike(("the gradient", request.input(1)), ("parameters", request.input(0)))
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let rate = call.request().float(&LEARNING_RATE)?;
        apply(AXPY, &[-rate], &[&call.inputs[1], &call.inputs[0]], &[&call.outputs[0]])
    }
}
