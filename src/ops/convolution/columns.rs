//! Sums unfolded windows back into images.

use super::sliding::{bounded, in_order};
use crate::array::{Array, DType, DTypes, Dims, Order, Scalar, View, ViewMut};
use crate::engine::{self, window::Slide};
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::elementwise::arithmetic::ADD;

const ARGUMENTS: &[Argument] = &in_order([
    Argument::int("stride_height", &[]).or(1.0),
    Argument::int("stride_width", &[]).or(1.0),
    Argument::int("pad_height", &[]).or(0.0),
    Argument::int("pad_width", &[]).or(0.0),
    Argument::int("height", &[]),
    Argument::int("width", &[]),
    Argument::int("dilation_height", &[]).or(1.0),
    Argument::int("dilation_width", &[]).or(1.0),
]);

pub const OPS: &[Op] = &[Op::new(
    "col2im",
    "Sums windows, [batch, channels, kernel height, kernel width, rows, columns], into images of the given size.",
    &ColumnsToImage,
)
.inputs(&[Operand::new("columns", DTypes::NUMBERS)])
.outputs(&[Operand::new("z", DTypes::NUMBERS).like_first()])
.arguments(ARGUMENTS)
.listed(Listing { ints: 9, ..Listing::PLAIN })];

struct ColumnsToImage;

impl Operator for ColumnsToImage {
    type Plan = [Slide; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Slide; 2]> {
        let columns = request.input(0);
        let &[batch, channels, tall, wide, rows, cols] = columns.dims() else {
            bail!("columns has shape {:?}; it must have rank 6", columns.dims())
        };
        let along = |axis: usize, size: usize, count: usize| {
            let [stride, pad, len, dilation] = [0, 2, 4, 6].map(|first| &ARGUMENTS[first + axis]);
            let (stride, dilation) = (bounded(request, stride, 1)?, bounded(request, dilation, 1)?);
            let reach = count.saturating_mul(stride).max(size.saturating_mul(dilation));
            ensure!(reach < 1 << 60, "windows of shape {:?} reach beyond any image", columns.dims());
            Ok((
                Slide { size, stride, dilation, before: bounded(request, pad, 0)? as isize },
                bounded(request, len, 0)?,
            ))
        };
        let ((down, height), (across, width)) = (along(0, tall, rows)?, along(1, wide, cols)?);
        outputs.push(Output::new(columns.dtype, Dims::from_slice(&[batch, channels, height, width]), Order::C));
        Ok([down, across])
    }

    fn run(&self, window: &[Slide; 2], call: &Call) -> Result {
        let (columns, z) = (&call.inputs[0], &call.outputs[0]);
        if !matches!(z.dtype, DType::F16 | DType::BF16) {
            return sum_taps(window, columns, z);
        }
        let mut sums = Array::zeros(DType::F32, z.dims(), Order::C)?;
        sum_taps(window, columns, &sums.view_mut())?;
        engine::copy(&sums.view(), z)
    }
}

/// Each tap lands on an evenly spaced grid of the image, so it is one elementwise sum.
fn sum_taps(window: &[Slide; 2], columns: &View, images: &ViewMut) -> Result {
    engine::fill(Scalar::Signed(0), images)?;
    let add = (ADD.kernel)(images.dtype);
    let taps = if columns.is_empty() { 0 } else { window[0].size * window[1].size };
    for tap in 0..taps {
        let (mut terms, mut sums) = (columns.clone(), images.clone());
        for (axis, (slide, tap)) in window.iter().zip([tap / window[1].size, tap % window[1].size]).enumerate() {
            let within = slide.outputs_within(images.dims()[2 + axis], tap, columns.dims()[4 + axis]);
            let first = if within.is_empty() { 0 } else { slide.position(within.start, tap) as usize };
            sums = sums.step(2 + axis, first, slide.stride, within.len());
            terms = terms.narrow(2 + axis, tap..tap + 1).narrow(4 + axis, within);
        }
        engine::map(&add, &Params::NONE, &[sums.as_input(), &terms.with_unit_axes(sums.dims())], &[&sums])?;
    }
    Ok(())
}
