//! Sub-arrays named by tuples of indices along the leading axes. The last axis of the indices runs through a tuple.

use super::scatter::updating;
use crate::array::{ArrayType, Dims, Order, View, ViewMut};
use crate::engine::{self, gather::gather_tuples};
use crate::error::Result;
use crate::kernels::Combine;
use crate::ops::arguments;
use crate::ops::custom::{Argument, Call, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{integers, numbers, values};
use crate::ops::results::{joined, stacked};
use crate::ops::views::constant;

const SHAPE: Argument = Argument::ints("shape", &[Source::Input(2)]);

pub const OPS: &[Op] = &[
    Op::new("gather_nd", "The sub-arrays of x named by the tuples along the last axis of the indices.", &Gather)
        .inputs(&[values("x"), integers("indices")])
        .outputs(&[values("z")])
        .overlap_safe(),
    Op::new(
        "scatter_nd",
        "Zeros of a shape, with each update added to the sub-array that its tuple of indices names.",
        &IntoZeros,
    )
    .inputs(&[integers("indices"), numbers("updates"), integers("shape").decides_shapes()])
    .outputs(&[numbers("z")])
    .overlap_safe(),
    Update(Combine::Add)
        .op("scatter_nd_add", "x, with each update added to the sub-array that its tuple of indices names."),
    Update(Combine::Subtract)
        .op("scatter_nd_sub", "x, with each update subtracted from the sub-array that its tuple of indices names."),
    Update(Combine::Replace)
        .op("scatter_nd_update", "x, with each update in place of the sub-array that its tuple of indices names."),
];

/// The shape of all the sub-arrays that the indices name in an array of shape `dims`.
fn named_dims(dims: &[usize], indices: &ArrayType) -> Result<Dims> {
    let [batch @ .., depth] = indices.dims() else { bail!("the indices are a scalar; they must have rank 1 or more") };
    ensure!(
        *depth <= dims.len(),
        "the tuples have {depth} indices each, but shape {dims:?} has only {} axes",
        dims.len()
    );
    joined(batch, &dims[*depth..])
}

fn check_updates(dims: &[usize], indices: &ArrayType, updates: &ArrayType) -> Result {
    let expected = named_dims(dims, indices)?;
    ensure!(
        updates.has_long_axes_of(&expected),
        "the updates have shape {:?}; for shape {dims:?} and indices {:?} it must be {expected:?}",
        updates.dims(),
        indices.dims()
    );
    Ok(())
}

/// Lets `then` see the tuples as the rows of a matrix, and gives it the shape of a stack of their sub-arrays.
fn as_rows(indices: &View, dims: &[usize], then: impl FnOnce(&View, &[usize]) -> Result) -> Result {
    let (&depth, batch) = indices.dims().split_last().expect("the rank is checked");
    let count = batch.iter().product();
    engine::read_as(indices, &[count, depth], |tuples| then(tuples, &stacked(count, &dims[depth..])))
}

fn scatter(combine: Combine, base: &View, indices: &View, updates: &View, z: &ViewMut) -> Result {
    as_rows(indices, z.dims(), |tuples, dims| {
        engine::read_as(updates, dims, |updates| engine::scatter(combine, base, tuples, updates, z))
    })
}

struct Gather;

impl Operator for Gather {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.push(Output::new(x.dtype, named_dims(x.dims(), request.input(1))?, Order::C));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        as_rows(&call.inputs[1], x.dims(), |tuples, dims| {
            engine::write_as(&call.outputs[0], dims, |z| gather_tuples(x, tuples, z))
        })
    }
}

struct IntoZeros;

impl Operator for IntoZeros {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (dims, updates) = (arguments::dims(request, &SHAPE)?, request.input(1));
        check_updates(&dims, request.input(0), updates)?;
        outputs.push(Output::new(updates.dtype, dims, updates.order()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        scatter(Combine::Add, &constant(&0u8), &call.inputs[0], &call.inputs[1], &call.outputs[0])
    }
}

struct Update(Combine);

impl Update {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        updating(Op::new(name, doc, self), self.0)
    }
}

impl Operator for Update {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.push(Output::like(x, x.dtype));
        check_updates(x.dims(), request.input(1), request.input(2))
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        scatter(self.0, &call.inputs[0], &call.inputs[1], &call.inputs[2], &call.outputs[0])
    }
}
