//! libnd4j's resize ops, on images of shape `[batch, height, width, channels]` or without the batch.
//!
//! They find positions in float32, as TensorFlow does, which decides the source that is nearest at a tie.

use super::resize::ROUNDINGS;
use super::window::check_sources;
use crate::array::{DType, Dims, Order};
use crate::engine::resample::{Filter, Rounding, Sampling, Taps, resample};
use crate::error::Result;
use crate::ops::arguments::{choice, input_list, lengths};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::operands::{floats, integers, numbers, values};
use crate::ops::results::checked_output;

const HEIGHT: Argument = Argument::int("height", &[Source::Int(0)]).or(0.0);
const WIDTH: Argument = Argument::int("width", &[Source::Int(1)]).or(0.0);
const ALIGN_CORNERS: Argument = Argument::flag("align_corners", &[Source::Bool(0)]);
const HALF_PIXEL: Argument = Argument::flag("half_pixel_centers", &[Source::Bool(1)]);
const METHOD: Argument = Argument::int("method", &[Source::Int(0)]).or(0.0);
const COORDINATES: Argument = Argument::int("coordinate_mode", &[Source::Int(1)]).or(-1.0);
const NEAREST_MODE: Argument = Argument::int("nearest_mode", &[Source::Int(2)]).or(0.0);
const COEFFICIENT: Argument = Argument::float("cubic_coefficient", &[Source::Float(0)]).or(-0.5);
const KEEP_RATIO: Argument = Argument::flag("preserve_aspect_ratio", &[Source::Bool(0)]);
const ANTIALIAS: Argument = Argument::flag("antialias", &[Source::Bool(1)]);
const EXCLUDE_OUTSIDE: Argument = Argument::flag("exclude_outside", &[Source::Bool(2)]).or(1.0);
const OLD_METHOD: Argument = Argument::int("method", &[Source::Input(2), Source::Int(2)]).or(0.0);
const OLD_KEEP_RATIO: Argument = Argument { sources: &[Source::Bool(1)], ..KEEP_RATIO };

const SIZE: Operand = numbers("size").decides_shapes();
const EITHER_SIZE: &[Operand] = &[values("images"), SIZE.optional()];
const REAL: &[Operand] = &[floats("resized")];
const ANY: &[Operand] = &[values("resized")];

pub const OPS: &[Op] = &[
    Op::new("resize_bilinear", "Resizes images by linear interpolation, to a size or a height and width.", &Resize::One(Method::Linear))
        .inputs(EITHER_SIZE)
        .outputs(REAL)
        .arguments(&[HEIGHT, WIDTH, ALIGN_CORNERS, HALF_PIXEL])
        .listed(Listing::ANY_INTS),
    Op::new("resize_nearest_neighbor", "Resizes images by picking pixels, to a size or a height and width.", &Resize::One(Method::Nearest))
        .inputs(EITHER_SIZE)
        .outputs(ANY)
        .arguments(&[HEIGHT, WIDTH, ALIGN_CORNERS, HALF_PIXEL])
        .listed(Listing::ANY_INTS),
    Op::new("resize_area", "Resizes images to the mean of the area that each new pixel covers.", &Resize::One(Method::Area))
        .inputs(EITHER_SIZE)
        .outputs(REAL)
        .arguments(&[HEIGHT, WIDTH, ALIGN_CORNERS])
        .listed(Listing::ANY_INTS),
    Op::new("resize_bicubic", "Resizes images by cubic interpolation.", &Resize::One(Method::Cubic))
        .inputs(&[values("images"), SIZE])
        .outputs(REAL)
        .arguments(&[ALIGN_CORNERS, HALF_PIXEL]),
    Op::new(
        "resize_images",
        "Resizes images by methods 0 to 3: linear, nearest, cubic and area. Beside a size, a lone integer is the method.",
        &Resize::Old,
    )
    .inputs(&[values("images"), SIZE.optional(), integers("method").optional()])
    .outputs(REAL)
    .arguments(&[HEIGHT, WIDTH, OLD_METHOD, ALIGN_CORNERS, OLD_KEEP_RATIO]),
    Op::new(
        "image_resize",
        "Resizes images by methods 0 to 7: linear, nearest, cubic, area, Gaussian, Lanczos 3, Lanczos 5 and Mitchell. \
         Coordinate modes 0 to 2 are asymmetric, half pixel, and half pixel without the shift back; -1 is the method's \
         own. Nearest modes 0 to 3 round down, halves down, halves up, and up.",
        &Resize::New,
    )
    .inputs(&[values("images"), SIZE])
    .outputs(ANY)
    .arguments(&[METHOD, COORDINATES, NEAREST_MODE, COEFFICIENT, KEEP_RATIO, ANTIALIAS, EXCLUDE_OUTSIDE])
    .listed(Listing { floats: -2, ..Listing::ANY_INTS }),
];

