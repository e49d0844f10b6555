//! Softmax along one axis.

use crate::array::{Axes, DType, DTypes, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, softmax};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::reduce::totals::{MAX, SUM};

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);

pub const OPS: &[Op] = &[Op::new("softmax", "The exponentials of x, scaled to sum to 1 along an axis.", &Softmax)
    .inputs(&[Operand::new("x", DTypes::FLOATS)])
    .outputs(&[Operand::new("z", DTypes::FLOATS).like_first()])
    .arguments(&[AXIS])
    .overlap_safe()
    .listed(Listing::IN_PLACE)];

formulas! {
    EXP_BELOW: reals, Polynomial = |x, max| (x - max).exp_nonpositive();
    SHARE: reals, Polynomial = |x, max, sum| (x - max).exp_nonpositive() / sum;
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
            // A line too long for any cache takes three passes, which threads can share.
            Some(_) => {
                let (axes, dtype) = (Axes::one(axis), x.dtype.promote(DType::F32));
                let maxima = MAX.to_array(&[x], axes, dtype)?;
                let sums = SUM.of(EXP_BELOW).to_array(&[x, &maxima.view().broadcast(x.dims())?], axes, dtype)?;
                engine::map(&(SHARE.kernel)(dtype), &Params::NONE, &[x, &maxima.view(), &sums.view()], &[z])
            }
        }
    }
}
