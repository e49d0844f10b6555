//! The largest elements, and those of a given rank. NaN counts as the largest value.

use crate::array::{Array, ArrayType, Axes, DType, DTypes, Order, View, try_vec};
use crate::engine::{self, indices, sort};
use crate::error::Result;
use crate::ops::arguments::axes_of;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::comparison::EQUAL;
use crate::ops::indexing::take;
use crate::ops::operands::{integers, numbers};
use crate::ops::reduce::truth::COUNT;
use crate::ops::results::reduced_dims;
use crate::ops::views::axes_last;

const K: Argument = Argument::int("k", &[Source::Input(1), Source::Int(0)]).or(1.0);
const SORTED: Argument = Argument::flag("sorted", &[Source::Bool(0)]).or(1.0);
const ALL_INTS: Argument = Argument::ints("k", &[Source::Int(0)]);
const LISTED_K: Argument = Argument::int("k", &[Source::Int(0)]);
const N: Argument = Argument::int("n", &[Source::Input(1)]);
const REVERSE: Argument = Argument::flag("reverse", &[Source::Int(0)]);
const Q: Argument = Argument::float("q", &[Source::Float(0)]);
const ROUNDING: Argument = Argument::float("rounding", &[Source::Float(1)]).or(2.0);
const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Float(2)]);
const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "top_k",
        "The k largest elements along the last axis, and their positions: largest first, or unsorted as they stand. \
         NaN is largest, and the earlier of equals wins.",
        &TopK,
    )
    .inputs(&[numbers("x"), numbers("k").optional().decides_shapes()])
    .outputs(&[numbers("values"), Operand::new("indices", DTypes::INDICES)])
    .arguments(&[K, SORTED])
    .overlap_safe()
    .listed(Listing { ints: -1, ..Listing::PLAIN }),
    Op::new("in_top_k", "Whether each target is among the positions that top_k gives for its row of predictions.", &InTopK)
        .inputs(&[numbers("predictions"), integers("targets")])
        .outputs(&[Operand::new("z", DTypes::BOOL)])
        .arguments(&[LISTED_K])
        .overlap_safe()
        .listed(Listing { ints: 1, ..Listing::IN_PLACE }),
    Op::new("nth_element", "The element at place n, from 0, of the sorted last axis; in reverse, from the largest. NaN is largest.", &Ranked::Nth)
        .inputs(&[numbers("x"), numbers("n").decides_shapes()])
        .outputs(&[numbers("z")])
        .arguments(&[REVERSE])
        .overlap_safe(),
    Op::new(
        "percentile",
        "The element q percent of the way up the sorted axes. rounding: 0 the lower, 1 the higher, 2 the nearest. NaN is largest.",
        &Ranked::Percentile,
    )
    .inputs(&[numbers("x")])
    .outputs(&[numbers("z")])
    .arguments(&[Q, ROUNDING, KEEP_DIMS, AXES])
    .overlap_safe()
    .listed(Listing { floats: 1, ..Listing::ANY_INTS }),
];

/// The other axes, and the length of the last.
fn lines_of(x: &ArrayType) -> Result<(&[usize], usize)> {
    let [batch @ .., len] = x.dims() else { bail!("x is a scalar; it must have rank 1 or more") };
    Ok((batch, *len))
}

fn checked_k(k: i64, len: usize) -> Result<usize> {
    ensure!((1..=len as i64).contains(&k), "k is {k}; it must be from 1 to {len}, the length of the last axis");
    Ok(k as usize)
}

struct TopK;

