//! Maps of each pixel's three channels.

use crate::array::{Array, Dims, Float, Order, overlap, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::{Lane, select};
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, numbers, values};
use crate::simd::Isa;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);
const DELTA: Argument = Argument::float("delta", &[Source::Input(1), Source::Float(0)]);
pub(super) const FACTOR: Argument = Argument { name: "factor", ..DELTA };

pub const OPS: &[Op] = &[
    conversion(
        "rgb_to_hsv",
        "Hue, saturation and value, from red, green and blue. A hue runs from 0 to 1.",
        &Pixels::of(RGB_TO_HSV),
    ),
    conversion(
        "hsv_to_rgb",
        "Red, green and blue, from hue, saturation and value. A hue wraps at 1.",
        &Pixels::of(HSV_TO_RGB),
    ),
    conversion("rgb_to_yiq", "NTSC's luma and chroma, from red, green and blue.", &Pixels::of(RGB_TO_YIQ)),
    conversion("yiq_to_rgb", "Red, green and blue, from NTSC's luma and chroma.", &Pixels::of(YIQ_TO_RGB)),
    conversion("rgb_to_yuv", "PAL's luma and chroma, from red, green and blue.", &Pixels::of(RGB_TO_YUV)),
    conversion("yuv_to_rgb", "Red, green and blue, from PAL's luma and chroma.", &Pixels::of(YUV_TO_RGB)),
    conversion(
        "rgb_to_grs",
        "One grey channel, from red, green and blue.",
        &Pixels { channels: 1, ..Pixels::of(GREY) },
    )
    .inputs(&[numbers("images")])
    .outputs(&[numbers("converted")])
    .listed(Listing::PLAIN),
    conversion(
        "adjust_hue",
        "Turns the hue of red, green and blue by delta, in whole turns.",
        &Pixels { amount: Some(DELTA), ..Pixels::of(HUE) },
    )
    .inputs(&[floats("images"), values("delta").optional()])
    .arguments(&[DELTA, AXIS]),
    conversion(
        "adjust_saturation",
        "Multiplies the saturation of red, green and blue, keeping it from 0 to 1.",
        &Pixels { amount: Some(FACTOR), ..Pixels::of(SATURATION) },
    )
    .inputs(&[floats("images"), values("factor").optional()])
    .arguments(&[FACTOR, AXIS]),
];

const fn conversion(name: &'static str, doc: &'static str, pixels: &'static Pixels) -> Op {
    Op::new(name, doc, pixels)
        .inputs(const { &[floats("images")] })
        .outputs(const { &[floats("converted")] })
        .arguments(&[AXIS])
        .overlap_safe()
        .listed(Listing::IN_PLACE)
}

formulas! {
    GREY: reals = |r, g, b| 0.2989 * r + 0.587 * g + 0.114 * b;
    RGB_TO_YIQ: reals -> 3 = |r, g, b|
        [luma(r, g, b), 0.59590059 * r - 0.27455667 * g - 0.32134392 * b, 0.2115 * r - 0.52273617 * g + 0.31119955 * b];
    YIQ_TO_RGB: reals -> 3 = |y, i, q|
        [y + 0.95598634 * i + 0.6208248 * q, y - 0.27201283 * i - 0.64720424 * q, y - 1.10674021 * i + 1.70423049 * q];
    RGB_TO_YUV: reals -> 3 = |r, g, b|
        [luma(r, g, b), 0.43601035 * b - 0.14714119 * r - 0.2888691 * g, 0.61497538 * r - 0.51496512 * g - 0.10001026 * b];
    YUV_TO_RGB: reals -> 3 = |y, u, v| [y + 1.13988303 * v, y - 0.394642334 * u - 0.58062185 * v, y + 2.03206185 * u];
    RGB_TO_HSV: reals, Polynomial -> 3 = |r, g, b| to_hsv(r, g, b);
    HSV_TO_RGB: reals, Polynomial -> 3 = |hue, saturation, value| to_rgb(hue, saturation, value);
    HUE: reals, Polynomial -> 3 = |r, g, b; delta| {
        let [hue, saturation, value] = to_hsv(r, g, b);
        to_rgb(hue + delta, saturation, value)
    };
    SATURATION: reals, Polynomial -> 3 = |r, g, b; factor| {
        let [hue, saturation, value] = to_hsv(r, g, b);
        to_rgb(hue, (saturation * factor).at_least(0.0).at_most(1.0), value)
    };
}

