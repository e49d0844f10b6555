//! Copies, with a change of dtype or layout; and the range of each dtype.

use super::broadcast_output;
use super::prelude::*;
use crate::array::{DType, DTypes, Scalar};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::cast;
use crate::ops::arguments::dtype_among;
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::finite_range;
use crate::ops::operands::values;

const DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0), Source::Int(0)]);
const BOUNDED_DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0)]);
const LARGEST: Argument = Argument::flag("largest", &[Source::Int(1)]);
const RESULT: &[Operand] = &[values("z")];

pub const OPS: &[Op] = &[
    Op::new("assign", "y, broadcast against x and converted to its dtype.", &Assign)
        .synonyms(&["set", "copy"])
        .inputs(Binary::INPUTS)
        .outputs(RESULT)
        .overlap_safe(),
    Op::new("cast", "x converted to another dtype.", &Cast(None))
        .synonyms(&["Cast"])
        .inputs(&[values("x")])
        .outputs(RESULT)
        .arguments(&[DTYPE])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Cast(Some(DType::F16)).op("to_float16", "x converted to float16."),
    Cast(Some(DType::F32)).op("to_float32", "x converted to float32."),
    Cast(Some(DType::F64)).op("to_double", "x converted to float64."),
    Cast(Some(DType::I32)).op("to_int32", "x converted to int32."),
    Cast(Some(DType::I64)).op("to_int64", "x converted to int64."),
    Cast(Some(DType::U32)).op("to_uint32", "x converted to uint32."),
    Cast(Some(DType::U64)).op("to_uint64", "x converted to uint64."),
    Op::new("min_max_datatype", "The lowest finite value of a dtype, or the largest.", &Bound)
        .outputs(RESULT)
        .arguments(&[BOUNDED_DTYPE, LARGEST])
        .listed(Listing { inputs: Some(-2), ints: 2, ..Listing::PLAIN }),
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

/// To a dtype of its own, or else to the argument's.
struct Cast(Option<DType>);

impl Cast {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(const { &[values("x")] });
        op.outputs(RESULT).overlap_safe().listed(Listing::IN_PLACE)
    }
}

impl Operator for Cast {
    type Plan = DType;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<DType> {
        let dtype = self.0.map_or_else(|| dtype_among(request, &DTYPE, DTypes::VALUES), Ok)?;
        outputs.push(Output::like(request.input(0), dtype));
        Ok(dtype)
    }

    fn run(&self, _: &DType, call: &Call) -> Result {
        if let Some(dtype) = self.0 {
            DTypes::of(&[dtype]).check("output 0 (z)", call.outputs[0].dtype)?;
        }
        engine::copy(&call.inputs[0], &call.outputs[0])
    }

    fn block_kernel(&self, &dtype: &DType, request: &Request) -> Option<BlockKernel> {
        cast::kernel(request.input(0).dtype, dtype).map(Into::into)
    }
}

struct Bound;

impl Operator for Bound {
    type Plan = Scalar;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Scalar> {
        let dtype = dtype_among(request, &BOUNDED_DTYPE, DTypes::VALUES)?;
        outputs.push(Output::scalar(dtype));
        Ok(finite_range(dtype)[usize::from(request.flag(&LARGEST)?)])
    }

    fn run(&self, &bound: &Scalar, call: &Call) -> Result {
        engine::fill(bound, &call.outputs[0])
    }
}
