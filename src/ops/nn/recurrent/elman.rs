//! The plain recurrent layer, `h = tanh(x·input + h·recurrent + bias)`, one way or both.

use super::activation::Activation;
use super::course::Course;
use super::parts;
use super::weights::{Recurrence, project};
use crate::array::View;
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::ops::checks::{check_shape, check_shapes, dims_of};
use crate::ops::custom::{Argument, Call, Cost, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::ADD;
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, numbers};
use crate::ops::results::result_like;
use crate::ops::views::vector;

const TIME_MAJOR: Argument = Argument::flag("time_major", &[Source::Int(0)]);

/// The lengths take the place of the initial states if those are left out.
const fn optional(name: &'static str) -> Operand {
    numbers(name).optional()
}

const ONE_WAY: &[Operand] = &[
    floats("x"),
    floats("input_weights"),
    floats("recurrent_weights"),
    floats("bias"),
    optional("h0"),
    optional("lengths"),
];
const BOTH_WAYS: &[Operand] = &[
    floats("x"),
    floats("forward_input_weights"),
    floats("forward_recurrent_weights"),
    floats("forward_bias"),
    floats("backward_input_weights"),
    floats("backward_recurrent_weights"),
    floats("backward_bias"),
    optional("forward_h0"),
    optional("backward_h0"),
    optional("lengths"),
];

pub const OPS: &[Op] = &[
    Op::new(
        "static_rnn",
        "tanh(x * input_weights + h * recurrent_weights + both halves of the bias) at each step of x, which is [time, \
         batch, features]. h is 0 beyond a sequence's length. The lengths may be given without h0.",
        &Elman { ways: 1, is_static: true },
    )
    .cost(Cost::Matrix)
    .inputs(ONE_WAY)
    .outputs(&[floats("h"), floats("last_h")]),
    Op::new(
        "dynamic_rnn",
        "static_rnn of an x that is [batch, time, features], unless time_major is set.",
        &Elman { ways: 1, is_static: false },
    )
    .cost(Cost::Matrix)
    .inputs(ONE_WAY)
    .outputs(&[floats("h"), floats("last_h")])
    .arguments(&[TIME_MAJOR]),
    Op::new(
        "static_bidirectional_rnn",
        "static_rnn forwards and backwards, with the features of the two side by side.",
        &Elman { ways: 2, is_static: true },
    )
    .cost(Cost::Matrix)
    .inputs(BOTH_WAYS)
    .outputs(&[floats("h"), floats("forward_last_h"), floats("backward_last_h")]),
    Op::new("dynamic_bidirectional_rnn", "dynamic_rnn forwards and backwards.", &Elman { ways: 2, is_static: false })
        .cost(Cost::Matrix)
        .inputs(BOTH_WAYS)
        .outputs(&[floats("forward_h"), floats("backward_h"), floats("forward_last_h"), floats("backward_last_h")])
        .arguments(&[TIME_MAJOR]),
];

struct Elman {
    ways: usize,
    /// Time is always the first axis, and the directions share one output.
    is_static: bool,
}

struct Plan {
    time_axis: usize,
    /// The place of the first direction's initial state.
    initial: Option<usize>,
    lengths: Option<usize>,
}

impl Operator for Elman {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, time_axis) = (request.input(0), usize::from(!self.is_static && !request.flag(&TIME_MAJOR)?));
        let [first, second, features] = dims_of("x", x)?;
        let (batch, place) = (x.dims()[1 - time_axis], 1 + 3 * self.ways);
        let extra = request.input_count() - place;
        let initial = (extra > 1 || extra == self.ways && request.input(place).rank() == 2).then_some(place);
        let lengths = Some(place + initial.map_or(0, |_| self.ways)).filter(|&at| at < request.input_count());
        lengths.map_or(Ok(()), |at| check_shape("lengths", request.input(at), &[batch]))?;

        let mut widths = [0; 2];
        for (way, width) in widths[..self.ways].iter_mut().enumerate() {
            let [_, units] = dims_of("input_weights", request.input(1 + 3 * way))?;
            let shapes: [(_, &[usize]); 3] =
                [("input_weights", &[features, units]), ("recurrent_weights", &[units, units]), ("bias", &[2 * units])];
            check_shapes(request, 1 + 3 * way, &shapes)?;
            initial.map_or(Ok(()), |at| check_shape("h0", request.input(at + way), &[batch, units]))?;
            *width = units;
        }
        let (joined, widths) = ([widths[0] + widths[1]], &widths[..self.ways]);
        for &width in if self.is_static { &joined } else { widths } {
            outputs.push(result_like(x, &[first, second, width])?);
        }
        for &width in widths {
            outputs.push(result_like(x, &[batch, width])?);
        }
        Ok(Plan { time_axis, initial, lengths })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (work, inputs) = (Workspace::for_floats(&call.inputs[..=3 * self.ways]), call.inputs);
        let x = work.dense(&inputs[0].swap_axes(0, plan.time_axis))?;
        let mut course = Course::over(&x).limited(&work, plan.lengths.map(|at| &inputs[at]))?;
        let (sequences, lasts) = call.outputs.split_at(call.outputs.len() - self.ways);
        for (way, weights) in inputs[1..].chunks(3).take(self.ways).enumerate() {
            let [first, second]: [View; 2] = parts(&vector(&weights[2]));
            let (units, bias) = (first.len(), work.blank(first.dims())?);
            apply(ADD, &[], &[&first, &second], &[&bias])?;
            let sums = project(&work, &x, &weights[0], Some(bias.as_input()))?;
            let states = course.states(&work, units, plan.initial.map(|at| &inputs[at + way]))?;
            let recurrence = Recurrence::new(&work, &course, &weights[1])?;
            course.follow(recurrence.bytes(), |step| {
                recurrence.multiply(&step.of(&states.before), &step.of(&sums), true)?;
                Activation::TANH.apply(&step.of(&sums), &step.of(&states.after))?;
                step.hold(&states)
            })?;

            let h = sequences.get(way).unwrap_or(&sequences[0]).swap_axes(0, plan.time_axis);
            let start = way * (h.dims()[2] - units);
            course.emit(states.after.as_input(), &h.narrow(2, start..start + units))?;
            engine::copy(states.last.as_input(), &lasts[way])?;
            course = course.turned();
        }
        Ok(())
    }
}
