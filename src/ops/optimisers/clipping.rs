//! Scaling arrays down until their Euclidean norm is within a limit.

use crate::array::Axes;
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::arguments::axes_of;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{REAL_PRODUCT, SCALE};
use crate::ops::isolation::sparing_each;
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::operands::{floats, integers, numbers, values};
use crate::ops::reduce::totals::{NORM2, SQUARED_NORM, SUM};
use crate::ops::results::real_like;
use crate::ops::views::expanded;

const AXES: Argument = Argument::ints("axes", &[Source::Input(2), Source::Int(0)]);
const LISTED_AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);
const LIMIT: Argument = Argument::float("limit", &[Source::Input(1), Source::Float(0)]);
const LIMIT_AFTER_DZ: Argument = Argument::float("limit", &[Source::Input(2), Source::Float(0)]);
const GLOBAL_LIMIT: Argument = Argument::float("limit", &[Source::Float(0)]);
const LIMIT_INPUT: Operand = numbers("limit").optional();

pub const OPS: &[Op] = &[
    Clip { per_element: false }
        .op("clipbynorm", "x, scaled down where its Euclidean norm along the axes exceeds the limit.")
        .listed(Listing { floats: 1, ..Listing::IN_PLACE }),
    Clip { per_element: true }
        .op("clipbyavgnorm", "As clipbynorm, with the norm divided by the number of its elements.")
        .listed(Listing { inputs: Some(-1), floats: -2, ..Listing::IN_PLACE }),
    Gradient(Clip { per_element: false })
        .op("clipbynorm_bp", "The gradient of clipbynorm.")
        .listed(Listing { floats: 1, ..Listing::PLAIN }),
    Gradient(Clip { per_element: true }).op("clipbyavgnorm_bp", "The gradient of clipbyavgnorm.").listed(Listing {
        inputs: Some(-2),
        floats: -1,
        ..Listing::PLAIN
    }),
    Op::new(
        "clip_by_global_norm",
        "The arrays, all scaled down alike if their joint Euclidean norm exceeds the limit; and last, that norm.",
        &ClipTogether,
    )
    .inputs(&[values("arrays").variadic()])
    .outputs(&[floats("clipped_and_norm").variadic()])
    .arguments(&[GLOBAL_LIMIT])
    .overlap_safe()
    .listed(Listing { inputs: Some(1), outputs: Some(2), floats: 1, ..Listing::IN_PLACE }),
];

formulas! {
    FACTOR: reals, Polynomial = |squares; _count, limit| select(squares.sqrt() > limit, limit / squares.sqrt(), 1.0);
    /// Only the part of dz that lies across x can change a result that is held to one length.
    ACROSS: reals, Polynomial = |x, dz, norm, dot; limit| {
        let scale = 1.0 / norm;
        select(norm > limit, (dz - x * scale * (dot * scale)) * (limit * scale), dz)
    };
}

fn checked_limit(request: &Request, argument: &Argument) -> Result<f64> {
    let limit = request.float(argument)?;
    ensure!(limit >= 0.0, "limit is {limit}; it must be 0 or more");
    Ok(limit)
}

struct Clip {
    per_element: bool,
}

impl Clip {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(const { &[values("x"), LIMIT_INPUT, integers("axes").optional()] });
        op.outputs(const { &[floats("z")] }).arguments(&[LIMIT, AXES]).overlap_safe()
    }

    /// The limit on the plain norm.
    fn limit(&self, call: &Call, argument: &Argument, axes: Axes) -> Result<f64> {
        let count = if self.per_element { axes.len_in(call.inputs[0].dims()) } else { 1 };
        Ok(checked_limit(&call.request(), argument)? * count as f64)
    }
}

impl Operator for Clip {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        outputs.push(real_like(request.input(0)));
        axes_of(request, &AXES)
    }

    fn run(&self, &axes: &Axes, call: &Call) -> Result {
        let (x, z, limit) = (&call.inputs[0], &call.outputs[0], self.limit(call, &LIMIT, axes)?);
        let dtype = working_dtype(&[x, z.as_input()]);
        let factors = SQUARED_NORM.then(FACTOR).to_array_with(&[x], axes, &[limit.into()], dtype)?;
        apply(REAL_PRODUCT, &[], &[x, &factors.view()], &[z])
    }
}

struct Gradient(Clip);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(const { &[values("x"), floats("dz"), LIMIT_INPUT] });
        op.outputs(const { &[floats("dx")] }).arguments(&[LIMIT_AFTER_DZ, LISTED_AXES]).overlap_safe()
    }
}

impl Operator for Gradient {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        check_dz(request.input(1), request.input(0).dims())?;
        outputs.push(real_like(request.input(0)));
        axes_of(request, &LISTED_AXES)
    }

    fn run(&self, &axes: &Axes, call: &Call) -> Result {
        let (x, dx, limit) = (&call.inputs[0], &call.outputs[0], self.0.limit(call, &LIMIT_AFTER_DZ, axes)?);
        let dz = &expanded(&call.inputs[1], x.dims())?;
        let dtype = working_dtype(&[x, dz, dx.as_input()]);
        let (norms, dots) = (NORM2.to_array(&[x], axes, dtype)?, SUM.of(REAL_PRODUCT).to_array(&[x, dz], axes, dtype)?);
        apply(ACROSS, &[limit], &[x, dz, &norms.view(), &dots.view()], &[dx])
    }
}

struct ClipTogether;

impl Operator for ClipTogether {
    type Plan = f64;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<f64> {
        outputs.extend((0..request.input_count()).map(|index| real_like(request.input(index))));
        outputs.push(Output::scalar(request.input(0).dtype.or_float()));
        checked_limit(request, &GLOBAL_LIMIT)
    }

    fn run(&self, &limit: &f64, call: &Call) -> Result {
        let norm = call.inputs.iter().map(|x| SQUARED_NORM.to_number(&[x])).sum::<Result<f64>>()?.sqrt();
        let (factor, (clipped, last)) =
            (if norm <= limit { 1.0 } else { limit / norm }, call.outputs.split_at(call.inputs.len()));
        sparing_each(call.inputs, clipped, |x, z| apply(SCALE, &[factor], &[x], &[z]))?;
        engine::fill(norm.into(), &last[0])
    }
}
