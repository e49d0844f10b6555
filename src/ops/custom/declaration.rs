//! What an op says about itself. The registry, the checks and the schema all derive from this.

use super::steps::{Run, Steps};
use super::{Argument, Outputs, Request};
use crate::array::DTypes;
use crate::error::Result;

/// Plain data and a pair of steps, so one can as well be built at run time.
#[derive(Clone, Copy)]
pub struct Op {
    pub name: &'static str,
    pub synonyms: &'static [&'static str],
    pub doc: &'static str,
    pub inputs: &'static [Operand],
    pub outputs: &'static [Operand],
    pub arguments: &'static [Argument],
    pub nature: Nature,
    pub cost: Cost,
    pub prepares_constants: bool,
    pub(super) steps: &'static dyn Steps,
    pub(super) overlap_safe: bool,
    pub(super) listing: Listing,
}

/// What a graph may do with an op, beyond running it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// The same inputs give the same results, so it may run once, ahead of time.
    Plain,
    /// It is plain, and may hand each block of its one result to an epilogue.
    Blockwise,
    /// It reads only its inputs' types.
    Measuring,
    /// It draws random numbers, prints, or is a user's.
    Unrepeatable,
}

/// How an op's time can grow with the number of elements in its inputs or its results.
#[derive(Clone, Copy)]
pub enum Cost {
    Linear,
    /// As that of a matrix product: to the power 3/2.
    Matrix,
    /// Each element may meet each of another operand, or of a window as large as the array.
    Quadratic,
}

impl Op {
    pub const fn new(name: &'static str, doc: &'static str, steps: &'static dyn Steps) -> Self {
        Self {
            name,
            synonyms: &[],
            doc,
            inputs: &[],
            outputs: &[],
            arguments: &[],
            nature: Nature::Plain,
            cost: Cost::Linear,
            prepares_constants: false,
            steps,
            overlap_safe: false,
            listing: Listing::PLAIN,
        }
    }

    pub const fn synonyms(self, synonyms: &'static [&'static str]) -> Self {
        Self { synonyms, ..self }
    }

    pub const fn inputs(self, inputs: &'static [Operand]) -> Self {
        Self { inputs, ..self }
    }

    pub const fn outputs(self, outputs: &'static [Operand]) -> Self {
        Self { outputs, ..self }
    }

    pub const fn arguments(self, arguments: &'static [Argument]) -> Self {
        Self { arguments, ..self }
    }

    /// `run` reads no input after its first write, or leaves both to one engine primitive. Without
    /// this, an input that overlaps an output is copied before `run` sees it.
    pub const fn overlap_safe(self) -> Self {
        Self { overlap_safe: true, ..self }
    }

    pub const fn nature(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    pub const fn cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// A stored plan packs constant operands. Without this, [`Request::constant`] and [`Request::prepared`] give none.
    pub const fn prepares_constants(self) -> Self {
        Self { prepares_constants: true, ..self }
    }

    pub const fn listed(self, listing: Listing) -> Self {
        Self { listing, ..self }
    }

    /// For an op that wraps this one, and makes the checks that the declaration stands for.
    pub fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Box<Run<'static>>> {
        self.steps.plan_boxed(request, outputs)
    }

    /// Whether the declaration has a place for this many inputs.
    pub fn has_room_for(&self, inputs: usize) -> bool {
        inputs == 0 || place(self.inputs, inputs - 1).is_some()
    }

    #[inline]
    pub fn reads_outputs(&self) -> bool {
        self.outputs.iter().any(|operand| operand.role == Role::Accumulates)
    }

    pub fn plans_from_values(&self) -> bool {
        self.inputs.iter().any(|operand| operand.role == Role::DecidesShapes)
    }

    #[inline]
    pub fn gives_a_view(&self) -> bool {
        matches!(self.outputs, [Operand { role: Role::ViewOf(0), .. }])
    }

    #[inline]
    pub fn takes_arguments(&self) -> bool {
        !self.arguments.is_empty() || self.listing.least_ints() > 0
    }
}

