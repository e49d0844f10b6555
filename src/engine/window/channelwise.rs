//! Windows that treat each channel alone: pooling, and depthwise convolution.

use super::Slide;
use super::blocks::{Block, Blocking};
use super::staging::{Needs, staged, with_rooms};
use super::sweep::Sweep;
use super::zones::Zones;
use crate::array::{DType, Dims, Scalar, View, ViewMut, overlap};
use crate::engine::nest::Pieces;
use crate::engine::pool::{self, Shared};
use crate::engine::{copy, fill, isolating};
use crate::error::Result;
use crate::kernels::Rows;
use crate::kernels::window::{
    Channelwise, Job, Lanes, Planes, Routing, RunRouting, WIDTH, route_runs_to_max, route_to_max,
};
use std::ops::Range;

/// Bytes of input in a block.
const STAGED_BYTES: usize = 256 << 10;
const DIRECT_BYTES: usize = 512 << 10;
/// Planes that are transposed together. Memory delivers more streams than this slowly.
const STAGED_CHANNELS: usize = 16;
/// Small planes are taken in greater numbers, to repay planning a block.
const STAGED_ELEMENTS: usize = 2048;
/// How far ahead to ask for an input that is read where it lies.
const PREFETCH_BYTES: usize = 2048;
const DIRECT_CHANNELS: usize = 1024;
/// Fewer channels than this do not repay being padded to a vector.
const FEWEST_PADDED: usize = 6;

#[derive(Clone, Copy)]
pub enum Pooling {
    /// The dtype's lowest value where the window has no tap in the image.
    Max,
    /// The sum over a fixed divisor or, without one, over the number of taps in the image.
    Mean { divisor: Option<f64> },
}

/// Pools `x` into `z`, computing in the type that holds `dtype`.
pub fn pool(pooling: Pooling, dtype: DType, window: &[Slide], x: &View, z: &ViewMut) -> Result {
    pool_along(pooling, dtype, &Sweep::forward(window), x, z)
}

/// The transpose of a mean with a fixed divisor: each element of `result` gets a share of every window that it is in.
pub fn spread(divisor: f64, dtype: DType, window: &[Slide], windows: &View, result: &ViewMut) -> Result {
    pool_along(Pooling::Mean { divisor: Some(divisor) }, dtype, &Sweep::backward(window), windows, result)
}

fn pool_along(pooling: Pooling, dtype: DType, sweep: &Sweep, x: &View, z: &ViewMut) -> Result {
    if z.is_empty() {
        return Ok(());
    }
    if overlap::may_overlap(x, z.as_input()) {
        return isolating(&[x], |_| true, |x| pool_along(pooling, dtype, sweep, x[0], z));
    }
    let (kernel, divisor) = match pooling {
        Pooling::Max => (Channelwise::max(dtype), None),
        Pooling::Mean { divisor } => (Channelwise::mean(dtype), divisor),
    };
    match (as_one_image(x), as_one_image(z)) {
        (Some(x), Some(z)) => run(kernel, None, divisor, sweep, &x, &z),
        _ => run(kernel, None, divisor, sweep, x, z),
    }
}

/// The planes of a batch as the channels of one image, so that few channels still fill the vectors.
fn as_one_image<'a, Access>(images: &View<'a, Access>) -> Option<View<'a, Access>> {
    let (last, dims) = (images.rank() - 1, images.dims());
    if dims[0] == 1 || dims[last].is_multiple_of(WIDTH) {
        return None;
    }
    let order: Dims = (1..last).chain([0, last]).collect();
    let merged: Dims = [1].into_iter().chain(dims[1..last].iter().copied()).chain([dims[0] * dims[last]]).collect();
    images.permute(&order).reshape(&merged)
}

