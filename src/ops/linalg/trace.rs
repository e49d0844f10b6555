//! The sum of a diagonal.

use super::matrices;
use crate::array::{Axes, Dims};
use crate::error::Result;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::numbers;
use crate::ops::reduce::totals::SUM;

pub const OPS: &[Op] = &[Op::new("trace", "The sum of the main diagonal of each matrix.", &Trace)
    .inputs(&[numbers("x")])
    .outputs(&[numbers("z")])
    .overlap_safe()];

struct Trace;

impl Operator for Trace {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.push(Output::new(x.dtype, Dims::from_slice(matrices("x", x)?.0), x.order()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        let diagonals = x.diagonal(x.rank() - 2, x.rank() - 1);
        SUM.run(&[&diagonals], Axes::one(diagonals.rank() - 1), &[], &call.outputs[0])
    }
}
