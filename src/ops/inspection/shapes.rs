//! The shapes that broadcasts and reductions give, for shapes held in arrays.

use super::measure::{Measure, Report};
use crate::array::broadcast_dims;
use crate::ops::operands::integers;
use crate::ops::results::reduced_dims;
use crate::ops::shape::prelude::*;

const AXES: Argument = Argument::ints("axes", &[Source::Input(1)]);
const KEEP_DIMS: Argument = Argument::flag("keep_dims", &[Source::Bool(0)]);
const AT_LEAST_2D: Argument = Argument::flag("at_least_2d", &[Source::Bool(1)]);
const SHAPES: &[Operand] = &[integers("x_shape").decides_shapes(), integers("y_shape").decides_shapes()];

pub const OPS: &[Op] = &[
    Measure(broadcast)
        .op("broadcast_dynamic_shape", "The shape that two shapes broadcast to.")
        .inputs(SHAPES)
        .outputs(&[integers("z")]),
    Measure(broadcast_axes)
        .op("broadcastgradientargs", "For each of two shapes, the axes of their broadcast along which it repeats.")
        .synonyms(&["BroadcastGradientArgs"])
        .inputs(SHAPES)
        .outputs(&[integers("x_axes"), integers("y_axes")])
        .listed(Listing::IN_PLACE),
    Measure(reduced)
        .op(
            "evaluate_reduction_shape",
            "The shape that is left of a shape after a reduction along the axes; by default, all.",
        )
        .inputs(&[integers("shape").decides_shapes(), integers("axes").decides_shapes()])
        .outputs(&[integers("z")])
        .arguments(&[KEEP_DIMS, AT_LEAST_2D]),
];

fn shape(request: &Request, input: usize) -> Result<Dims> {
    let dims = request.input(input).dims();
    ensure!(dims.iter().filter(|&&len| len != 1).count() <= 1, "input {input} has shape {dims:?}; it must be a vector");
    arguments::lengths("a shape", &arguments::input_list(request, input, "a shape")?)
}

fn broadcast(request: &Request, report: &mut Report) -> Result {
    report.vector(request.input(0).dtype, &broadcast_dims(&shape(request, 0)?, &shape(request, 1)?)?)
}

fn broadcast_axes(request: &Request, report: &mut Report) -> Result {
    let shapes = [shape(request, 0)?, shape(request, 1)?];
    let dims = broadcast_dims(&shapes[0], &shapes[1])?;
    shapes.iter().try_for_each(|shape| {
        report.vector(request.input(0).dtype, &Dims::from_iter(Axes::broadcast_along(shape, &dims).iter()))
    })
}

fn reduced(request: &Request, report: &mut Report) -> Result {
    let shape = shape(request, 0)?;
    let axes = Axes::parse(request.axis_list(&AXES)?, shape.len())?;
    let mut dims = reduced_dims(&shape, axes, request.flag(&KEEP_DIMS)?);
    // What is left of reducing the first axis is a row, and otherwise a column.
    while dims.len() < 2 && request.flag(&AT_LEAST_2D)? {
        dims.insert(if axes.contains(0) { 0 } else { dims.len() }, 1);
    }
    report.vector(DType::I64, &dims)
}