impl Operator for TopK {
    type Plan = (usize, bool);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (k, sorted) = match request.list(&ALL_INTS)?[..] {
            // ND4J's class passes the flag and then k.
            [sorted @ (0 | 1), k @ (1..)] if request.input_count() == 1 => (k, sorted == 1),
            _ => (request.int(&K)?, request.flag(&SORTED)?),
        };
        let x = request.input(0);
        let (batch, len) = lines_of(x)?;
        let k = checked_k(k, len)?;
        outputs.extend(
            [x.dtype, DType::I64]
                .map(|dtype| Output::new(dtype, batch.iter().copied().chain([k]).collect(), x.order())),
        );
        Ok((k, sorted))
    }

    fn run(&self, &(k, sorted): &Self::Plan, call: &Call) -> Result {
        let (x, len) = (&call.inputs[0], lines_of(&call.inputs[0])?.1);
        engine::read_as(x, &[x.len() / len, len], |rows| {
            let positions = sort::top(rows, k, sorted)?;
            let mut in_whole = try_vec(positions.len())?;
            for (row, positions) in positions.chunks(k).enumerate() {
                in_whole.extend(positions.iter().map(|position| position + (row * len) as i64));
            }
            take(rows, &in_whole, &call.outputs[0])?;
            engine::deliver(&positions, &call.outputs[1])
        })
    }
}

struct InTopK;

impl Operator for InTopK {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (predictions, targets) = (request.input(0), request.input(1));
        ensure!(
            predictions.rank() == 2 && targets.has_dims(&predictions.dims()[..1]),
            "the predictions have shape {:?} and the targets {:?}; they must be a matrix, and a vector with an element for each row",
            predictions.dims(),
            targets.dims()
        );
        outputs.push(Output::like(targets, DType::Bool));
        checked_k(request.int(&LISTED_K)?, predictions.dims()[1])
    }

    fn run(&self, &k: &usize, call: &Call) -> Result {
        let (predictions, targets) = (&call.inputs[0], &call.inputs[1]);
        let (rows, classes) = (targets.len(), predictions.dims()[1]);
        if let Some(target) = indices::first_outside(targets, 0..classes as i64)? {
            bail!("target {target} is out of range for {classes} classes");
        }
        let targets = targets.with_unit_axes(&[rows, 1]).broadcast(&[rows, k])?;
        engine::read_as(&View::of_slice(&sort::top(predictions, k, false)?), &[rows, k], |best| {
            COUNT.of(EQUAL).run(&[best, &targets], Axes::one(1), &[], &call.outputs[0])
        })
    }
}

enum Ranked {
    Nth,
    Percentile,
}

fn nth_place(request: &Request, len: usize) -> Result<usize> {
    let n = request.int(&N)?;
    ensure!(
        (0..len as i64).contains(&n),
        "n is {n}; it must be at least 0, and below {len}, the length of the last axis"
    );
    Ok(if request.flag(&REVERSE)? { len - 1 - n as usize } else { n as usize })
}

fn percentile_place(request: &Request, len: usize) -> Result<usize> {
    let (q, rounding) = (request.float(&Q)?, request.float(&ROUNDING)?);
    ensure!((0.0..=100.0).contains(&q), "q is {q}; it must be from 0 to 100");
    ensure!(len > 0, "shape {:?} has no elements along the axes, so none to give", request.input(0).dims());
    let place = (len - 1) as f64 * q / 100.0;
    let rounded = match rounding {
        0.0 => place.floor(),
        1.0 => place.ceil(),
        2.0 => (place - 0.5).ceil(),
        _ => bail!("rounding is {rounding}; it must be 0, 1 or 2"),
    };
    Ok((rounded as usize).min(len - 1))
}

impl Operator for Ranked {
    type Plan = (Axes, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let x = request.input(0);
        let (axes, place, keeps_dims) = match self {
            Self::Nth => {
                let (batch, len) = lines_of(x)?;
                (Axes::one(batch.len()), nth_place(request, len)?, false)
            }
            Self::Percentile => {
                let axes = axes_of(request, &AXES)?;
                (axes, percentile_place(request, axes.len_in(x.dims()))?, request.flag(&KEEP_DIMS)?)
            }
        };
        outputs.push(Output::new(x.dtype, reduced_dims(x.dims(), axes, keeps_dims), x.order()));
        Ok((axes, place))
    }

    fn run(&self, &(axes, place): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);

        let mut chosen = Array::zeros(x.dtype, &[z.len()], Order::C)?;
        engine::read_as(&axes_last(x, axes), &[z.len(), axes.len_in(x.dims())], |rows| {
            sort::nth(rows, place, &chosen.view_mut())
        })?;
        engine::read_as(&chosen.view(), z.dims(), |chosen| engine::copy(chosen, z))
    }
}