#[derive(Clone, Copy)]
enum Method {
    Linear,
    Nearest,
    Cubic,
    Area,
    Smooth(Filter),
}

const METHODS: [Method; 8] = [
    Method::Linear,
    Method::Nearest,
    Method::Cubic,
    Method::Area,
    Method::Smooth(Filter::Gaussian),
    Method::Smooth(Filter::Lanczos(3.0)),
    Method::Smooth(Filter::Lanczos(5.0)),
    Method::Smooth(Filter::Mitchell),
];

/// Output `i` samples at `(i + before) * scale - after`.
type Shifts = [f32; 2];
const ASYMMETRIC: Shifts = [0.0, 0.0];
const CENTRED: Shifts = [0.5, 0.5];
const CENTRED_FOR_FLOOR: Shifts = [0.5, 0.0];
/// Cubic interpolation knows its weights at this many points between two pixels.
const CUBIC_STEPS: f32 = 1024.0;

struct Plan {
    sampling: Sampling,
    shifts: Shifts,
    aligns_corners: bool,
    antialiases: bool,
}

impl Plan {
    /// The conventions of TensorFlow 1.
    fn old(method: Method, aligns_corners: bool, is_centred: bool) -> Result<Self> {
        ensure!(
            !(aligns_corners && is_centred),
            "align_corners and half_pixel_centers are both true; at most one may be"
        );
        let sampling = match method {
            Method::Nearest => Sampling::Nearest(if aligns_corners { Rounding::HalfUp } else { Rounding::Down }),
            Method::Cubic if is_centred => filtered(Filter::Cubic(-0.5), true),
            Method::Cubic => Sampling::plain(Filter::Cubic(-0.75)),
            Method::Area => Sampling::plain(Filter::Area(1.0)),
            _ => Sampling::plain(Filter::Triangle),
        };
        let shifts = if is_centred { method.centred() } else { ASYMMETRIC };
        Ok(Self { sampling, shifts, aligns_corners, antialiases: false })
    }

    /// Those of TensorFlow 2, with some of ONNX's.
    fn new(method: Method, request: &Request) -> Result<Self> {
        let (antialiases, excludes_outside) = (request.flag(&ANTIALIAS)?, request.flag(&EXCLUDE_OUTSIDE)?);
        let sampling = match method {
            Method::Nearest => Sampling::Nearest(choice(request, &NEAREST_MODE, &ROUNDINGS)?),
            Method::Linear => filtered(Filter::Triangle, excludes_outside),
            Method::Cubic => filtered(Filter::Cubic(request.float(&COEFFICIENT)?), excludes_outside),
            Method::Area => Sampling::plain(Filter::Area(1.0)),
            Method::Smooth(filter) => filtered(filter, excludes_outside),
        };
        let shifts = match request.int(&COORDINATES)? {
            -1 => method.centred(),
            _ => choice(request, &COORDINATES, &[ASYMMETRIC, CENTRED, CENTRED_FOR_FLOOR])?,
        };
        Ok(Self { sampling, shifts, aligns_corners: false, antialiases })
    }

