//! The Gaussian error linear unit: x times the chance that a standard normal number is below it.

use crate::engine::BlockKernel;
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::select;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::elementwise::activation::{GELU_CUBIC, GELU_LINEAR};
use crate::ops::mapping::{apply, as_applied};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::aligned;

const APPROXIMATE: Argument = Argument::flag("approximate", &[Source::Bool(0), Source::Int(0)]);

/// The tails are 0 from here on, so that an infinite x need not multiply one.
const FLAT: f64 = 40.0;

pub const OPS: &[Op] = &[
    Op::new(
        "gelu",
        "x * (1 + erf(x / sqrt(2))) / 2. If approximate, tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)) stands for the erf.",
        &Gelu,
    )
    .inputs(&[values("x")])
    .outputs(&[floats("z")])
    .arguments(&[APPROXIMATE])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
    Op::new("gelu_bp", "The gradient of gelu.", &GeluGradient)
        .inputs(&[values("x"), floats("dz")])
        .outputs(&[floats("dx")])
        .arguments(&[APPROXIMATE])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

// Each works from the tail beyond |x|, which is small, so nothing cancels for a negative x.
formulas! {
    EXACT: reals, Polynomial = |x| {
        let size = x.abs().at_most(FLAT);
        (-size).mul_add(size.normal_tail_less(0.0), x.at_least(0.0))
    };
    OF_EXACT: reals, Polynomial = |x, dz| {
        let size = x.abs().at_most(FLAT);
        let below = size.normal_tail_less(size);
        dz * select(x < 0.0, below, 1.0 - below)
    };
    BY_TANH: reals, Polynomial = |x| {
        let size = x.abs().at_most(FLAT);
        let decay = (size * size.square().mul_add(-GELU_CUBIC, -GELU_LINEAR)).exp_nonpositive();
        (-size).mul_add(decay / (decay + 1.0), x.at_least(0.0))
    };
    OF_BY_TANH: reals, Polynomial = |x, dz| {
        let size = x.abs().at_most(FLAT);
        let decay = (size * size.square().mul_add(-GELU_CUBIC, -GELU_LINEAR)).exp_nonpositive();
        let (rest, growth) = (1.0 / (decay + 1.0), size * size.square().mul_add(-3.0 * GELU_CUBIC, -GELU_LINEAR));
        let below = decay * rest * growth.mul_add(rest, 1.0);
        dz * select(x < 0.0, below, 1.0 - below)
    };
}

struct Gelu;

impl Operator for Gelu {
    type Plan = Formula;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Formula> {
        outputs.push(real_like(request.input(0)));
        Ok(if request.flag(&APPROXIMATE)? { BY_TANH } else { EXACT })
    }

    fn run(&self, &formula: &Formula, call: &Call) -> Result {
        apply(formula, &[], &[&call.inputs[0]], &[&call.outputs[0]])
    }

    fn block_kernel(&self, &formula: &Formula, request: &Request) -> Option<BlockKernel> {
        as_applied(formula, &[], request)
    }
}

struct GeluGradient;

impl Operator for GeluGradient {
    type Plan = Formula;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Formula> {
        check_dz(request.input(1), request.input(0).dims())?;
        outputs.push(real_like(request.input(0)));
        Ok(if request.flag(&APPROXIMATE)? { OF_BY_TANH } else { OF_EXACT })
    }

    fn run(&self, &formula: &Formula, call: &Call) -> Result {
        let x = &call.inputs[0];
        apply(formula, &[], &[x, &aligned(&call.inputs[1], x.dims())], &[&call.outputs[0]])
    }
}
