//! Rounding to the values that a few bits can stand for, while staying in floating point.

use crate::array::{Array, Order, Scalar, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, select};
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::{floats, numbers};
use crate::ops::results::like_x;

const BITS: Argument = Argument::int("bits", &[Source::Int(0)]).or(8.0);
/// Leaves the lowest code unused, so that a symmetric range has a code at its centre.
const NARROW_RANGE: Argument = Argument::flag("narrow_range", &[Source::Bool(0)]);

const MIN: Argument = Argument::float("min", &[Source::Input(1), Source::Float(0)]);
const MAX: Argument = Argument::float("max", &[Source::Input(2), Source::Float(1)]);

pub const OPS: &[Op] = &[
    Op::new(
        "fake_quant_with_min_max_vars",
        "x rounded to evenly spaced levels over one range, shifted to include zero.",
        &OverOneRange,
    )
    .synonyms(&["fake_quant_with_min_max_args"])
    .inputs(&[floats("x"), numbers("min").optional(), numbers("max").optional()])
    .outputs(&[floats("z").like_first()])
    .arguments(&[MIN, MAX, BITS, NARROW_RANGE])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
    Op::new(
        "fake_quant_with_min_max_vars_per_channel",
        "x rounded to evenly spaced levels over the range of each channel, its last axis, shifted to include zero.",
        &PerChannel,
    )
    .synonyms(&["fake_quant_with_min_max_args_per_channel"])
    .inputs(&[floats("x"), numbers("min"), numbers("max")])
    .outputs(&[floats("z").like_first()])
    .arguments(&[BITS, NARROW_RANGE])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
];

formulas! {
    /// The lowest level, the highest, and the step between levels, such that zero is one of them.
    LEVELS: reals, Polynomial -> 3 = |min, max; first_code, last_code| {
        let step = (max - min) / (last_code - first_code);
        let zero_code = select(step > 0.0, first_code - min / step, first_code).max(first_code).min(last_code).round();
        [(first_code - zero_code) * step, (last_code - zero_code) * step, step]
    };
    NEAREST_LEVEL: reals, Polynomial = |x, lowest, highest, step| {
        let clipped = x.max(lowest).min(highest);
        select(step > 0.0, ((clipped - lowest) / step + 0.5).floor() * step + lowest, clipped)
    };
}

/// The first code and the last.
type Codes = [Scalar; 2];

fn plan_codes(request: &Request, outputs: &mut Outputs) -> Result<Codes> {
    let bits = request.int(&BITS)?;
    ensure!((2..=16).contains(&bits), "bits is {bits}; it must be from 2 to 16");
    outputs.push(like_x(request));
    Ok([request.flag(&NARROW_RANGE)?.into(), (1 << bits) - 1].map(Scalar::Signed))
}

/// `min` and `max` have one shape, which broadcasts to x's.
fn quantise(call: &Call, codes: Codes, [min, max]: &[View; 2]) -> Result {
    for (range, (min, max)) in min.scalars().zip(max.scalars()).enumerate() {
        ensure!(
            (0.0..f64::INFINITY).contains(&(max.to::<f64>() - min.to::<f64>())),
            "range {range} has min {min} and max {max}; they must be finite and in order"
        );
    }
    let x = &call.inputs[0];
    let kernel = (LEVELS.kernel)(x.dtype);
    let per_range = || Array::zeros(kernel.output, min.dims(), Order::C);
    let mut levels = [per_range()?, per_range()?, per_range()?];
    let params = Params::new(&kernel, codes);
    engine::map(&kernel, &params, &[min, max], &levels.each_mut().map(Array::view_mut).each_ref())?;

    let [lowest, highest, step] = levels.each_ref().map(Array::view);
    engine::map(&(NEAREST_LEVEL.kernel)(x.dtype), &Params::NONE, &[x, &lowest, &highest, &step], &[&call.outputs[0]])
}

struct OverOneRange;

impl Operator for OverOneRange {
    type Plan = Codes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Codes> {
        plan_codes(request, outputs)
    }

    fn run(&self, &codes: &Codes, call: &Call) -> Result {
        let bounds = [call.request().float(&MIN)?, call.request().float(&MAX)?];
        quantise(call, codes, &[0, 1].map(|bound| View::of_slice(&bounds).element(bound)))
    }
}

struct PerChannel;

impl Operator for PerChannel {
    type Plan = Codes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Codes> {
        let channels = request.input(0).dims().last().copied().unwrap_or(1);
        for (name, bound) in [("min", request.input(1)), ("max", request.input(2))] {
            ensure!(
                bound.has_long_axes_of(&[channels]),
                "{name} has shape {:?}; it must be [{channels}], with a value for each channel",
                bound.dims()
            );
        }
        plan_codes(request, outputs)
    }

    fn run(&self, &codes: &Codes, call: &Call) -> Result {
        let x = &call.inputs[0];
        let channels = &x.dims()[x.rank().saturating_sub(1)..];
        quantise(call, codes, &[1, 2].map(|input| call.inputs[input].with_unit_axes(channels)))
    }
}
