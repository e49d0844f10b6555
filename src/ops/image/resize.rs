//! ONNX's Resize, along any axes.

use super::window::{Window, check_sources};
use crate::array::{Axes, DType, Dims, Order, Scalar, resolve_axis};
use crate::engine;
use crate::engine::resample::{Filter, Rounding, Sampling};
use crate::error::Result;
use crate::ops::arguments::{choice, length};
use crate::ops::custom::{Argument, Call, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::{floats, numbers, values};
use crate::ops::results::checked_output;
use smallvec::SmallVec;

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]).or(0.0);
const COORDINATES: Argument = Argument::int("coordinate_mode", &[Source::Int(1)]).or(0.0);
const NEAREST_MODE: Argument = Argument::int("nearest_mode", &[Source::Int(2)]).or(1.0);
const ASPECT: Argument = Argument::int("keep_aspect_ratio", &[Source::Int(3)]).or(0.0);
const AXES: Argument = Argument::ints("axes", &[Source::Int(4)]);
const COEFFICIENT: Argument = Argument::float("cubic_coefficient", &[Source::Float(0)]).or(-0.75);
const EXTRAPOLATION: Argument = Argument::float("extrapolation_value", &[Source::Float(1)]).or(0.0);
const ANTIALIAS: Argument = Argument::flag("antialias", &[Source::Bool(0)]);
const EXCLUDE_OUTSIDE: Argument = Argument::flag("exclude_outside", &[Source::Bool(1)]);

pub(super) const ROUNDINGS: [Rounding; 4] = [Rounding::Down, Rounding::HalfDown, Rounding::HalfUp, Rounding::Up];

pub const OPS: &[Op] = &[Op::new(
    "resize",
    "ONNX's Resize, along the listed axes or else all. The target holds scales if it is of floats, and else sizes. \
     Modes 0 to 2 are nearest, linear and cubic. Coordinate modes 0 to 6 are half_pixel, asymmetric, align_corners, \
     pytorch_half_pixel, half_pixel_symmetric, tf_half_pixel_for_nn and tf_crop_and_resize, which reads the region's \
     starts and then its ends. Nearest modes 0 to 3 round down, halves down, halves up, and up. With keep_aspect_ratio \
     1 or 2, the result is no larger or no smaller than the sizes. Integer results round to the nearest.",
    &Resize,
)
.inputs(&[values("x"), numbers("target").decides_shapes(), floats("region").optional()])
.outputs(&[values("resized")])
.arguments(&[MODE, COORDINATES, NEAREST_MODE, ASPECT, AXES, COEFFICIENT, EXTRAPOLATION, ANTIALIAS, EXCLUDE_OUTSIDE])];

#[derive(Clone, Copy, PartialEq)]
enum Coordinates {
    HalfPixel,
    Asymmetric,
    AlignCorners,
    PyTorch,
    Symmetric,
    HalfPixelForFloor,
    Region,
}

/// An axis and its new length. Scales are kept as ratios, so that positions which should be whole are.
#[derive(Clone, Copy)]
struct Stretch {
    axis: usize,
    count: usize,
    /// The scale is `to / from`.
    to: f64,
    from: f64,
}

impl Stretch {
    fn position(self, coordinates: Coordinates, len: usize, [start, end]: [f64; 2], output: usize) -> f64 {
        let (len, output, steps) = (len as f64, output as f64, self.count as f64 - 1.0);
        let back = |place: f64| place * self.from / self.to;
        match coordinates {
            Coordinates::PyTorch | Coordinates::AlignCorners if self.count == 1 => 0.0,
            Coordinates::Region if self.count == 1 => (start + end) / 2.0 * (len - 1.0),
            Coordinates::HalfPixel | Coordinates::PyTorch => back(output + 0.5) - 0.5,
            Coordinates::Asymmetric => back(output),
            Coordinates::AlignCorners => output * (len - 1.0) / steps,
            Coordinates::Symmetric => (len - back(self.count as f64)) / 2.0 + back(output + 0.5) - 0.5,
            Coordinates::HalfPixelForFloor => back(output + 0.5),
            Coordinates::Region => (start + output * (end - start) / steps) * (len - 1.0),
        }
    }
}

struct Plan {
    stretches: SmallVec<[Stretch; 4]>,
    sampling: Sampling,
    coordinates: Coordinates,
}

/// A float32 scale stands for the decimal that it was rounded from, so that 10 times 0.9 is 9.
fn as_meant(value: f64, scales: DType) -> f64 {
    let near = value as f32;
    if scales == DType::F32 && near.abs() < (1 << 20) as f32 { near.into() } else { value }
}

