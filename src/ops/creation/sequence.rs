//! Evenly spaced numbers.

use crate::engine::draw::tabulate;
use crate::kernels::LANES;
use crate::ops::operands::numbers;
use crate::ops::shape::prelude::*;

const START: Argument = Argument::float("start", &[Source::Input(0), Source::Float(0), Source::Int(0)]).or(0.0);
const LIMIT: Argument = Argument::float("limit", &[Source::Input(1), Source::Float(1), Source::Int(1)]).or(f64::NAN);
const STEP: Argument = Argument::float("step", &[Source::Input(2), Source::Float(2), Source::Int(2)]).or(1.0);
const FIRST: Argument = Argument::float("start", &[Source::Input(0), Source::Float(0)]);
const LAST: Argument = Argument::float("stop", &[Source::Input(1), Source::Float(1)]);
const COUNT: Argument = Argument::int("count", &[Source::Input(2), Source::Int(0)]);
const OUTPUTS: &[Operand] = &[numbers("z")];

pub const OPS: &[Op] = &[
    Op::new(
        "range",
        "The numbers from start, a step apart, that come before the limit. A lone start is the limit, from 0.",
        &Range,
    )
    .inputs(&[shaping("start").optional(), shaping("limit").optional(), shaping("step").optional()])
    .outputs(OUTPUTS)
    .arguments(&[START, LIMIT, STEP, arguments::DTYPE])
    .overlap_safe()
    .listed(Listing { inputs: Some(-2), floats: -2, ..Listing::ANY_INTS }),
    Op::new("lin_space", "So many evenly spaced numbers from start to stop, both included.", &Spaced)
        .inputs(&[numbers("start").optional(), numbers("stop").optional(), shaping("count").optional()])
        .outputs(OUTPUTS)
        .arguments(&[FIRST, LAST, COUNT, arguments::DTYPE])
        .overlap_safe(),
];

/// A start and a step.
#[derive(Clone, Copy)]
enum Progression {
    Whole(i64, i64),
    Real(f64, f64),
}

impl Progression {
    fn write(self, z: &ViewMut) -> Result {
        match self {
            Self::Whole(start, step) => tabulate(None, z, 1, &|first, chunks: &mut [[i64; LANES]]| {
                let mut next = start.wrapping_add(step.wrapping_mul(first as i64));
                chunks.as_flattened_mut().iter_mut().for_each(|value| (*value, next) = (next, next.wrapping_add(step)));
            }),
            Self::Real(start, step) => tabulate(None, z, 1, &|first, chunks: &mut [[f64; LANES]]| {
                for (offset, value) in (0i32..).zip(chunks.as_flattened_mut()) {
                    *value = start + (first as f64 + f64::from(offset)) * step;
                }
            }),
        }
    }
}

fn result(request: &Request, inferred: DType, len: usize) -> Result<Output> {
    let inferred = if request.input_count() > 0 { request.input(0).dtype } else { inferred };
    checked_output(arguments::dtype_or(request, &arguments::DTYPE, inferred)?, Dims::from_slice(&[len]), Order::C)
}

struct Range;

impl Range {
    /// As in libnd4j, an input gives its first element, however many it has.
    fn bound(request: &Request, input: usize) -> Result<Option<Scalar>> {
        let argument = &[START, LIMIT, STEP][input];
        if input < request.input_count() && !request.input(input).is_empty() {
            return Ok(request.values(input)?.scalars().next());
        }
        request.given(argument)
    }
}

impl Operator for Range {
    type Plan = Progression;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Progression> {
        let bounds @ [start, limit, step] = match (Self::bound(request, 0)?, Self::bound(request, 1)?) {
            (Some(start), Some(limit)) => [start, limit, Self::bound(request, 2)?.unwrap_or(Scalar::Signed(1))],
            (Some(limit), None) | (None, Some(limit)) => [ZERO, limit, Scalar::Signed(1)],
            (None, None) => {
                return Err(error!("the limit is missing; pass it as an input, tArg or iArg").in_signature());
            }
        };
        let [from, to, by] = bounds.map(Scalar::to::<f64>);
        ensure!(
            from.is_finite() && to.is_finite() && by.is_finite() && (by != 0.0 || start == limit),
            "start is {start}, the limit {limit} and the step {step}; they must be finite, and the step not 0"
        );
        let whole = bounds.map(|bound| match bound {
            Scalar::Signed(value) => Some(i128::from(value)),
            Scalar::Unsigned(value) => Some(value.into()),
            Scalar::Float(_) => None,
        });
        if let [Some(start), Some(limit), Some(step)] = whole {
            let len = (((limit - start) * step.signum()).max(0) as u128).div_ceil(step.unsigned_abs().max(1));
            let dtype = super::narrowest_index([start as i64, limit as i64]);
            outputs.push(result(request, dtype, len.try_into().unwrap_or(usize::MAX))?);
            return Ok(Progression::Whole(start as i64, step as i64));
        }
        let steps = ((to - from) / by).trunc().max(0.0);
        let falls_short = (to - (from + steps * by)) * by.signum() > 0.0;
        outputs.push(result(request, DType::F32, (steps as usize).saturating_add(falls_short.into()))?);
        Ok(Progression::Real(from, by))
    }

    fn run(&self, progression: &Progression, call: &Call) -> Result {
        progression.write(&call.outputs[0])
    }
}

struct Spaced;

impl Operator for Spaced {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(result(request, DType::F32, arguments::length("count", request.int(&COUNT)?)?)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (request, z) = (call.request(), &call.outputs[0]);
        let (start, stop, last) = (request.scalar(&FIRST)?, request.scalar(&LAST)?, z.len() - 1);
        Progression::Real(start.to(), (stop.to::<f64>() - start.to::<f64>()) / last as f64).write(z)?;
        engine::fill(stop, &z.element(last))?;
        engine::fill(start, &z.element(0))
    }
}
