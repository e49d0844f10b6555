//! The gradients of ops on two operands that broadcast.

use super::arithmetic::{NEGATE, REAL_PRODUCT};
use super::prelude::*;
use crate::array::{Dims, Scalar, View, ViewMut, broadcast_dims, overlap};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Call, Operator, Outputs, Request};
use crate::ops::isolation::sparing;
use crate::ops::mapping::{apply, sum_back};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::aligned;
use Partial::{Of, Whole, Zero};

formulas! {
    OF_DIVIDEND: reals, Polynomial = |dz, other| dz / other;
    OF_DIVISOR: reals, Polynomial = |dz, other, own| -(dz / own) * (other / own);
    OF_MODULUS: reals, Polynomial = |dz, other, own| -dz * (other / own).floor();
    OF_SQUARED_DIFFERENCE: reals = |dz, other, own| 2.0 * (own - other) * dz;
    IF_LARGER: reals = |dz, other, own| select(own >= other, dz, 0.0);
    IF_SMALLER: reals = |dz, other, own| select(own <= other, dz, 0.0);
    OF_BASE: reals, Scalar = |dz, other, own| dz * select(other == 0.0, 0.0, other * own.pow(other - 1.0));
    OF_EXPONENT: reals, Scalar = |dz, other, own| dz * select(other <= 0.0, 0.0, other.pow(own) * other.ln());

    OF_PRODUCT: reals -> 2 = |dz, y, x| [dz * y, dz * x];
    OF_QUOTIENT: reals, Polynomial -> 2 = |dz, y, x| [dz / y, -(dz / y) * (x / y)];
    OF_SQUARED_DIFFERENCES: reals -> 2 = |dz, y, x| [2.0 * (x - y) * dz, 2.0 * (y - x) * dz];
    OF_MAXIMUM: reals -> 2 = |dz, y, x| [select(x >= y, dz, 0.0), select(y >= x, dz, 0.0)];
    OF_MINIMUM: reals -> 2 = |dz, y, x| [select(x <= y, dz, 0.0), select(y <= x, dz, 0.0)];
}

const DIFFERENCE: Gradient = Gradient::new(Whole, Of(NEGATE));
const QUOTIENT: Gradient = Gradient::new(Of(OF_DIVIDEND), Of(OF_DIVISOR)).fused(OF_QUOTIENT);
const REMAINDER: Gradient = Gradient::new(Whole, Of(OF_MODULUS));
const STEPWISE: Gradient = Gradient::new(Zero, Zero);

pub const OPS: &[Op] = &[
    Gradient::new(Whole, Whole).op("add_bp", "The gradients of add."),
    Gradient::new(Zero, Whole).op("assign_bp", "The gradients of assign."),
    DIFFERENCE.op("subtract_bp", "The gradients of subtract."),
    DIFFERENCE.reversed().op("reversesubtract_bp", "The gradients of reversesubtract."),
    Gradient::symmetric(REAL_PRODUCT, OF_PRODUCT).op("multiply_bp", "The gradients of multiply."),
    QUOTIENT.op("divide_bp", "The gradients of divide."),
    QUOTIENT.op("realdiv_bp", "The gradients of realdiv."),
    QUOTIENT.reversed().op("reversedivide_bp", "The gradients of reversedivide."),
    STEPWISE.op("floordiv_bp", "The gradients of floordiv, which are 0."),
    REMAINDER.op("floormod_bp", "The gradients of floormod."),
    REMAINDER.op("mod_bp", "The gradients of mod."),
    STEPWISE.op("reversemod_bp", "The gradients of reversemod, which are 0 since it truncates its operands."),
    Gradient::symmetric(OF_SQUARED_DIFFERENCE, OF_SQUARED_DIFFERENCES)
        .op("squaredsubtract_bp", "The gradients of squaredsubtract."),
    Gradient::symmetric(IF_LARGER, OF_MAXIMUM).op("maximum_bp", "The gradients of maximum. In a tie both get dz."),
    Gradient::symmetric(IF_SMALLER, OF_MINIMUM).op("minimum_bp", "The gradients of minimum. In a tie both get dz."),
    Gradient::new(Of(OF_BASE), Of(OF_EXPONENT))
        .op("Pow_bp", "The gradients of Pow. That of y is 0 where x is not positive."),
];

/// What an element of the result passes back to one operand.
#[derive(Clone, Copy)]
enum Partial {
    Zero,
    Whole,
    /// Of as many as it takes of dz, the other operand and this one.
    Of(Formula),
}

impl Partial {
    fn sum_into(self, inputs: &[&View], dims: &[usize], total: &ViewMut) -> Result {
        match self {
            Zero => engine::fill(Scalar::Signed(0), total),
            Whole => sum_back(None, &[], &inputs[..1], dims, total),
            Of(formula) => {
                let count = (formula.kernel)(total.dtype).inputs.into();
                sum_back(Some(formula), &[], &inputs[..count], dims, total)
            }
        }
    }
}

struct Gradient {
    partials: [Partial; 2],
    /// Both partials in one pass, for operands of one shape.
    fused: Option<Formula>,
    /// The op takes y as its first operand.
    reversed: bool,
}

impl Gradient {
    const fn new(first: Partial, second: Partial) -> Self {
        Self { partials: [first, second], fused: None, reversed: false }
    }

    const fn symmetric(each: Formula, both: Formula) -> Self {
        Self::new(Of(each), Of(each)).fused(both)
    }

    const fn fused(self, both: Formula) -> Self {
        Self { fused: Some(both), ..self }
    }

    const fn reversed(self) -> Self {
        Self { reversed: true, ..self }
    }

    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[values("x"), values("y"), values("dz")] })
            .outputs(const { &[floats("dx"), floats("dy")] })
            .overlap_safe()
    }
}

impl Operator for Gradient {
    /// The shape of the op's result.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, y) = (request.input(0), request.input(1));
        let dims = broadcast_dims(x.dims(), y.dims())?;
        check_dz(request.input(2), &dims)?;
        outputs.extend([real_like(x), real_like(y)]);
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let order = if self.reversed { [1, 0] } else { [0, 1] };
        let (operands, totals) = (order.map(|at| &call.inputs[at]), order.map(|at| &call.outputs[at]));
        let dz = &aligned(&call.inputs[2], dims);
        if let Some(both) = self.fused.filter(|_| totals.iter().all(|total| total.has_dims(dims))) {
            return apply(both, &[], &[dz, operands[1], operands[0]], &totals);
        }
        // A gradient that is written over an input goes last.
        let in_place = call.inputs.iter().any(|input| overlap::may_overlap(input, totals[0].as_input()));
        let sides = if in_place { [1, 0] } else { [0, 1] };
        sparing(&[operands[0], operands[1], dz], totals[sides[0]], |inputs| {
            sides.into_iter().try_for_each(|side| {
                self.partials[side].sum_into(&[inputs[2], inputs[1 - side], inputs[side]], dims, totals[side])
            })
        })
    }
}
