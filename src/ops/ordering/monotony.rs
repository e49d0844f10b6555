//! Whether an array is already in order.

use crate::array::{Axes, DType, DTypes};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::ops::custom::{Call, Listing, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::elementwise::comparison::GREATER;
use crate::ops::reduce::truth::NONE;

pub const OPS: &[Op] =
    &[Op::new("is_non_decreasing", "Whether no element is greater than the next, in c order.", &NoNeighbours(GREATER))
        .inputs(&[Operand::new("x", DTypes::VALUES)])
        .outputs(&[Operand::new("z", DTypes::VALUES)])
        .overlap_safe()
        .listed(Listing::IN_PLACE)];

/// Whether no element and its successor pass a test.
struct NoNeighbours(Formula);

impl Operator for NoNeighbours {
    type Plan = ();

    fn plan(&self, _: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(DType::Bool));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let len = call.inputs[0].len();
        let pairs = len.saturating_sub(1);
        engine::read_as(&call.inputs[0], &[len], |x| {
            let (earlier, later) = (x.narrow(0, 0..pairs), x.narrow(0, len - pairs..len));
            NONE.of(self.0).run(&[&earlier, &later], Axes::one(0), &[], &call.outputs[0])
        })
    }
}
