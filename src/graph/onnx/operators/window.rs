//! Convolution, pooling and resizing.

use super::{Operator, many, one};
use crate::array::Dims;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::{Node, Setting, lengths};

pub const OPERATORS: &[Operator] = &[
    one("Conv", "auto_pad dilations group kernel_shape pads strides", |n| convolve(n, ["conv2d", "conv3dnew"])),
    one("ConvTranspose", "dilations group kernel_shape pads strides", |n| convolve(n, ["deconv2d", "deconv3d"])),
    many("MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", max_pool),
    one("AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides", mean_pool),
    one("GlobalAveragePool", "", |n| pool_whole(n, "reduce_mean")),
    one("GlobalMaxPool", "", |n| pool_whole(n, "reduce_max")),
    one(
        "Resize",
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy mode nearest_mode",
        resize,
    ),
];

/// No length here may pass this, so that no arithmetic on them overflows.
const LONGEST: usize = 1 << 30;

#[derive(Clone, Copy)]
struct Slide {
    size: usize,
    stride: usize,
    dilation: usize,
    pads: [usize; 2],
    /// How much further the last window reaches, when their number is rounded up.
    overhang: usize,
}

/// A window along two or three axes. One along a single axis gains another before it.
struct Window {
    slides: Vec<Slide>,
    is_line: bool,
}

