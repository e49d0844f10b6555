//! What a call of `lstmLayer` or its kin asks for, and where its flags put the operands.

use super::bound;
use super::core::Activations;
use crate::array::{Dims, Scalar, View};
use crate::error::Result;
use crate::ops::arguments::choice;
use crate::ops::checks::{check_shape, dims_of};
use crate::ops::custom::{Argument, Request, Source};
use crate::ops::nn::recurrent::activation::Activation;

const DATA_FORMAT: Argument = Argument::int("data_format", &[Source::Int(0)]).or(0.0);
const DIRECTION: Argument = Argument::int("direction", &[Source::Int(1)]).or(0.0);
const GATE: Argument = Argument::int("gate_activation", &[Source::Int(2)]).or(2.0);
const CANDIDATE: Argument = Argument::int("candidate_activation", &[Source::Int(3)]).or(0.0);
const OUTPUT: Argument = Argument::int("output_activation", &[Source::Int(4)]).or(0.0);
const CELL_CLIP: Argument = Argument::float("cell_clip", &[Source::Float(0)]).or(0.0);
const HAS_BIAS: Argument = Argument::flag("has_bias", &[Source::Bool(0)]);
const HAS_LENGTHS: Argument = Argument::flag("has_lengths", &[Source::Bool(1)]);
const HAS_H0: Argument = Argument::flag("has_h0", &[Source::Bool(2)]);
const HAS_C0: Argument = Argument::flag("has_c0", &[Source::Bool(3)]);
const HAS_PEEPHOLES: Argument = Argument::flag("has_peepholes", &[Source::Bool(4)]);
const RETURNS: [Argument; 3] = [
    Argument::flag("return_sequence", &[Source::Bool(5)]).or(1.0),
    Argument::flag("return_last_h", &[Source::Bool(6)]),
    Argument::flag("return_last_c", &[Source::Bool(7)]),
];
/// The three activations take from these in turn.
const CONSTANTS: [Argument; 6] = [
    Argument::float("constant_1", &[Source::Float(1)]).or(0.0),
    Argument::float("constant_2", &[Source::Float(2)]).or(0.0),
    Argument::float("constant_3", &[Source::Float(3)]).or(0.0),
    Argument::float("constant_4", &[Source::Float(4)]).or(0.0),
    Argument::float("constant_5", &[Source::Float(5)]).or(0.0),
    Argument::float("constant_6", &[Source::Float(6)]).or(0.0),
];

const CELL_GATE: Argument = Argument { sources: &[Source::Int(0)], ..GATE };
const CELL_CANDIDATE: Argument = Argument { sources: &[Source::Int(1)], ..CANDIDATE };
const CELL_OUTPUT: Argument = Argument { sources: &[Source::Int(2)], ..OUTPUT };
const CELL_HAS_PEEPHOLES: Argument = Argument { sources: &[Source::Bool(1)], ..HAS_PEEPHOLES };

#[rustfmt::skip]
pub const LAYER_ARGUMENTS: &[Argument] = &[
    DATA_FORMAT, DIRECTION, GATE, CANDIDATE, OUTPUT, CELL_CLIP,
    HAS_BIAS, HAS_LENGTHS, HAS_H0, HAS_C0, HAS_PEEPHOLES, RETURNS[0], RETURNS[1], RETURNS[2],
    CONSTANTS[0], CONSTANTS[1], CONSTANTS[2], CONSTANTS[3], CONSTANTS[4], CONSTANTS[5],
];
#[rustfmt::skip]
pub const CELL_ARGUMENTS: &[Argument] = &[
    CELL_GATE, CELL_CANDIDATE, CELL_OUTPUT, CELL_CLIP, HAS_BIAS, CELL_HAS_PEEPHOLES,
    CONSTANTS[0], CONSTANTS[1], CONSTANTS[2], CONSTANTS[3], CONSTANTS[4], CONSTANTS[5],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
    /// Both, with their outputs added.
    Summed,
    /// Both, with their features side by side.
    Joined,
    /// Both, as `[time, 2, batch, units]`.
    Stacked,
}

/// Where the optional inputs are. The gradient of each has the same place among the outputs.
pub struct Places {
    pub bias: Option<usize>,
    pub lengths: Option<usize>,
    /// The initial output and cell.
    pub states: [Option<usize>; 2],
    pub peepholes: Option<usize>,
    pub count: usize,
}

impl Places {
    fn new(present: [bool; 5]) -> Self {
        let mut next = 3..;
        let [bias, lengths, h0, c0, peepholes] = present.map(|present| if present { next.next() } else { None });
        Self { bias, lengths, states: [h0, c0], peepholes, count: next.start }
    }
}

pub struct Settings {
    pub places: Places,
    pub direction: Direction,
    pub activations: Activations,
    pub cell_bound: f64,
    /// The shapes of those that are asked for: the outputs at every step, the last output, and the last cell.
    pub results: [Option<Dims>; 3],
    /// The axes of time, the batch and the features; none for a cell.
    axes: Option<[usize; 3]>,
    pub batch: usize,
    pub units: usize,
}

fn activations(request: &Request, arguments: [&Argument; 3]) -> Result<Activations> {
    let mut constants = CONSTANTS.iter();
    let [gate, candidate, output] = arguments.map(|argument| {
        let next = || constants.next().map_or(Ok(None), |constant| Ok(request.given(constant)?.map(Scalar::to)));
        Activation::new(argument.name, request.int(argument)?, next)
    });
    Ok(Activations { gate: gate?, candidate: candidate?, output: output? })
}

