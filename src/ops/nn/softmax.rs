//! Softmax along one axis.

use crate::array::{Array, Axes, DType, DTypes, Order, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, softmax};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::reduce::totals::LOG_SUM_EXP;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);

pub const OPS: &[Op] = &[Op::new("softmax", "The exponentials of x, scaled to sum to 1 along an axis.", &Softmax)
    .inputs(&[Operand::new("x", DTypes::FLOATS)])
    .outputs(&[Operand::new("z", DTypes::FLOATS).like_first()])
    .arguments(&[AXIS])
    .overlap_safe()
    .listed(Listing::IN_PLACE)];

formulas! {
    EXP_BELOW: doubles, Polynomial = |x, log_sum| (x - log_sum).exp();
}

struct Softmax;

impl Operator for Softmax {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let x = request.input(0);
        outputs.push(Output::like(x, x.dtype));
        resolve_axis(request.int(&AXIS)?, x.rank().max(1))
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        match x.dims().get(axis) {
            None => engine::map_lines(&softmax::kernel(x.dtype), &x.with_unit_axes(&[1]), 0, &z.with_unit_axes(&[1])),
            Some(..=engine::MAX_LINE) => engine::map_lines(&softmax::kernel(x.dtype), x, axis, z),
            // A line too long for any cache takes two passes, which threads can share.
            Some(_) => {
                let mut log_sums = Array::zeros(DType::F64, &Axes::one(axis).collapse(x.dims()), Order::C)?;
                LOG_SUM_EXP.run(&[x], Axes::one(axis), &[], &log_sums.view_mut())?;
                engine::map(&(EXP_BELOW.kernel)(DType::F64), &Params::NONE, &[x, &log_sums.view()], &[z])
            }
        }
    }
}
