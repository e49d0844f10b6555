//! The LSTM whose output may be projected to another width.

use super::core::{Activations, GateOrder, Lstm};
use super::{PEEPHOLE, bound, peepholes, with_forget_bias};
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::ops::checks::{check_shapes, dims_of};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::nn::recurrent::course::Course;
use crate::ops::nn::recurrent::one_step;
use crate::ops::nn::recurrent::weights::Weights;
use crate::ops::operands::floats;
use crate::ops::results::result_like;

const PROJECTION: Argument = Argument::flag("projection", &[Source::Int(1)]);
const CELL_CLIP: Argument = Argument::float("cell_clip", &[Source::Float(0)]).or(0.0);
const PROJECTION_CLIP: Argument = Argument::float("projection_clip", &[Source::Float(1)]).or(0.0);
const FORGET_BIAS: Argument = Argument::float("forget_bias", &[Source::Float(2)]).or(0.0);

const INPUTS: &[Operand] = &[
    floats("x"),
    floats("h0"),
    floats("c0"),
    floats("input_weights"),
    floats("recurrent_weights"),
    floats("peephole_weights"),
    floats("projection_weights"),
    floats("bias"),
];

pub const OPS: &[Op] = &[
    Projected { is_cell: false }.op(
        "lstm",
        "The output and cell of an LSTM at each step of x, which is [time, batch, features]. The weights' columns are \
         for the input gate, forget gate, candidate and output gate. A clip of 0 is none.",
    ),
    Projected { is_cell: true }.op("lstmCell", "One step of lstm."),
];

struct Projected {
    is_cell: bool,
}

impl Projected {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op =
            Op::new(name, doc, self).cost(Cost::Matrix).inputs(INPUTS).outputs(const { &[floats("h"), floats("c")] });
        op.arguments(&[PEEPHOLE, PROJECTION, CELL_CLIP, PROJECTION_CLIP, FORGET_BIAS])
            .listed(Listing { floats: 3, ..Listing::ints(2) })
    }
}

impl Operator for Projected {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        let [steps, batch, features] =
            if self.is_cell { dims_of("x", x).map(|[batch, features]| [1, batch, features]) } else { dims_of("x", x) }?;
        let ([_, width], [_, units]) = (dims_of("h0", request.input(1))?, dims_of("c0", request.input(2))?);
        let shapes: [(_, &[usize]); 7] = [
            ("h0", &[batch, if request.flag(&PROJECTION)? { width } else { units }]),
            ("c0", &[batch, units]),
            ("input_weights", &[features, 4 * units]),
            ("recurrent_weights", &[width, 4 * units]),
            ("peephole_weights", &[3 * units]),
            ("projection_weights", &[units, width]),
            ("bias", &[4 * units]),
        ];
        check_shapes(request, 1, &shapes)?;
        for width in [width, units] {
            outputs.push(result_like(x, &[steps, batch, width][self.is_cell.into()..])?);
        }
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (work, request, order) = (Workspace::for_floats(call.inputs), call.request(), GateOrder::ForgetSecond);
        let [x, h0, c0, input, recurrent, peephole_weights, projection, bias] =
            std::array::from_fn(|input| call.inputs[input].clone());
        let bias = Some(with_forget_bias(&work, &bias, order, request.float(&FORGET_BIAS)?)?);
        let lstm = Lstm {
            weights: Weights { input, recurrent, bias },
            order,
            peepholes: request.flag(&PEEPHOLE)?.then(|| peepholes(&peephole_weights)),
            projection: request.flag(&PROJECTION)?.then_some((projection, bound(&request, &PROJECTION_CLIP)?)),
            activations: Activations::USUAL,
            cell_bound: bound(&request, &CELL_CLIP)?,
        };
        let x = work.dense(&if self.is_cell { one_step(&x) } else { x })?;
        let trace = lstm.run(&work, &Course::over(&x), &x, [Some(&h0), Some(&c0)])?;
        [trace.outputs, trace.cells].iter().zip(call.outputs).try_for_each(|(states, output)| {
            engine::copy(if self.is_cell { &states.last } else { &states.after }.as_input(), output)
        })
    }
}
