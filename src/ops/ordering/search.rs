//! Where values belong in a sorted vector.

use crate::array::{DType, DTypes, Dims, Order};
use crate::engine;
use crate::error::Result;
use crate::ops::checks::check_vector;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::values;

const RIGHT: Argument = Argument::flag("right", &[Source::Bool(0)]);

pub const OPS: &[Op] = &[Op::new(
    "searchsorted",
    "How many elements of an ascending vector are below each value; or not above it, if right. NaN counts as largest.",
    &Search,
)
.inputs(&[values("sorted"), values("values")])
.outputs(&[Operand::new("positions", DTypes::of(&[DType::I64]))])
.arguments(&[RIGHT])
.overlap_safe()];

struct Search;

impl Operator for Search {
    type Plan = bool;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<bool> {
        let sorted = request.input(0);
        check_vector("sorted", sorted)?;
        outputs.push(Output::new(DType::I64, Dims::from_slice(request.input(1).dims()), Order::C));
        request.flag(&RIGHT)
    }

    fn run(&self, &right: &bool, call: &Call) -> Result {
        let (values, dims) = (&call.inputs[1], &[call.outputs[0].len()]);
        engine::read_as(values, dims, |values| {
            engine::write_as(&call.outputs[0], dims, |z| engine::search(&call.inputs[0], values, right, z))
        })
    }
}
