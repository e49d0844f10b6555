//! Sorting along an axis.

use crate::array::{DType, DTypes, resolve_axis};
use crate::engine::sort::{Direction, argsort, sort};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::values;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);
const DESCENDING: Argument = Argument::flag("descending", &[Source::Bool(0)]);
const INPUTS: &[Operand] = &[values("x")];

pub const OPS: &[Op] = &[
    Op::new("sort", "x sorted along an axis. NaN comes last in either direction.", &Sort::Values)
        .inputs(INPUTS)
        .outputs(&[values("z").like_first()])
        .arguments(&[AXIS, DESCENDING])
        .overlap_safe()
        .listed(Listing { in_place: true, ..Listing::ANY_INTS }),
    Op::new("argsort", "The positions that sort x along an axis. Equal elements keep their order.", &Sort::Positions)
        .inputs(INPUTS)
        .outputs(&[Operand::new("z", DTypes::INDICES)])
        .arguments(&[AXIS, DESCENDING])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
];

enum Sort {
    Values,
    Positions,
}

impl Operator for Sort {
    type Plan = (usize, Direction);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let x = request.input(0);
        outputs.push(Output::like(x, if matches!(self, Self::Values) { x.dtype } else { DType::I64 }));
        let axis = resolve_axis(request.int(&AXIS)?, x.rank().max(1))?;
        Ok((axis, Direction::descending_if(request.flag(&DESCENDING)?)))
    }

    fn run(&self, &(axis, direction): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let primitive = if matches!(self, Self::Values) { sort } else { argsort };
        match x.rank() {
            0 => primitive(&x.with_unit_axes(&[1]), 0, direction, &z.with_unit_axes(&[1])),
            _ => primitive(x, axis, direction, z),
        }
    }
}
