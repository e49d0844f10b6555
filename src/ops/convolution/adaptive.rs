//! Pooling to a given size.

use super::pooling::summing_dtype;
use super::sliding::{CHANNELS_LAST, Geometry, Sliding, at_least, in_order};
use crate::array::View;
use crate::engine::window::{self, Pooling, Slide};
use crate::error::Result;
use crate::ops::arguments::checked_output;
use crate::ops::custom::{Argument, Call, Op, Operator, Outputs, Request};
use crate::ops::elementwise::operands::{floats, values};

const SIZING: Sliding = Sliding {
    axes: 2,
    arguments: &in_order([Argument::int("output_height", &[]), Argument::int("output_width", &[]), CHANNELS_LAST]),
};

pub const OPS: &[Op] = &[Op::new(
    "adaptive_avgpool2d",
    "Means that give images of the given size. Along an axis of length n, output i of m covers the inputs from \
     floor(i·n/m) up to ceil((i + 1)·n/m).",
    &AdaptiveMean,
)
.inputs(&[values("x")])
.outputs(&[floats("z")])
.arguments(SIZING.arguments)];

struct AdaptiveMean;

impl Operator for AdaptiveMean {
    type Plan = Geometry;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Geometry> {
        let x = request.input(0);
        let mut geometry = SIZING.pointwise_geometry(request, x.dims())?;
        for (len, argument) in geometry.points[1..].iter_mut().zip(SIZING.arguments) {
            ensure!(*len > 0, "x has shape {:?}; its images must not be empty", x.dims());
            *len = at_least(request, argument, 0)?;
        }
        outputs.push(checked_output(x.dtype.or_float(), geometry.output_dims(geometry.channels(x)), x.order())?);
        Ok(geometry)
    }

    fn run(&self, geometry: &Geometry, call: &Call) -> Result {
        let (x, z) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        phases(1, &x, &z).try_for_each(|(down, x, z)| {
            phases(2, &x, &z).try_for_each(|(across, x, z)| {
                let dtype = summing_dtype(x.dtype, down.size * across.size);
                window::pool(Pooling::Mean { divisor: None }, dtype, &[down, across], &x, &z)
            })
        })
    }
}

/// The pattern of windows along an axis repeats. Each place in it is an ordinary window, on parts of the operands.
fn phases<'a, 'x, 'z, Access>(
    axis: usize,
    x: &'a View<'x>,
    z: &'a View<'z, Access>,
) -> impl Iterator<Item = (Slide, View<'x>, View<'z, Access>)> {
    let repeats = window::common_divisor(x.dims()[axis], z.dims()[axis]);
    let (stride, period) = (x.dims()[axis] / repeats, z.dims()[axis] / repeats);
    (0..period).map(move |phase| {
        let [start, end] = [phase, phase + 1].map(|edge| edge as u128 * stride as u128);
        let (start, end) = ((start / period as u128) as usize, end.div_ceil(period as u128) as usize);
        let slide = Slide { size: end - start, stride, ..Slide::ONE_BY_ONE };
        (slide, x.narrow(axis, start..end + (repeats - 1) * stride), z.step(axis, phase, period, repeats))
    })
}
