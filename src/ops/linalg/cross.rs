//! The cross product.

use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::numbers;

formulas! {
    WIDE_MINOR: doubles = |a, b, c, d| a * d - b * c;
    WHOLE_MINOR: longs = |a, b, c, d| a * d - b * c;
}

pub const OPS: &[Op] =
    &[Op::new("cross", "The cross products of the vectors along the last axis, which has length 3.", &Cross)
        .inputs(&[numbers("x"), numbers("y")])
        .outputs(&[numbers("z")])];

struct Cross;

impl Operator for Cross {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, y) = (request.input(0), request.input(1));
        ensure!(
            x.dims().last() == Some(&3) && y.has_dims(x.dims()),
            "x has shape {:?} and y {:?}; they must be equal, and end in 3",
            x.dims(),
            y.dims()
        );
        outputs.push(Output::like(x, x.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, y, last) = (&call.inputs[0], &call.inputs[1], call.inputs[0].rank() - 1);
        let kernel = (if x.dtype.is_float() || y.dtype.is_float() { WIDE_MINOR } else { WHOLE_MINOR }.kernel)(x.dtype);
        (0..3).try_for_each(|component| {
            let [[a, b], [c, d]] = [x, y].map(|vectors| [1, 2].map(|step| vectors.index(last, (component + step) % 3)));
            engine::map(&kernel, &Params::NONE, &[&a, &b, &c, &d], &[&call.outputs[0].index(last, component)])
        })
    }
}
