//! Boxes cut from images and brought to one size.

use super::resize_images::size;
use super::window::{Window, check_sources};
use crate::array::{Dims, Scalar};
use crate::engine::resample::{Filter, Rounding, Sampling, resampled_in};
use crate::engine::{self, Workspace, pool};
use crate::error::Result;
use crate::ops::arguments::choice;
use crate::ops::checks::dims_of;
use crate::ops::custom::{Argument, Call, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::{integers, numbers};
use crate::ops::results::checked_output;

const METHOD: Argument = Argument::int("method", &[Source::Int(0)]).or(0.0);
const EXTRAPOLATION: Argument = Argument::float("extrapolation_value", &[Source::Float(0)]).or(0.0);

pub const OPS: &[Op] = &[Op::new(
    "crop_and_resize",
    "Resizes a box of the image that each index names, by method 0, linear, or 1, nearest. A box is its top, left, \
     bottom and right, where 0 and 1 are the first pixel and the last. What lies outside the image, or in one \
     beyond the batch, is the extrapolation value.",
    &Crop,
)
.inputs(&[numbers("images"), numbers("boxes"), integers("indices"), integers("size").decides_shapes()])
.outputs(&[numbers("crops")])
.arguments(&[METHOD, EXTRAPOLATION])];

struct Crop;

impl Operator for Crop {
    type Plan = Sampling;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Sampling> {
        let (images, boxes, indices, [height, width]) =
            (request.input(0), request.input(1), request.input(2), size(request, 3)?);
        let [.., channels] = dims_of::<4>("images", images)?;
        let &[count, 4] = boxes.dims() else {
            bail!("the boxes have shape {:?}; they must be [count, 4]", boxes.dims())
        };
        ensure!(
            indices.len() >= count,
            "the indices have shape {:?}; there must be one for each of {count} boxes",
            indices.dims()
        );
        let dims = Dims::from_slice(&[count, height, width, channels]);
        check_sources(images.dims(), &dims)?;
        outputs.push(checked_output(images.dtype, dims, images.order())?);
        choice(request, &METHOD, &[Sampling::plain(Filter::Triangle), Sampling::Nearest(Rounding::HalfUp)])
    }

    fn run(&self, &sampling: &Sampling, call: &Call) -> Result {
        let (images, crops, outside) = (&call.inputs[0], &call.outputs[0], call.request().float(&EXTRAPOLATION)?);
        let (boxes, indices) = (engine::to_vec::<f32>(&call.inputs[1])?, engine::to_vec::<i64>(&call.inputs[2])?);
        let (count, batch) = (crops.dims()[0], images.dims()[0]);
        if let Some(index) = indices[..count].iter().find(|&&index| index < 0) {
            bail!("an index is {index}; it must not be negative");
        }
        // Converted once, rather than for each box.
        let work = Workspace::new(resampled_in(images.dtype, crops.dtype));
        let images = if matches!(sampling, Sampling::Nearest(_)) { images.clone() } else { work.dense(images)? };
        pool::for_each(count, crops.len(), |mut numbers| {
            numbers.try_for_each(|number| {
                let (index, crop) = (indices[number] as usize, crops.index(0, number));
                if index >= batch {
                    return engine::fill(Scalar::Float(outside), &crop);
                }
                let image = images.index(0, index);
                let mut window = Window::new(&image, &crop);
                for axis in 0..2 {
                    let (start, end) = (boxes[4 * number + axis], boxes[4 * number + axis + 2]);
                    let (last, steps) = ((image.dims()[axis] - 1) as f32, (crop.dims()[axis] - 1) as f32);
                    // The step is not rounded by itself, which could put the end of a whole image's box outside.
                    window.sample(axis, sampling, true, |output| {
                        let part = if steps == 0.0 { 0.5 } else { output as f64 / f64::from(steps) };
                        f64::from((f64::from(start) * (1.0 - part) + f64::from(end) * part) as f32 * last)
                    })?;
                }
                window.write(outside)
            })
        })
    }
}
