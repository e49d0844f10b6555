//! A norm chosen by an argument.

use super::Reducer;
use super::operator::{AXES, INPUTS};
use super::totals::{NORM_MAX, NORM_P, NORM1, NORM2};
use crate::array::{Axes, Order};
use crate::error::Result;
use crate::ops::arguments::axes_of;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::results::reduced_dims;

const MODE: Argument = Argument::int("mode", &[Source::Float(0)]);
const ORDER: Argument = Argument::float("order", &[Source::Float(1)]).or(2.0);

pub const OPS: &[Op] = &[Op::new(
    "norm",
    "A norm along the axes. Modes 0, 1 and 3 are the Euclidean norm, 2 the sum of magnitudes, 4 the largest \
     magnitude, and 5 the p-norm of the given order.",
    &Norm,
)
.inputs(INPUTS)
.outputs(&[floats("z")])
.arguments(&[MODE, ORDER, AXES])
.overlap_safe()
.listed(Listing { floats: 1, ..Listing::ANY_INTS })];

struct Norm;

impl Operator for Norm {
    type Plan = (Reducer, Axes, f64);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (x, axes, order) = (request.input(0), axes_of(request, &AXES)?, request.float(&ORDER)?);
        let reducer = match request.int(&MODE)? {
            0 | 1 | 3 => NORM2,
            2 => NORM1,
            4 => NORM_MAX,
            5 if order > 0.0 && order.is_finite() => NORM_P,
            5 => bail!("order is {order}; it must be positive and finite"),
            mode => bail!("mode is {mode}; it must be from 0 to 5"),
        };
        outputs.push(Output::new(x.dtype.or_float(), reduced_dims(x.dims(), axes, false), Order::C));
        Ok((reducer, axes, order))
    }

    fn run(&self, &(reducer, axes, order): &Self::Plan, call: &Call) -> Result {
        reducer.run(&[&call.inputs[0]], axes, &[order.into()], &call.outputs[0])
    }
}