impl Window {
    fn new(n: &Node, kernel: &[usize]) -> Result<Self> {
        let (dims, axes) = (n.input(0)?.dims(), kernel.len());
        ensure!(
            (1..=3).contains(&axes) && dims.len() == axes + 2,
            "the input has shape {dims:?} and the kernel {kernel:?}; it must have two axes more than the kernel's 1 to 3"
        );
        let optional = |name: &str| n.stored.operator.reads(name);
        let list = |name: &str, count: usize, least: usize| {
            let list = n.ints(name).map_or_else(|| Ok(Dims::from_elem(least, count)), |list| lengths(name, &list))?;
            ensure!(
                list.len() == count && list.iter().all(|each| (least..LONGEST).contains(each)),
                "{name} is {list:?}; it must have {count} entries from {least} to 2^30"
            );
            Ok(list)
        };
        let (strides, dilations, pads) =
            (list("strides", axes, 1)?, list("dilations", axes, 1)?, list("pads", 2 * axes, 0)?);
        ensure!(
            kernel.iter().all(|size| (1..LONGEST).contains(size)),
            "the kernel is {kernel:?}; its lengths must be from 1 to 2^30"
        );
        let automatic = if optional("auto_pad") {
            n.choice("auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])?
        } else {
            0
        };
        let rounds_up = optional("ceil_mode") && n.flag("ceil_mode");

        let slides = (0..axes).map(|axis| {
            let (len, stride, span) = (dims[axis + 2], strides[axis], (kernel[axis] - 1) * dilations[axis] + 1);
            let needed = (len.div_ceil(stride).saturating_sub(1) * stride + span).saturating_sub(len);
            let halves = [needed / 2, needed - needed / 2];
            let pads = [[pads[axis], pads[axes + axis]], [0, 0], halves, [halves[1], halves[0]]][automatic];
            let (padded, last_start) =
                (len + pads[0] + pads[1], (len + pads[0] + pads[1]).saturating_sub(span).next_multiple_of(stride));
            // A window that would start in the padding at the end is left out.
            let overhang = if rounds_up && last_start < len + pads[0] { last_start + span - padded } else { 0 };
            Slide { size: kernel[axis], stride, dilation: dilations[axis], pads, overhang }
        });
        let unit = (axes == 1).then_some(Slide { size: 1, stride: 1, dilation: 1, pads: [0, 0], overhang: 0 });
        Ok(Self { slides: unit.into_iter().chain(slides).collect(), is_line: axes == 1 })
    }

    fn of_pooling(n: &Node) -> Result<Self> {
        Self::new(n, &lengths("kernel_shape", &n.ints("kernel_shape").unwrap_or_default())?)
    }

    /// Calls the op for two axes or the one for three. The first `images` inputs have spatial axes.
    fn slide(
        &self,
        n: &Node,
        ops: [&str; 2],
        inputs: &[&Value],
        images: usize,
        own: Vec<(&str, Setting)>,
    ) -> Result<Vec<Value>> {
        let mut named = Vec::new();
        for (slide, axis) in self.slides.iter().rev().zip(["width", "height", "depth"]) {
            let values = [slide.size, slide.stride, slide.dilation, slide.pads[0], slide.pads[1] + slide.overhang];
            named.extend(
                ["kernel", "stride", "dilation", "pad", "pad_end"]
                    .map(|name| format!("{name}_{axis}"))
                    .into_iter()
                    .zip(values),
            );
        }
        let settings: Vec<_> =
            named.iter().map(|(name, value)| (name.as_str(), Setting::from(*value))).chain(own).collect();
        let widened = inputs.iter().enumerate().map(|(at, &input)| {
            if self.is_line && at < images { call!(n, "expand_dims", [input], axis = 2) } else { Ok(input.clone()) }
        });
        let widened = widened.collect::<Result<Vec<_>>>()?;
        let results = n.results(ops[self.slides.len() - 2], &Vec::from_iter(&widened), &settings)?;
        results.into_iter().map(|z| if self.is_line { call!(n, "squeeze", [z], axes = 2) } else { Ok(z) }).collect()
    }
}

fn convolve(n: &Node, ops: [&str; 2]) -> Result<Value> {
    let inputs: Vec<_> = [n.input(0)?, n.input(1)?].into_iter().chain(n.optional(2)).collect();
    let window = Window::new(n, inputs[1].dims().get(2..).unwrap_or_default())?;
    Ok(window
        .slide(n, ops, &inputs, 2, vec![("weights_format", 1.into()), ("groups", n.int("group", 1).into())])?
        .remove(0))
}

fn max_pool(n: &Node) -> Result<Vec<Value>> {
    let (window, x) = (Window::of_pooling(n)?, n.input(0)?);
    if n.stored.output_count < 2 {
        return window.slide(n, ["maxpool2d", "maxpool3dnew"], &[x], 1, Vec::new());
    }
    ensure!(
        window.slides.len() == 2 && !n.flag("storage_order"),
        "indices are supported only in row-major order, for 1 or 2 axes"
    );
    window.slide(n, ["max_pool_with_argmax"; 2], &[x], 1, vec![("counts_batch", true.into())])
}

fn mean_pool(n: &Node) -> Result<Value> {
    let (mut window, mut x, mut counts_padding) =
        (Window::of_pooling(n)?, n.input(0)?.clone(), n.flag("count_include_pad"));
    // The overhang never counts, so then the padding that does is made part of the image.
    if counts_padding && window.slides.iter().any(|slide| slide.overhang > 0) {
        let pads =
            window.slides[usize::from(window.is_line)..].iter_mut().flat_map(|slide| std::mem::take(&mut slide.pads));
        let margins: Vec<_> = [0; 4].into_iter().chain(pads).collect();
        (x, counts_padding) = (call!(n, "pad", [x, n.reshape(&n.shape(&margins)?, &[x.rank(), 2])?])?, false);
    }
    Ok(window
        .slide(n, ["avgpool2d", "avgpool3dnew"], &[&x], 1, vec![("counts_padding", counts_padding.into())])?
        .remove(0))
}

fn pool_whole(n: &Node, op: &str) -> Result<Value> {
    let x = n.input(0)?;
    if x.rank() > 2 { call!(n, op, [x], axes = 2..x.rank(), keep_dims = true) } else { Ok(x.clone()) }
}

fn resize(n: &Node) -> Result<Value> {
    ensure!(n.stored.opset >= 11, "the opset is {}; it is supported from 11 on", n.stored.opset);
    const COORDINATES: &[&str] = &[
        "half_pixel",
        "asymmetric",
        "align_corners",
        "pytorch_half_pixel",
        "half_pixel_symmetric",
        "tf_half_pixel_for_nn",
        "tf_crop_and_resize",
    ];
    let given = |index: usize| n.optional(index).filter(|input| !input.is_empty());
    let target = given(3).or(given(2)).ok_or_else(|| error!("it has neither scales nor sizes"))?;
    let coordinates = n.choice("coordinate_transformation_mode", COORDINATES)?;
    let region = given(1).filter(|_| coordinates == COORDINATES.len() - 1);
    let rounding =
        [1, 0, 2, 3][n.choice("nearest_mode", &["round_prefer_floor", "floor", "round_prefer_ceil", "ceil"])?];
    let settings = [
        ("mode", n.choice("mode", &["nearest", "linear", "cubic"])?.into()),
        ("coordinate_mode", coordinates.into()),
        ("nearest_mode", rounding.into()),
        ("keep_aspect_ratio", n.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])?.into()),
        ("axes", n.ints("axes").unwrap_or_default().into()),
        ("cubic_coefficient", n.float("cubic_coeff_a", -0.75).into()),
        ("extrapolation_value", n.float("extrapolation_value", 0.0).into()),
        ("antialias", n.flag("antialias").into()),
        ("exclude_outside", n.flag("exclude_outside").into()),
    ];
    Ok(n.results("resize", &Vec::from_iter([n.input(0)?, target].into_iter().chain(region)), &settings)?.remove(0))
}
