//! Drops and adds axes of length 1.

use super::prelude::*;
use crate::ops::arguments::axes_of;

const AXES: Argument = Argument::ints("axes", &[Source::Int(0), Source::Input(1)]);
const AXIS: Argument = Argument::int("axis", &[Source::Int(0), Source::Input(1)]);

pub const OPS: &[Op] = &[
    Op::new("squeeze", "x without those of the axes that have length 1; by default, any.", &Viewing(UnitAxes(squeeze)))
        .inputs(&[X, shaping("axes").optional()])
        .outputs(VIEW_OF_X)
        .arguments(&[AXES])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new("expand_dims", "x with a new axis of length 1.", &Viewing(UnitAxes(expand)))
        .inputs(&[X, shaping("axis").optional()])
        .outputs(VIEW_OF_X)
        .arguments(&[AXIS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new(
        "test_output_reshape",
        "x unchanged. It shows that an op leaves a caller's shapes alone.",
        &Viewing(UnitAxes(|request| Ok(like_x(request)))),
    )
    .inputs(&[X])
    .outputs(VIEW_OF_X)
    .overlap_safe()
    .listed(Listing::IN_PLACE),
];

fn squeeze(request: &Request) -> Result<Output> {
    let x = request.input(0);
    let listed = axes_of(request, &AXES)?;
    let kept: Axes = (0..x.rank()).filter(|&axis| x.dims()[axis] != 1 || !listed.contains(axis)).collect();
    Ok(if x.is_shapeless() { like_x(request) } else { Output::new(x.dtype, kept.select(x.dims()), x.order()) })
}

fn expand(request: &Request) -> Result<Output> {
    let x = request.input(0);
    checked_output(x.dtype, arguments::with_new_axis(x.dims(), request.int(&AXIS)?, 1)?.1, x.order())
}

struct UnitAxes(fn(&Request) -> Result<Output>);

impl Viewer for UnitAxes {
    type Plan = Dims;

    fn plan(&self, request: &Request) -> Result<(Dims, Output)> {
        self.0(request).map(|output| (output.dims().into(), output))
    }

    fn view<'a>(&self, dims: &Dims, x: &View<'a>) -> View<'a> {
        if x.has_dims(dims) { x.clone() } else { x.with_unit_axes(dims) }
    }
}
