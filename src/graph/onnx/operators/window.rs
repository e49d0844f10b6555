//! Convolution and pooling.

use super::layers::along_channels;
use super::slicing::pad_with;
use super::{Operator, many, one};
use crate::array::{DType, Dims};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::{Node, Setting, lengths};

pub const CONVOLUTION: &str = "auto_pad dilations group kernel_shape pads strides";

pub const OPERATORS: &[Operator] = &[
    one("Conv", CONVOLUTION, |n| along_channels(n, |x, are_last| convolve(n, x, n.input(1)?, n.optional(2), are_last))),
    one("ConvTranspose", "auto_pad dilations group kernel_shape output_padding output_shape pads strides", deconvolve),
    many("MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", max_pool),
    one("AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides", mean_pool),
    one("GlobalAveragePool", "", |n| pool_whole(n, "reduce_mean")),
    one("GlobalMaxPool", "", |n| pool_whole(n, "reduce_max")),
];

/// No length of a window may reach this, so that no arithmetic on them overflows.
const LONGEST: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Padding {
    Explicit,
    None,
    /// As much as gives an output for each stride, with any odd element at the end or the start.
    SameUpper,
    SameLower,
}

impl Padding {
    fn of(n: &Node) -> Result<Self> {
        let choice = n.choice("auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])?;
        Ok([Self::Explicit, Self::None, Self::SameUpper, Self::SameLower][choice])
    }

    fn is_same(self) -> bool {
        matches!(self, Self::SameUpper | Self::SameLower)
    }

    fn share(self, total: usize) -> [usize; 2] {
        let (less, more) = (total / 2, total.div_ceil(2));
        if self == Self::SameUpper { [less, more] } else { [more, less] }
    }
}

/// A window along one axis.
#[derive(Clone, Copy)]
struct Slide {
    /// Of the image.
    len: usize,
    size: usize,
    stride: usize,
    dilation: usize,
    pads: [usize; 2],
    /// How much further the last window reaches, when their number is rounded up.
    overhang: usize,
}

impl Slide {
    const UNIT: Self = Self { len: 1, size: 1, stride: 1, dilation: 1, pads: [0, 0], overhang: 0 };

    fn span(&self) -> usize {
        (self.size - 1) * self.dilation + 1
    }

