//! Arrays of independent draws.

use super::{SEED, drawing};
use crate::array::broadcast_dims;
use crate::engine::draw::tabulate;
use crate::kernels::LANES;
use crate::kernels::random::Generator;
use crate::ops::dtypes::{finite_range, rounded};
use crate::ops::operands::{floats, numbers};
use crate::ops::random::rejection::{Stream, sample_vector};
use crate::ops::random::{self, Form, discrete, exponential, gamma, normal, poisson, uniform};
use crate::ops::shape::prelude::*;

/// Up to this many integers, scaling a uniform of 23 bits gives each its chance to within 1%.
const FEW_INTEGERS: i128 = 1 << 16;

const SHAPE: Argument = Argument::ints("shape", &[Source::Input(0)]);
const CHANCE: Argument = Argument::float("chance", &[Source::Float(0)]);
const RATE: Argument = Argument::float("rate", &[Source::Float(0)]).or(1.0);
const MEAN: Argument = Argument::float("mean", &[Source::Float(0)]).or(0.0);
const DEVIATION: Argument = Argument::float("deviation", &[Source::Float(1)]).or(1.0);
const MIN: Argument = Argument::float("min", &[Source::Input(1), Source::Float(0)]).or(0.0);
const MAX: Argument = Argument::float("max", &[Source::Input(2), Source::Float(1)]).or(f64::NAN);
const UNIFORM_DTYPE: Argument = Argument { sources: &[Source::Int(0), Source::DType(0)], ..arguments::FLOAT_DTYPE };
const UNIFORM_SEED: Argument = Argument { sources: &[Source::Int(1)], ..SEED };
const FLOATS: &[Operand] = &[floats("z")];

pub const OPS: &[Op] = &[
    Simple(bernoulli)
        .op("random_bernoulli", "Ones with the given chance, and otherwise zeros.", 1)
        .arguments(&[CHANCE, arguments::FLOAT_DTYPE]),
    Simple(exponential)
        .op("random_exponential", "Draws from the exponential distribution, whose mean is 1 / rate.", 1)
        .arguments(&[RATE, arguments::FLOAT_DTYPE]),
    Simple(normal)
        .op("random_normal", "Draws from the normal distribution.", 2)
        .synonyms(&["randomnormal"])
        .arguments(&[MEAN, DEVIATION, arguments::FLOAT_DTYPE]),
    Op::new(
        "randomuniform",
        "Even draws from min up to max, which by default is the dtype's largest value. A seed other than 0 fixes them.",
        &Uniform,
    )
    .nature(Nature::Unrepeatable)
    .inputs(&[shaping("shape"), numbers("min").optional(), numbers("max").optional()])
    .outputs(&[numbers("z")])
    .arguments(&[MIN, MAX, UNIFORM_DTYPE, UNIFORM_SEED])
    .overlap_safe()
    .listed(Listing { inputs: Some(-1), in_place: true, ..Listing::ANY_INTS }),
    ByElement::Gamma
        .op(
            "random_gamma",
            "Gamma draws of the shape followed by that of alpha and rate. A seed other than 0 fixes them.",
        )
        .inputs(&[shaping("shape"), numbers("alpha"), numbers("rate").optional()]),
    ByElement::Poisson
        .op(
            "random_poisson",
            "Poisson draws of the shape followed by that of the means. A seed other than 0 fixes them.",
        )
        .inputs(&[shaping("shape"), numbers("means")]),
];

/// A numbered op, and its parameters.
type Numbered = (Form, [f64; 2]);

/// Runs a numbered op without inputs.
fn numbered(form: Form, params: &[f64], generator: Generator, z: &ViewMut) -> Result {
    let extras = &|position: usize, dtype| Some(rounded(params[position], dtype).into());
    form(&random::Call { generator, inputs: &[], z, extras })
}

fn bernoulli(request: &Request) -> Result<Numbered> {
    let chance = request.float(&CHANCE)?;
    ensure!((0.0..=1.0).contains(&chance), "the chance is {chance}; it must be from 0 to 1");
    Ok((discrete::bernoulli, [chance, 0.0]))
}

fn exponential(request: &Request) -> Result<Numbered> {
    let rate = request.float(&RATE)?;
    ensure!(rate > 0.0, "the rate is {rate}; it must be positive");
    Ok((exponential::draw, [rate, 0.0]))
}

fn normal(request: &Request) -> Result<Numbered> {
    Ok((normal::normal, [request.float(&MEAN)?, request.float(&DEVIATION)?]))
}

/// A distribution that a numbered op draws from.
struct Simple(fn(&Request) -> Result<Numbered>);

