//! The penalty on the size of weights.

use crate::array::Axes;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::totals::SQUARED_NORM;

pub const OPS: &[Op] = &[Op::new("l2_loss", "Half the sum of the squares of all elements.", &L2Loss)
    .inputs(&[values("x")])
    .outputs(&[floats("z")])
    .overlap_safe()];

formulas! {
    HALF: reals = |sum| 0.5 * sum;
}

struct L2Loss;

impl Operator for L2Loss {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(request.input(0).dtype.or_float()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        SQUARED_NORM.then(HALF).run(&[x], Axes::all(x.rank()), &[], &call.outputs[0])
    }
}
