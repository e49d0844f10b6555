//! Arrays that mark a position, or the positions before it, along a new axis.

use super::count_from;
use crate::kernels::Params;
use crate::ops::elementwise::comparison::LESS_OR_EQUAL;
use crate::ops::operands::{integers, values};
use crate::ops::reduce::totals::MAX;
use crate::ops::shape::prelude::*;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);
const DEPTH: Argument = Argument::int("depth", &[Source::Int(1), Source::Input(1)]);
const ON: Argument = Argument::float("on", &[Source::Input(2), Source::Float(0)]).or(1.0);
const OFF: Argument = Argument::float("off", &[Source::Input(3), Source::Float(1)]).or(0.0);
const WIDTH: Argument = Argument::int("width", &[Source::Input(1), Source::Int(0)]).or(0.0);
const MASK_DTYPE: Argument =
    Argument::dtype("dtype", &[Source::DType(0), Source::Int(1)]).or(DType::Bool.code() as f64);
const MASK_DTYPE_AFTER_INPUT: Argument = Argument { sources: &[Source::DType(0), Source::Int(0)], ..MASK_DTYPE };

pub const OPS: &[Op] = &[
    Op::new(
        "onehot",
        "For each index, a line of off along a new axis, with on at that index if it is from 0 to depth - 1.",
        &OneHot,
    )
    .inputs(&[values("indices"), shaping("depth").optional(), values("on").optional(), values("off").optional()])
    .outputs(&[Z])
    .arguments(&[AXIS, DEPTH, ON, OFF, arguments::FLOAT_DTYPE])
    .overlap_safe()
    .listed(Listing { floats: -2, ..Listing::ANY_INTS }),
    Op::new(
        "sequence_mask",
        "For each length, that many ones and then zeros, along a new last axis as long as the width or the longest.",
        &SequenceMask,
    )
    .inputs(&[integers("lengths").decides_shapes(), shaping("width").optional()])
    .outputs(&[Z])
    .arguments(&[WIDTH, MASK_DTYPE])
    .overlap_safe(),
];

struct OneHot;

impl Operator for OneHot {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let depth = arguments::length("depth", request.int(&DEPTH)?)?;
        let (axis, dims) = arguments::with_new_axis(request.input(0).dims(), request.int(&AXIS)?, depth)?;
        outputs.push(checked_output(
            arguments::dtype_or(request, &arguments::FLOAT_DTYPE, DType::F32)?,
            dims,
            Order::C,
        )?);
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        let request = call.request();
        engine::mark(&call.inputs[0], axis, request.scalar(&ON)?, request.scalar(&OFF)?, &call.outputs[0])
    }
}

struct SequenceMask;

impl Operator for SequenceMask {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let lengths = request.values(0)?;
        let most = MAX.to_array(&[lengths], Axes::all(lengths.rank()), lengths.dtype)?;
        let longest = most.view().scalars().map(|most| most.to_integer().unwrap_or(i64::MAX)).fold(0, i64::max);
        let width = longest.max(request.int(&WIDTH)?) as usize;
        let dtype = if request.input_count() > 1 { &MASK_DTYPE_AFTER_INPUT } else { &MASK_DTYPE };
        let (dtype, dims) = (arguments::dtype_or(request, dtype, DType::Bool)?, [lengths.dims(), &[width]].concat());
        outputs.push(checked_output(dtype, dims.into(), lengths.order())?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (lengths, z) = (&call.inputs[0], &call.outputs[0]);
        let counts = count_from(1, z.dims()[lengths.rank()])?;
        let lengths = lengths.with_unit_axes(&[lengths.dims(), &[1]].concat());
        engine::map(&(LESS_OR_EQUAL.kernel)(DType::I64), &Params::NONE, &[&View::of_slice(&counts), &lengths], &[z])
    }
}
