//! Counts in bins of equal width.

use crate::array::{Axes, DType, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::bins::Bins;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{integers, numbers};
use crate::ops::reduce::totals::{MAX, MIN};
use crate::ops::views::read_in;

const LISTED_BINS: Argument = Argument::int("num_bins", &[Source::Int(0)]);
const BINS: Argument = Argument::int("num_bins", &[Source::Input(2), Source::Int(0)]).or(100.0);

const X: Operand = numbers("x");
const OUTPUTS: &[Operand] = &[integers("z")];

pub const OPS: &[Op] = &[
    Op::new("histogram", "The counts in bins of equal width from the least element to the greatest, which must be finite.", &Histogram::OwnRange)
        .inputs(&[X])
        .outputs(OUTPUTS)
        .arguments(&[LISTED_BINS])
        .overlap_safe()
        .listed(Listing { ints: 1, ..Listing::PLAIN }),
    Op::new(
        "histogram_fixed_width",
        "The counts in bins of equal width over a range of two numbers. Elements beyond it count in the end bins, and NaN in none.",
        &Histogram::GivenRange,
    )
    .inputs(&[X, numbers("range"), numbers("num_bins").optional().decides_shapes()])
    .outputs(OUTPUTS)
    .arguments(&[BINS])
    .overlap_safe(),
];

enum Histogram {
    OwnRange,
    GivenRange,
}

impl Histogram {
    fn range(&self, inputs: &[View]) -> Result<[f64; 2]> {
        let (x, number) = (&inputs[0], |view: &View, position: usize| {
            view.scalars().nth(position).map_or(0.0, |each| each.to::<f64>())
        });
        match self {
            Self::OwnRange if x.is_empty() => Ok([0.0; 2]),
            Self::OwnRange => {
                let [low, high] = [MIN, MAX].map(|extreme| extreme.to_array(&[x], Axes::all(x.rank()), x.dtype));
                let (low, high) = (number(&low?.view(), 0), number(&high?.view(), 0));
                ensure!(low.is_finite() && high.is_finite(), "x runs from {low} to {high}; both must be finite");
                Ok([low, high])
            }
            Self::GivenRange => {
                let [low, high] = [0, 1].map(|position| number(&inputs[1], position));
                ensure!(
                    low < high && low.is_finite() && high.is_finite(),
                    "the range is {low} to {high}; it must be finite, and rise"
                );
                Ok([low, high])
            }
        }
    }
}

impl Operator for Histogram {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let count = match self {
            Self::OwnRange => request.int(&LISTED_BINS)?,
            Self::GivenRange => {
                ensure!(
                    request.input(1).len() == 2,
                    "the range has shape {:?}; it must have two elements",
                    request.input(1).dims()
                );
                request.int(&BINS)?
            }
        };
        ensure!((1..=Bins::MOST as i64).contains(&count), "num_bins is {count}; it must be from 1 to {}", Bins::MOST);
        outputs.push(Output::vector(DType::I64, count as usize));
        Ok(count as usize)
    }

    fn run(&self, &count: &usize, call: &Call) -> Result {
        let (x, [low, high]) = (&call.inputs[0], self.range(call.inputs)?);
        // The order of the elements does not matter, so they are taken as they lie.
        let x = read_in(x.order(), x);
        engine::deliver(
            &engine::read_as(&x, &[x.len()], |x| engine::histogram(x, &Bins::new(count, low, high)))?,
            &call.outputs[0],
        )
    }
}
