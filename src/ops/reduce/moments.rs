//! Means with variances, the sums that they can be made from, and the share of zeros.

use super::operator::{AXES, INPUTS};
use super::prelude::*;
use super::statistics::{MEAN, VARIANCE};
use super::totals::SUM;
use super::truth::COUNT;
use crate::array::{Axes, DType, Order, Scalar};
use crate::engine;
use crate::error::Result;
use crate::ops::arguments::axes_of;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::SQUARE;
use crate::ops::elementwise::comparison::IS_ZERO;
use crate::ops::isolation::sparing;
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, integers, numbers, values};
use crate::ops::results::{real_like, reduced_dims};

const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Bool(0)]);
const LISTED_AXES: Argument = Argument::ints("axes", &[Source::Input(1)]);
const COUNT_GIVEN: Argument = Argument::float("count", &[Source::Input(0)]);
const SHIFT: Argument = Argument::float("shift", &[Source::Float(0)]).or(0.0);
/// NaN stands for none.
const SHIFT_TO_PASS_ON: Argument = SHIFT.or(f64::NAN);

pub const OPS: &[Op] = &[
    Op::new("moments", "The mean and the uncorrected variance along the axes.", &Moments)
        .inputs(INPUTS)
        .outputs(&[floats("mean"), floats("variance")])
        .arguments(&[AXES, KEEP_DIMS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new(
        "sufficient_statistics",
        "The count, the sum and the sum of squares along the axes. A shift is not applied, but given back.",
        &Sums,
    )
    .inputs(&[numbers("x"), integers("axes").decides_shapes()])
    .outputs(&[numbers("count"), numbers("sum"), numbers("sum_of_squares"), numbers("shift").optional()])
    .arguments(&[LISTED_AXES, SHIFT_TO_PASS_ON]),
    Op::new(
        "normalize_moments",
        "The mean and the uncorrected variance, from the count, sum and sum of squares of x - shift.",
        &FromSums,
    )
    .inputs(&[numbers("count"), numbers("sum"), numbers("sum_of_squares")])
    .outputs(&[floats("mean"), floats("variance")])
    .arguments(&[COUNT_GIVEN, SHIFT])
    .overlap_safe()
    .listed(Listing { floats: 1, ..Listing::PLAIN }),
    Op::new("zero_fraction", "The share of the elements that are 0; NaN if there are none.", &ZeroFraction)
        .inputs(&[values("x")])
        .outputs(&[floats("z")])
        .overlap_safe(),
];

formulas! {
    MEAN_AND_VARIANCE: doubles, Polynomial -> 2 = |sum, squares; count, shift|
        [sum / count + shift, squares / count - (sum / count).square()];
}

struct Moments;

impl Operator for Moments {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        let (x, axes) = (request.input(0), axes_of(request, &AXES)?);
        let dims = reduced_dims(x.dims(), axes, request.flag(&KEEP_DIMS)?);
        outputs.extend([dims.clone(), dims].map(|dims| Output::new(x.dtype.or_float(), dims, Order::C)));
        Ok(axes)
    }

    fn run(&self, &axes: &Axes, call: &Call) -> Result {
        sparing(&[&call.inputs[0]], &call.outputs[0], |x| {
            MEAN.run(x, axes, &[], &call.outputs[0])?;
            VARIANCE.run(x, axes, &[], &call.outputs[1])
        })
    }
}

struct Sums;

impl Operator for Sums {
    type Plan = (Axes, f64);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Axes, f64)> {
        let (x, axes, shift) = (request.input(0), axes_of(request, &LISTED_AXES)?, request.float(&SHIFT_TO_PASS_ON)?);
        let sums = || Output::new(x.dtype, reduced_dims(x.dims(), axes, false), Order::C);
        outputs.extend([Output::scalar(x.dtype), sums(), sums()]);
        outputs.extend((!shift.is_nan()).then(|| Output::scalar(x.dtype)));
        Ok((axes, shift))
    }

    fn run(&self, &(axes, shift): &(Axes, f64), call: &Call) -> Result {
        let x = &call.inputs[0];
        engine::fill(Scalar::Unsigned(axes.len_in(x.dims()) as u64), &call.outputs[0])?;
        SUM.run(&[x], axes, &[], &call.outputs[1])?;
        SUM.of(SQUARE).run(&[x], axes, &[], &call.outputs[2])?;
        call.outputs.get(3).map_or(Ok(()), |output| engine::fill(shift.into(), output))
    }
}

struct FromSums;

impl Operator for FromSums {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.extend([real_like(request.input(1)), real_like(request.input(1))]);
        check_alike(("sum_of_squares", request.input(2)), ("sum", request.input(1)))
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let params = [call.request().float(&COUNT_GIVEN)?, call.request().float(&SHIFT)?];
        apply(MEAN_AND_VARIANCE, &params, &[&call.inputs[1], &call.inputs[2]], &[&call.outputs[0], &call.outputs[1]])
    }
}

struct ZeroFraction;

impl Operator for ZeroFraction {
    type Plan = ();

    fn plan(&self, _: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(DType::F64));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        engine::fill((COUNT.of(IS_ZERO).to_number(&[x])? / x.len() as f64).into(), &call.outputs[0])
    }
}
