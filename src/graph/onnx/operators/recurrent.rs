//! Recurrent layers, unrolled through time after one product for the inputs of all steps.

use super::{Operator, many};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    many("RNN", "activations direction hidden_size layout", |n| unroll(n, &PLAIN)),
    many("GRU", "activations direction hidden_size layout linear_before_reset", |n| unroll(n, &GRU)),
    many("LSTM", "activations direction hidden_size input_forget layout", |n| unroll(n, &LSTM)),
];

/// Each step is several of the graph's.
const MOST_STEPS: usize = 1 << 14;

struct Cell {
    gates: usize,
    states: usize,
    /// The ops of its activations, by default.
    activations: &'static [&'static str],
    /// From a step's weighted inputs and the states, to the next states. The first is the output.
    step: fn(&Direction, &Value, &[Value]) -> Result<Vec<Value>>,
}

const PLAIN: Cell = Cell { gates: 1, states: 1, activations: &["tanh"], step: plain_step };
const GRU: Cell = Cell { gates: 3, states: 1, activations: &["sigmoid", "tanh"], step: gru_step };
const LSTM: Cell = Cell { gates: 4, states: 2, activations: &["sigmoid", "tanh", "tanh"], step: lstm_step };

/// One direction of a layer.
struct Direction<'a> {
    n: &'a Node<'a>,
    number: usize,
    units: usize,
    activations: Vec<&'static str>,
    weights: Value,
    bias: Value,
}

/// A direction's part of an input.
fn part(n: &Node, input: &Value, direction: usize) -> Result<Value> {
    call!(n, "squeeze", [n.narrow(input, 0, direction, 1)?], axes = 0)
}

impl Direction<'_> {
    fn gate(&self, gates: &Value, number: usize) -> Result<Value> {
        self.n.narrow(gates, gates.rank() - 1, number * self.units, self.units)
    }

    /// The recurrent terms of so many gates from the first.
    fn recur(&self, h: &Value, first: usize, count: usize) -> Result<Value> {
        let [weights, bias] =
            [&self.weights, &self.bias].map(|all| self.n.narrow(all, 0, first * self.units, count * self.units));
        call!(self.n, "add", [call!(self.n, "matmul", [h, weights?], transpose_y = true)?, bias?])
    }

    fn activate_sum(&self, activation: usize, x: &Value, y: &Value) -> Result<Value> {
        call!(self.n, self.activations[activation], [call!(self.n, "add", [x, y])?])
    }
}

fn plain_step(d: &Direction, x: &Value, states: &[Value]) -> Result<Vec<Value>> {
    Ok(vec![d.activate_sum(0, x, &d.recur(&states[0], 0, 1)?)?])
}

fn gru_step(d: &Direction, x: &Value, states: &[Value]) -> Result<Vec<Value>> {
    let (n, h) = (d.n, &states[0]);
    let gates = d.activate_sum(0, &n.narrow(x, 1, 0, 2 * d.units)?, &d.recur(h, 0, 2)?)?;
    let (update, reset) = (d.gate(&gates, 0)?, d.gate(&gates, 1)?);
    let recalled = if n.flag("linear_before_reset") {
        call!(n, "multiply", [reset, d.recur(h, 2, 1)?])?
    } else {
        d.recur(&call!(n, "multiply", [reset, h])?, 2, 1)?
    };
    let candidate = d.activate_sum(1, &d.gate(x, 2)?, &recalled)?;
    let fresh = call!(n, "multiply", [n.with_number("reversesubtract", &update, 1.0)?, candidate])?;
    Ok(vec![call!(n, "add", [fresh, call!(n, "multiply", [update, h])?])?])
}

/// The gates are for the input, the output and forgetting, and then comes the candidate.
fn lstm_step(d: &Direction, x: &Value, states: &[Value]) -> Result<Vec<Value>> {
    let (n, old) = (d.n, &states[1]);
    ensure!(!n.flag("input_forget"), "input_forget is not supported");
    let sums = call!(n, "add", [x, d.recur(&states[0], 0, 4)?])?;
    let gate = |number: usize, cell: &Value| {
        let Some(peepholes) = n.optional(7) else { return call!(n, d.activations[0], [d.gate(&sums, number)?]) };
        ensure!(peepholes.rank() == 2, "the peephole weights have shape {:?}; they must have rank 2", peepholes.dims());
        let peep = call!(n, "multiply", [cell, d.gate(&part(n, peepholes, d.number)?, number)?])?;
        d.activate_sum(0, &d.gate(&sums, number)?, &peep)
    };
    let fresh = call!(n, "multiply", [gate(0, old)?, call!(n, d.activations[1], [d.gate(&sums, 3)?])?])?;
    let cell = call!(n, "add", [call!(n, "multiply", [gate(2, old)?, old])?, fresh])?;
    Ok(vec![call!(n, "multiply", [gate(1, &cell)?, call!(n, d.activations[2], [cell])?])?, cell])
}