#[inline(always)]
fn luma<F: Float, I: Isa>(r: Lane<F, I>, g: Lane<F, I>, b: Lane<F, I>) -> Lane<F, I> {
    0.299 * r + 0.587 * g + 0.114 * b
}

#[inline(always)]
fn to_hsv<F: Float, I: Isa>(r: Lane<F, I>, g: Lane<F, I>, b: Lane<F, I>) -> [Lane<F, I>; 3] {
    let value = r.max(g).max(b);
    let chroma = value - r.min(g).min(b);
    // The hue is the strongest primary's, moved by up to a sixth of a turn towards one of the others.
    let primary: Lane<F, I> = select(value == r, select(g < b, 6.0, 0.0), select(value == g, 2.0, 4.0));
    let lean: Lane<F, I> = select(value == r, g - b, select(value == g, b - r, r - g));
    [select(chroma == 0.0, 0.0, (primary + lean / chroma) / 6.0), select(value == 0.0, 0.0, chroma / value), value]
}

#[inline(always)]
fn to_rgb<F: Float, I: Isa>(hue: Lane<F, I>, saturation: Lane<F, I>, value: Lane<F, I>) -> [Lane<F, I>; 3] {
    let (sixths, chroma) = (6.0 * (hue - hue.floor()), saturation * value);
    // A primary is full within a sixth of a turn of its own hue, and fades over the next sixth.
    let [r, g, b] = [2.0 - (sixths - 3.0).abs(), (sixths - 2.0).abs() - 1.0, (sixths - 4.0).abs() - 1.0];
    [
        value - chroma * r.at_least(0.0).at_most(1.0),
        value - chroma * g.at_least(0.0).at_most(1.0),
        value - chroma * b.at_least(0.0).at_most(1.0),
    ]
}

struct Pixels {
    formula: Formula,
    channels: usize,
    amount: Option<Argument>,
}

impl Pixels {
    const fn of(formula: Formula) -> Self {
        Self { formula, channels: 3, amount: None }
    }
}

impl Operator for Pixels {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let images = request.input(0);
        if images.is_shapeless() {
            outputs.push(Output::like(images, images.dtype));
            return Ok(0);
        }
        let (axis, mut dims) = (resolve_axis(request.int(&AXIS)?, images.rank())?, Dims::from_slice(images.dims()));
        ensure!(
            dims[axis] == 3 || dims[axis] == 0 && self.channels == 3,
            "the images have shape {dims:?}; axis {axis} must have 3 channels"
        );
        dims[axis] = self.channels.min(dims[axis]);
        outputs.push(Output::new(images.dtype, dims, images.order()));
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        let amount = self.amount.as_ref().map(|amount| call.request().float(amount)).transpose()?;
        let (from, z) = ([0, 1, 2].map(|channel| call.inputs[0].index(axis, channel)), &call.outputs[0]);
        let to: Vec<_> = (0..self.channels).map(|channel| z.index(axis, channel)).collect();
        if overlap::find_clash(&to, overlap::may_overlap).is_none() {
            return apply(self.formula, amount.as_slice(), &from.each_ref(), &to.iter().collect::<Vec<_>>());
        }
        // The strides are too odd to tell that the channels lie apart.
        let mut dense = Array::recycled(z.dtype, z.dims(), Order::C)?;
        self.run(&axis, &Call { outputs: &[dense.view_mut()], ..*call })?;
        engine::copy(&dense.view(), z)
    }
}
