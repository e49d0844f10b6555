//! Ops that pick one of their operands, or clip.

use super::prelude::*;
use crate::array::DTypes;
use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};

/// Beyond this, `Stabilize` holds its product back.
const CUTOFF: f64 = 3.79297773665;

formulas! {
    LARGER_MAGNITUDE: numbers = |x, y| select((x.abs() > y.abs()) | x.is_nan(), x, y);
    SMALLER_MAGNITUDE: numbers = |x, y| select((x.abs() < y.abs()) | x.is_nan(), x, y);
    REPLACE_NAN: numbers = |x, y| select(x.is_nan(), y, x);
    REPLACE_IF_X: numbers = |x, y; target, tolerance, mode| select(x.meets(target, tolerance, mode), y, x);
    REPLACE_IF_Y: numbers = |x, y; target, tolerance, mode| select(y.meets(target, tolerance, mode), y, x);
    SET_IF: numbers = |x; target, value, tolerance, mode| select(x.meets(target, tolerance, mode), value, x);

    CLIP: numbers = |x; low, high| select(x > high, high, select(x < low, low, x));
    CLIP_SYMMETRIC: numbers = |x, y| select(x > y, y, select((x < -y) & (P::LOWEST < P::ZERO), -y, x));
    STABILIZE: reals = |x; factor| select(x * factor > CUTOFF, CUTOFF / factor, select(x * factor < -CUTOFF, -CUTOFF / factor, x));
    STABILIZE_HALF: reals = |x| select(x <= 0.0, 6.1035e-5, x);
    /// Not a clip: the result may lie outside the range.
    SET_RANGE: reals, Polynomial = |x; low, high| {
        let outside = select((low == 0.0) & (high == 1.0), x.sigmoid().floor(), (x * (high - low)).floor() + low);
        select((low <= x) & (x <= high), x, outside)
    };
}

const MIN: Argument = Argument::float("min", &[Source::Float(0), Source::Input(1)]);
const MAX: Argument = Argument::float("max", &[Source::Float(1), Source::Input(2)]);

pub const OPS: &[Op] = &[Op::new("clipbyvalue", "x, raised to min and lowered to max. NaN stays.", &Clip)
    .synonyms(&["ClipByValue"])
    .inputs(&[
        Operand::new("x", DTypes::NUMBERS),
        Operand::new("min", DTypes::NUMBERS).optional(),
        Operand::new("max", DTypes::NUMBERS).optional(),
    ])
    .outputs(&[Operand::new("z", DTypes::NUMBERS)])
    .arguments(&[MIN, MAX])
    .overlap_safe()
    .listed(Listing { inputs: Some(-2), floats: -2, ..Listing::IN_PLACE })];

pub const LEGACY: &[Row] = &[
    Row::map("AMaxPairwise", LARGER_MAGNITUDE, &[(Broadcast, 16), (Pairwise, 34), (Scalar, 24)]),
    Row::map("AMinPairwise", SMALLER_MAGNITUDE, &[(Broadcast, 15), (Pairwise, 35), (Scalar, 25)]),
    Row::map("ReplaceNans", REPLACE_NAN, &[(Pairwise, 37), (Scalar, 37)]),
    Row::map("CompareAndReplace", REPLACE_IF_X, &[(Pairwise, 13)]).reading(&[0, 2, 3]),
    Row::map("CompareAndSet", REPLACE_IF_Y, &[(Pairwise, 12), (Scalar, 33)]).reading(&[0, 2, 3]),
    Row::map("CompareAndSetTransform", SET_IF, &[(TransformSame, 13)]),
    Row::map("ClipByValue", CLIP, &[(TransformSame, 19)]),
    Row::map("LstmClip", CLIP_SYMMETRIC, &[(Scalar, 42)]),
    Row::map("Stabilize", STABILIZE, &[(TransformStrict, 19)]),
    Row::map("StabilizeFP16", STABILIZE_HALF, &[(TransformStrict, 20)]),
    Row::map("SetRange", SET_RANGE, &[(TransformStrict, 25)]),
];

struct Clip;

impl Operator for Clip {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::like(request.input(0), request.input(0).dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (request, z) = (call.request(), &call.outputs[0]);
        let (min, max) = (request.scalar(&MIN)?, request.scalar(&MAX)?);
        ensure!(min.to::<f64>() <= max.to(), "min is {min} and max {max}; they must be numbers, and in order");
        let kernel = (CLIP.kernel)(call.inputs.iter().take(3).fold(z.dtype, |dtype, input| dtype.promote(input.dtype)));
        engine::map(&kernel, &Params::new(&kernel, [min, max]), &[&call.inputs[0]], &[z])
    }
}
