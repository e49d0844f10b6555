//! From real numbers to codes, and back.

use super::affine::{
    Affine, Parameters, check_offsets, check_per_channel, check_scales, code_dtype, codes, joined, parameters,
};
use crate::array::{Axes, DType, DTypes, Scalar, View, resolve_axis};
use crate::engine::map;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::quantised::coding::{DEQUANTISE, QUANTISE, dequantise_from_bytes, quantise_to_bytes};
use crate::ops::arguments::{DTYPE, dtype_or};
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{floats, integers};

const OWN: Parameters = parameters!("", 0);
const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(0.0);

const SCALES: Operand = floats("scales").optional();
const OFFSETS: Operand = integers("offsets").optional();

pub const OPS: &[Op] = &[
    Op::new(
        "quantize",
        "x / scale + offset, rounded to even and saturated in dtype, int8 by default. NaN counts as zero. Vectors of \
         scales and offsets, where given, take the place of the arguments for each position along the axis.",
        &Coding::Quantise,
    )
    .inputs(&[floats("x"), SCALES, OFFSETS])
    .outputs(&[codes("z")])
    .arguments(joined!(OWN, [AXIS, DTYPE]))
    .overlap_safe(),
    Op::new(
        "dequantize",
        "(x - offset) * scale in dtype, float32 by default. Scales and offsets are given as for quantize.",
        &Coding::Dequantise,
    )
    .inputs(&[codes("x"), SCALES, OFFSETS])
    .outputs(&[floats("z")])
    .arguments(joined!(OWN, [AXIS, DTYPE]))
    .overlap_safe(),
];

#[derive(PartialEq, Eq)]
enum Coding {
    Quantise,
    Dequantise,
}

struct Plan {
    affine: Affine,
    codes: DType,
    axis: Option<usize>,
}

impl Operator for Coding {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let (codes, result) = match self {
            Self::Quantise => code_dtype(request, DType::I8).map(|codes| (codes, codes))?,
            Self::Dequantise => (x.dtype, dtype_or(request, &DTYPE, DType::F32)?),
        };
        if *self == Self::Dequantise {
            DTypes::FLOATS.check("the result", result)?;
        }
        let axis = (request.input_count() > 1).then(|| resolve_axis(request.int(&AXIS)?, x.rank())).transpose()?;
        if let Some(axis) = axis {
            let mut vectors = (1..request.input_count()).zip([SCALES.name, OFFSETS.name]);
            vectors.try_for_each(|(input, name)| check_per_channel(request, input, name, x.dims()[axis]))?;
        }
        outputs.push(Output::like(x, result));
        Ok(Plan { affine: Affine::read(request, &OWN, codes)?, codes, axis })
    }

    fn run(&self, &Plan { affine, codes, axis }: &Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let dtype = DType::F32.promote(x.dtype).promote(z.dtype);
        let (formula, fused) = match self {
            Self::Quantise => (QUANTISE, quantise_to_bytes(z.dtype)),
            Self::Dequantise => (DEQUANTISE, dequantise_from_bytes(x.dtype)),
        };
        if let (Some(kernel), None, DType::F32) = (fused, axis, dtype) {
            return map(&kernel, &Params::new(&kernel, affine.params().map(Scalar::Float)), &[x], &[z]);
        }

        let scales = call.inputs.get(1).map(|scales| check_scales(SCALES.name, scales)).transpose()?;
        let offsets = call.inputs.get(2).map(|offsets| check_offsets(OFFSETS.name, offsets, codes)).transpose()?;
        let (scale, offset) = ([affine.scale as f32], [affine.offset as i32]);
        let [scales, offsets] = [
            View::of_slice(scales.as_deref().unwrap_or(&scale)),
            View::of_slice(offsets.as_deref().unwrap_or(&offset)),
        ]
        .map(|vector| match axis.filter(|_| vector.len() > 1) {
            Some(axis) => vector.with_unit_axes(&Axes::one(axis).others(x.rank()).collapse(x.dims())),
            None => vector.element(0),
        });
        map(&(formula.kernel)(dtype), &Params::NONE, &[x, &scales, &offsets], &[z])
    }
}
