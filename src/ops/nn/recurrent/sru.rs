//! Simple recurrent units, whose gates see only the input. So all but a running mix of the cell is done at once.

use super::course::{Course, States};
use super::weights::project;
use super::{one_step, parts};
use crate::array::{View, ViewMut};
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::gemm::Scaling;
use crate::ops::checks::{check_gradient, check_shape, dims_of};
use crate::ops::custom::{Call, Cost, Listing, Op, Operand, Operator, Outputs, Request};
use crate::ops::elementwise::activation::SIGMOID;
use crate::ops::elementwise::arithmetic::REAL_PRODUCT;
use crate::ops::mapping::{apply, sum_back};
use crate::ops::operands::{floats, values};
use crate::ops::results::{real_like, result_like, stacked};
use crate::ops::views::{expanded, vector};

const MASK: Operand = values("mask").optional();
const INPUTS: &[Operand] = &[floats("x"), floats("weights"), floats("bias"), floats("c0"), MASK];
const OUTPUTS: &[Operand] = &[floats("h"), floats("c")];
const GRADIENT_INPUTS: &[Operand] =
    &[floats("x"), floats("weights"), floats("bias"), floats("c0"), floats("c"), floats("dlast_c"), floats("dh"), MASK];
const GRADIENTS: &[Operand] = &[floats("dx"), floats("dweights"), floats("dbias"), floats("dc0")];

const fn listing(inputs: i32, in_place: bool) -> Listing {
    Listing { inputs: Some(inputs), in_place, ..Listing::PLAIN }
}

