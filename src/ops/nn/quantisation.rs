//! Rounding to the values that a few bits can stand for, while staying in floating point.

use crate::array::{Array, DTypes, Order, Scalar};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, select};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};

const BITS: Argument = Argument::int("bits", &[Source::Int(0)]).or(8.0);
/// Leaves the lowest code unused, so that a symmetric range has a code at its centre.
const NARROW_RANGE: Argument = Argument::flag("narrow_range", &[Source::Bool(0)]);

pub const OPS: &[Op] = &[Op::new(
    "fake_quant_with_min_max_vars_per_channel",
    "x rounded to evenly spaced levels over the range of each channel, its last axis, shifted to include zero.",
    &FakeQuantise,
)
.synonyms(&["fake_quant_with_min_max_args_per_channel"])
.inputs(&[
    Operand::new("x", DTypes::FLOATS),
    Operand::new("min", DTypes::NUMBERS),
    Operand::new("max", DTypes::NUMBERS),
])
.outputs(&[Operand::new("z", DTypes::FLOATS).like_first()])
.arguments(&[BITS, NARROW_RANGE])
.overlap_safe()
.listed(Listing::IN_PLACE)];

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

struct FakeQuantise;

impl Operator for FakeQuantise {
    /// The first code and the last.
    type Plan = [Scalar; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Scalar; 2]> {
        let (x, bits) = (request.input(0), request.int(&BITS)?);
        ensure!((2..=16).contains(&bits), "bits is {bits}; it must be from 2 to 16");
        let channels = x.dims().last().copied().unwrap_or(1);
        for (name, bound) in [("min", request.input(1)), ("max", request.input(2))] {
            ensure!(
                bound.has_long_axes_of(&[channels]),
                "{name} has shape {:?}; it must be [{channels}], with a value for each channel",
                bound.dims()
            );
        }
        outputs.push(Output::like(x, x.dtype));
        Ok([request.flag(&NARROW_RANGE)?.into(), (1 << bits) - 1].map(Scalar::Signed))
    }

    fn run(&self, &codes: &[Scalar; 2], call: &Call) -> Result {
        let x = &call.inputs[0];
        let channels = &x.dims()[x.rank().saturating_sub(1)..];
        let [min, max] = [1, 2].map(|input| call.inputs[input].with_unit_axes(channels));
        for (channel, (min, max)) in min.scalars().zip(max.scalars()).enumerate() {
            ensure!(
                (0.0..f64::INFINITY).contains(&(max.to::<f64>() - min.to::<f64>())),
                "channel {channel} has min {min} and max {max}; they must be finite and in order"
            );
        }
        let kernel = (LEVELS.kernel)(x.dtype);
        let per_channel = || Array::zeros(kernel.output, channels, Order::C);
        let mut levels = [per_channel()?, per_channel()?, per_channel()?];
        let params = Params::new(&kernel, codes);
        engine::map(&kernel, &params, &[&min, &max], &levels.each_mut().map(Array::view_mut).each_ref())?;

        let [lowest, highest, step] = levels.each_ref().map(Array::view);
        engine::map(
            &(NEAREST_LEVEL.kernel)(x.dtype),
            &Params::NONE,
            &[x, &lowest, &highest, &step],
            &[&call.outputs[0]],
        )
    }
}
