//! An array's shape and length, as arrays.

use crate::array::{DType, DTypes, Layout, View};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use smallvec::{SmallVec, smallvec};

const DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0), Source::DType(0)]).or(DType::I64.code() as f64);

/// No element is read, so strings will do too.
const INPUTS: &[Operand] = {
    use DType::*;
    &[Operand::new(
        "x",
        DTypes::of(&[Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, Utf8, Utf16, Utf32]),
    )]
};

pub const OPS: &[Op] = &[
    Op::new("shape_of", "The length of each axis.", &Measure::Shape)
        .synonyms(&["shape"])
        .inputs(INPUTS)
        .outputs(&[Operand::new("z", DTypes::INTEGERS)])
        .arguments(&[DTYPE])
        .overlap_safe(),
    Op::new("size", "The number of elements.", &Measure::Size)
        .inputs(INPUTS)
        .outputs(&[Operand::new("z", DTypes::NUMBERS)])
        .overlap_safe(),
];

enum Measure {
    Shape,
    Size,
}

type Lengths = SmallVec<[u64; 6]>;

fn shape_of(x: &Layout) -> Lengths {
    x.dims().iter().filter(|_| !x.is_shapeless()).map(|&len| len as u64).collect()
}

impl Operator for Measure {
    type Plan = Lengths;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Lengths> {
        let x = request.input(0);
        if let Self::Size = self {
            outputs.push(Output::scalar(DType::I64));
            return Ok(smallvec![x.len() as u64]);
        }
        let (lengths, dtype) = (shape_of(x), request.dtype(&DTYPE)?);
        DTypes::INTEGERS.check("the result", dtype)?;
        outputs.push(Output::vector(dtype, lengths.len()));
        Ok(lengths)
    }

    fn run(&self, lengths: &Lengths, call: &Call) -> Result {
        let (z, longest) = (&call.outputs[0], lengths.iter().copied().max().unwrap_or(0));
        let value_bits = 8 * z.dtype.size() as u32 - u32::from(z.dtype.is_signed_integer());
        ensure!(
            z.dtype.is_float() || u64::BITS - longest.leading_zeros() <= value_bits,
            "a length is {longest}, which the output's dtype {} cannot hold",
            z.dtype
        );
        engine::copy(&View::of_slice(lengths).with_unit_axes(z.dims()), z)
    }
}
