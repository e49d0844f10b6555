//! Sums, means and maxima of any number of arrays of one shape, and their gradients.

use super::arithmetic::{ADD, MAXIMUM};
use super::prelude::*;
use crate::array::{Array, Axes, DType, DTypes, Order, View, ViewMut, overlap};
use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::arguments::dtype_among;
use crate::ops::checks::{check_alike, check_dz};
use crate::ops::custom::{Argument, Call, Listing, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, integers, values};
use crate::ops::reduce::gradient::AT_POSITION;
use crate::ops::reduce::position::OF_MAX;
use crate::ops::reduce::totals::PER_ELEMENT;
use crate::ops::results::real_like;
use crate::ops::views::expanded;

const INDEX_DTYPE: Argument = Argument::dtype("dtype", &[Source::Int(0)]).or(DType::I32.code() as f64);
const ARRAYS: &[Operand] = &[values("arrays").variadic()];

pub const OPS: &[Op] = &[
    Merge::Sum.op("mergeadd", "The sum of the arrays.").synonyms(&[
        "mergesum",
        "add_n",
        "addn",
        "accumulaten",
        "accumulate_n",
    ]),
    Merge::Mean.op("mergeavg", "The mean of the arrays.").outputs(&[floats("z")]),
    Merge::Max
        .op("mergemax", "The largest of the arrays' elements at each position; NaN if any is.")
        .synonyms(&["MergeMax"]),
    Gradient(Merge::Sum).op("mergeadd_bp", "The gradients of mergeadd. The last input is dz."),
    Gradient(Merge::Mean).op("mergeavg_bp", "The gradients of mergeavg. The last input is dz."),
    Gradient(Merge::Max)
        .op("mergemax_bp", "The gradients of mergemax. The last input is dz, which the first maximum takes."),
    Op::new("mergemaxindex", "Which array has the first maximum, or the first NaN, at each position.", &Winner)
        .synonyms(&["MergeMaxIndex"])
        .inputs(ARRAYS)
        .outputs(&[integers("z")])
        .arguments(&[INDEX_DTYPE])
        .overlap_safe(),
];

formulas! {
    MEAN_WITH_LAST: reals, Polynomial = |sum, last; count| (sum + last) / count;
}

/// The first `count` inputs must have one shape.
fn check_shapes(request: &Request, count: usize) -> Result {
    (1..count).try_for_each(|index| {
        check_alike(("it", request.input(index)), ("input 0", request.input(0)))
            .map_err(|error| error.within(format_args!("input {index}")))
    })
}

fn common_dtype(arrays: &[View]) -> DType {
    arrays.iter().fold(arrays[0].dtype, |dtype, array| dtype.promote(array.dtype))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Merge {
    Sum,
    Mean,
    Max,
}

impl Merge {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(ARRAYS).outputs(const { &[values("z")] }).overlap_safe()
    }
}

impl Operator for Merge {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let first = request.input(0);
        outputs.push(if *self == Self::Mean { real_like(first) } else { Output::like(first, first.dtype) });
        check_shapes(request, request.input_count())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (arrays, z) = (call.inputs, &call.outputs[0]);
        let [first, middle @ .., last] = arrays else { return engine::copy(&arrays[0], z) };
        let dtype = common_dtype(arrays).promote(z.dtype);
        let dtype = if dtype.is_float() && !middle.is_empty() { dtype.promote(DType::F32) } else { dtype };
        let kernel = (if *self == Self::Max { MAXIMUM } else { ADD }.kernel)(dtype);

        // The running result is kept in z, unless that would round it or overwrite an array that is still to come.
        let clashes = || arrays[2..].iter().any(|array| overlap::may_overlap(array, z.as_input()));
        let apart = !middle.is_empty() && (z.dtype != dtype || clashes());
        let mut own = apart.then(|| Array::zeros(dtype, z.dims(), z.order())).transpose()?;
        let running = own.as_mut().map_or_else(|| z.clone(), Array::view_mut);
        let so_far = middle.iter().try_fold(first, |so_far, next| {
            engine::map(&kernel, &Params::NONE, &[so_far, next], &[&running]).map(|()| running.as_input())
        })?;
        match self {
            Self::Mean => apply(MEAN_WITH_LAST, &[arrays.len() as f64], &[so_far, last], &[z]),
            _ => engine::map(&kernel, &Params::NONE, &[so_far, last], &[z]),
        }
    }
}

/// Writes the number of the array that has the first maximum.
fn find_winners(arrays: &[View], winners: &ViewMut) -> Result {
    let mut stack = Array::zeros(common_dtype(arrays), &[arrays.len(), winners.len()], Order::C)?;
    for (index, array) in arrays.iter().enumerate() {
        engine::write_as(&stack.view_mut().index(0, index), array.dims(), |row| engine::copy(array, row))?;
    }
    OF_MAX.run(&[&stack.view()], Axes::one(0), &[], winners)
}

struct Winner;

impl Operator for Winner {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let dtype = dtype_among(request, &INDEX_DTYPE, DTypes::INTEGERS)?;
        outputs.push(Output::like(request.input(0), dtype));
        check_shapes(request, request.input_count())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        find_winners(call.inputs, &call.outputs[0])
    }
}

struct Gradient(Merge);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[values("arrays_and_dz").variadic()] })
            .outputs(const { &[floats("gradients").variadic()] })
            .overlap_safe()
            .listed(Listing { inputs: Some(2), outputs: Some(1), ..Listing::PLAIN })
    }
}

impl Operator for Gradient {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let count = request.input_count() - 1;
        ensure!(count > 0, "the only input is dz; there must be an array before it");
        outputs.extend((0..count).map(|index| real_like(request.input(index))));
        check_shapes(request, count)?;
        check_dz(request.input(count), request.input(0).dims())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (arrays, dz) = call.inputs.split_at(call.outputs.len());
        let (dz, mut winners) = (expanded(&dz[0], arrays[0].dims())?, None);
        if self.0 == Merge::Max {
            find_winners(arrays, &winners.insert(Array::zeros(DType::F32, dz.dims(), Order::C)?).view_mut())?;
        }
        let pass_back = |dz: &View, index: usize, dx: &ViewMut| match &winners {
            Some(winners) => {
                let index = [index as f32];
                apply(AT_POSITION, &[], &[dz, &winners.view(), &View::of_slice(&index).element(0)], &[dx])
            }
            None if self.0 == Merge::Mean => apply(PER_ELEMENT, &[arrays.len() as f64], &[dz], &[dx]),
            None => engine::copy(dz, dx),
        };
        let at_risk = |dz: &View| call.outputs.iter().any(|dx| overlap::may_overlap(dz, dx.as_input()));
        engine::isolating(&[&dz], at_risk, |dz| {
            call.outputs.iter().enumerate().try_for_each(|(index, dx)| pass_back(dz[0], index, dx))
        })
    }
}