    fn taps(&self, len: usize, count: usize) -> Result<Taps> {
        let ends = usize::from(self.aligns_corners && count > 1);
        let (scale, [before, after]) = ((len - ends) as f32 / (count - ends) as f32, self.shifts);
        let (exact, mut sampling) = ((len - ends) as f64 / (count - ends) as f64, self.sampling);
        match &mut sampling {
            Sampling::Filtered { filter: Filter::Area(covered), .. } => *covered = exact,
            Sampling::Filtered { stretch, .. } if self.antialiases => *stretch = exact.max(1.0),
            _ => {}
        }
        let position = |output: usize| {
            let position = (output as f32 + before) * scale - after;
            match sampling {
                Sampling::Filtered { filter: Filter::Area(_), .. } => (output as f64 + 0.5) * exact - 0.5,
                Sampling::Filtered { filter: Filter::Cubic(_), .. } if !self.antialiases => {
                    f64::from(position.floor())
                        + f64::from(((position - position.floor()) * CUBIC_STEPS).round() / CUBIC_STEPS)
                }
                _ => position.into(),
            }
        };
        Taps::new(len, sampling, (0..count).map(position))
    }
}

fn filtered(filter: Filter, excludes_outside: bool) -> Sampling {
    Sampling::Filtered { filter, stretch: 1.0, excludes_outside }
}

impl Method {
    fn centred(self) -> Shifts {
        if matches!(self, Self::Nearest) { CENTRED_FOR_FLOOR } else { CENTRED }
    }
}

/// The new height and width, from an input or else the arguments.
pub(super) fn size(request: &Request, input: usize) -> Result<[usize; 2]> {
    let size = if input < request.input_count() {
        input_list(request, input, "size")?
    } else {
        ensure!(request.given(&WIDTH)?.is_some(), "no size was given; pass it as an input, or as height and width");
        [request.int(&HEIGHT)?, request.int(&WIDTH)?].into_iter().collect()
    };
    lengths("size", &size)?[..].try_into().map_err(|_| error!("size is {size:?}; it must hold a height and a width"))
}

enum Resize {
    One(Method),
    Old,
    New,
}

impl Operator for Resize {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (images, [height, mut width]) = (request.input(0), size(request, 1)?);
        let (&[_, rows, cols, _] | &[rows, cols, _]) = images.dims() else {
            bail!("the images have shape {:?}; they must have rank 3 or 4", images.dims())
        };
        let (method, plan, keeps_ratio) = match *self {
            Self::One(method) => {
                let is_centred = !matches!(method, Method::Area) && request.flag(&HALF_PIXEL)?;
                (method, Plan::old(method, request.flag(&ALIGN_CORNERS)?, is_centred)?, false)
            }
            Self::Old => {
                let is_lone = request.input_count() == 2 && request.given(&WIDTH)?.is_none();
                let method = choice(request, if is_lone { &METHOD } else { &OLD_METHOD }, &METHODS[..4])?;
                (method, Plan::old(method, request.flag(&ALIGN_CORNERS)?, false)?, request.flag(&OLD_KEEP_RATIO)?)
            }
            Self::New => {
                let method = choice(request, &METHOD, &METHODS)?;
                (method, Plan::new(method, request)?, request.flag(&KEEP_RATIO)?)
            }
        };
        if keeps_ratio {
            width = height.saturating_mul(cols).div_ceil(rows.max(1));
        }
        let dtype = match (self, method) {
            (Self::One(_) | Self::New, Method::Nearest) => images.dtype,
            (Self::One(_), Method::Linear) => images.dtype.or_float(),
            _ => DType::F32,
        };
        let mut dims = Dims::from_slice(images.dims());
        dims[images.rank() - 3..][..2].copy_from_slice(&[height, width]);
        check_sources(images.dims(), &dims)?;
        outputs.push(checked_output(dtype, dims, if matches!(self, Self::New) { Order::C } else { images.order() })?);
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (images, resized) = (&call.inputs[0], &call.outputs[0]);
        let (axis, taps) = (images.rank() - 3, |axis: usize| plan.taps(images.dims()[axis], resized.dims()[axis]));
        resample(images, &[(axis, &taps(axis)?), (axis + 1, &taps(axis + 1)?)], resized)
    }
}
