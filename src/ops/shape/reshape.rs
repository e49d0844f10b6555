//! Ops that keep every element in its place in c order.

use super::prelude::*;
use crate::ops::operands::values;

const SHAPE: Argument = Argument::ints("shape", &[Source::Input(1), Source::Int(0)]);
const SHAPE_AFTER_ORDER: Argument = Argument::ints("shape", &[Source::Input(1), Source::Int(1)]);
const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Reshape(listed_shape)
        .op(
            "reshape",
            "x in another shape, in c order. One length may be -1. A leading -102 stores the result in f order.",
        )
        .inputs(&[X, shaping("shape").optional()])
        .arguments(&[SHAPE])
        .listed(Listing::ANY_INTS),
    Reshape(|request| Ok((fitted(request, &SHAPE)?, request.input(0).order())))
        .op("set_shape", "x in the shape that an input lists, in c order.")
        .inputs(&[X, shaping("shape")])
        .listed(Listing::IN_PLACE),
    Reshape(|request| Ok((request.input(1).dims().into(), request.input(1).order())))
        .op("reshapeas", "x in the shape of y, in c order.")
        .synonyms(&["reshape_as"])
        .inputs(&[X, values("y")]),
    Reshape(matrix)
        .op("flatten_2d", "x as a matrix whose rows span the axes from the given one on.")
        .inputs(&[X])
        .arguments(&[AXIS])
        .listed(Listing::ANY_INTS),
];

fn listed_shape(request: &Request) -> Result<(Dims, Order)> {
    let order = arguments::leading_order(request)?;
    Ok((fitted(request, if order.is_some() { &SHAPE_AFTER_ORDER } else { &SHAPE })?, order.unwrap_or(Order::C)))
}

/// The listed shape, with its -1 worked out. Beside a length of 0, that is done from the other lengths.
fn fitted(request: &Request, shape: &Argument) -> Result<Dims> {
    let (x, listed) = (request.input(0), request.axis_list(shape)?);
    let open = listed.iter().position(|&len| len == -1);
    ensure!(
        listed.iter().enumerate().all(|(axis, &len)| len >= 0 || Some(axis) == open),
        "the shape is {listed:?}; a length must not be negative, apart from one -1"
    );
    let mut dims: Dims = listed.iter().map(|len| len.unsigned_abs() as usize).collect();
    if let Some(open) = open {
        let nonzero = |dims: &[usize]| dims.iter().map(|&len| len.max(1)).fold(1, usize::saturating_mul);
        let (total, known) = (if dims.contains(&0) { nonzero(x.dims()) } else { x.len() }, nonzero(&dims));
        ensure!(total.is_multiple_of(known), "x of shape {:?} does not fit the shape {listed:?}", x.dims());
        dims[open] = total / known;
    }
    Ok(dims)
}

fn matrix(request: &Request) -> Result<(Dims, Order)> {
    let (x, axis) = (request.input(0), request.int(&AXIS)?);
    let (rows, columns) =
        x.dims().split_at(if axis == x.rank() as i64 { x.rank() } else { resolve_axis(axis, x.rank())? });
    Ok((Dims::from_slice(&[rows.iter().product(), columns.iter().product()]), x.order()))
}

/// Holds what gives the result's shape, and the order to store it in.
struct Reshape(fn(&Request) -> Result<(Dims, Order)>);

impl Reshape {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).outputs(VIEW_OF_X).overlap_safe()
    }
}

impl Operator for Reshape {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, (dims, order)) = (request.input(0), self.0(request)?);
        outputs.push(checked_output(x.dtype, dims.clone(), order)?);
        ensure!(dims.iter().product::<usize>() == x.len(), "x of shape {:?} does not fit the shape {dims:?}", x.dims());
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        match z.reshape(x.dims()) {
            Some(z) => engine::copy(x, &z),
            None => engine::read_as(x, dims, |x| engine::copy(x, z)),
        }
    }

    fn result_as_view<'a>(&self, dims: &Dims, x: &View<'a>) -> Option<View<'a>> {
        x.reshape(dims)
    }
}