/// `weights` are a [`Job`]'s, in the kernel's dtype. Each row has room for [`WIDTH`] more than `x` has.
pub(super) fn run(
    kernel: Channelwise,
    weights: Option<&View>,
    divisor: Option<f64>,
    sweep: &Sweep,
    x: &View,
    z: &ViewMut,
) -> Result {
    let (size, last) = (kernel.dtype.size(), x.rank() - 1);
    let (window, inputs_per_point) = (&sweep.window[..], sweep.inputs_per_point());
    let (needs, step) = (needs(kernel.dtype, x), run_step(kernel.dtype, sweep, x, z.as_input()));
    let is_staged = step.is_none() && !needs.are_met_by(x);
    let block_bytes = if is_staged { STAGED_BYTES } else { DIRECT_BYTES };
    let channels = match step {
        Some(_) => Pieces::even(x.dims()[last], block_bytes / size / (x.len() / x.dims()[0] / x.dims()[last]).max(1)),
        None => channel_pieces(x, is_staged || !needs.are_met_by(z)),
    };
    let nanos = nanos(window, x, z.as_input(), size);
    let share = (z.len() / channels.total).div_ceil((4 * pool::threads_for(nanos) - 3).div_ceil(channels.count));
    let most_points = share.min(block_bytes / (channels.len * size) / inputs_per_point);
    let weights = weights.map_or(Rows::NONE, |view| Rows::new(view.data(), view.strides()[0] * size as isize));
    // SAFETY: the weights are only read.
    let weights = unsafe { Shared::new(weights) };

    for_each_block(&sweep.blocking(x, z, most_points, is_staged), channels, nanos, |block, channels| {
        let weights = Rows::new(weights.start.wrapping_add(channels.start * size), weights.stride);
        let slide = |x: &View, z: &ViewMut, lanes: Lanes, planes: Planes| {
            let prefetch = if is_staged { 0 } else { PREFETCH_BYTES };
            Zones::new(block, x, z.as_input())?.in_runs(step.is_some()).for_each(|zone| {
                let divisor = divisor.unwrap_or(zone.taps.len() as f64);
                // SAFETY: the zone lies in the operands, which have the lanes or are staged with room for them.
                unsafe { (kernel.run)(&Job { zone, lanes, planes, weights, divisor, prefetch }) }
            });
            Ok(())
        };
        let (x, z, count) = (block.of_input(x, channels.clone()), block.of_output(z, channels.clone()), channels.len());
        let Some(step) = step else {
            return staged(needs, &x, &z, |x, z| slide(x, z, Lanes::Channels(count.max(needs.channels)), Planes::ONE));
        };
        let [input_stride, output_stride] = [&x, z.as_input()].map(|view| view.strides()[last] * size as isize);
        slide(&x, &z, Lanes::Run { step }, Planes { count, input_stride, output_stride })
    })
}

/// The stride along the last spatial axis, if vectors can go along that axis where the operands lie.
fn run_step(dtype: DType, sweep: &Sweep, x: &View, z: &View) -> Option<usize> {
    let (axis, slide) = (sweep.window.len(), sweep.window.last()?);
    let is_usable = |view: &View| view.dtype == dtype && view.strides()[axis] == 1;
    // Outputs whose windows reach into the padding are taken singly.
    let inner = (x.dims()[axis] + 1).saturating_sub(slide.span()) / slide.stride;
    let suits = slide.stride <= 2 && sweep.spacings[axis - 1] == 1 && inner >= WIDTH.max(z.dims()[axis] * 3 / 4);
    (suits && is_usable(x) && is_usable(z)).then_some(slide.stride)
}

/// Gives each element of `x` the sum of the gradients of the windows whose first maximum it is.
pub fn max_pool_gradient(dtype: DType, window: &[Slide], x: &View, gradient: &View, result: &ViewMut) -> Result {
    let at_risk = |input: &View| overlap::may_overlap(input, result.as_input());
    if at_risk(x) || at_risk(gradient) {
        return isolating(&[x, gradient], at_risk, |safe| max_pool_gradient(dtype, window, safe[0], safe[1], result));
    }
    if gradient.is_empty() {
        return fill(Scalar::Signed(0), result);
    }
    let dtype = Channelwise::mean(dtype).dtype;
    if let Some(step) = run_step(dtype, &Sweep::forward(window), x, gradient)
        && (result.dtype, result.strides()) == (dtype, x.strides())
        && i32::try_from(x.pick(1..x.rank() - 1).extent().len() * dtype.size()).is_ok()
    {
        return route_runs(step, window, x, gradient, result);
    }
    if let (Some(x), Some(gradient), Some(result)) = (as_one_image(x), as_one_image(gradient), as_one_image(result)) {
        return max_pool_gradient(dtype, window, &x, &gradient, &result);
    }
    let (needs, last) = (needs(dtype, x), x.rank() - 1);
    // Windows overlap, so a block has whole images.
    let [inputs, points] = [x, gradient].map(|view| view.dims()[1..last].iter().product::<usize>());
    let blocking = Blocking::new(window, x, gradient, points * (1024 / inputs.max(points)).max(1), false);
    let nanos = nanos(window, x, gradient, 4 * needs.dtype.size());
    // The kernel takes whole chunks of channels, and finds a sum at its input's offset.
    let is_direct = [x, gradient, result.as_input()].iter().all(|operand| needs.are_met_by(operand))
        && x.dims()[last].is_multiple_of(needs.channels)
        && result.strides() == x.strides();

    for_each_block(&blocking, channel_pieces(x, true), nanos, |block, channels| {
        let route = |x: &View, gradient: &View, sums: &ViewMut| {
            let channels = channels.len().next_multiple_of(needs.channels);
            fill(Scalar::Signed(0), sums)?;
            Zones::new(block, x, gradient)?.for_each(|zone| {
                // SAFETY: the operands have room for whole chunks of channels, and the sums are laid out as `x` is.
                unsafe { route_to_max(needs.dtype, &Routing { zone, channels, inputs: x.data(), sums: sums.data() }) }
            });
            Ok(())
        };
        let (x, gradient) = (block.of_input(x, channels.clone()), block.of_output(gradient, channels.clone()));
        let result = block.of_input(result, channels.clone());
        if is_direct {
            return route(&x, &gradient, &result);
        }
        with_rooms(needs, [Some(&x), Some(&x), Some(&gradient)], |rooms| {
            let [inputs, sums, gradients] = rooms.map(|room| room.expect("each was asked for"));
            copy(&x, &inputs)?;
            copy(&gradient, &gradients)?;
            route(inputs.as_input(), gradients.as_input(), &sums)?;
            copy(sums.as_input(), &result)
        })
    })
}

