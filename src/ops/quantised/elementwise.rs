//! Arithmetic, comparisons and choices among codes that each have a scale and an offset of their own.
//!
//! As in Glow, arithmetic rounds halves away from zero, and what only rescales an operand rounds them to even.

use super::affine::{Affine, BINARY_Z, Parameters, UNARY_Z, X, code_dtype, codes, joined, parameters};
use crate::array::{DType, DTypes};
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::quantised::coding::{place, real};
use crate::kernels::select;
use crate::ops::arguments::DTYPE;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::results::broadcast_inputs;
use smallvec::SmallVec;

const Y: Parameters = parameters!("y_", 1);
const MIN: Argument = Argument::float("min", &[Source::Float(4)]).or(f64::NEG_INFINITY);
const MAX: Argument = Argument::float("max", &[Source::Float(5)]).or(f64::INFINITY);

/// Declares formulas by what they do to the real numbers that their operands stand for.
macro_rules! on_reals {
    ($($name:ident, $round:ident = |$x:ident, $y:ident $(, $other:ident)?| $body:expr;)+) => {
        formulas! {$(
            $name: reals = |$($other,)? x, y; x_scale, x_offset, y_scale, y_offset, z_scale, z_offset| {
                let ($x, $y) = (real(x, x_scale, x_offset), real(y, y_scale, y_offset));
                place($body, z_scale, z_offset).$round()
            };
        )+}
    };
    ($($name:ident = $operator:tt;)+) => {
        formulas! {$(
            $name: reals -> bool = |x, y; x_scale, x_offset, y_scale, y_offset|
                real(x, x_scale, x_offset) $operator real(y, y_scale, y_offset);
        )+}
    };
}

on_reals! {
    ADD, round = |x, y| x + y;
    SUBTRACT, round = |x, y| x - y;
    MULTIPLY, round = |x, y| x * y;
    DIVIDE, round = |x, y| x / y;
    MAXIMUM, round_ties_even = |x, y| select(x > y, x, y);
    MINIMUM, round_ties_even = |x, y| select(x < y, x, y);
    SELECT, round_ties_even = |x, y, condition| select(condition != 0.0, x, y);
}

on_reals! {
    EQUALS = ==;
    NOT_EQUALS = !=;
    LESS = <;
    LESS_EQUAL = <=;
    GREATER = >;
    GREATER_EQUAL = >=;
}

formulas! {
    CLIP: reals = |x; x_scale, x_offset, z_scale, z_offset, min, max|
        place(real(x, x_scale, x_offset).max(min).min(max), z_scale, z_offset).round_ties_even();
}

pub const OPS: &[Op] = &[
    Quantised(Kind::Unary, CLIP).op("requantize", "The same numbers, in codes of another scale, offset or dtype."),
    Quantised(Kind::Clip, CLIP).op("quantized_clip", "As requantize, held between the real numbers min and max."),
    Quantised(Kind::Binary, ADD).op("quantized_add", "x + y, in codes. The operands broadcast, and z saturates."),
    Quantised(Kind::Binary, SUBTRACT).op("quantized_subtract", "x - y, in codes."),
    Quantised(Kind::Binary, MULTIPLY).op("quantized_multiply", "x * y, in codes."),
    Quantised(Kind::Binary, DIVIDE).op("quantized_divide", "x / y, in codes. Zero divided by zero is zero."),
    Quantised(Kind::Binary, MAXIMUM).op("quantized_maximum", "The greater of x and y, in codes."),
    Quantised(Kind::Binary, MINIMUM).op("quantized_minimum", "The lesser of x and y, in codes."),
    Quantised(Kind::Select, SELECT).op("quantized_select", "x where the condition holds and y elsewhere, in codes."),
    Quantised(Kind::Test, EQUALS).op("quantized_equals", "x == y, for the numbers that the codes stand for."),
    Quantised(Kind::Test, NOT_EQUALS).op("quantized_not_equals", "x != y, for the numbers that the codes stand for."),
    Quantised(Kind::Test, LESS).op("quantized_less", "x < y, for the numbers that the codes stand for."),
    Quantised(Kind::Test, LESS_EQUAL).op("quantized_less_equal", "x <= y, for the numbers that the codes stand for."),
    Quantised(Kind::Test, GREATER).op("quantized_greater", "x > y, for the numbers that the codes stand for."),
    Quantised(Kind::Test, GREATER_EQUAL)
        .op("quantized_greater_equal", "x >= y, for the numbers that the codes stand for."),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Unary,
    Clip,
    Binary,
    Select,
    Test,
}

struct Quantised(Kind, Formula);

impl Quantised {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        const ONE: &[Operand] = &[codes("x")];
        const TWO: &[Operand] = &[codes("x"), codes("y")];
        const CONDITIONAL: &[Operand] = &[Operand::new("condition", DTypes::BOOL), codes("x"), codes("y")];
        let op = Op::new(name, doc, self).outputs(const { &[codes("z")] }).overlap_safe();
        match self.0 {
            Kind::Unary => op.inputs(ONE).arguments(joined!(X, UNARY_Z, [DTYPE])),
            Kind::Clip => op.inputs(ONE).arguments(joined!(X, UNARY_Z, [MIN, MAX, DTYPE])),
            Kind::Binary => op.inputs(TWO).arguments(joined!(X, Y, BINARY_Z, [DTYPE])),
            Kind::Select => op.inputs(CONDITIONAL).arguments(joined!(X, Y, BINARY_Z, [DTYPE])),
            Kind::Test => op.inputs(TWO).arguments(joined!(X, Y)).outputs(const { &[Operand::new("z", DTypes::BOOL)] }),
        }
    }

    fn input_count(&self) -> usize {
        match self.0 {
            Kind::Unary | Kind::Clip => 1,
            Kind::Binary | Kind::Test => 2,
            Kind::Select => 3,
        }
    }
}

impl Operator for Quantised {
    type Plan = [[f64; 2]; 3];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (kind, count) = (self.0, self.input_count());
        let (x, y) = (request.input(usize::from(kind == Kind::Select)), request.input(count - 1));
        let dtype = if kind == Kind::Test { DType::Bool } else { code_dtype(request, x.dtype)? };
        let dims = broadcast_inputs(request, count)?;
        outputs.push(Output::new(dtype, dims, x.order()));

        let read = |parameters: &Parameters, dtype: DType| Affine::read(request, parameters, dtype).map(Affine::params);
        Ok(match kind {
            Kind::Unary => [read(&X, x.dtype)?, read(&UNARY_Z, dtype)?, [f64::NEG_INFINITY, f64::INFINITY]],
            Kind::Clip => {
                let (min, max) = (request.float(&MIN)?, request.float(&MAX)?);
                ensure!(min <= max, "min is {min} and max is {max}; they must be in order");
                [read(&X, x.dtype)?, read(&UNARY_Z, dtype)?, [min, max]]
            }
            Kind::Binary | Kind::Select => [read(&X, x.dtype)?, read(&Y, y.dtype)?, read(&BINARY_Z, dtype)?],
            Kind::Test => [read(&X, x.dtype)?, read(&Y, y.dtype)?, Affine::IDENTITY.params()],
        })
    }

    fn run(&self, params: &Self::Plan, call: &Call) -> Result {
        let inputs: SmallVec<[_; 3]> = call.inputs[..self.input_count()].iter().collect();
        apply(self.1, params.as_flattened(), &inputs, &[&call.outputs[0]])
    }
}
