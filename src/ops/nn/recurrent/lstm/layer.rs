//! The LSTM with a choice of directions, layouts, lengths and activations, and its gradient.

use super::core::{GateOrder, Gradients, Lstm, Trace};
use super::peepholes;
use super::settings::{CELL_ARGUMENTS, Direction, LAYER_ARGUMENTS, Settings};
use crate::array::{Axes, Scalar, View, ViewMut};
use crate::engine::{self, Workspace};
use crate::error::Result;
use crate::ops::checks::check_gradient;
use crate::ops::custom::{Call, Cost, Listing, Op, Operand, Operator, Outputs, Request};
use crate::ops::elementwise::arithmetic::ADD;
use crate::ops::mapping::apply;
use crate::ops::nn::recurrent::course::{Course, choose};
use crate::ops::nn::recurrent::weights::Weights;
use crate::ops::operands::{floats, numbers};
use crate::ops::results::{real_like, result_like};
use crate::ops::views::{expanded, vector};

const INPUTS: &[Operand] = &[floats("x"), numbers("operands").variadic()];
/// Where lengths are integers, so may be the zeros that stand for their gradient.
const GRADIENTS: &[Operand] = &[numbers("gradients").variadic()];

const fn listing(inputs: i32, outputs: i32, ints: i32) -> Listing {
    Listing { inputs: Some(inputs), outputs: Some(outputs), floats: 1, ..Listing::ints(ints) }
}

pub const OPS: &[Op] = &[
    Op::new(
        "lstmLayer",
        "An LSTM over x, which by data_format is [time, batch, features], [batch, time, features] or [batch, features, \
         time]. The operands are the input and recurrent weights, with columns for the input gate, forget gate, \
         candidate and output gate; then whichever are flagged of the bias, lengths, h0, c0 and peephole weights. \
         direction is 0 forwards, 1 backwards, or both ways with the outputs 2 summed, 3 joined or 4 stacked. The \
         activations are 0 tanh, 1 relu, 2 sigmoid, 3 affine, 4 leaky relu, 5 thresholded relu, 6 scaled tanh, 7 hard \
         sigmoid, 8 elu, 9 softsign and 10 softplus; 3 and 6 take the next two constants, and 4, 5 and 8 the next one.",
        &Layer(Settings::of_layer),
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(&[floats("results").variadic()])
    .arguments(LAYER_ARGUMENTS)
    .listed(listing(3, 1, 5)),
    Op::new(
        "lstmLayer_bp",
        "The gradient of each input of lstmLayer. The operands end with the gradient of each of its results.",
        &LayerGradient { settings: Settings::of_layer, optional: 0 },
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(GRADIENTS)
    .arguments(LAYER_ARGUMENTS)
    .listed(listing(4, 1, 5)),
    Op::new("lstmLayerCell", "One step of lstmLayer, which always takes h0 and c0.", &Layer(Settings::of_cell))
        .cost(Cost::Matrix)
        .inputs(INPUTS)
        .outputs(&[floats("h"), floats("c")])
        .arguments(CELL_ARGUMENTS)
        .listed(listing(5, 2, 3)),
    Op::new(
        "lstmLayerCellBp",
        "The gradient of each input of lstmLayerCell. The operands end with the gradient of h, and then perhaps of c.",
        &LayerGradient { settings: Settings::of_cell, optional: 1 },
    )
    .cost(Cost::Matrix)
    .inputs(INPUTS)
    .outputs(GRADIENTS)
    .arguments(CELL_ARGUMENTS)
    .listed(listing(7, 5, 3)),
];

/// One call's inputs, as the core takes them.
struct Run<'a> {
    settings: &'a Settings,
    work: &'a Workspace,
    inputs: &'a [View<'a>],
    /// The first direction's.
    course: Course<'a>,
    x: View<'a>,
    /// Which sequences have any steps, if lengths are given. The states of the others count as zeros.
    started: Option<View<'a>>,
}

impl<'a> Run<'a> {
    fn new(settings: &'a Settings, work: &'a Workspace, inputs: &'a [View<'a>]) -> Result<Self> {
        let (x, lengths) = (settings.time_major(&inputs[0]), settings.places.lengths.map(|place| &inputs[place]));
        let mut course = Course::over(&x).limited(work, lengths)?;
        if settings.direction == Direction::Backward {
            // Here alone, a short sequence lies at the end of x.
            course =
                Course { active: course.active.as_ref().map(|flags| flags.reverse(Axes::one(0))), ..course.turned() };
        }
        let started = lengths.map(|lengths| lengths.with_unit_axes(&[settings.batch, 1]));
        Ok(Self { settings, work, inputs, x: course.admit(work, &x)?, course, started })
    }

    fn copy_state(&self, from: &View, to: &ViewMut) -> Result {
        self.started.as_ref().map_or_else(|| engine::copy(from, to), |started| choose(started, from, 0.0, to))
    }

    /// One direction's weights and peepholes among the inputs, or their gradients among the outputs.
    fn weights<'b, Access: Clone>(
        &self,
        arrays: &[View<'b, Access>],
        way: usize,
    ) -> (Weights<View<'b, Access>>, Option<[View<'b, Access>; 3]>) {
        let (places, part) = (&self.settings.places, |place: usize| self.settings.part(&arrays[place], way));
        let weights = Weights { input: part(1), recurrent: part(2), bias: places.bias.map(|at| vector(&part(at))) };
        (weights, places.peepholes.map(|at| peepholes(&part(at))))
    }

    fn one_way(&self, way: usize) -> Result<(Lstm<'a>, Course<'a>, Trace<'a>)> {
        let (&Settings { activations, cell_bound, .. }, (weights, peepholes)) =
            (self.settings, self.weights(self.inputs, way));
        let lstm =
            Lstm { weights, order: GateOrder::ForgetSecond, peepholes, projection: None, activations, cell_bound };
        let course = if way == 0 { self.course.clone() } else { self.course.turned() };
        let initial = self.settings.places.states.map(|place| Some(self.settings.state(&self.inputs[place?], way)));
        let trace = lstm.run(self.work, &course, &self.x, initial.each_ref().map(Option::as_ref))?;
        Ok((lstm, course, trace))
    }
}

