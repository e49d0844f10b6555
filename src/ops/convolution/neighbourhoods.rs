//! Windows as TensorFlow places them, on images whose channels come last: patches, and grey-scale dilation.

use super::sliding::{at_least, in_order};
use crate::array::{ArrayType, Dims, Order, Scalar};
use crate::engine::{self, window, window::Slide};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::arguments::input_list;
use crate::ops::checks::check_rank;
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, numbers, values};
use crate::ops::results::checked_output;

const SAME: Argument = Argument::flag("same_padding", &[]);

const PATCHING: [Argument; 7] = in_order([
    Argument::int("kernel_height", &[]),
    Argument::int("kernel_width", &[]),
    Argument::int("stride_height", &[]).or(1.0),
    Argument::int("stride_width", &[]).or(1.0),
    Argument::int("dilation_height", &[]).or(1.0),
    Argument::int("dilation_width", &[]).or(1.0),
    SAME,
]);

/// libnd4j has a dilation and a stride for the batch and the channels too, and ignores them.
const DILATING: [Argument; 5] = in_order([
    SAME,
    Argument::int("dilation_height", &[Source::Int(2)]).or(1.0),
    Argument::int("dilation_width", &[]).or(1.0),
    Argument::int("stride_height", &[Source::Int(6)]).or(1.0),
    Argument::int("stride_width", &[]).or(1.0),
]);

pub const OPS: &[Op] = &[
    Op::new(
        "extract_image_patches",
        "The windows of [batch, height, width, channels], each flattened along the last axis. Padding is 0.",
        &Patches,
    )
    .inputs(&[values("x")])
    .outputs(&[values("patches").like_first()])
    .arguments(&PATCHING)
    .listed(Listing::ints(7)),
    Op::new(
        "dilation2d",
        "The maximum of x plus the weights, [height, width, channels], over each window of [batch, height, width, \
         channels]. The optional inputs have an entry for each axis of x, and replace the arguments.",
        &Dilation,
    )
    .cost(Cost::Quadratic)
    .inputs(&[
        values("x"),
        values("weights"),
        numbers("dilations").optional().decides_shapes(),
        numbers("strides").optional().decides_shapes(),
    ])
    .outputs(&[floats("z")])
    .arguments(&DILATING)
    .listed(Listing::ints(1)),
];

formulas! {
    RAISE: reals = |best, x, weight| best.max(x + weight);
}

/// Pads the window, and gives the result's dimensions with x's channels.
fn place(window: &mut [Slide; 2], x: &ArrayType, is_same: bool) -> Result<Dims> {
    check_rank("x", x.dims(), 4)?;
    let mut dims = Dims::from_slice(x.dims());
    for (axis, slide) in (1..).zip(window) {
        let (len, span) = (x.dims()[axis], slide.span());
        if is_same {
            dims[axis] = len.div_ceil(slide.stride);
            slide.before = slide.same_padding(len, dims[axis]).max(0);
        } else {
            ensure!(span <= len, "the window spans {span} along axis {axis}; it must fit in the length, {len}");
            dims[axis] = (len - span) / slide.stride + 1;
        }
    }
    Ok(dims)
}

struct Patches;

impl Operator for Patches {
    type Plan = [Slide; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Slide; 2]> {
        let along = |axis: usize| {
            let [size, stride, dilation] = [0, 2, 4].map(|first| at_least(request, &PATCHING[first + axis], 1));
            Ok(Slide { size: size?, stride: stride?, dilation: dilation?, before: 0 }) as Result<_>
        };
        let (x, mut window) = (request.input(0), [along(0)?, along(1)?]);
        let mut dims = place(&mut window, x, request.flag(&PATCHING[6])?)?;
        dims[3] = dims[3].saturating_mul(window[0].size * window[1].size);
        outputs.push(checked_output(x.dtype, dims, x.order())?);
        Ok(window)
    }

    fn run(&self, window: &[Slide; 2], call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let dims = [z.dims()[0], z.dims()[1], z.dims()[2], window[0].size, window[1].size, x.dims()[3]];
        let columns = z.reshape(&dims).expect("an axis splits freely").permute(&[0, 5, 3, 4, 1, 2]);
        window::unfold(window, &x.permute(&[0, 3, 1, 2]), Scalar::Signed(0), &columns)
    }
}

struct Dilation;

impl Dilation {
    /// The entry for a spatial axis, from an input if the call has it.
    fn step(request: &Request, input: usize, name: &'static str, argument: &Argument, axis: usize) -> Result<usize> {
        if input >= request.input_count() {
            return at_least(request, argument, 1);
        }
        let steps = input_list(request, input, name)?;
        let step = steps.get(1 + axis).filter(|&&step| steps.len() == 4 && (1..=i32::MAX.into()).contains(&step));
        step.map(|&step| step as usize)
            .ok_or_else(|| error!("{name} is {steps:?}; it must be 4 positive 32-bit integers"))
    }
}

impl Operator for Dilation {
    type Plan = [Slide; 2];

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<[Slide; 2]> {
        let (x, weights) = (request.input(0), request.input(1));
        let is_size = |size: &usize| (1..=i32::MAX as usize).contains(size);
        ensure!(
            matches!(weights.dims(), [height, width, channels]
                if is_size(height) && is_size(width) && x.dims().last() == Some(channels)),
            "weights has shape {:?}; for x of shape {:?} it must be [height, width, channels], with a tap or more",
            weights.dims(),
            x.dims()
        );
        let along = |axis: usize| {
            let dilation = Self::step(request, 2, "dilations", &DILATING[1 + axis], axis)?;
            let stride = Self::step(request, 3, "strides", &DILATING[3 + axis], axis)?;
            Ok(Slide { size: weights.dims()[axis], stride, dilation, before: 0 }) as Result<_>
        };
        let mut window = [along(0)?, along(1)?];
        let dims = place(&mut window, x, request.flag(&DILATING[0])?)?;
        outputs.push(checked_output(weights.dtype.or_float(), dims, Order::C)?);
        Ok(window)
    }

    fn run(&self, window: &[Slide; 2], call: &Call) -> Result {
        let (x, weights, z) = (&call.inputs[0], &call.inputs[1], &call.outputs[0]);
        engine::fill(Scalar::Float(f64::NEG_INFINITY), z)?;
        (0..window[0].size).try_for_each(|row| {
            let (x, z) = window[0].under_tap(row, 1, x, z);
            (0..window[1].size).try_for_each(|col| {
                let (x, z) = window[1].under_tap(col, 2, &x, &z);
                apply(RAISE, &[], &[z.as_input(), &x, &weights.index(0, row).index(0, col)], &[&z])
            })
        })
    }
}