    /// How far this many windows reach.
    fn reach(&self, count: usize) -> usize {
        count.saturating_sub(1).saturating_mul(self.stride).saturating_add(self.span())
    }
}

/// An attribute with so many entries, which by default are the least.
fn entries(n: &Node, name: &str, count: usize, least: usize) -> Result<Dims> {
    let list = n.ints(name)?.map_or_else(|| Ok(Dims::from_elem(least, count)), |list| lengths(name, &list))?;
    ensure!(
        list.len() == count && list.iter().all(|each| (least..LONGEST).contains(each)),
        "{name} is {list:?}; it must have {count} entries from {least} to below 2^30"
    );
    Ok(list)
}

/// The node's window along each spatial axis, with its explicit pads.
fn stated_window(n: &Node, kernel: &[usize]) -> Result<Vec<Slide>> {
    let (dims, axes) = (n.input(0)?.dims(), kernel.len());
    ensure!(
        (1..=3).contains(&axes) && dims.len() == axes + 2,
        "the input has shape {dims:?} and the kernel {kernel:?}; it must have two axes more than the kernel's 1 to 3"
    );
    ensure!(
        kernel.iter().all(|size| (1..LONGEST).contains(size)),
        "the kernel is {kernel:?}; its lengths must be from 1 to below 2^30"
    );
    let (strides, dilations) = (entries(n, "strides", axes, 1)?, entries(n, "dilations", axes, 1)?);
    let pads = if Padding::of(n)? == Padding::Explicit {
        entries(n, "pads", 2 * axes, 0)?
    } else {
        Dims::from_elem(0, 2 * axes)
    };
    let slide = |axis: usize| Slide {
        len: dims[axis + 2],
        size: kernel[axis],
        stride: strides[axis],
        dilation: dilations[axis],
        pads: [pads[axis], pads[axes + axis]],
        overhang: 0,
    };
    Ok((0..axes).map(slide).collect())
}

/// The same, with automatic pads and any overhang.
fn window(n: &Node, kernel: &[usize]) -> Result<Vec<Slide>> {
    let (mut slides, padding) = (stated_window(n, kernel)?, Padding::of(n)?);
    for slide in &mut slides {
        if padding.is_same() {
            slide.pads = padding.share(slide.reach(slide.len.div_ceil(slide.stride)).saturating_sub(slide.len));
        }
        let padded = slide.pads[0] + slide.len + slide.pads[1];
        let last_start = padded.saturating_sub(slide.span()).next_multiple_of(slide.stride);
        // A window that would start in the padding at the end is left out.
        if n.flag("ceil_mode") && last_start < slide.pads[0] + slide.len {
            slide.overhang = last_start + slide.span() - padded;
        }
    }
    Ok(slides)
}

fn pooling_window(n: &Node) -> Result<Vec<Slide>> {
    window(n, &lengths("kernel_shape", &n.ints("kernel_shape")?.unwrap_or_default())?)
}

/// The ops for a window along one, two and three axes. Without the first, the images gain an axis for the second.
type Ops = (Option<&'static str>, &'static str, &'static str);

/// The first inputs, of x's rank, have spatial axes; a bias may follow.
fn slide(
    n: &Node,
    ops: Ops,
    window: &[Slide],
    inputs: &[&Value],
    are_last: bool,
    own: Vec<(&str, Setting)>,
) -> Result<Vec<Value>> {
    let op = match (window, ops) {
        ([_], (Some(op), ..)) | ([_, _], (_, op, _)) | ([_, _, _, ..], (.., op)) => op,
        _ => {
            let axis = |input: usize| if input == 0 && are_last { 1 } else { 2 };
            let widen = |(at, &input): (usize, &&Value)| match input.rank() {
                3 => call!(n, "expand_dims", [input], axis = axis(at)),
                _ => Ok(input.clone()),
            };
            let widened = inputs.iter().enumerate().map(widen).collect::<Result<Vec<_>>>()?;
            let results = slide(n, ops, &[Slide::UNIT, window[0]], &Vec::from_iter(&widened), are_last, own)?;
            return results.iter().map(|z| call!(n, "squeeze", [z], axes = axis(0))).collect();
        }
    };
    let mut named = Vec::new();
    for (slide, axis) in window.iter().rev().zip(["width", "height", "depth"]) {
        let names = ["kernel", "stride", "dilation", "pad", "pad_end"].map(|name| format!("{name}_{axis}"));
        named.extend(names.into_iter().zip([
            slide.size,
            slide.stride,
            slide.dilation,
            slide.pads[0],
            slide.pads[1] + slide.overhang,
        ]));
    }
    let settings = named.iter().map(|(name, value)| (name.as_str(), Setting::from(*value)));
    n.results(op, inputs, &Vec::from_iter(settings.chain(own).chain([("channels_last", are_last.into())])))
}

fn kernel_of(weights: &Value) -> &[usize] {
    weights.dims().get(2..).unwrap_or_default()
}

fn filter(n: &Node, ops: Ops, window: &[Slide], inputs: [Option<&Value>; 3], are_last: bool) -> Result<Value> {
    let settings = vec![("weights_format", 1.into()), ("groups", n.int("group", 1).into())];
    Ok(slide(n, ops, window, &Vec::from_iter(inputs.into_iter().flatten()), are_last, settings)?.remove(0))
}

pub fn convolve(n: &Node, x: &Value, weights: &Value, bias: Option<&Value>, are_last: bool) -> Result<Value> {
    let ops = (Some("conv1d"), "conv2d", "conv3dnew");
    filter(n, ops, &window(n, kernel_of(weights))?, [Some(x), Some(weights), bias], are_last)
}

fn deconvolve(n: &Node) -> Result<Value> {
    let (weights, bias, padding) = (n.input(1)?, n.optional(2), Padding::of(n)?);
    let mut window = stated_window(n, kernel_of(weights))?;
    let extra = entries(n, "output_padding", window.len(), 0)?;
    let wanted = n.attribute("output_shape").map(|_| entries(n, "output_shape", window.len(), 0)).transpose()?;

    // Where the result goes on beyond the reach of any window.
    let mut margins = vec![[0, 0]; window.len() + 2];
    for (axis, slide) in window.iter_mut().enumerate() {
        let same = padding.is_same().then(|| slide.len.saturating_mul(slide.stride));
        let mut added = extra[axis];
        if let Some(wanted) = wanted.as_ref().map(|wanted| wanted[axis]).or(same) {
            let whole = slide.reach(slide.len).saturating_add(added);
            slide.pads = padding.share(whole.saturating_sub(wanted));
            added += wanted.saturating_sub(whole);
        }
        margins[axis + 2][1] = added.saturating_sub(slide.pads[1]) as i64;
        slide.pads[1] = slide.pads[1].saturating_sub(added);
    }

    let spread = |bias| {
        along_channels(n, |x, are_last| {
            filter(n, (None, "deconv2d", "deconv3d"), &window, [Some(x), Some(weights), bias], are_last)
        })
    };
    if margins.iter().all(|margins| *margins == [0, 0]) {
        return spread(bias);
    }
    let z = pad_with(n, &spread(None)?, &margins, &n.number(0.0, weights.dtype)?)?;
    bias.map_or(Ok(z.clone()), |bias| call!(n, "add", [z, n.along(bias, 1, z.rank())?]))
}

fn max_pool(n: &Node) -> Result<Vec<Value>> {
    let window = pooling_window(n)?;
    if n.stored.output_count < 2 {
        let ops = (None, "maxpool2d", "maxpool3dnew");
        return Ok(vec![along_channels(n, |x, are_last| {
            Ok(slide(n, ops, &window, &[x], are_last, Vec::new())?.remove(0))
        })?]);
    }
    ensure!(
        window.len() < 3 && !n.flag("storage_order"),
        "indices are supported only in row-major order, for 1 or 2 axes"
    );
    let settings = vec![("counts_batch", true.into()), ("dtype", DType::I64.into())];
    slide(n, (None, "max_pool_with_argmax", ""), &window, &[n.input(0)?], false, settings)
}

fn mean_pool(n: &Node) -> Result<Value> {
    let (mut window, counts_padding) = (pooling_window(n)?, n.flag("count_include_pad"));
    let pool = |window: &[Slide], x: &Value, are_last: bool, counts_padding: bool| {
        let settings = vec![("counts_padding", counts_padding.into())];
        Ok(slide(n, (None, "avgpool2d", "avgpool3dnew"), window, &[x], are_last, settings)?.remove(0))
    };
    if !counts_padding || window.iter().all(|slide| slide.overhang == 0) {
        return along_channels(n, |x, are_last| pool(&window, x, are_last, counts_padding));
    }
    // ONNX's own test of this counts the overhang, and ONNX Runtime does not.
    ensure!(
        window.iter().all(|slide| slide.dilation == 1),
        "dilations are not supported with both ceil_mode and count_include_pad"
    );

    // The overhang never counts, so the padding that does is made part of the image.
    let pads = window.iter_mut().map(|slide| std::mem::take(&mut slide.pads).map(|pad| pad as i64));
    let (x, margins) = (n.input(0)?, Vec::from_iter([[0, 0]; 2].into_iter().chain(pads)));
    pool(&window, &pad_with(n, x, &margins, &n.number(0.0, x.dtype)?)?, false, false)
}

fn pool_whole(n: &Node, op: &str) -> Result<Value> {
    let x = n.input(0)?;
    if x.rank() > 2 { call!(n, op, [x], axes = 2..x.rank(), keep_dims = true) } else { Ok(x.clone()) }
}
