//! Ops that pick one of their operands, or clip.

use super::prelude::*;
use crate::array::{Array, DType, DTypes, Dims, View, ViewMut};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::have_one_dtype;
use crate::ops::operands::{numbers, values};
use crate::ops::results::like_x;

/// Beyond this, `Stabilize` holds its product back.
const CUTOFF: f64 = 3.79297773665;

formulas! {
    CHOOSE: bits = |condition, x, y| select(condition != 0.0, x, y);
    LARGER_MAGNITUDE: numbers = |x, y| select((x.abs() > y.abs()) | x.is_nan(), x, y);
    SMALLER_MAGNITUDE: numbers = |x, y| select((x.abs() < y.abs()) | x.is_nan(), x, y);
    REPLACE_NAN: numbers = |x, y| select(x.is_nan(), y, x);
    REPLACE_IF_X: numbers = |x, y; target, tolerance, mode| select(x.meets(target, tolerance, mode), y, x);
    REPLACE_IF_Y: numbers = |x, y; target, tolerance, mode| select(y.meets(target, tolerance, mode), y, x);
    SET_IF: numbers = |x; target, value, tolerance, mode| select(x.meets(target, tolerance, mode), value, x);

    pub CLIP: numbers = |x; low, high| select(x > high, high, select(x < low, low, x));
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

pub const OPS: &[Op] = &[
    Binary::Same(REPLACE_NAN).op("replace_nan", "y where x is NaN, and x elsewhere."),
    Op::new("select", "x where the condition holds, and y elsewhere. The condition has their shape, or an element for each position along their first axis, or one element.", &Select)
    .inputs(&[Operand::new("condition", DTypes::BOOL), values("x"), values("y")])
    .outputs(&[values("z")])
    .overlap_safe(),
    Op::new("clipbyvalue", "x, raised to min and lowered to max. NaN stays.", &Clip)
    .synonyms(&["ClipByValue"])
    .inputs(&[
        numbers("x"),
        numbers("min").optional(),
        numbers("max").optional(),
    ])
    .outputs(&[numbers("z")])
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

/// Writes `x` where `condition` is not zero, and `y` elsewhere. The three broadcast to `z`, and any may overlap it.
pub fn choose(condition: &View, x: &View, y: &View, z: &ViewMut) -> Result {
    let converted = |view: &View, dtype: DType| {
        (view.dtype != dtype).then(|| engine::duplicate(view, dtype, view.order())).transpose()
    };
    let copies = [converted(condition, DType::Bool)?, converted(x, z.dtype)?, converted(y, z.dtype)?];
    let given = [condition.clone(), x.clone(), y.clone()];
    let [condition, x, y] = [0, 1, 2].map(|at| copies[at].as_ref().map_or_else(|| given[at].clone(), Array::view));
    let kernel = (CHOOSE.kernel)(z.dtype);
    let (x, y) = (x.reinterpret(kernel.input), y.reinterpret(kernel.input));
    engine::map(&kernel, &Params::NONE, &[&condition, &x, &y], &[&z.reinterpret(kernel.output)])
}

struct Select;

impl Operator for Select {
    /// The shape in which the condition broadcasts against x, if that is not its own.
    type Plan = Option<Dims>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (condition, x) = (request.input(0), request.input(1));
        check_alike(("y", request.input(2)), ("x", x))?;
        outputs.push(Output::like(x, x.dtype));
        if condition.has_dims(x.dims()) {
            return Ok(None);
        }
        let rows = if condition.len() == 1 { 1 } else { x.dims().first().copied().unwrap_or(1) };
        ensure!(
            condition.len() == rows,
            "the condition has shape {:?}; it must be {:?}, as x's is, or have {rows} elements or one",
            condition.dims(),
            x.dims()
        );
        Ok(Some((0..x.rank()).map(|axis| if axis == 0 { rows } else { 1 }).collect()))
    }

    fn run(&self, dims: &Self::Plan, call: &Call) -> Result {
        let [condition, x, y] = [0, 1, 2].map(|input| &call.inputs[input]);
        engine::read_as(condition, dims.as_deref().unwrap_or(condition.dims()), |condition| {
            choose(condition, x, y, &call.outputs[0])
        })
    }

    fn block_kernel(&self, dims: &Self::Plan, request: &Request) -> Option<BlockKernel> {
        let kernel = (CHOOSE.kernel)(request.input(1).dtype);
        (dims.is_none() && have_one_dtype(request, 1..3)).then(|| BlockKernel { moves_bits: true, ..kernel.into() })
    }
}

struct Clip;

impl Operator for Clip {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let BlockKernel { kernel, params, .. } = Self::kernel(&call.request(), call.outputs[0].dtype)?;
        engine::map(&kernel, &params, &[&call.inputs[0]], &[&call.outputs[0]])
    }

    fn block_kernel(&self, (): &(), request: &Request) -> Option<BlockKernel> {
        Self::kernel(request, request.input(0).dtype).ok()
    }
}

impl Clip {
    fn kernel(request: &Request, z: DType) -> Result<BlockKernel> {
        let (min, max) = (request.scalar(&MIN)?, request.scalar(&MAX)?);
        ensure!(min.to::<f64>() <= max.to(), "min is {min} and max {max}; they must be numbers, and in order");
        let kernel = (CLIP.kernel)(
            (0..request.input_count().min(3)).fold(z, |dtype, input| dtype.promote(request.input(input).dtype)),
        );
        Ok(BlockKernel { params: Params::new(&kernel, [min, max]), ..kernel.into() })
    }
}
