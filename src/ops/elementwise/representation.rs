//! The parts of a float, and its neighbours.

use super::broadcast_output;
use super::prelude::*;
use crate::array::{DType, DTypes};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::ops::custom::{Call, Operand, Operator, Output, Outputs, Request};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use half::{bf16, f16};
use smallvec::SmallVec;

formulas! {
    LDEXP: doubles, Scalar = |x, exponent| x.scalar(|x| libm::ldexp(x, exponent.0.convert::<f64>() as i32));
    FREXP: doubles, Scalar -> 2 = |x| {
        let (fraction, exponent) = libm::frexp(x.0.convert());
        [fraction.into(), f64::from(exponent).into()]
    };
    MODF: reals -> 2 = |x| [select::<P, I>(x.is_infinite(), 0.0, x - x.trunc()).copysign(x), x.trunc()];

    NEXT_AFTER: doubles, Scalar = |x, y; epsilon, tiniest, largest|
        x.scalar(|x| next_after(x, y.0.convert(), [epsilon.0.convert(), tiniest.0.convert(), largest.0.convert()]));
    SPACING: doubles, Scalar = |x; epsilon, tiniest, largest|
        x.scalar(|x| spacing(x, [epsilon.0.convert(), tiniest.0.convert(), largest.0.convert()]));
}

/// A float dtype's gap above 1, its least positive number, and its largest finite one.
type Format = [f64; 3];

fn format(dtype: DType) -> Format {
    match dtype {
        DType::F16 => [f16::EPSILON, f16::MIN_POSITIVE_SUBNORMAL, f16::MAX].map(f64::from),
        DType::BF16 => [bf16::EPSILON, bf16::MIN_POSITIVE_SUBNORMAL, bf16::MAX].map(f64::from),
        DType::F32 => [f32::EPSILON, 0f32.next_up(), f32::MAX].map(f64::from),
        _ => [f64::EPSILON, 0f64.next_up(), f64::MAX],
    }
}

#[inline(never)]
fn next_after(x: f64, target: f64, [epsilon, tiniest, largest]: Format) -> f64 {
    let gap_above = |size: f64| (f64::from_bits(size.to_bits() & f64::INFINITY.to_bits()) * epsilon).max(tiniest);
    match x.abs() {
        _ if x.is_nan() || target.is_nan() => f64::NAN,
        _ if x == target => target,
        0.0 => tiniest.copysign(target),
        size if (target > x) == (x > 0.0) => {
            if size < largest { size + gap_above(size) } else { f64::INFINITY }.copysign(x)
        }
        size => if size <= largest { size - gap_above(size.next_down()) } else { largest }.copysign(x),
    }
}

#[inline(never)]
fn spacing(x: f64, of: Format) -> f64 {
    let is_downwards = x < 0.0 && of[0] != f16::EPSILON.to_f64();
    if x.is_finite() {
        next_after(x, if is_downwards { f64::NEG_INFINITY } else { f64::INFINITY }, of) - x
    } else {
        f64::NAN
    }
}

pub const OPS: &[Op] = &[
    Binary::Real(LDEXP)
        .op("ldexp", "x times 2 to the power of the exponent.")
        .inputs(&[values("x"), values("exponent")]),
    Parts(FREXP, Some(DType::I32))
        .op("frexp", "x as a fraction, of magnitude from 1/2 to below 1, times 2 to the power of an exponent.")
        .outputs(&[floats("fraction"), Operand::new("exponent", DTypes::INDICES)]),
    Parts(MODF, None)
        .op("modf", "x as the sum of a fraction and a whole number, both with its sign.")
        .outputs(&[floats("fraction"), floats("whole")]),
    Neighbour(NEXT_AFTER)
        .op("nextafter", "The number of the result's dtype that follows x in the direction of y.")
        .inputs(&[floats("x"), values("y")]),
    Neighbour(SPACING)
        .op("spacing", "The step from x to the next number away from 0; in float16, as in NumPy, to the next above.")
        .inputs(&[floats("x")]),
];

/// Two results, of which the second may have a dtype of its own.
struct Parts(Formula, Option<DType>);

impl Parts {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(const { &[floats("x")] }).overlap_safe()
    }
}

impl Operator for Parts {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.extend([real_like(x), Output::like(x, self.1.unwrap_or(x.dtype))]);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        apply(self.0, &[], &[&call.inputs[0]], &[&call.outputs[0], &call.outputs[1]])
    }
}

/// A formula that takes the output's [`Format`].
struct Neighbour(Formula);

impl Neighbour {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).outputs(const { &[floats("z")] }).overlap_safe()
    }

    fn input_count(&self) -> usize {
        (self.0.kernel)(DType::F64).inputs.into()
    }
}

impl Operator for Neighbour {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.push(broadcast_output(x, request.input(self.input_count() - 1), x.dtype)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (inputs, z): (SmallVec<[_; 2]>, _) = (call.inputs[..self.input_count()].iter().collect(), &call.outputs[0]);
        apply(self.0, &format(z.dtype), &inputs, &[z])
    }
}
