//! Whether an array is already in order.

use crate::array::{Axes, DType};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::ops::custom::{Call, Listing, Op, Operator, Output, Outputs, Request};
use crate::ops::elementwise::comparison::{GREATER, LESS_OR_EQUAL};
use crate::ops::operands::values;
use crate::ops::reduce::truth::NONE;

pub const OPS: &[Op] = &[
    NoNeighbours { earlier: 0, test: GREATER }
        .op("is_non_decreasing", "Whether no element is greater than the next, in c order."),
    NoNeighbours { earlier: 1, test: LESS_OR_EQUAL }
        .op("is_strictly_increasing", "Whether no element is greater than or equal to the next, in c order."),
];

/// Whether no element and its successor pass a test.
struct NoNeighbours {
    /// Which operand of the test is the earlier element.
    earlier: usize,
    test: Formula,
}

impl NoNeighbours {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(const { &[values("x")] });
        op.outputs(const { &[values("z")] }).overlap_safe().listed(Listing::IN_PLACE)
    }
}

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
            let sides = [x.narrow(0, 0..pairs), x.narrow(0, len - pairs..len)];
            NONE.of(self.test).run(
                &[&sides[self.earlier], &sides[1 - self.earlier]],
                Axes::one(0),
                &[],
                &call.outputs[0],
            )
        })
    }
}