struct Layer(fn(&Request) -> Result<Settings>);

impl Operator for Layer {
    type Plan = Settings;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Settings> {
        let settings = self.0(request)?;
        for dims in settings.results.iter().flatten() {
            outputs.push(result_like(request.input(0), dims)?);
        }
        Ok(settings)
    }

    fn run(&self, settings: &Settings, call: &Call) -> Result {
        let work = Workspace::for_floats(call.inputs);
        let run = Run::new(settings, &work, call.inputs)?;
        let [sequence, last_h, last_c] = settings.result_places(0).map(|place| Some(&call.outputs[place?]));
        let mut unsummed: Option<ViewMut> = None;
        for way in 0..settings.ways() {
            let (_, course, Trace { outputs, cells, .. }) = run.one_way(way)?;
            for (result, states) in [(last_h, &outputs), (last_c, &cells)] {
                result.map_or(Ok(()), |result| run.copy_state(states.last.as_input(), &settings.state(result, way)))?;
            }
            let (Some(sequence), y) = (sequence, outputs.after) else { continue };
            if let Some(other) = &unsummed {
                apply(ADD, &[], &[other.as_input(), y.as_input()], &[&y])?;
            } else if settings.direction == Direction::Summed {
                unsummed = Some(y);
                continue;
            }
            course.emit(y.as_input(), &settings.sequence(sequence, way))?;
        }
        Ok(())
    }
}

struct LayerGradient {
    settings: fn(&Request) -> Result<Settings>,
    /// How many of the results' gradients may be left off the end.
    optional: usize,
}

impl Operator for LayerGradient {
    type Plan = Settings;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Settings> {
        let settings = (self.settings)(request)?;
        let (given, first) = (request.input_count(), settings.places.count);
        let needed = first + settings.results.iter().flatten().count() - self.optional;
        if given < needed {
            return Err(error!("{given} inputs were given; its flags call for {needed}").in_signature());
        }
        for (input, dims) in (first..given).zip(settings.results.iter().flatten()) {
            check_gradient(request, input, dims)?;
        }
        outputs.extend((0..first).map(|input| real_like(request.input(input))));
        Ok(settings)
    }

    fn run(&self, settings: &Settings, call: &Call) -> Result {
        let (work, places) = (Workspace::for_floats(call.inputs), &settings.places);
        let run = Run::new(settings, &work, call.inputs)?;
        let given = |result: usize| {
            let dz = settings.result_places(places.count)[result].and_then(|place| call.inputs.get(place));
            dz.zip(settings.results[result].as_ref()).map(|(dz, dims)| expanded(dz, dims)).transpose()
        };
        let (dx, dims) = (work.zeros(run.x.dims())?, [run.course.steps, settings.batch, settings.units]);
        for way in 0..settings.ways() {
            let (lstm, course, trace) = run.one_way(way)?;
            let dy = match given(0)? {
                Some(dy) => course.admit(&work, &settings.sequence(&dy, way))?,
                None => View::of_slice(&[0f32]).broadcast(&dims)?,
            };
            let states = [work.zeros(&dims[1..])?, work.zeros(&dims[1..])?];
            for (result, state) in (1..).zip(&states) {
                given(result)?.map_or(Ok(()), |last| run.copy_state(&settings.state(&last, way), state))?;
            }
            let (weights, peepholes) = run.weights(call.outputs, way);
            let gradients = Gradients { x: dx.clone(), weights, peepholes, states };
            lstm.unwind(&work, &course, (&run.x, trace), &dy, &gradients)?;
            for (place, state) in places.states.into_iter().zip(&gradients.states) {
                place.map_or(Ok(()), |at| engine::copy(state.as_input(), &settings.state(&call.outputs[at], way)))?;
            }
        }
        places.lengths.map_or(Ok(()), |place| engine::fill(Scalar::Signed(0), &call.outputs[place]))?;
        engine::copy(dx.as_input(), &settings.time_major(&call.outputs[0]))
    }
}
