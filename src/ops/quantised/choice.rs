//! A scale and an offset for a range of real numbers.

use super::affine::{code_dtype, range_of};
use crate::array::{DType, DTypes, try_vec};
use crate::engine::{deliver, to_vec};
use crate::error::Result;
use crate::ops::arguments::{DTYPE, choice};
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;

const SCHEMA: Argument = Argument::int("schema", &[Source::Int(0)]).or(0.0);

/// Any scale would do for a range that holds only zero.
const SCALE_OF_NOTHING: f64 = 0.1;

pub const OPS: &[Op] = &[Op::new(
    "choose_quantization",
    "A scale and an offset for each range, with which codes of dtype (int8 by default) span it and zero. schema is 0 \
     (asymmetric), 1 (symmetric), 2 (symmetric unless nothing is negative) or 3 (symmetric, with a power of two).",
    &Choose,
)
.inputs(&[floats("minima"), floats("maxima")])
.outputs(&[floats("scales"), Operand::new("offsets", DTypes::INDICES)])
.arguments(&[SCHEMA, DTYPE])];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Schema {
    Asymmetric,
    Symmetric,
    SymmetricIfSigned,
    PowerOfTwo,
}

fn choose(schema: Schema, codes: DType, min: f64, max: f64) -> (f32, i32) {
    let (lowest, highest) = (*range_of(codes).start() as f64, *range_of(codes).end() as f64);
    let (min, max) = (min.min(0.0), max.max(0.0));
    let is_symmetric = schema != Schema::Asymmetric && (schema, min) != (Schema::SymmetricIfSigned, 0.0);
    let step = if is_symmetric { (min / lowest).max(max / highest) } else { (max - min) / (highest - lowest) };
    let scale = if step == 0.0 { SCALE_OF_NOTHING } else { step.max(f32::MIN_POSITIVE.into()) };
    let offset = if is_symmetric || min == -max && (lowest < 0.0 || step == 0.0) { 0.0 } else { lowest - min / scale };
    let scale = if schema == Schema::PowerOfTwo { scale.log2().ceil().exp2() } else { scale };
    (scale as f32, offset.round().min(highest) as i32)
}

struct Choose;

impl Operator for Choose {
    type Plan = (Schema, DType);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (minima, codes) = (request.input(0), code_dtype(request, DType::I8)?);
        check_alike(("maxima", request.input(1)), ("minima", minima))?;
        let schemas = [Schema::Asymmetric, Schema::Symmetric, Schema::SymmetricIfSigned, Schema::PowerOfTwo];
        let schema = choice(request, &SCHEMA, &schemas)?;
        ensure!(
            schema == Schema::Asymmetric || codes.is_signed_integer(),
            "dtype is {codes}; a symmetric schema needs signed codes"
        );
        outputs.extend([DType::F32, DType::I32].map(|dtype| Output::like(minima, dtype)));
        Ok((schema, codes))
    }

    fn run(&self, &(schema, codes): &Self::Plan, call: &Call) -> Result {
        let len = call.inputs[0].len();
        let (mut scales, mut offsets) = (try_vec(len)?, try_vec(len)?);
        for (min, max) in to_vec::<f64>(&call.inputs[0])?.into_iter().zip(to_vec::<f64>(&call.inputs[1])?) {
            ensure!(
                min <= max && (min as f32).is_finite() && (max as f32).is_finite(),
                "a range is from {min} to {max}; its ends must be in order, and finite in float32"
            );
            let (scale, offset) = choose(schema, codes, min, max);
            scales.push(scale);
            offsets.push(offset);
        }
        deliver(&scales, &call.outputs[0])?;
        deliver(&offsets, &call.outputs[1])
    }
}
