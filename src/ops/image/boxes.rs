//! Outlines drawn on images.

use crate::array::{View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::ops::checks::dims_of;
use crate::ops::custom::{Call, Cost, Listing, Op, Operator, Output, Outputs, Request};
use crate::ops::operands::{floats, values};

pub const OPS: &[Op] = &[Op::new(
    "draw_bounding_boxes",
    "Outlines each image's boxes, in the colours in turn, or else in a palette of ten. A box is its top, left, bottom \
     and right, where 0 and 1 are the first pixel and the last.",
    &Draw,
)
.cost(Cost::Quadratic)
.inputs(&[values("images"), floats("boxes"), values("colors").optional()])
.outputs(&[values("drawn")])
.listed(Listing { inputs: Some(3), ..Listing::IN_PLACE })];

/// TensorFlow's, as red, green, blue and alpha. Grey images are drawn on in white.
const PALETTE: [[f32; 4]; 10] = [
    [1.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 0.0, 1.0],
    [0.5, 0.0, 0.5, 1.0],
    [0.5, 0.5, 0.0, 1.0],
    [0.5, 0.0, 0.0, 1.0],
    [0.0, 0.0, 0.5, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
];

struct Draw;

impl Operator for Draw {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (images, boxes) = (request.input(0), request.input(1).dims());
        let [batch, _, _, channels] = dims_of("images", images)?;
        ensure!(
            matches!(*boxes, [own, _, 4] if own == batch),
            "the boxes have shape {boxes:?}; they must be [{batch}, count, 4]"
        );
        if request.input_count() > 2 && !request.input(2).is_empty() {
            let colours = request.input(2).dims();
            ensure!(
                matches!(*colours, [_, own] if own >= channels),
                "the colors have shape {colours:?}; they must be rows of at least {channels} channels"
            );
        } else {
            ensure!(channels <= 4, "the images have {channels} channels; without colors they must have at most 4");
        }
        outputs.push(Output::like(images, images.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (boxes, count, drawn) =
            (engine::to_vec::<f32>(&call.inputs[1])?, call.inputs[1].dims()[1], &call.outputs[0]);
        let channels = drawn.dims()[3];
        let palette = View::of_slice(PALETTE[..if channels == 1 { 1 } else { PALETTE.len() }].as_flattened());
        let palette = palette.reshape(&[palette.len() / 4, 4]).expect("the palette is gapless");
        let colours =
            call.inputs.get(2).filter(|colours| !colours.is_empty()).unwrap_or(&palette).narrow(1, 0..channels);
        engine::copy(&call.inputs[0], drawn)?;
        boxes.as_chunks().0.iter().enumerate().try_for_each(|(number, corners)| {
            outline(&drawn.index(0, number / count), corners, &colours.index(0, number % count % colours.dims()[0]))
        })
    }
}

/// Draws those parts of a box's edges that lie on the image.
fn outline(image: &ViewMut, corners: &[f32; 4], colour: &View) -> Result {
    let last = |axis: usize| image.dims()[axis] as i64 - 1;
    let edges = [0, 1].map(|axis| [axis, axis + 2].map(|corner| (corners[corner] * last(axis) as f32) as i64));
    let spans = [0, 1].map(|axis| edges[axis][0].max(0)..edges[axis][1].min(last(axis)) + 1);
    if spans.iter().any(|span| span.is_empty()) {
        return Ok(());
    }
    for (axis, span) in [(0, &spans[1]), (1, &spans[0])] {
        for edge in edges[axis].into_iter().filter(|edge| spans[axis].contains(edge)) {
            engine::copy(colour, &image.index(axis, edge as usize).narrow(0, span.start as usize..span.end as usize))?;
        }
    }
    Ok(())
}
