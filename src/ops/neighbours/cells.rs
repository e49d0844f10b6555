//! A point, and a box whose sides are parallel to the axes.

use crate::array::{Axes, DType, DTypes, Scalar, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::arguments::length;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::totals::NORM2;
use crate::ops::reduce::truth::COUNT;

const DIMENSIONS: Argument = Argument::int("dimensions", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "cell_contains",
        "Whether a point is within the width of the centre, in each of the first dimensions.",
        &Contains,
    )
    .inputs(&[values("centre"), values("width"), values("point")])
    .outputs(&[Operand::new("contains", DTypes::BOOL)])
    .arguments(&[DIMENSIONS])
    .listed(Listing::ints(1)),
    Op::new("knn_mindistance", "The distance from a point to the nearest point of a box.", &Distance)
        .inputs(&[floats("point"), floats("lowest"), floats("highest")])
        .outputs(&[floats("distance")]),
];

formulas! {
    IS_OUTSIDE: reals -> bool = |centre, width, point| (point < centre - width) | (point > centre + width);
    GAP: reals = |point, lowest, highest| (lowest - point).max(point - highest).at_least(0.0);
}

/// Lets `read` see the first `len` elements of each of three inputs as a vector.
fn read_vectors<T>(inputs: &[View], len: usize, read: impl FnOnce(&[&View]) -> Result<T>) -> Result<T> {
    let [a, b, c] = [0, 1, 2].map(|input| &inputs[input]);
    engine::read_as(a, &[a.len()], |a| {
        engine::read_as(b, &[b.len()], |b| {
            engine::read_as(c, &[c.len()], |c| {
                read(&[&a.narrow(0, 0..len), &b.narrow(0, 0..len), &c.narrow(0, 0..len)])
            })
        })
    })
}

struct Contains;

impl Operator for Contains {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (dimensions, lens) =
            (length("dimensions", request.int(&DIMENSIONS)?)?, [0, 1, 2].map(|input| request.input(input).len()));
        ensure!(
            lens.iter().all(|&len| len >= dimensions),
            "dimensions is {dimensions}; it must not exceed the inputs' lengths, {lens:?}"
        );
        outputs.push(Output::scalar(DType::Bool));
        Ok(dimensions)
    }

    fn run(&self, &dimensions: &usize, call: &Call) -> Result {
        let outside = read_vectors(call.inputs, dimensions, |vectors| COUNT.of(IS_OUTSIDE).to_number(vectors))?;
        engine::fill(Scalar::Unsigned((outside == 0.0).into()), &call.outputs[0])
    }
}

struct Distance;

impl Operator for Distance {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let lens = [0, 1, 2].map(|input| request.input(input).len());
        ensure!(lens == [lens[0]; 3], "the inputs have lengths {lens:?}; they must be the same");
        outputs.push(Output::scalar(request.input(0).dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        read_vectors(call.inputs, call.inputs[0].len(), |vectors| {
            NORM2.of(GAP).run(vectors, Axes::all(1), &[], &call.outputs[0])
        })
    }
}
