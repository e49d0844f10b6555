//! Copies, with a change of dtype or layout.

use super::broadcast_output;
use super::prelude::*;
use crate::array::DTypes;
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};

const DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0), Source::Int(0)]);
const RESULT: &[Operand] = &[Operand::new("z", DTypes::VALUES)];

pub const OPS: &[Op] = &[
    Op::new("assign", "y, broadcast against x and converted to its dtype.", &Assign)
        .synonyms(&["set", "copy"])
        .inputs(Binary::INPUTS)
        .outputs(RESULT)
        .overlap_safe(),
    Op::new("cast", "x converted to another dtype.", &Cast)
        .synonyms(&["Cast"])
        .inputs(&[Operand::new("x", DTypes::VALUES)])
        .outputs(RESULT)
        .arguments(&[DTYPE])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
];

pub const LEGACY: &[Row] = &[
    Row::copy("Assign", &[(TransformAny, 0)]),
    Row::copy("Identity", &[(TransformSame, 15)]),
    Row::copy("Copy", &[(TransformSame, 21)]),
    Row::copy("CopyPws", &[(Broadcast, 6), (Pairwise, 1), (Scalar, 14)]),
    Row::copy("Copy2", &[(Pairwise, 9)]),
];

struct Assign;

impl Operator for Assign {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(broadcast_output(request.input(0), request.input(1), request.input(0).dtype)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        engine::copy(&call.inputs[1], &call.outputs[0])
    }
}

struct Cast;

impl Operator for Cast {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let dtype = request.dtype(&DTYPE)?;
        DTypes::VALUES.check("the result", dtype)?;
        outputs.push(Output::like(request.input(0), dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        engine::copy(&call.inputs[0], &call.outputs[0])
    }
}
