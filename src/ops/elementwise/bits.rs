//! Ops on the bits of integers.

use super::arithmetic::{BITS_AND, BITS_OR, BITS_XOR, MULTIPLY};
use super::broadcast_output;
use super::comparison::GREATER;
use super::prelude::*;
use crate::array::{Array, Axes, DType, DTypes, Dims, Integer, Order, View};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Kernel, Params};
use crate::ops::custom::{Call, Listing, Operand, Operator, Output, Outputs, Request};
use crate::ops::isolation::sparing_each;
use crate::ops::mapping::have_one_dtype;
use crate::ops::operands::{integers, values};
use crate::ops::reduce::totals::SUM;
use crate::ops::reduce::truth::COUNT;
use crate::ops::results::like_inputs;

formulas! {
    SHIFT_LEFT: bits = |x, count| x.shift_left(count);
    SHIFT_RIGHT: integers = |x, count| x.shift_right(count);
    ROTATE_LEFT: bits = |x, count| x.rotate_left(count);
    ROTATE_RIGHT: bits = |x, count| x.rotate_left(-count);
    COMPLEMENT: bits = |x| x ^ Lane::new(P::HIGHEST);
    DIFFERING_BITS: bits -> f64 = |x, y| f64::from((x ^ y).0.convert::<u64>().count_ones()).into();
    INVERT: integers = |x| -x - 1.0;
    COUNT_ONES: integers = |x| Lane::new(magnitude(x.0).count_ones().convert());
}

/// Unlike `abs`, right for the lowest integer too.
#[inline(always)]
pub(super) fn magnitude<P: Integer>(x: P) -> u64 {
    if x < P::ZERO { x.convert::<i64>().unsigned_abs() } else { x.convert() }
}

const PAIR: &[Operand] = &[integers("x"), integers("y").like_first()];

pub const OPS: &[Op] = &[
    Bitwise(BITS_AND).op("bitwise_and", "The bits that are set in both x and y."),
    Bitwise(BITS_OR).op("bitwise_or", "The bits that are set in x or y."),
    Bitwise(BITS_XOR).op("bitwise_xor", "The bits that are set in just one of x and y."),
    Unary::Same(INVERT)
        .op("bitwise_not", "x with all its bits inverted.")
        .inputs(&[integers("x")])
        .outputs(&[integers("z").like_first()]),
    Unary::Count(COUNT_ONES)
        .op("bitwise_count", "How many bits are set in the magnitude of x.")
        .inputs(&[integers("x")]),
    Bitwise(SHIFT_LEFT).op("shift_bits", "x shifted left by y bits. A negative y, or one past the width, leaves 0."),
    Bitwise(SHIFT_RIGHT).op(
        "rshift_bits",
        "x shifted right by y bits, keeping its sign. A negative y, or one past the width, leaves only the sign.",
    ),
    Bitwise(ROTATE_LEFT).op("cyclic_shift_bits", "x rotated left by y bits."),
    Bitwise(ROTATE_RIGHT).op("cyclic_rshift_bits", "x rotated right by y bits."),
    Op::new("toggle_bits", "Each array with all its bits inverted.", &Toggle)
        .inputs(&[integers("arrays").variadic()])
        .outputs(&[integers("inverted").variadic()])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
    Op::new("bits_hamming_distance", "The number of bits in which x and y differ, paired in c order.", &Hamming)
        .inputs(PAIR)
        .outputs(&[Operand::new("z", DTypes::INDICES)])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
    Op::new(
        "compare_and_bitpack",
        "Whether x exceeds the threshold, packed along the last axis into bytes, highest bit first. Bools are packed \
         as they are.",
        &Pack,
    )
    .inputs(&[values("x"), values("threshold")])
    .outputs(&[Operand::new("z", DTypes::of(&[DType::U8]))])
    .overlap_safe(),
];

struct Bitwise(Formula);

impl Bitwise {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(PAIR).outputs(const { &[integers("z").like_first()] }).overlap_safe()
    }
}

impl Operator for Bitwise {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        let x = request.input(0);
        outputs.push(broadcast_output(x, request.input(1), x.dtype)?);
        Ok((self.0.kernel)(x.dtype))
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        let [x, y] = [0, 1].map(|input| call.inputs[input].reinterpret(kernel.input));
        engine::map(kernel, &Params::NONE, &[&x, &y], &[&call.outputs[0].reinterpret(kernel.output)])
    }

    fn block_kernel(&self, &kernel: &Kernel, request: &Request) -> Option<BlockKernel> {
        have_one_dtype(request, 0..2).then(|| BlockKernel { moves_bits: true, ..kernel.into() })
    }
}

struct Toggle;

impl Operator for Toggle {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        like_inputs(request, request.input_count(), outputs)
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        for (index, (x, z)) in call.inputs.iter().zip(call.outputs).enumerate() {
            DTypes::of(&[x.dtype]).check(format_args!("output {index}"), z.dtype)?;
        }
        sparing_each(call.inputs, call.outputs, |x, z| {
            let kernel = (COMPLEMENT.kernel)(x.dtype);
            engine::map(&kernel, &Params::NONE, &[&x.reinterpret(kernel.input)], &[&z.reinterpret(kernel.output)])
        })
    }
}

struct Hamming;

impl Operator for Hamming {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, y) = (request.input(0).len(), request.input(1).len());
        ensure!(x == y, "x has {x} elements and y {y}; they must have as many");
        outputs.push(Output::scalar(DType::I64));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let unsigned = (DIFFERING_BITS.kernel)(call.inputs[0].dtype).input;
        let [x, y] = [0, 1].map(|input| call.inputs[input].reinterpret(unsigned));
        engine::read_as(&y, x.dims(), |y| {
            COUNT.of(DIFFERING_BITS).run(&[&x, y], Axes::all(x.rank()), &[], &call.outputs[0])
        })
    }
}

struct Pack;

impl Operator for Pack {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, threshold) = (request.input(0), request.input(1));
        ensure!(threshold.len() == 1, "the threshold has shape {:?}; it must have one element", threshold.dims());
        let mut dims = Dims::from_slice(x.dims());
        match dims.last_mut() {
            Some(last) if last.is_multiple_of(8) => *last /= 8,
            _ => bail!("x has shape {:?}; its last axis must be a multiple of 8 long", x.dims()),
        }
        outputs.push(Output::new(DType::U8, dims, x.order()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        const PLACES: [u8; 8] = [128, 64, 32, 16, 8, 4, 2, 1];
        let (x, threshold) = (&call.inputs[0], &call.inputs[1].element(0));
        let mut bits = Array::zeros(DType::Bool, x.dims(), Order::C)?;
        if x.dtype == DType::Bool {
            engine::copy(x, &bits.view_mut())?;
        } else {
            let kernel = (GREATER.kernel)(x.dtype.promote(threshold.dtype));
            engine::map(&kernel, &Params::NONE, &[x, threshold], &[&bits.view_mut()])?;
        }
        engine::read_as(&bits.view(), &[x.len() / 8, 8], |bits| {
            let places = View::of_slice(&PLACES).broadcast(bits.dims())?;
            SUM.of(MULTIPLY).run(&[bits, &places], Axes::one(1), &[], &call.outputs[0])
        })
    }
}
