//! Moves each channel away from its mean.

use super::colour::FACTOR;
use crate::array::Axes;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Call, Listing, Op, Operator, Outputs, Request};
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::statistics::MEAN;
use crate::ops::results::real_like;

pub const OPS: &[Op] = &[
    declare(
        "adjust_contrast",
        "Scales the distance from each channel's mean over all the images.",
        &Contrast { by_image: false },
    ),
    declare(
        "adjust_contrast_v2",
        "Scales the distance from each channel's mean in its own image.",
        &Contrast { by_image: true },
    ),
];

const fn declare(name: &'static str, doc: &'static str, contrast: &'static Contrast) -> Op {
    Op::new(name, doc, contrast)
        .inputs(const { &[values("images"), values("factor").optional()] })
        .outputs(const { &[floats("adjusted")] })
        .arguments(&[FACTOR])
        .overlap_safe()
        .listed(Listing::IN_PLACE)
}

formulas! {
    SPREAD: reals = |x, mean; factor| (x - mean).mul_add(factor, mean);
}

struct Contrast {
    by_image: bool,
}

impl Operator for Contrast {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let images = request.input(0);
        ensure!(
            images.rank() >= 3 || images.is_empty(),
            "the images have shape {:?}; they must have rank 3 or more",
            images.dims()
        );
        outputs.push(real_like(images));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (images, factor) = (&call.inputs[0], call.request().float(&FACTOR)?);
        let (rank, dtype) = (images.rank(), working_dtype(&[images]));
        let axes = if self.by_image { Axes::parse([-3, -2], rank)? } else { Axes::all(rank - 1) };
        apply(SPREAD, &[factor], &[images, &MEAN.to_array(&[images], axes, dtype)?.view()], &[&call.outputs[0]])
    }
}
