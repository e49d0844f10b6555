//! Ops that keep every element in its place in c order.

use crate::array::{Axes, DTypes, Dims, View};
use crate::error::Result;
use crate::ops::custom::{Argument, Listing, Op, Operand, Output, Request, Source, Viewer, Viewing};

const AXES: Argument = Argument::ints("axes", &[Source::Int(0), Source::Input(1)]);
const X: Operand = Operand::new("x", DTypes::VALUES);
const OUTPUTS: &[Operand] = &[Operand::new("z", DTypes::VALUES).like_first().view_of(0)];

pub const OPS: &[Op] = &[
    Op::new("squeeze", "x without those of the axes that have length 1; by default, any.", &Viewing(Squeeze))
        .inputs(&[X, Operand::new("axes", DTypes::NUMBERS).optional().decides_shapes()])
        .outputs(OUTPUTS)
        .arguments(&[AXES])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new("test_output_reshape", "x unchanged. It shows that an op leaves a caller's shapes alone.", &Viewing(Same))
        .inputs(&[X])
        .outputs(OUTPUTS)
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

struct Squeeze;

impl Viewer for Squeeze {
    type Plan = Dims;

    fn plan(&self, request: &Request) -> Result<(Dims, Output)> {
        let x = request.input(0);
        let listed = Axes::parse(request.axis_list(&AXES)?, x.rank())?;
        let kept: Axes = (0..x.rank()).filter(|&axis| x.dims()[axis] != 1 || !listed.contains(axis)).collect();
        let dims = kept.select(x.dims());
        let output =
            if x.is_shapeless() { Output::like(x, x.dtype) } else { Output::new(x.dtype, dims.clone(), x.order()) };
        Ok((dims, output))
    }

    fn view<'a>(&self, dims: &Dims, x: &View<'a>) -> View<'a> {
        x.with_unit_axes(dims)
    }
}

struct Same;

impl Viewer for Same {
    type Plan = ();

    fn plan(&self, request: &Request) -> Result<((), Output)> {
        Ok(((), Output::like(request.input(0), request.input(0).dtype)))
    }

    fn view<'a>(&self, (): &(), x: &View<'a>) -> View<'a> {
        x.clone()
    }
}