/// Takes a few whole planes at a time, where they lie.
fn route_runs(step: usize, window: &[Slide], x: &View, gradient: &View, result: &ViewMut) -> Result {
    let (size, last) = (x.dtype.size(), x.rank() - 1);
    let [inputs, points] = [x, gradient].map(|view| view.dims()[1..last].iter().product::<usize>());
    let channels = Pieces::even(x.dims()[last], (STAGED_BYTES / (inputs * size)).max(1));
    let blocking = Blocking::new(window, x, gradient, points, false);
    for_each_block(&blocking, channels, nanos(window, x, gradient, 4 * size), |block, channels| {
        let (x, gradient) = (block.of_input(x, channels.clone()), block.of_output(gradient, channels.clone()));
        let [input_stride, output_stride] = [&x, &gradient].map(|view| view.strides()[last] * size as isize);
        let (planes, sums) =
            (Planes { count: channels.len(), input_stride, output_stride }, block.of_input(result, channels));
        fill(Scalar::Signed(0), &sums)?;
        Zones::new(block, &x, &gradient)?.in_runs(true).for_each(|zone| {
            // SAFETY: the zone lies in each plane of the operands, and the sums are laid out as `x` is.
            unsafe {
                route_runs_to_max(x.dtype, &RunRouting { zone, step, planes, inputs: x.data(), sums: sums.data() })
            }
        });
        Ok(())
    })
}

fn needs(dtype: DType, x: &View) -> Needs {
    Needs { dtype, channels: if x.dims()[x.rank() - 1] < FEWEST_PADDED { 1 } else { WIDTH } }
}

fn channel_pieces(x: &View, is_staged: bool) -> Pieces {
    let (channels, stride) = x.axes().next_back().expect("operands have a channel axis");
    match (is_staged, stride) {
        (false, _) => Pieces::even(channels, DIRECT_CHANNELS),
        (true, 1) => Pieces::new(channels, 4 * WIDTH),
        // A single plane can be used where it lies.
        (true, _) if channels < FEWEST_PADDED => Pieces::new(channels, 1),
        (true, _) => {
            let plane = (x.len() / x.dims()[0] / channels).max(1);
            Pieces::new(channels, (STAGED_ELEMENTS / plane).max(1).next_multiple_of(STAGED_CHANNELS))
        }
    }
}

fn nanos(window: &[Slide], x: &View, z: &View, size: usize) -> usize {
    let terms = window.iter().fold(z.len(), |terms, slide| terms.saturating_mul(slide.size));
    let lanes = needs(x.dtype, x).channels;
    (terms / (8 * lanes)).saturating_mul(size).saturating_add(pool::memory_nanos((x.len() + z.len()) * size))
}

fn for_each_block(
    blocking: &Blocking,
    channels: Pieces,
    nanos: usize,
    body: impl Fn(&Block, Range<usize>) -> Result + Sync,
) -> Result {
    pool::for_each(blocking.count() * channels.count, nanos, |mut tasks| {
        tasks.try_for_each(|task| {
            let (first, len) = channels.get(task % channels.count);
            body(&blocking.block(task / channels.count), first..first + len)
        })
    })
}
