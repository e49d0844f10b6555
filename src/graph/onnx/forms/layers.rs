//! Matrix products, normalisations, convolution and pooling.

use super::draft::Settings;
use super::elementwise::rectify;
use super::reduce::axes;
use super::{Draft, Form, Term, one, require};
use crate::array::resolve_axis;
use crate::graph::onnx::hints;

pub const FORMS: &[Form] = &[
    one("matmul", product),
    one("xw_plus_b", dense),
    one("relu_layer", |d| rectify(d, &dense(d).filter(|sums| sums.dtype.size() > 2)?)),
    one("matrix_determinant", |d| node!(d, "Det", [d.input(0)?])),
    one("batchnorm", batch_norm),
    one("layer_norm", layer_norm),
    one("conv1d conv2d conv3dnew pointwise_conv2d", |d| convolve(d, "Conv", &weights(d)?, d.int_or("groups", 1)?)),
    one("deconv2d deconv3d", |d| convolve(d, "ConvTranspose", &weights(d)?, d.int("groups")?)),
    one("depthwise_conv2d", convolve_each_channel),
    one("maxpool2d maxpool3dnew", |d| pool(d, "MaxPool", Vec::new())),
    one("avgpool2d avgpool3dnew", |d| {
        pool(d, "AveragePool", vec![("count_include_pad", d.flag("counts_padding")?.into())])
    }),
];

/// ONNX's layers take no mixture of dtypes.
fn require_one_dtype(d: &Draft) -> Option<()> {
    require(d.call.inputs.iter().all(|input| input.dtype == d.dtype()))
}

fn product(d: &Draft) -> Option<Term> {
    require_one_dtype(d)?;
    require(!d.flag("transpose_z")? && d.float("beta")? == 0.0)?;
    let (x, y, alpha) = (d.input(0)?, d.input(1)?, d.float("alpha")?);
    let (flips_x, flips_y) = (d.flag("transpose_x")?, d.flag("transpose_y")?);
    if (x.rank(), y.rank()) == (2, 2) && x.dtype.is_float() && (flips_x || flips_y || alpha != 1.0) {
        return node!(d, "Gemm", [x, y], transA = flips_x, transB = flips_y, alpha = alpha);
    }
    require(alpha == 1.0)?;
    let oriented = |factor: &Term, flips: bool| match factor.rank() {
        rank @ 2.. if flips => d.transpose(factor, (0..rank - 2).chain([rank - 1, rank - 2])),
        _ => Some(factor.clone()),
    };
    let (x, y) = (oriented(x, flips_x)?, oriented(y, flips_y)?);
    d.hint_op();
    node!(d, "MatMul", [x, y])
}

fn dense(d: &Draft) -> Option<Term> {
    require_one_dtype(d)?;
    require(d.input(2)?.rank() == 1)?;
    d.hint("xw_plus_b");
    node!(d, "Gemm", [d.input(0)?, d.input(1)?, d.input(2)?], transB = d.int_or("transpose_weights", 0)? != 0)
}

/// Writes a node that wants its channels on axis 1, between transposes if they are last.
fn with_channels_first(d: &Draft, are_last: bool, write: impl FnOnce(&Term) -> Option<Term>) -> Option<Term> {
    let x = d.input(0)?;
    if !are_last {
        return write(x);
    }
    let last = x.rank() - 1;
    let turned = d.transpose(x, [0, last].into_iter().chain(1..last))?;
    d.hint(hints::CHANNELS_LAST);
    d.transpose(&write(&turned)?, [0].into_iter().chain(2..=last).chain([1]))
}

fn batch_norm(d: &Draft) -> Option<Term> {
    require_one_dtype(d)?;
    let (rank, mean, variance) = (d.input(0)?.rank(), d.input(1)?, d.input(2)?);
    let axis = match d.list("axes")?[..] {
        [] => rank.checked_sub(1)?,
        [axis] => resolve_axis(axis, rank).ok()?,
        _ => return None,
    };
    require(rank >= 2 && (axis == 1 || axis == rank - 1) && d.call.inputs[1..].iter().all(|input| input.rank() == 1))?;
    let mut optional = d.call.inputs[3..].iter().cloned();
    let mut parameter = |flag: &str, neutral: f64| match d.flag(flag)? {
        true => optional.next(),
        false => d.fill(&node!(d, "Shape", [mean])?, neutral, mean.dtype),
    };
    let (gain, bias, epsilon) = (parameter("has_gain", 1.0)?, parameter("has_bias", 0.0)?, d.float("epsilon")?);
    with_channels_first(d, axis != 1, |x| {
        node!(d, "BatchNormalization", [x, gain, bias, mean, variance], epsilon = epsilon)
    })
}

fn layer_norm(d: &Draft) -> Option<Term> {
    require_one_dtype(d)?;
    let (rank, axes, epsilon) = (d.input(0)?.rank(), axes(d)?, d.float("epsilon")?);
    let (first, parameters) = (*axes.first()?, d.call.inputs.get(1..)?);
    // Without an epsilon, a constant line gives 0 here and NaN in ONNX.
    require(epsilon > 0.0 && first as usize + axes.len() == rank && parameters.len() <= 2)?;
    require(parameters.iter().all(|parameter| parameter.rank() == axes.len()))?;
    require(axes.len() > 1 || rank <= 2 || !d.flag("channels_first")?)?;
    d.node(
        "LayerNormalization",
        &Vec::from_iter(&d.call.inputs),
        vec![("axis", first.into()), ("epsilon", epsilon.into())],
    )
}

