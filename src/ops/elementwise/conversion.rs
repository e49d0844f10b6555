//! Copies, with a change of dtype or layout; and the range of each dtype.

use super::broadcast_output;
use super::prelude::*;
use crate::array::{DType, DTypes, Scalar};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::cast;
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};

const DTYPE: Argument = Argument::dtype("dtype", &[Source::DType(0), Source::Int(0)]);
const BOUNDED_DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0)]);
const LARGEST: Argument = Argument::flag("largest", &[Source::Int(1)]);
const RESULT: &[Operand] = &[Operand::new("z", DTypes::VALUES)];

pub const OPS: &[Op] = &[
    Op::new("assign", "y, broadcast against x and converted to its dtype.", &Assign)
        .synonyms(&["set", "copy"])
        .inputs(Binary::INPUTS)
        .outputs(RESULT)
        .overlap_safe(),
    Op::new("cast", "x converted to another dtype.", &Cast(None))
        .synonyms(&["Cast"])
        .inputs(&[Operand::new("x", DTypes::VALUES)])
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
        let op = Op::new(name, doc, self).inputs(const { &[Operand::new("x", DTypes::VALUES)] });
        op.outputs(RESULT).overlap_safe().listed(Listing::IN_PLACE)
    }
}

impl Operator for Cast {
    type Plan = DType;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<DType> {
        let dtype = self.0.map_or_else(|| request.dtype(&DTYPE), Ok)?;
        DTypes::VALUES.check("the result", dtype)?;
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
        let (dtype, largest) = (request.dtype(&BOUNDED_DTYPE)?, request.flag(&LARGEST)?);
        DTypes::VALUES.check("the result", dtype)?;
        outputs.push(Output::scalar(dtype));
        let (spare_bits, signed) =
            (64 - 8 * dtype.size(), |size: f64| Scalar::Float(if largest { size } else { -size }));
        Ok(match dtype {
            DType::F16 => signed(half::f16::MAX.into()),
            DType::BF16 => signed(half::bf16::MAX.into()),
            DType::F32 => signed(f32::MAX.into()),
            DType::F64 => signed(f64::MAX),
            DType::Bool => Scalar::Unsigned(largest.into()),
            _ if dtype.is_signed_integer() => Scalar::Signed(if largest { i64::MAX } else { i64::MIN } >> spare_bits),
            _ => Scalar::Unsigned(if largest { u64::MAX >> spare_bits } else { 0 }),
        })
    }

    fn run(&self, &bound: &Scalar, call: &Call) -> Result {
        engine::fill(bound, &call.outputs[0])
    }
}
