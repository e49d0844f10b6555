//! Gated recurrent units. The layer resets the product of the state and its weights; the cell resets the state first.

use super::activation::Activation;
use super::course::{Course, States};
use super::weights::{Recurrence, Weights, correlate};
use super::{MULTIPLY_ADD, one_step, parts};
use crate::array::{View, ViewMut};
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::checks::{check_gradient, check_shapes, dims_of};
use crate::ops::custom::{Call, Cost, Op, Operand, Operator, Outputs, Request};
use crate::ops::elementwise::arithmetic::{ADD, REAL_PRODUCT};
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::results::{real_like, result_like};
use crate::ops::views::{expanded, vector};

const LAYER_INPUTS: &[Operand] =
    &[floats("x"), floats("h0"), floats("input_weights"), floats("recurrent_weights"), floats("bias"), floats("dh")];
const CELL_INPUTS: &[Operand] = &[
    floats("x"),
    floats("h0"),
    floats("gate_weights"),
    floats("candidate_weights"),
    floats("gate_bias"),
    floats("candidate_bias"),
    floats("dreset"),
    floats("dupdate"),
    floats("dcandidate"),
    floats("dh"),
];

pub const OPS: &[Op] = &[
    Op::new(
        "gru",
        "A GRU's output at each step of x, which is [time, batch, features]. The weights' columns are for the reset \
         gate, update gate and candidate. The reset gate scales the product of h and its weights.",
        &Form::Layer,
    )
    .cost(Cost::Matrix)
    .inputs(LAYER_INPUTS.split_at(Form::Layer.inputs()).0)
    .outputs(&[floats("h")]),
    Op::new("gru_bp", "The gradients of gru.", &Gradient(Form::Layer)).cost(Cost::Matrix).inputs(LAYER_INPUTS).outputs(
        &[floats("dx"), floats("dh0"), floats("dinput_weights"), floats("drecurrent_weights"), floats("dbias")],
    ),
    Op::new(
        "gruCell",
        "One step of a GRU whose reset gate scales h before its weights do. The weights' rows are for x and then h.",
        &Form::Cell,
    )
    .cost(Cost::Matrix)
    .inputs(CELL_INPUTS.split_at(Form::Cell.inputs()).0)
    .outputs(&[floats("reset"), floats("update"), floats("candidate"), floats("h")]),
    Op::new("gruCell_bp", "The gradients of gruCell.", &Gradient(Form::Cell))
        .cost(Cost::Matrix)
        .inputs(CELL_INPUTS)
        .outputs(&[
            floats("dx"),
            floats("dh0"),
            floats("dgate_weights"),
            floats("dcandidate_weights"),
            floats("dgate_bias"),
            floats("dcandidate_bias"),
        ]),
];

formulas! {
    NEXT_STATE: reals, Polynomial -> 2 = |sum, update, h| {
        let candidate = sum.tanh();
        [candidate, update.mul_add(h, (1.0 - update) * candidate)]
    };
    THROUGH_CANDIDATE: reals = |dh, update, candidate, own|
        dh.mul_add(1.0 - update, own) * (-candidate).mul_add(candidate, 1.0);
    THROUGH_UPDATE: reals -> 2 = |dh, update, candidate, h, own|
        [dh.mul_add(h - candidate, own) * update * (1.0 - update), dh * update];
    THROUGH_RESET: reals -> 2 = |dproduct, reset, scaled, own|
        [dproduct.mul_add(scaled, own) * reset * (1.0 - reset), dproduct * reset];
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Layer,
    Cell,
}

/// All that a run computed.
struct Trace<'a> {
    x: View<'a>,
    /// The reset and update gates, side by side.
    gates: ViewMut<'a>,
    candidates: ViewMut<'a>,
    /// What lies between the state and the candidate: its product with the weights, or in a cell with the reset gate.
    echoes: ViewMut<'a>,
    states: States<'a>,
}

fn inputs<'a, const N: usize>(arrays: [&'a ViewMut<'a>; N]) -> [&'a View<'a>; N] {
    arrays.map(View::as_input)
}