fn activations(n: &Node, cell: &Cell, direction: usize) -> Result<Vec<&'static str>> {
    let Some(attribute) = n.attribute("activations") else { return Ok(cell.activations.to_vec()) };
    let count = cell.activations.len();
    let names = attribute.texts.get(direction * count..(direction + 1) * count);
    let op = |name: &Vec<u8>| {
        let op = ["sigmoid", "tanh", "relu", "softsign", "softplus"]
            .into_iter()
            .find(|op| name.eq_ignore_ascii_case(op.as_bytes()));
        op.ok_or_else(|| error!("the activation {:?} is not supported", String::from_utf8_lossy(name)))
    };
    names.ok_or_else(|| error!("there must be {count} activations for each direction"))?.iter().map(op).collect()
}

/// The outputs at all steps, and then the last states.
fn unroll(n: &Node, cell: &Cell) -> Result<Vec<Value>> {
    let goes_back: &[bool] =
        [&[false][..], &[true], &[false, true]][n.choice("direction", &["forward", "reverse", "bidirectional"])?];
    let runs =
        goes_back.iter().enumerate().map(|(direction, &goes_back)| unroll_direction(n, cell, direction, goes_back));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    let join = |result: usize| {
        let axis = usize::from(result == 0);
        let joined =
            n.result("stack", &Vec::from_iter(runs.iter().map(|run| &run[result])), &[("axis", axis.into())])?;
        if n.flag("layout") {
            n.permute(&joined, if result == 0 { &[2, 0, 1, 3] } else { &[1, 0, 2] })
        } else {
            Ok(joined)
        }
    };
    (0..=cell.states).map(join).collect()
}

/// An input of rank 3, with its batch on the middle axis whatever the layout.
fn batch_second(n: &Node, index: usize) -> Result<Value> {
    n.dims::<3>(index)?;
    if n.flag("layout") { n.swap_axes(n.input(index)?, 0, 1) } else { n.input(index).cloned() }
}

fn unroll_direction(n: &Node, cell: &Cell, number: usize, goes_back: bool) -> Result<Vec<Value>> {
    let (x, [_, _, features], [_, _, units]) = (batch_second(n, 0)?, n.dims(1)?, n.dims(2)?);
    let (steps, batch, width) = (x.dims()[0], x.dims()[1], cell.gates * units);
    ensure!((1..=MOST_STEPS).contains(&steps), "the sequence has {steps} steps; it must have from 1 to {MOST_STEPS}");
    let zero = n.number(0.0, x.dtype)?;
    let biases = match n.optional(3) {
        Some(biases) => n.reshape(&part(n, &n.reshape(biases, &n.dims::<2>(3)?)?, number)?, &[2 * width])?,
        None => n.broadcast(&zero, &[2 * width])?,
    };
    let direction = Direction {
        n,
        number,
        units,
        activations: activations(n, cell, number)?,
        weights: part(n, n.input(2)?, number)?,
        bias: n.narrow(&biases, 0, width, width)?,
    };
    let products = call!(
        n,
        "matmul",
        [n.reshape(&x, &[steps * batch, features])?, part(n, n.input(1)?, number)?],
        transpose_y = true
    )?;
    let weighted = call!(n, "add", [products, n.narrow(&biases, 0, 0, width)?])?;

    let initial = |index: usize| match n.optional(index) {
        Some(_) => n.broadcast(&part(n, &batch_second(n, index)?, number)?, &[batch, units]),
        None => n.broadcast(&zero, &[batch, units]),
    };
    let mut states = (5..5 + cell.states).map(initial).collect::<Result<Vec<_>>>()?;
    let lengths = n.optional(4).map(|lengths| n.reshape(&n.cast(lengths, DType::I64)?, &[batch, 1])).transpose()?;
    let mut outputs = vec![zero.clone(); steps];
    for step in (0..steps).map(|count| if goes_back { steps - 1 - count } else { count }) {
        let next = (cell.step)(&direction, &n.narrow(&weighted, 0, step * batch, batch)?, &states)?;
        (outputs[step], states) = match &lengths {
            None => (next[0].clone(), next),
            // Beyond a sequence's end its output is 0, and its states stay.
            Some(lengths) => {
                let goes_on = n.with_number("greater", lengths, step as f64)?;
                let kept = next.iter().zip(&states).map(|(next, old)| n.select(&goes_on, next, old));
                (n.select(&goes_on, &next[0], &zero)?, kept.collect::<Result<_>>()?)
            }
        };
    }
    Ok([n.result("stack", &Vec::from_iter(&outputs), &[])?].into_iter().chain(states).collect())
}
