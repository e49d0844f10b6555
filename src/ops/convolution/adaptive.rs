//! Pooling to a given size.

use super::pooling::summing_dtype;
use super::sliding::{CHANNELS_LAST, Geometry, Sliding, at_least, in_order};
use crate::array::{DType, View, ViewMut, common_divisor, try_vec};
use crate::engine::window::{self, Pooling, Slide};
use crate::engine::{Workspace, deliver};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Argument, Call, Cost, Op, Operator, Outputs, Request};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, values};
use crate::ops::results::checked_output;
use std::ops::Range;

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
.cost(Cost::Quadratic)
.inputs(&[values("x")])
.outputs(&[floats("z")])
.arguments(SIZING.arguments)];

formulas! {
    MEAN: reals = |sum, height, width| sum / (height * width);
}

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
        let [down, across] = [1, 2].map(|axis| Phases { axis, inputs: x.dims()[axis], outputs: z.dims()[axis] });
        let work = Workspace::new(summing_dtype(x.dtype, down.longest().saturating_mul(across.longest())));
        // One axis at a time, starting with the one that leaves less.
        let is_down_first =
            (down.outputs as u128 * across.inputs as u128) < down.inputs as u128 * across.outputs as u128;
        let mut sums = x.clone();
        for phases in if is_down_first { [down, across] } else { [across, down] } {
            let mut lengths = Geometry { points: sums.dims()[..3].into(), ..geometry.clone() };
            lengths.points[phases.axis] = phases.outputs;
            let next = geometry.images(&work.blank(&lengths.output_dims(x.dims()[3]))?);
            phases.sum(work.dtype, &sums, &next)?;
            sums = next.as_input().clone();
        }
        let (heights, widths) = (down.sizes(&work, &[down.outputs, 1, 1])?, across.sizes(&work, &[across.outputs, 1])?);
        apply(MEAN, &[], &[&sums, heights.as_input(), widths.as_input()], &[&z])
    }
}

/// The pattern of windows along an axis repeats. Each place in it is an ordinary window, on parts of the operands.
#[derive(Clone, Copy)]
struct Phases {
    axis: usize,
    inputs: usize,
    outputs: usize,
}

impl Phases {
    fn window(self, output: usize) -> Range<usize> {
        let [start, end] = [output, output + 1].map(|edge| edge as u128 * self.inputs as u128);
        (start / self.outputs as u128) as usize..end.div_ceil(self.outputs as u128) as usize
    }

    /// No window has more elements.
    fn longest(self) -> usize {
        self.inputs.div_ceil(self.outputs) + 1
    }

    fn sizes<'a>(self, work: &'a Workspace, dims: &[usize]) -> Result<ViewMut<'a>> {
        let (mut sizes, array) = (try_vec(self.outputs)?, work.blank(dims)?);
        sizes.extend((0..self.outputs).map(|output| self.window(output).len() as u64));
        deliver(&sizes, &array).map(|()| array)
    }

    fn sum(self, dtype: DType, x: &View, sums: &ViewMut) -> Result {
        let repeats = common_divisor(self.inputs, self.outputs);
        let (stride, period) = (self.inputs / repeats, self.outputs / repeats);
        (0..period).try_for_each(|phase| {
            let (first, mut slides) = (self.window(phase), [Slide::ONE_BY_ONE; 2]);
            slides[self.axis - 1] = Slide { size: first.len(), stride, ..Slide::ONE_BY_ONE };
            let x = x.narrow(self.axis, first.start..first.end + (repeats - 1) * stride);
            let sums = sums.step(self.axis, phase, period, repeats);
            window::pool(Pooling::Mean { divisor: Some(1.0) }, dtype, &slides, &x, &sums)
        })
    }
}
