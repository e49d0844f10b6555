//! Scaling to a mean of 0 and a deviation of 1.

use super::scores::Scores;
use crate::array::Dims;
use crate::error::Result;
use crate::ops::arguments::axes_of;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::{floats, numbers, values};
use crate::ops::reduce::operator::{AXES, INPUTS};
use crate::ops::results::real_like;
use crate::ops::views::expanded;

const AXES_AS_INTS: Argument = Argument::ints("axes", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "standardize",
        "x less its mean, over its uncorrected deviation, along the axes; 0 where the deviation is 0.",
        &Standardise,
    )
    .inputs(INPUTS)
    .outputs(&[floats("z")])
    .arguments(&[AXES])
    .overlap_safe()
    .listed(Listing { in_place: true, ..Listing::ANY_INTS }),
    Op::new("standardize_bp", "The gradient of standardize. Three inputs are x, the axes and dz.", &Gradient)
        .inputs(&[values("x"), numbers("dz"), floats("dz_after_axes").optional()])
        .outputs(&[floats("dx")])
        .arguments(&[AXES_AS_INTS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
];

fn scores(request: &Request, axes: &Argument) -> Result<Scores> {
    let parameter_dims = Dims::from_elem(1, request.input(0).rank());
    Ok(Scores { axes: axes_of(request, axes)?, epsilon: 0.0, parameter_dims })
}

struct Standardise;

impl Operator for Standardise {
    type Plan = Scores;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Scores> {
        outputs.push(real_like(request.input(0)));
        scores(request, &AXES)
    }

    fn run(&self, scores: &Scores, call: &Call) -> Result {
        scores.forward(&call.inputs[0], &[], &call.outputs[0])
    }
}

struct Gradient;

impl Operator for Gradient {
    /// With which input is dz.
    type Plan = (Scores, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Scores, usize)> {
        let (list, dz) = if request.input_count() > 2 { (&AXES, 2) } else { (&AXES_AS_INTS, 1) };
        check_dz(request.input(dz), request.input(0).dims())?;
        outputs.push(real_like(request.input(0)));
        Ok((scores(request, list)?, dz))
    }

    fn run(&self, (scores, dz): &Self::Plan, call: &Call) -> Result {
        let x = &call.inputs[0];
        scores.backward(x, &[], &expanded(&call.inputs[*dz], x.dims())?, call.outputs)
    }
}