impl Simple {
    const fn op(&'static self, name: &'static str, doc: &'static str, floats: i32) -> Op {
        let op =
            Op::new(name, doc, self).nature(Nature::Unrepeatable).inputs(const { &[shaping("shape")] }).outputs(FLOATS);
        op.overlap_safe().listed(Listing { floats, ..Listing::IN_PLACE })
    }
}

impl Operator for Simple {
    type Plan = Numbered;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let dtype = arguments::dtype_or(request, &arguments::FLOAT_DTYPE, DType::F32)?;
        outputs.push(checked_output(dtype, arguments::dims(request, &SHAPE)?, Order::C)?);
        self.0(request)
    }

    fn run(&self, (form, params): &Self::Plan, call: &Call) -> Result {
        drawing(call, None, |generator| numbered(*form, params, generator, &call.outputs[0]))
    }
}

struct Uniform;

impl Operator for Uniform {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let dtype = arguments::dtype_or(request, &UNIFORM_DTYPE, DType::F32)?;
        outputs.push(checked_output(dtype, arguments::dims(request, &SHAPE)?, Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (request, z) = (call.request(), &call.outputs[0]);
        let (min, max) = (request.scalar(&MIN)?, request.given(&MAX)?);
        drawing(call, Some(&UNIFORM_SEED), |generator| {
            if !z.dtype.is_float() {
                return draw_integers(min, max, generator, z);
            }
            let [_, highest] = finite_range(z.dtype);
            numbered(uniform::uniform, &[min.to(), max.unwrap_or(highest).to()], generator, z)
        })
    }
}

fn draw_integers(min: Scalar, max: Option<Scalar>, generator: Generator, z: &ViewMut) -> Result {
    let whole = |bound: Scalar| match bound {
        Scalar::Signed(value) => value.into(),
        Scalar::Unsigned(value) => value.into(),
        Scalar::Float(value) => value as i128,
    };
    let count = 1i128 << (8 * z.dtype.size());
    let lowest = if z.dtype.is_signed_integer() { -count / 2 } else { 0 };
    let (low, high) = (whole(min), max.map_or(lowest + count - 1, whole));
    ensure!(
        lowest <= low && low < high && high <= lowest + count,
        "min is {low} and max {high}; min must be less, and the values from it up to max must fit {}",
        z.dtype
    );
    let (low, width) = (low as i64, high - low);
    engine::write_as(z, &[z.len()], |z| {
        if width > FEW_INTEGERS {
            let width = width.min(u64::MAX.into()) as u64;
            return sample_vector(generator, z, |_, stream| low.wrapping_add(stream.below(width) as i64));
        }
        tabulate(None, z, 1, &|first, chunks: &mut [[i64; LANES]]| {
            for (position, value) in (first..).zip(chunks.as_flattened_mut()) {
                *value = low.wrapping_add((i64::from(generator.bits(position as u32) >> 9) * width as i64) >> 23);
            }
        })
    })
}

/// A distribution whose parameters are arrays.
enum ByElement {
    Gamma,
    Poisson,
}

impl ByElement {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .nature(Nature::Unrepeatable)
            .outputs(FLOATS)
            .arguments(&[SEED, arguments::DTYPE])
            .overlap_safe()
    }

    /// The input of the last parameter.
    fn last(&self, inputs: usize) -> usize {
        if let Self::Gamma = self { inputs.min(3) - 1 } else { 1 }
    }
}

impl Operator for ByElement {
    /// The shape that the parameters broadcast to.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let own = broadcast_dims(request.input(1).dims(), request.input(self.last(request.input_count())).dims())?;
        let dims = arguments::dims(request, &SHAPE)?.into_iter().chain(own.clone()).collect();
        let dtype = arguments::dtype_or(request, &arguments::DTYPE, request.input(1).dtype.or_float())?;
        outputs.push(checked_output(dtype, dims, Order::C)?);
        Ok(own)
    }

    fn run(&self, own: &Dims, call: &Call) -> Result {
        let read = |input: usize| engine::to_vec::<f64>(&call.inputs[input].broadcast(own)?);
        let (z, first) = (&call.outputs[0], read(1)?);
        let rates = if self.last(call.inputs.len()) == 2 { read(2)? } else { Vec::new() };
        let rate = |element: usize| rates.get(element).copied().unwrap_or(1.0);
        first.iter().enumerate().try_for_each(|(element, &value)| match self {
            Self::Gamma => gamma::checked([value, rate(element)]).map(drop),
            Self::Poisson => poisson::checked(value).map(drop),
        })?;
        let sample = |position: usize, stream: &mut Stream| {
            let element = position % first.len();
            match self {
                Self::Gamma => gamma::sample(first[element], rate(element), stream),
                Self::Poisson => poisson::sample(first[element], stream),
            }
        };
        drawing(call, Some(&SEED), |generator| engine::write_as(z, &[z.len()], |z| sample_vector(generator, z, sample)))
    }
}