fn stretches(request: &Request) -> Result<SmallVec<[Stretch; 4]>> {
    let (dims, target, mut axes) = (request.input(0).dims(), request.input(1), request.axis_list(&AXES)?);
    if axes.is_empty() {
        axes.extend(0..dims.len() as i64);
    }
    let distinct = Axes::parse(axes.iter().copied(), dims.len())?.iter().count();
    ensure!(distinct == axes.len(), "axes is {axes:?}; it must name each axis at most once");
    ensure!(
        target.len() == distinct,
        "the target has shape {:?}; it must have {distinct} entries, one for each axis",
        target.dims()
    );
    let stretch = |(axis, entry): (i64, Scalar)| {
        let axis = resolve_axis(axis, dims.len())?;
        let (len, to) = (dims[axis] as f64, entry.to::<f64>());
        if !target.dtype.is_float() {
            return Ok(Stretch { axis, count: length("a size", entry.to())?, to, from: len });
        }
        ensure!(to > 0.0 && to.is_finite(), "a scale is {to}; it must be positive and finite");
        Ok(Stretch { axis, count: as_meant(len * to, target.dtype) as usize, to, from: 1.0 })
    };
    let mut stretches =
        axes.into_iter().zip(request.values(1)?.scalars()).map(stretch).collect::<Result<SmallVec<[_; 4]>>>()?;
    if let Some(sign) = choice(request, &ASPECT, &[None, Some(1.0), Some(-1.0)])?.filter(|_| !target.dtype.is_float())
        && let Some(&Stretch { to, from, .. }) =
            stretches.iter().min_by(|a, b| f64::total_cmp(&(sign * a.to / a.from), &(sign * b.to / b.from)))
    {
        for stretch in &mut stretches {
            *stretch =
                Stretch { count: (dims[stretch.axis] as f64 * to / from).round() as usize, to, from, ..*stretch };
        }
    }
    Ok(stretches)
}

struct Resize;

impl Operator for Resize {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        use Coordinates::*;
        let (x, stretches, excludes_outside) = (request.input(0), stretches(request)?, request.flag(&EXCLUDE_OUTSIDE)?);
        let sampling = match choice(
            request,
            &MODE,
            &[None, Some(Filter::Triangle), Some(Filter::Cubic(request.float(&COEFFICIENT)?))],
        )? {
            None => Sampling::Nearest(choice(request, &NEAREST_MODE, &ROUNDINGS)?),
            Some(filter) => Sampling::Filtered { filter, stretch: 1.0, excludes_outside },
        };
        let coordinates = choice(
            request,
            &COORDINATES,
            &[HalfPixel, Asymmetric, AlignCorners, PyTorch, Symmetric, HalfPixelForFloor, Region],
        )?;
        if coordinates == Region {
            let (given, needed) =
                (if request.input_count() > 2 { request.input(2).len() } else { 0 }, 2 * stretches.len());
            ensure!(
                given == needed,
                "the region has {given} entries; it must have {needed}, a start and an end for each axis"
            );
        }
        let mut dims = Dims::from_slice(x.dims());
        stretches.iter().for_each(|stretch| dims[stretch.axis] = stretch.count);
        check_sources(x.dims(), &dims)?;
        outputs.push(checked_output(x.dtype, dims, Order::C)?);
        Ok(Plan { stretches, sampling, coordinates })
    }

    fn run(&self, &Plan { ref stretches, sampling, coordinates }: &Plan, call: &Call) -> Result {
        let (x, request, crops) = (&call.inputs[0], call.request(), coordinates == Coordinates::Region);
        let region = if crops { engine::to_vec(&call.inputs[2])? } else { Vec::new() };
        let mut window = Window::new(x, &call.outputs[0]);
        for (place, &along) in stretches.iter().enumerate() {
            let (len, mut sampling) = (x.dims()[along.axis], sampling);
            if let Sampling::Filtered { stretch, .. } = &mut sampling
                && request.flag(&ANTIALIAS)?
            {
                *stretch = (along.from / along.to).max(1.0);
            }
            let bounds = if crops { [region[place], region[place + stretches.len()]] } else { [0.0, 1.0] };
            let position = |output| match along.position(coordinates, len, bounds, output) {
                position if matches!(sampling, Sampling::Nearest(_)) => as_meant(position, call.inputs[1].dtype),
                position => position,
            };
            window.sample(along.axis, sampling, crops, position)?;
        }
        window.write(request.float(&EXTRAPOLATION)?)
    }
}