impl Form {
    const fn inputs(self) -> usize {
        if matches!(self, Self::Cell) { 6 } else { 5 }
    }

    fn time_major<'a, Access: Clone>(self, array: &View<'a, Access>) -> View<'a, Access> {
        if self == Self::Cell { one_step(array) } else { array.clone() }
    }

    /// The gates' and the candidate's weights among the inputs, or their gradients among the outputs.
    fn weights<'a, Access: Clone>(self, arrays: &[View<'a, Access>]) -> [Weights<View<'a, Access>>; 2] {
        if self == Self::Cell {
            return [2, 3].map(|at| Weights::stacked(&arrays[at], arrays[0].dims()[1], vector(&arrays[at + 2])));
        }
        let all = Weights { input: arrays[2].clone(), recurrent: arrays[3].clone(), bias: Some(vector(&arrays[4])) };
        let units = arrays[1].dims()[1];
        [all.columns(0..2 * units), all.columns(2 * units..3 * units)]
    }

    fn trace<'a>(self, work: &'a Workspace, arrays: &[View<'a>]) -> Result<Trace<'a>> {
        let (x, [gate_weights, weights]) = (work.dense(&self.time_major(&arrays[0]))?, self.weights(arrays));
        let course = Course::over(&x);
        let (gates, candidates) = (gate_weights.project(work, &x)?, weights.project(work, &x)?);
        let (echoes, states) =
            (work.blank(candidates.dims())?, course.states(work, arrays[1].dims()[1], Some(&arrays[1]))?);
        let to_gates = Recurrence::new(work, &course, &gate_weights.recurrent)?;
        let to_candidate = Recurrence::new(work, &course, &weights.recurrent)?;
        course.follow(to_gates.bytes() + to_candidate.bytes(), |step| {
            let [gates, candidate, echo, h, next] =
                &[&gates, &candidates, &echoes, &states.before, &states.after].map(|all| step.of(all));
            to_gates.multiply(h, gates, true)?;
            Activation::SIGMOID.apply(gates, gates)?;
            let [reset, update] = &parts(gates);
            if self == Self::Cell {
                apply(REAL_PRODUCT, &[], &inputs([reset, h]), &[echo])?;
                to_candidate.multiply(echo, candidate, true)?;
            } else {
                to_candidate.multiply(h, echo, false)?;
                apply(MULTIPLY_ADD, &[], &inputs([reset, echo, candidate]), &[candidate])?;
            }
            apply(NEXT_STATE, &[], &inputs([candidate, update, h]), &[candidate, next])
        })?;
        Ok(Trace { x, gates, candidates, echoes, states })
    }
}

impl Operator for Form {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, h0) = (request.input(0), request.input(1));
        let [_, units] = dims_of("h0", h0)?;
        if *self == Self::Layer {
            let [steps, batch, features] = dims_of("x", x)?;
            let shapes: [(_, &[usize]); 4] = [
                ("h0", &[batch, units]),
                ("input_weights", &[features, 3 * units]),
                ("recurrent_weights", &[units, 3 * units]),
                ("bias", &[3 * units]),
            ];
            outputs.push(result_like(h0, &[steps, batch, units])?);
            return check_shapes(request, 1, &shapes);
        }
        let [batch, features] = dims_of("x", x)?;
        let shapes: [(_, &[usize]); 5] = [
            ("h0", &[batch, units]),
            ("gate_weights", &[features + units, 2 * units]),
            ("candidate_weights", &[features + units, units]),
            ("gate_bias", &[2 * units]),
            ("candidate_bias", &[units]),
        ];
        (0..4).try_for_each(|_| result_like(x, &[batch, units]).map(|output| outputs.push(output)))?;
        check_shapes(request, 1, &shapes)
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let work = Workspace::for_floats(call.inputs);
        let Trace { gates, candidates, states, .. } = self.trace(&work, call.inputs)?;
        let [reset, update] = parts(&gates);
        let mut results = [reset, update, candidates, states.after].into_iter().rev().zip(call.outputs.iter().rev());
        results.try_for_each(|(result, output)| engine::copy(result.as_input(), &self.time_major(output)))
    }
}

