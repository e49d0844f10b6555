//! Enlarges images by repeating each point.

use super::sliding::{at_least, in_order};
use crate::array::{ArrayType, Axes, Dims, View};
use crate::engine;
use crate::error::Result;
use crate::ops::checks::check_rank;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::totals::SUM;
use crate::ops::results::checked_output;
use std::ops::Range;

const CHANNELS_FIRST: Argument = Argument::flag("channels_first", &[]);
const GRADIENT_LAYOUT: Argument = Argument { sources: &[Source::Int(0)], ..CHANNELS_FIRST };
const DEPTH: Argument = Argument::int("factor_depth", &[]);
const HEIGHT: Argument = Argument::int("factor_height", &[]);
const WIDTH: Argument = Argument::int("factor_width", &[]);

pub const OPS: &[Op] = &[
    Upsample(&in_order([HEIGHT, WIDTH, CHANNELS_FIRST]))
        .op("upsampling2d", "Repeats each point of the images along each spatial axis.")
        .synonyms(&["upsampling"]),
    Upsample(&in_order([DEPTH, HEIGHT, WIDTH, CHANNELS_FIRST]))
        .op("upsampling3d", "As upsampling2d, along three axes."),
    Gradient { axes: 2 }
        .op("upsampling2d_bp", "The gradient of upsampling2d. The factors follow from the shapes.")
        .synonyms(&["upsampling_bp"]),
    Gradient { axes: 3 }.op("upsampling3d_bp", "The gradient of upsampling3d. The factors follow from the shapes."),
];

fn spatial_axes(x: &ArrayType, axes: usize, channels_first: bool) -> Result<Range<usize>> {
    check_rank("x", x.dims(), axes + 2)?;
    let first = 1 + usize::from(channels_first);
    Ok(first..first + axes)
}

/// The large images with each axis split in two: that of the small ones, and the repeats.
fn with_repeats<'a, Access>(large: &View<'a, Access>, small: &[usize]) -> (View<'a, Access>, Axes) {
    let dims: Dims = small.iter().zip(large.dims()).flat_map(|(&len, &whole)| [len, whole / len]).collect();
    (large.reshape(&dims).expect("an axis splits freely"), (1..dims.len()).step_by(2).collect())
}

/// The factors, and then the layout.
struct Upsample(&'static [Argument]);

impl Upsample {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[values("x")] })
            .outputs(const { &[values("z")] })
            .arguments(self.0)
            .overlap_safe()
            .listed(Listing::ints(self.0.len() as i32 - 1))
    }
}

impl Operator for Upsample {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, (layout, factors)) = (request.input(0), self.0.split_last().expect("the layout is declared"));
        let mut dims = Dims::from_slice(x.dims());
        for (axis, factor) in spatial_axes(x, factors.len(), request.flag(layout)?)?.zip(factors) {
            dims[axis] = dims[axis].saturating_mul(at_least(request, factor, 1)?);
        }
        outputs.push(checked_output(x.dtype, dims, x.order())?);
        Ok(())
    }

    fn run(&self, _: &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        let (z, repeats) = with_repeats(&call.outputs[0], x.dims());
        engine::copy(&x.with_unit_axes(&repeats.collapse(z.dims())), &z)
    }
}

struct Gradient {
    axes: usize,
}

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[values("x"), values("dz")] })
            .outputs(const { &[floats("dx")] })
            .arguments(&[GRADIENT_LAYOUT])
            .overlap_safe()
    }
}

impl Operator for Gradient {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, dz) = (request.input(0), request.input(1));
        let spatial = spatial_axes(x, self.axes, request.flag(&GRADIENT_LAYOUT)?)?;
        let fits = |(axis, (&len, &whole)): (usize, (&usize, &usize))| {
            whole == len || spatial.contains(&axis) && whole > len && whole.is_multiple_of(len)
        };
        ensure!(
            dz.rank() == x.rank() && x.dims().iter().zip(dz.dims()).enumerate().all(fits),
            "dz has shape {:?}; it must be {:?}, times a whole factor along each spatial axis",
            dz.dims(),
            x.dims()
        );
        outputs.push(Output::like(x, dz.dtype.or_float()));
        Ok(())
    }

    fn run(&self, _: &(), call: &Call) -> Result {
        let (dz, repeats) = with_repeats(&call.inputs[1], call.outputs[0].dims());
        SUM.run(&[&dz], repeats, &[], &call.outputs[0])
    }
}
