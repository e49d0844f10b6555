//! Functions that bring raw features into a shape that suits a model.

use super::prelude::*;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, values};
use crate::ops::results::{broadcast_inputs, real_like};

const EPSILON: Argument = Argument::float("epsilon", &[Source::Float(0)]).or(0.0);
const LEAST_BASE: f64 = 1e-6;

formulas! {
    /// Clips the odds' two terms apart, since `1 - epsilon` would round. `2p - 1` is exact where the logit is small.
    LOGIT: doubles, Polynomial = |p; epsilon| {
        let nearer = select(p < 0.5, p, 1.0 - p);
        let nearer = select((nearer < epsilon) & (epsilon > 0.0), epsilon, nearer);
        let size = ((1.0 - 2.0 * nearer) / nearer.abs()).ln_1p();
        select(nearer < 0.0, f64::NAN, select(p < 0.5, -size, size))
    };
    BOX_COX: doubles, Polynomial = |x, power, shift| {
        let logarithm = (x + shift).at_least(LEAST_BASE).ln();
        select(power == 0.0, logarithm, (power * logarithm).exp_m1() / power)
    };
}

pub const OPS: &[Op] = &[
    Op::new("logit", "log(p / (1 - p)), where p is x held between epsilon and 1 - epsilon unless that is 0.", &Logit)
        .inputs(&[values("x")])
        .outputs(&[floats("z")])
        .arguments(&[EPSILON])
        .overlap_safe(),
    Op::new(
        "box_cox",
        "(b^power - 1) / power, or log(b) where power is 0. b is x + shift, raised to 1e-6. The operands broadcast.",
        &BoxCox,
    )
    .inputs(&[values("x"), values("power"), values("shift")])
    .outputs(&[floats("z")])
    .overlap_safe(),
];

struct Logit;

impl Operator for Logit {
    type Plan = f64;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<f64> {
        let epsilon = request.float(&EPSILON)?;
        ensure!((0.0..=0.5).contains(&epsilon), "epsilon is {epsilon}; it must be from 0 to 0.5");
        outputs.push(real_like(request.input(0)));
        Ok(epsilon)
    }

    fn run(&self, &epsilon: &f64, call: &Call) -> Result {
        apply(LOGIT, &[epsilon], &[&call.inputs[0]], &[&call.outputs[0]])
    }
}

struct BoxCox;

impl Operator for BoxCox {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let dims = broadcast_inputs(request, 3)?;
        outputs.push(Output { dims: Some(dims), ..real_like(request.input(0)) });
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        apply(BOX_COX, &[], &[&call.inputs[0], &call.inputs[1], &call.inputs[2]], &[&call.outputs[0]])
    }
}