/// As `[out, in, kernel..]`.
fn weights(d: &Draft) -> Option<Term> {
    let (weights, rank) = (d.input(1)?, d.input(1)?.rank());
    match d.int("weights_format")? {
        0 => d.transpose(weights, [rank - 1, rank - 2].into_iter().chain(0..rank - 2)),
        1 => Some(weights.clone()),
        _ => d.transpose(weights, [0, rank - 1].into_iter().chain(1..rank - 1)),
    }
}

fn convolve_each_channel(d: &Draft) -> Option<Term> {
    let weights = weights(d)?;
    let &[each, channels, height, width] = weights.fixed_dims()? else { return None };
    let shape = d.vector(&[channels * each, 1, height, width].map(|len| len as i64))?;
    require(!weights.is_empty())?;
    convolve(d, "Conv", &node!(d, "Reshape", [d.transpose(&weights, [1, 0, 2, 3])?, shape])?, channels as i64)
}

fn convolve(d: &Draft, operator: &str, weights: &Term, groups: i64) -> Option<Term> {
    require_one_dtype(d)?;
    let bias = match d.input(2) {
        Some(bias) if bias.rank() != 1 => Some(node!(d, "Reshape", [bias, d.vector(&[-1])?])?),
        bias => bias.cloned(),
    };
    require(operator == "Conv" || d.int("padding_mode")? == 0)?;
    let mut window = Window::new(d)?;
    if let Some(dims) = weights.fixed_dims() {
        window.sizes = dims[2..].iter().map(|&len| len as i64).collect();
    }
    let mut settings = window.settings(window.pads(d, true)?);
    settings.extend([("dilations", window.dilations.into()), ("group", groups.into())]);
    with_channels_first(d, d.flag("channels_last")?, |x| {
        d.node(operator, &Vec::from_iter([x, weights].into_iter().chain(&bias)), settings)
    })
}

fn pool(d: &Draft, operator: &str, mut settings: Settings) -> Option<Term> {
    let window = Window::new(d)?;
    let pads = window.pads(d, false)?;
    // ONNX does not say what a window gives that misses the image.
    let reaches_image = |(at, &pad): (usize, &i64)| {
        let axis = at % window.sizes.len();
        pad == 0 || pad < window.sizes[axis] && window.dilations[axis] <= image_len(d, axis).unwrap_or(1)
    };
    require(pads.iter().flatten().enumerate().all(reaches_image))?;
    settings.extend(window.settings(pads));
    if window.dilations.iter().any(|&dilation| dilation > 1) {
        require(operator == "MaxPool" || d.opset >= 19)?;
        settings.push(("dilations", window.dilations.into()));
    }
    settings.push(("kernel_shape", window.sizes.into()));
    with_channels_first(d, d.flag("channels_last")?, |x| d.node(operator, &[x], settings))
}

/// An entry for each spatial axis.
struct Window {
    /// Not positive where they are unknown.
    sizes: Vec<i64>,
    strides: Vec<i64>,
    dilations: Vec<i64>,
}

fn for_each_axis(d: &Draft, name: &str, default: i64) -> Option<Vec<i64>> {
    let axes = ["depth", "height", "width"].into_iter().skip(5usize.checked_sub(d.input(0)?.rank())?);
    axes.map(|axis| d.int_or(&format!("{name}_{axis}"), default)).collect()
}

/// The length of x along a spatial axis, if it is fixed.
fn image_len(d: &Draft, axis: usize) -> Option<i64> {
    let first = if d.flag("channels_last")? { 1 } else { 2 };
    Some(d.input(0)?.fixed_dims()?[first + axis] as i64)
}

impl Window {
    fn new(d: &Draft) -> Option<Self> {
        let [sizes, strides, dilations] = ["kernel", "stride", "dilation"].map(|name| for_each_axis(d, name, 1));
        Some(Self { sizes: sizes?, strides: strides?, dilations: dilations? })
    }

    /// Those before each axis and then those after; or `Some(None)` if ONNX is to work out the same mode's.
    fn pads(&self, d: &Draft, may_be_causal: bool) -> Option<Option<Vec<i64>>> {
        let mode = d.int_or("padding_mode", 0)?;
        if mode == 0 {
            let (starts, ends) = (for_each_axis(d, "pad", 0)?, for_each_axis(d, "pad_end", -1)?);
            let ends = ends.iter().zip(&starts).map(|(&end, &start)| if end < 0 { start } else { end });
            return Some(Some(starts.iter().copied().chain(ends).collect()));
        }
        require(self.sizes.iter().all(|&size| size > 0))?;
        let spans = self.sizes.iter().zip(&self.dilations).map(|(size, dilation)| (size - 1) * dilation + 1);
        if mode == 2 && may_be_causal {
            return Some(Some(spans.map(|span| span - 1).chain(self.sizes.iter().map(|_| 0)).collect()));
        }

        let totals = spans.zip(&self.strides).zip(0..).map(|((span, &stride), axis)| {
            let len = if stride == 1 { 1 } else { image_len(d, axis)? };
            // With more than one element to spare, the op starts within the image.
            Some(span - 1 - (len - 1).rem_euclid(stride)).filter(|&total| total >= -1).map(|total| total.max(0))
        });
        if let Some(totals) = totals.collect::<Option<Vec<_>>>() {
            let halves = |odd: i64| totals.iter().map(move |total| (total + odd) / 2);
            return Some(Some(halves(0).chain(halves(1)).collect()));
        }
        // Readers differ on a window that is dilated, or that leaves gaps.
        let is_plain = |axis: usize| self.dilations[axis] == 1 && self.sizes[axis] >= self.strides[axis];
        (0..self.sizes.len()).all(is_plain).then_some(None)
    }

    fn settings(&self, pads: Option<Vec<i64>>) -> Settings {
        let padding = pads.map_or(("auto_pad", "SAME_UPPER".into()), |pads| ("pads", pads.into()));
        vec![padding, ("strides", self.strides.clone().into())]
    }
}