pub const OPS: &[Op] = &[
    Op::new(
        "sru",
        "An SRU's output and cell at each step of x, which is [batch, features, time] and is scaled by the mask. The \
         weights' rows are for the candidate, forget gate and reset gate; the bias is for the two gates.",
        &Form::Layer,
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(OUTPUTS)
    .listed(listing(5, false)),
    Op::new("sru_bp", "The gradients of sru, with that of the weights for each example.", &Gradient(Form::Layer))
        .cost(Cost::Matrix)
        .inputs(GRADIENT_INPUTS)
        .outputs(GRADIENTS)
        .listed(listing(8, true)),
    Op::new(
        "sru_bi",
        "An SRU over an x that is [time, batch, features], with the second half of its cells going backwards. The \
         weights have three columns for each cell in turn. The mask scales both x and tanh(c).",
        &Form::BothWays,
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(OUTPUTS)
    .listed(listing(5, true)),
    Op::new("sru_bi_bp", "The gradients of sru_bi, with that of the weights for each step.", &Gradient(Form::BothWays))
        .cost(Cost::Matrix)
        .inputs(GRADIENT_INPUTS)
        .outputs(GRADIENTS)
        .listed(listing(8, true)),
    Op::new("sruCell", "One step of sru, with the weights transposed.", &Form::Cell)
        .cost(Cost::Matrix)
        .inputs(&[floats("x"), floats("c0"), floats("weights"), floats("bias")])
        .outputs(OUTPUTS),
];

formulas! {
    NEXT_CELL: reals = |cell, candidate, forget| forget.mul_add(cell - candidate, candidate);
    OUTPUT: reals, Polynomial = |cell, mask, x, reset| reset.mul_add(cell.tanh() * mask - x, x);
    // The gradients of the cell, of the reset gate's sum, and of x where it bypasses the cell.
    THROUGH_OUTPUT: reals, Polynomial -> 3 = |cell, mask, x, reset, dh| {
        let (squashed, gated) = (cell.tanh(), dh * reset);
        [gated * mask * (1.0 - squashed.square()), gated * (squashed * mask - x) * (1.0 - reset), dh - gated]
    };
    // The gradients of the cell before, of the candidate, and of the forget gate's sum.
    THROUGH_CELL: reals -> 3 = |carried, own, previous, candidate, forget| {
        let (kept, dcandidate) = ((carried + own) * forget, (carried + own) * (1.0 - forget));
        [kept, dcandidate, dcandidate * (previous - candidate) * forget]
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Layer,
    BothWays,
    Cell,
}

/// What does not depend on the cell.
struct Gates<'a> {
    /// Scaled by the mask.
    x: View<'a>,
    candidate: ViewMut<'a>,
    forget: ViewMut<'a>,
    reset: ViewMut<'a>,
    /// What scales `tanh(c)`.
    output_mask: View<'a>,
}

impl Form {
    /// The places of the weights, the bias and c0.
    fn places(self) -> [usize; 3] {
        if self == Self::Cell { [2, 3, 1] } else { [1, 2, 3] }
    }

    fn time_major<'a, Access: Clone>(self, sequence: &View<'a, Access>) -> View<'a, Access> {
        match self {
            Self::Layer => sequence.permute(&[2, 0, 1]),
            Self::BothWays => sequence.clone(),
            Self::Cell => one_step(sequence),
        }
    }

    /// The matrices that give the candidate, the forget gate and the reset gate, or batches of their gradients.
    fn weights<'a, Access>(self, all: &View<'a, Access>) -> [View<'a, Access>; 3] {
        let last = all.rank() - 1;
        match self {
            Self::Layer => parts(&all.swap_axes(last - 1, last)),
            Self::BothWays => {
                [0, 1, 2].map(|first| all.step(last, first.min(all.dims()[last]), 3, all.dims()[last] / 3))
            }
            Self::Cell => parts(all),
        }
    }

    /// Returns the batch size and the number of features.
    fn check(self, request: &Request, mask: usize) -> Result<[usize; 2]> {
        let (x, [weights, bias, c0]) = (request.input(0), self.places().map(|place| request.input(place)));
        let state @ [_, features] = match self {
            Self::Layer => dims_of("x", x).map(|[batch, features, _]| [batch, features]),
            Self::BothWays => dims_of("x", x).map(|[_, batch, features]| [batch, features]),
            Self::Cell => dims_of("x", x),
        }?;
        ensure!(self != Self::BothWays || features % 2 == 0, "x has {features} features; there must be an even number");
        let dims = if self == Self::Layer { [3 * features, features] } else { [features, 3 * features] };
        check_shape("weights", weights, &dims)?;
        check_shape("bias", bias, &[2 * features])?;
        check_shape("c0", c0, &state)?;
        if self != Self::Cell && mask < request.input_count() {
            check_shape("mask", request.input(mask), &state)?;
        }
        Ok(state)
    }

    fn gates<'a>(self, work: &'a Workspace, inputs: &[View<'a>], mask: Option<&View<'a>>) -> Result<Gates<'a>> {
        let ([weights, bias, _], mut x) = (self.places(), work.dense(&self.time_major(&inputs[0]))?);
        if let Some(mask) = mask {
            let masked = work.blank(x.dims())?;
            apply(REAL_PRODUCT, &[], &[&x, mask], &[&masked])?;
            x = masked.as_input().clone();
        }
        let (weights, biases) = (self.weights(&inputs[weights]), parts::<2, _>(&vector(&inputs[bias])));
        let gate = |gate: usize| {
            let sums = project(work, &x, &weights[gate + 1], Some(&biases[gate]))?;
            apply(SIGMOID, &[], &[sums.as_input()], &[&sums]).map(|()| sums)
        };
        let output_mask = mask.filter(|_| self == Self::BothWays).cloned().unwrap_or(View::of_slice(&[1f32]));
        Ok(Gates {
            candidate: project(work, &x, &weights[0], None)?,
            forget: gate(0)?,
            reset: gate(1)?,
            x,
            output_mask,
        })
    }

    /// Calls `each` with every direction's course, cells, and a way to take its features of an array.
    fn each_way<'a>(
        self,
        work: &'a Workspace,
        x: &View,
        c0: &View,
        each: impl Fn(&Course, &States, &dyn for<'b> Fn(&ViewMut<'b>) -> ViewMut<'b>) -> Result,
    ) -> Result {
        let ways = if self == Self::BothWays { 2 } else { 1 };
        let width = x.dims()[2] / ways;
        (0..ways).try_for_each(|way| {
            let (course, own) = (Course { reversed: way == 1, ..Course::over(x) }, way * width..(way + 1) * width);
            let cells = course.states(work, width, Some(&c0.narrow(1, own.clone())))?;
            each(&course, &cells, &|array| array.narrow(array.rank() - 1, own.clone()))
        })
    }
}

