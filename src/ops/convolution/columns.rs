//! Unfolds images into their windows, and sums windows back into images.

use super::sliding::{Geometry, Sliding, at_least, in_order, window_arguments};
use crate::array::{Dims, Order};
use crate::engine::window::{self, Slide};
use crate::error::Result;
use crate::ops::checks::dims_of;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::ADD;
use crate::ops::operands::{numbers, values};

const PAD_VALUE: Argument = Argument::float("pad_value", &[Source::Float(0)]).or(0.0);
const UNFOLDING: Sliding =
    Sliding { axes: 2, arguments: window_arguments!("height", "width"; Argument::int("kernel", &[]); PAD_VALUE) };

const FOLDING: &[Argument] = &in_order([
    Argument::int("stride_height", &[]).or(1.0),
    Argument::int("stride_width", &[]).or(1.0),
    Argument::int("pad_height", &[]).or(0.0),
    Argument::int("pad_width", &[]).or(0.0),
    Argument::int("height", &[]),
    Argument::int("width", &[]),
    Argument::int("dilation_height", &[]).or(1.0),
    Argument::int("dilation_width", &[]).or(1.0),
]);

pub const OPS: &[Op] = &[
    Op::new(
        "im2col",
        "The windows of images, as [batch, channels, kernel height, kernel width, rows, columns]. \
         A padding_mode of 1 gives a window for each stride, and 0 as many as fit. The pads count in both.",
        &ImageToColumns,
    )
    .inputs(&[values("x")])
    .outputs(&[values("columns")])
    .arguments(UNFOLDING.arguments)
    .listed(NINE_INTS),
    Op::new("im2col_bp", "The gradient of im2col.", &UnfoldingGradient)
        .inputs(&[values("x"), numbers("dz")])
        .outputs(&[numbers("dx")])
        .arguments(UNFOLDING.arguments)
        .listed(NINE_INTS),
    Op::new(
        "col2im",
        "Sums windows, [batch, channels, kernel height, kernel width, rows, columns], into images of the given size.",
        &ColumnsToImage,
    )
    .inputs(&[numbers("columns")])
    .outputs(&[numbers("z").like_first()])
    .arguments(FOLDING)
    .listed(NINE_INTS),
];

const NINE_INTS: Listing = Listing { ints: 9, ..Listing::PLAIN };

fn unfolding(request: &Request) -> Result<(Geometry, Dims)> {
    let mut geometry = UNFOLDING.geometry(request, UNFOLDING.acausal_padding(request)?, None, None)?;
    // Unlike the other window ops, these leave it to the caller to work out the padding of the same mode.
    for (slide, pad) in geometry.window.iter_mut().zip(&UNFOLDING.arguments[4..]) {
        slide.before = at_least(request, pad, 0)? as isize;
    }
    let dims = geometry.column_dims(geometry.channels(request.input(0)));
    Ok((geometry, dims))
}

struct ImageToColumns;

impl Operator for ImageToColumns {
    type Plan = Geometry;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Geometry> {
        let (geometry, dims) = unfolding(request)?;
        outputs.push(Output::new(request.input(0).dtype, dims, Order::C));
        Ok(geometry)
    }

    fn run(&self, geometry: &Geometry, call: &Call) -> Result {
        window::unfold(&geometry.window, &call.inputs[0], call.request().scalar(&PAD_VALUE)?, &call.outputs[0])
    }
}

struct UnfoldingGradient;

impl Operator for UnfoldingGradient {
    type Plan = Geometry;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Geometry> {
        let ((geometry, dims), gradient) = (unfolding(request)?, request.input(1));
        ensure!(gradient.has_dims(&dims), "dz has shape {:?}; it must be {dims:?}", gradient.dims());
        outputs.push(Output::like(request.input(0), gradient.dtype));
        Ok(geometry)
    }

    fn run(&self, geometry: &Geometry, call: &Call) -> Result {
        window::fold(&geometry.window, &ADD, &call.inputs[1], &call.outputs[0])
    }
}

struct ColumnsToImage;

impl Operator for ColumnsToImage {
    type Plan = [Slide; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Slide; 2]> {
        let columns = request.input(0);
        let [batch, channels, tall, wide, rows, cols] = dims_of("columns", columns)?;
        let along = |axis: usize, size: usize, count: usize| {
            let [stride, pad, len, dilation] = [0, 2, 4, 6].map(|first| &FOLDING[first + axis]);
            let (stride, dilation) = (at_least(request, stride, 1)?, at_least(request, dilation, 1)?);
            let reach = count.saturating_mul(stride).max(size.saturating_mul(dilation));
            ensure!(reach < 1 << 60, "windows of shape {:?} reach beyond any image", columns.dims());
            Ok((
                Slide { size, stride, dilation, before: at_least(request, pad, 0)? as isize },
                at_least(request, len, 0)?,
            ))
        };
        let ((down, height), (across, width)) = (along(0, tall, rows)?, along(1, wide, cols)?);
        outputs.push(Output::new(columns.dtype, Dims::from_slice(&[batch, channels, height, width]), Order::C));
        Ok([down, across])
    }

    fn run(&self, window: &[Slide; 2], call: &Call) -> Result {
        window::fold(window, &ADD, &call.inputs[0], &call.outputs[0])
    }
}