/// The op of this name in a family, at compile time.
pub const fn declared(family: &[&'static [Op]], name: &str) -> &'static Op {
    let (mut file, mut index) = (0, 0);
    loop {
        if index == family[file].len() {
            (file, index) = (file + 1, 0);
        } else if family[file][index].name.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            return &family[file][index];
        } else {
            index += 1;
        }
    }
}

/// Where libnd4j's entry in `getAllCustomOps` does not follow from the declaration. ND4J checks calls
/// against these numbers, so they must be libnd4j's.
#[derive(Clone, Copy)]
pub struct Listing {
    pub inputs: Option<i32>,
    pub outputs: Option<i32>,
    pub in_place: bool,
    pub floats: i32,
    pub ints: i32,
}

impl Listing {
    pub const PLAIN: Self = Self { inputs: None, outputs: None, in_place: false, floats: 0, ints: 0 };
    pub const IN_PLACE: Self = Self { in_place: true, ..Self::PLAIN };
    pub const ANY_INTS: Self = Self { ints: -2, ..Self::PLAIN };

    pub const fn ints(ints: i32) -> Self {
        Self { ints, ..Self::PLAIN }
    }

    /// A positional call needs this many integers, defaults or not.
    #[inline]
    pub(super) fn least_ints(self) -> usize {
        self.ints.max(0) as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    /// An input that may be absent, or an output that may be unplanned or unwanted.
    Optional,
    /// One or more, taking all the remaining places.
    Variadic,
}

/// How an operand takes part, beyond being read or written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// An input whose values decide the outputs' shapes.
    DecidesShapes,
    /// An output that is the next value of this input, and usually the same memory.
    Updates(usize),
    /// An output that is this input, unchanged. One array may serve in place for several.
    Repeats(usize),
    /// An output whose previous contents may be read.
    Accumulates,
    /// An output whose size in bytes is known only once it is computed. Its buffer grows to fit.
    Grows,
    /// An output that is this input under other strides. It is copied only into a caller's own array.
    ViewOf(usize),
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub name: &'static str,
    pub dtypes: DTypes,
    pub count: Count,
    pub role: Role,
    /// The operand must have the first input's dtype.
    pub like_first: bool,
}

impl Operand {
    pub const fn new(name: &'static str, dtypes: DTypes) -> Self {
        Self { name, dtypes, count: Count::One, role: Role::Plain, like_first: false }
    }

    pub const fn optional(self) -> Self {
        Self { count: Count::Optional, ..self }
    }

    pub const fn variadic(self) -> Self {
        Self { count: Count::Variadic, ..self }
    }

    pub const fn like_first(self) -> Self {
        Self { like_first: true, ..self }
    }

    pub const fn decides_shapes(self) -> Self {
        Self { role: Role::DecidesShapes, ..self }
    }

    pub const fn updates(self, input: usize) -> Self {
        Self { role: Role::Updates(input), ..self }
    }

    pub const fn repeats(self, input: usize) -> Self {
        Self { role: Role::Repeats(input), ..self }
    }

    pub const fn accumulates(self) -> Self {
        Self { role: Role::Accumulates, ..self }
    }

    pub const fn grows(self) -> Self {
        Self { role: Role::Grows, ..self }
    }

    pub const fn view_of(self, input: usize) -> Self {
        Self { role: Role::ViewOf(input), ..self }
    }
}

/// The declaration for each place in turn; a variadic one goes on for ever.
pub(super) fn places(operands: &'static [Operand]) -> impl Iterator<Item = &'static Operand> {
    operands.iter().chain(operands.last().filter(|last| last.count == Count::Variadic).into_iter().cycle())
}

pub(super) fn place(operands: &[Operand], index: usize) -> Option<&Operand> {
    operands.get(index).or(operands.last().filter(|last| last.count == Count::Variadic))
}

pub(super) fn required(operands: &[Operand]) -> usize {
    operands.iter().filter(|operand| operand.count != Count::Optional).count()
}