struct Gradient(Form);

impl Operator for Gradient {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let mut results = Outputs::new();
        self.0.plan(request, &mut results)?;
        (self.0.inputs()..)
            .zip(&results)
            .try_for_each(|(input, result)| check_gradient(request, input, result.dims()))?;
        outputs.extend((0..self.0.inputs()).map(|input| real_like(request.input(input))));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (form, work) = (self.0, Workspace::for_floats(call.inputs));
        let Trace { x, gates, candidates, echoes, states } = form.trace(&work, call.inputs)?;
        let (course, dims) = (Course::over(&x).turned(), candidates.dims());
        let given = |input: usize| expanded(&call.inputs[input], dims);
        let none = || View::of_slice(&[0f32]).broadcast(dims);
        let [dreset, dupdate, dcandidate, dy] = &match form {
            Form::Layer => [none()?, none()?, none()?, given(5)?],
            Form::Cell => [given(6)?, given(7)?, given(8)?, given(9)?],
        };
        let [gate_weights, weights] = form.weights(call.inputs);
        let from_gates = Recurrence::new(&work, &course, &gate_weights.recurrent.swap_axes(0, 1))?;
        let from_candidate = Recurrence::new(&work, &course, &weights.recurrent.swap_axes(0, 1))?;
        let (dh, dsums, dechoes) = (work.zeros(&dims[1..])?, work.blank(dims)?, work.blank(dims)?);

        // The gates make way for the gradients of their sums.
        course.follow(from_gates.bytes() + from_candidate.bytes(), |step| {
            let [gates, candidate, echo, h, dh, dsum, decho] =
                &[&gates, &candidates, &echoes, &states.before, &dh, &dsums, &dechoes].map(|all| step.of(all));
            let [dreset, dupdate, dcandidate, dy] = &[dreset, dupdate, dcandidate, dy].map(|all| step.of(all));
            let [reset, update] = &parts(gates);
            let [total, reset_gate, update_gate, candidate, h] = inputs([dh, reset, update, candidate, h]);
            add(dy, dh)?;
            apply(THROUGH_CANDIDATE, &[], &[total, update_gate, candidate, dcandidate], &[dsum])?;
            apply(THROUGH_UPDATE, &[], &[total, update_gate, candidate, h, dupdate], &[update, dh])?;
            if form == Form::Cell {
                from_candidate.multiply(dsum, decho, false)?;
                apply(THROUGH_RESET, &[], &[decho.as_input(), reset_gate, h, dreset], &[reset, decho])?;
                add(decho.as_input(), dh)?;
            } else {
                apply(THROUGH_RESET, &[], &[dsum.as_input(), reset_gate, echo.as_input(), dreset], &[reset, decho])?;
                from_candidate.multiply(decho, dh, true)?;
            }
            from_gates.multiply(gates, dh, true)
        })?;

        let ([of_gates, of_candidate], dx) = (form.weights(call.outputs), work.zeros(x.dims())?);
        let [dgates, dsums, dechoes, echoes, h] = inputs([&gates, &dsums, &dechoes, &echoes, &states.before]);
        gate_weights.unproject(&x, dgates, &dx, &of_gates)?;
        weights.unproject(&x, dsums, &dx, &of_candidate)?;
        correlate(h, dgates, &of_gates.recurrent)?;
        let (factors, dproducts) = if form == Form::Cell { (echoes, dsums) } else { (h, dechoes) };
        correlate(factors, dproducts, &of_candidate.recurrent)?;
        engine::copy(dx.as_input(), &form.time_major(&call.outputs[0]))?;
        engine::copy(dh.as_input(), &call.outputs[1])
    }
}

fn add(terms: &View, sums: &ViewMut) -> Result {
    apply(ADD, &[], &[terms, sums.as_input()], &[sums])
}