impl Operator for Form {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        self.check(request, 4)?;
        outputs.extend([0, 0].map(|input| real_like(request.input(input))));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let work = Workspace::for_floats(call.inputs);
        let gates = self.gates(&work, call.inputs, call.inputs.get(4).filter(|_| *self != Self::Cell))?;
        // Each cell takes the place of its candidate.
        let c = &gates.candidate;
        self.each_way(&work, &gates.x, &call.inputs[self.places()[2]], |course, cells, own| {
            let (candidates, forget) = (own(c), own(&gates.forget));
            course.follow(0, |step| {
                let operands = [&cells.before, &candidates, &forget].map(|all| step.of(all.as_input()));
                apply(NEXT_CELL, &[], &operands.each_ref(), &[&step.of(&cells.after)])
            })?;
            engine::copy(cells.after.as_input(), &candidates)
        })?;
        let operands = [c.as_input(), &gates.output_mask, &gates.x, gates.reset.as_input()];
        apply(OUTPUT, &[], &operands, &[&self.time_major(&call.outputs[0])])?;
        engine::copy(c.as_input(), &self.time_major(&call.outputs[1]))
    }
}

struct Gradient(Form);

impl Operator for Gradient {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, state) = (request.input(0), self.0.check(request, 7)?);
        check_shape("c", request.input(4), x.dims())?;
        check_gradient(request, 5, &state)?;
        check_gradient(request, 6, x.dims())?;
        let weights = stacked(x.dims()[0], request.input(1).dims());
        let bias = &[1, 2 * state[1]][usize::from(self.0 == Form::BothWays)..];
        outputs.extend([real_like(x), result_like(x, &weights)?, result_like(x, bias)?, result_like(x, &state)?]);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (form, work, inputs) = (self.0, Workspace::for_floats(call.inputs), call.inputs);
        // The gates make way for the gradients of their sums.
        let Gates { x, candidate, forget, reset, output_mask } = &form.gates(&work, inputs, inputs.get(7))?;
        let (c, dh) =
            (work.copy_of(&form.time_major(&inputs[4]))?, form.time_major(&expanded(&inputs[6], inputs[0].dims())?));
        let (dc, dx) = (work.blank(x.dims())?, work.blank(x.dims())?);
        apply(THROUGH_OUTPUT, &[], &[c.as_input(), output_mask, x, reset.as_input(), &dh], &[&dc, reset, &dx])?;

        let carried = work.copy_of(&expanded(&inputs[5], inputs[3].dims())?)?;
        form.each_way(&work, x, &inputs[3], |course, cells, own| {
            engine::copy(own(&c).as_input(), &cells.after)?;
            let all = [own(&carried), own(&dc), cells.before.clone(), own(candidate), own(forget)];
            course.turned().follow(0, |step| {
                let operands @ [carried, .., candidate, forget] = &all.each_ref().map(|all| step.of(all));
                apply(THROUGH_CELL, &[], &operands.each_ref().map(View::as_input), &[carried, candidate, forget])
            })
        })?;

        let (gemm, dsums) = (work.gemm(), [candidate, forget, reset].map(View::as_input));
        let kept_axis = usize::from(form == Form::Layer);
        let factors = x.swap_axes(0, kept_axis).swap_axes(1, 2);
        for ((dsums, weights), dweights) in
            dsums.iter().zip(form.weights(&inputs[1])).zip(form.weights(&call.outputs[1]))
        {
            engine::matmul(&gemm, dsums, &weights.swap_axes(0, 1), None, &dx, Scaling::sum(1))?;
            engine::matmul(&gemm, &factors, &dsums.swap_axes(0, kept_axis), None, &dweights, Scaling::sum(0))?;
        }
        for (dsums, dbias) in dsums[1..].iter().zip(parts::<2, _>(&vector(&call.outputs[2]))) {
            sum_back(None, &[], &[dsums], x.dims(), &dbias)?;
        }
        let unmasked = View::of_slice(&[1f32]);
        let operands = [dx.as_input(), inputs.get(7).unwrap_or(&unmasked)];
        apply(REAL_PRODUCT, &[], &operands, &[&form.time_major(&call.outputs[0])])?;
        engine::copy(carried.as_input(), &call.outputs[3])
    }
}