impl Settings {
    pub fn of_layer(request: &Request) -> Result<Self> {
        use Direction::{Backward, Forward, Joined, Stacked, Summed};
        let direction = choice(request, &DIRECTION, &[Forward, Backward, Summed, Joined, Stacked])?;
        let axes = match request.int(&DATA_FORMAT)? {
            0 => [0, 1, 2],
            1 => [1, 0, 2],
            2 => [2, 0, 1],
            3 if direction == Direction::Stacked => [0, 1, 2],
            other => bail!("data_format is {other}; it must be 0, 1 or 2, or 3 with direction 4"),
        };
        let mut dims: [usize; 3] = dims_of("x", request.input(0))?;
        let [steps, batch, features] = axes.map(|axis| dims[axis]);
        let [bias, lengths, h0, c0, peepholes] =
            [HAS_BIAS, HAS_LENGTHS, HAS_H0, HAS_C0, HAS_PEEPHOLES].map(|flag| request.flag(&flag));
        let places = Places::new([bias?, lengths?, h0?, c0?, peepholes?]);
        let activations = activations(request, [&GATE, &CANDIDATE, &OUTPUT])?;
        let mut settings = Self::checked(request, places, direction, activations, &[batch], features)?;

        settings.axes = Some(axes);
        dims[axes[2]] = settings.units * if direction == Direction::Joined { 2 } else { 1 };
        let stacked = [steps, 2, batch, settings.units];
        settings.results[0] = Some(Dims::from_slice(if direction == Direction::Stacked { &stacked } else { &dims }));
        for (result, flag) in settings.results.iter_mut().zip(&RETURNS) {
            if !request.flag(flag)? {
                *result = None;
            }
        }
        ensure!(
            settings.results.iter().any(Option::is_some),
            "no result is asked for; set return_sequence, return_last_h or return_last_c"
        );
        Ok(settings)
    }

    pub fn of_cell(request: &Request) -> Result<Self> {
        let x = request.input(0).dims();
        let Some((&features, batch @ ([] | [_]))) = x.split_last() else {
            bail!("x has shape {x:?}; it must have rank 1 or 2")
        };
        let places = Places::new([request.flag(&HAS_BIAS)?, false, true, true, request.flag(&CELL_HAS_PEEPHOLES)?]);
        let activations = activations(request, [&CELL_GATE, &CELL_CANDIDATE, &CELL_OUTPUT])?;
        Self::checked(request, places, Direction::Forward, activations, batch, features)
    }

    /// The settings of a cell, whose batch has one axis or none.
    fn checked(
        request: &Request,
        places: Places,
        direction: Direction,
        activations: Activations,
        batch_dims: &[usize],
        features: usize,
    ) -> Result<Self> {
        let (given, clip) = (request.input_count(), request.float(&CELL_CLIP)?);
        if given < places.count {
            return Err(error!("{given} inputs were given; its flags call for {}", places.count).in_signature());
        }
        ensure!(clip >= 0.0, "cell_clip is {clip}; it must not be negative");

        let (units, batch) = (request.input(1).dims().last().map_or(0, |sums| sums / 4), batch_dims.iter().product());
        let ways: &[usize] = if matches!(direction, Direction::Forward | Direction::Backward) { &[] } else { &[2] };
        let each_way = |dims: &[usize]| ways.iter().chain(dims).copied().collect::<Dims>();
        let state: Dims = each_way(batch_dims).into_iter().chain([units]).collect();
        let shapes = [
            ("input_weights", Some(1), each_way(&[features, 4 * units])),
            ("recurrent_weights", Some(2), each_way(&[units, 4 * units])),
            ("bias", places.bias, each_way(&[4 * units])),
            ("lengths", places.lengths, Dims::from_slice(&[batch])),
            ("h0", places.states[0], state.clone()),
            ("c0", places.states[1], state.clone()),
            ("peephole_weights", places.peepholes, each_way(&[3 * units])),
        ];
        for (name, place, dims) in shapes {
            place.map_or(Ok(()), |place| check_shape(name, request.input(place), &dims))?;
        }
        let (results, cell_bound) = ([None, Some(state.clone()), Some(state)], bound(request, &CELL_CLIP)?);
        Ok(Self { places, direction, activations, cell_bound, results, axes: None, batch, units })
    }

    pub fn ways(&self) -> usize {
        if matches!(self.direction, Direction::Forward | Direction::Backward) { 1 } else { 2 }
    }

    /// The place of each result that is asked for, counted from `first`.
    pub fn result_places(&self, first: usize) -> [Option<usize>; 3] {
        let mut next = first..;
        self.results.each_ref().map(|result| result.as_ref().and_then(|_| next.next()))
    }

    pub fn time_major<'a, Access>(&self, sequence: &View<'a, Access>) -> View<'a, Access> {
        match self.axes {
            Some(axes) => sequence.permute(&axes),
            None => sequence.with_unit_axes(&[1, self.batch, sequence.dims()[sequence.rank() - 1]]),
        }
    }

    /// One direction's part of some weights.
    pub fn part<'a, Access: Clone>(&self, array: &View<'a, Access>, way: usize) -> View<'a, Access> {
        if self.ways() == 1 { array.clone() } else { array.index(0, way) }
    }

    /// One direction's part of a state, as a matrix.
    pub fn state<'a, Access: Clone>(&self, array: &View<'a, Access>, way: usize) -> View<'a, Access> {
        self.part(array, way).with_unit_axes(&[self.batch, self.units])
    }

    /// One direction's part of the outputs at every step.
    pub fn sequence<'a, Access>(&self, array: &View<'a, Access>, way: usize) -> View<'a, Access> {
        match self.direction {
            Direction::Stacked => array.index(1, way),
            Direction::Joined => self.time_major(array).narrow(2, way * self.units..(way + 1) * self.units),
            _ => self.time_major(array),
        }
    }
}
