//! The LSTM that takes its weights as one matrix, and gives every gate.

use super::core::{Activations, GateOrder, Lstm};
use super::{PEEPHOLE, bound, with_forget_bias};
use crate::array::{Dims, View};
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::ops::checks::{check_shapes, dims_of};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::nn::recurrent::activation::Activation;
use crate::ops::nn::recurrent::course::Course;
use crate::ops::nn::recurrent::one_step;
use crate::ops::nn::recurrent::weights::Weights;
use crate::ops::operands::{floats, values};
use crate::ops::results::result_like;
use crate::ops::views::vector;

const DATA_FORMAT: Argument = Argument::int("data_format", &[Source::Int(1)]).or(0.0);
const FORGET_BIAS: Argument = Argument::float("forget_bias", &[Source::Float(0)]).or(0.0);
const CELL_CLIP: Argument = Argument::float("cell_clip", &[Source::Float(1)]).or(0.0);

const INPUTS: &[Operand] = &[
    values("max_length"),
    floats("x"),
    floats("c0"),
    floats("h0"),
    floats("weights"),
    floats("input_peephole"),
    floats("forget_peephole"),
    floats("output_peephole"),
    floats("bias"),
];
const OUTPUTS: &[Operand] = &[
    floats("input_gate"),
    floats("c"),
    floats("forget_gate"),
    floats("output_gate"),
    floats("candidate"),
    floats("tanh_c"),
    floats("h"),
];

pub const OPS: &[Op] = &[
    Op::new(
        "lstmBlock",
        "An LSTM's gates and states at each step of x, which by data_format is [time, batch, features], [batch, \
         features, time] or [batch, time, features]. The weights' rows are for x and then h; their columns for the \
         input gate, candidate, forget gate and output gate. max_length is not read. A clip of 0 is none.",
        &Block { x: 1 },
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(OUTPUTS)
    .arguments(&[PEEPHOLE, DATA_FORMAT, FORGET_BIAS, CELL_CLIP])
    .listed(Listing { floats: 2, ..Listing::ints(2) }),
    Op::new("lstmBlockCell", "One step of lstmBlock.", &Block { x: 0 })
        .cost(Cost::Matrix)
        .inputs(INPUTS.split_at(1).1)
        .outputs(OUTPUTS)
        .arguments(&[PEEPHOLE, FORGET_BIAS, CELL_CLIP])
        .listed(Listing { floats: 2, ..Listing::ints(1) }),
];

struct Block {
    /// The place of x among the inputs, which is first only for a cell.
    x: usize,
}

/// The axes of time, the batch and the features; none for a cell.
type Format = Option<[usize; 3]>;

fn time_major<'a, Access>(array: &View<'a, Access>, format: &Format) -> View<'a, Access> {
    format.map_or_else(|| one_step(array), |axes| array.permute(&axes))
}

impl Operator for Block {
    type Plan = Format;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Format> {
        let x = request.input(self.x);
        let format = match request.int(&DATA_FORMAT)? {
            _ if self.x == 0 => None,
            0 => Some([0, 1, 2]),
            1 => Some([2, 0, 1]),
            2 => Some([1, 0, 2]),
            other => bail!("data_format is {other}; it must be 0, 1 or 2"),
        };
        let [batch, features] = match format {
            Some([_, batch, features]) => dims_of::<3>("x", x).map(|dims| [dims[batch], dims[features]]),
            None => dims_of("x", x),
        }?;
        let [_, units] = dims_of("c0", request.input(self.x + 1))?;
        let state = &[batch, units];
        check_shapes(
            request,
            self.x + 1,
            &[("c0", state), ("h0", state), ("weights", &[features + units, 4 * units])],
        )?;
        if request.flag(&PEEPHOLE)? {
            check_shapes(request, self.x + 4, &[("a peephole", &[units][..]); 3])?;
        }
        check_shapes(request, self.x + 7, &[("bias", &[4 * units])])?;

        let mut dims = Dims::from_slice(x.dims());
        dims[format.map_or(1, |axes| axes[2])] = units;
        OUTPUTS.iter().try_for_each(|_| result_like(x, &dims).map(|output| outputs.push(output)))?;
        Ok(format)
    }

    fn run(&self, format: &Format, call: &Call) -> Result {
        let (inputs, request, order) = (&call.inputs[self.x..], call.request(), GateOrder::CandidateSecond);
        let work = Workspace::for_floats(inputs);
        let x = work.dense(&time_major(&inputs[0], format))?;
        let bias = with_forget_bias(&work, &inputs[7], order, request.float(&FORGET_BIAS)?)?;
        let lstm = Lstm {
            weights: Weights::stacked(&inputs[3], x.dims()[2], bias),
            order,
            peepholes: request.flag(&PEEPHOLE)?.then(|| [4, 5, 6].map(|input| vector(&inputs[input]))),
            projection: None,
            activations: Activations::USUAL,
            cell_bound: bound(&request, &CELL_CLIP)?,
        };
        let trace = lstm.run(&work, &Course::over(&x), &x, [Some(&inputs[2]), Some(&inputs[1])])?;

        let [input, forget, candidate, output] = &order.split(&trace.sums);
        let result = |output: usize| time_major(&call.outputs[output], format);
        Activation::SIGMOID.apply(input, &result(0))?;
        engine::copy(trace.cells.after.as_input(), &result(1))?;
        Activation::SIGMOID.apply(forget, &result(2))?;
        Activation::SIGMOID.apply(output, &result(3))?;
        Activation::TANH.apply(candidate, &result(4))?;
        Activation::TANH.apply(&trace.cells.after, &result(5))?;
        engine::copy(trace.outputs.after.as_input(), &result(6))
    }
}
