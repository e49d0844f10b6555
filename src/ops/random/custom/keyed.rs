//! Draws of full precision that depend on their arguments alone, and not on libnd4j's generator.

use crate::array::Primitive;
use crate::engine::draw::tabulate;
use crate::kernels::philox::{Distribution, Normal, Philox, Uniform};
use crate::ops::arguments::dtype_among;
use crate::ops::checks::check_broadcast;
use crate::ops::shape::prelude::*;

const KEY: Argument = Argument::int("key", &[Source::Int(0)]);
const STREAM: Argument = Argument::int("stream", &[Source::Int(1)]);
const SHAPE: Argument = Argument::ints("shape", &[Source::Int(2)]);
const DTYPE: Argument = arguments::DTYPE.or(DType::F64.code() as f64);

const REALS: DTypes = DTypes::of(&[DType::F32, DType::F64]);
const UNSIGNED: DTypes = DTypes::of(&[DType::U8, DType::U16, DType::U32, DType::U64]);

pub const OPS: &[Op] = &[
    Reals(fill::<Uniform>).op(
        "draw_uniform",
        "Even draws from 0 to below 1, of 24 or 53 bits. Each pair of key and stream gives its own, from Philox4x32-10.",
    ),
    Reals(fill::<Normal>).op("draw_normal", "Standard normal draws, which key and stream fix as in draw_uniform."),
    Op::new(
        "draw_integers",
        "Even draws from 0 to largest, which broadcasts to the shape. Key and stream fix them as in draw_uniform.",
        &Integers,
    )
    .inputs(&[Operand::new("largest", UNSIGNED)])
    .outputs(&[Operand::new("z", UNSIGNED).like_first()])
    .arguments(&[KEY, STREAM, SHAPE])
    .listed(Listing::ints(2)),
];

fn philox(request: &Request) -> Result<Philox> {
    Ok(Philox { key: request.int(&KEY)? as u64, stream: request.int(&STREAM)? as u64 })
}

fn fill<D: Distribution<f32, 4> + Distribution<f64, 2>>(philox: Philox, z: &ViewMut) -> Result {
    fn fill_as<D: Distribution<P, N>, P: Primitive, const N: usize>(philox: Philox, z: &ViewMut) -> Result {
        tabulate(None, z, 1, &|first, chunks| philox.fill::<D, P, N>(first, chunks))
    }
    if z.dtype == DType::F32 { fill_as::<D, f32, 4>(philox, z) } else { fill_as::<D, f64, 2>(philox, z) }
}

/// Fills a vector.
struct Reals(fn(Philox, &ViewMut) -> Result);

impl Reals {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).outputs(const { &[Operand::new("z", REALS)] });
        op.arguments(&[KEY, STREAM, SHAPE, DTYPE]).listed(Listing::ints(2))
    }
}

impl Operator for Reals {
    type Plan = Philox;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Philox> {
        let dtype = dtype_among(request, &DTYPE, REALS)?;
        outputs.push(checked_output(dtype, arguments::dims(request, &SHAPE)?, Order::C)?);
        philox(request)
    }

    fn run(&self, &philox: &Philox, call: &Call) -> Result {
        engine::write_as(&call.outputs[0], &[call.outputs[0].len()], |z| self.0(philox, z))
    }
}

struct Integers;

impl Operator for Integers {
    type Plan = Philox;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Philox> {
        let (largest, dims) = (request.input(0), arguments::dims(request, &SHAPE)?);
        check_broadcast("largest", largest.dims(), &dims)?;
        outputs.push(checked_output(largest.dtype, dims, Order::C)?);
        philox(request)
    }

    fn run(&self, philox: &Philox, call: &Call) -> Result {
        let (z, dims) = (&call.outputs[0], &[call.outputs[0].len()]);
        engine::read_as(&call.inputs[0].broadcast(z.dims())?, dims, |largest| {
            engine::write_as(z, dims, |z| {
                tabulate(Some(largest), z, 2, &|first, chunks| philox.fill_up_to(first, chunks))
            })
        })
    }
}
