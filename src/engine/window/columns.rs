//! Unfolds images into their windows, and sums windows back into images.
//!
//! Unlike the other window operands, images have axes `[batch, channels, spatial..]`. Columns have
//! `[batch, channels, taps.., points..]`.

use super::Slide;
use super::patches::Patching;
use crate::array::{Array, DType, Order, Scalar, View, ViewMut, overlap, try_vec};
use crate::engine::{copy, fill, isolating, map, read_as};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Params, window::folding};

/// Taps outside the image take the value `padding`.
pub fn unfold(window: &[Slide], images: &View, padding: Scalar, columns: &ViewMut) -> Result {
    if overlap::may_overlap(images, columns.as_input()) {
        return isolating(&[images], |_| true, |images| unfold(window, images[0], padding, columns));
    }
    if let Some(patching) = Patching::new(window, images, columns.as_input())? {
        return patching.unfold(images, padding, columns);
    }
    let is_inside = |(axis, slide): (usize, &Slide)| {
        slide.stays_within(images.dims()[2 + axis], columns.dims()[2 + window.len() + axis])
    };
    if !window.iter().enumerate().all(is_inside) {
        fill(padding, columns)?;
    }
    for_each_grid(window, 2, images, columns, &mut |images, columns| copy(images, columns))
}

/// `add` is the sum of two operands.
pub fn fold(window: &[Slide], add: &Formula, columns: &View, images: &ViewMut) -> Result {
    let wide = if matches!(images.dtype, DType::F16 | DType::BF16) { DType::F32 } else { images.dtype };
    if wide != images.dtype || overlap::may_overlap(columns, images.as_input()) {
        let mut sums = Array::zeros(wide, images.dims(), Order::C)?;
        fold(window, add, columns, &sums.view_mut())?;
        return copy(&sums.view(), images);
    }
    if columns.dtype == images.dtype
        && folding(columns.dtype).is_some()
        && let Some(patching) = Patching::new(window, images.as_input(), columns)?
    {
        return patching.fold(columns, images);
    }
    fill(Scalar::Signed(0), images)?;
    let add = (add.kernel)(images.dtype.promote(columns.dtype));
    for_each_grid(window, 2, images, columns, &mut |sums, terms| {
        map(&add, &Params::NONE, &[sums.as_input(), terms], &[sums])
    })
}

/// How many taps of each window lie in an image of these lengths.
pub fn count_taps(window: &[Slide], lengths: &[usize], counts: &ViewMut) -> Result {
    let mut products = try_vec(counts.len())?;
    products.extend((0..counts.len()).map(|mut position| {
        let axes = window.iter().zip(lengths).zip(counts.dims()).rev();
        axes.fold(1, |product, ((slide, &len), &count)| {
            let output = position % count;
            position /= count;
            product * slide.taps_within(len, output).len() as u64
        })
    }));
    read_as(&View::of_slice(&products), counts.dims(), |products| copy(products, counts))
}

/// One tap of every window lands on an evenly spaced grid of the image, and so does every tap of one window. From
/// `axis` on, this takes whichever gives fewer grids, and visits each with its part of the columns.
fn for_each_grid<A: Clone, B: Clone>(
    window: &[Slide],
    axis: usize,
    images: &View<A>,
    columns: &View<B>,
    visit: &mut dyn FnMut(&View<A>, &View<B>) -> Result,
) -> Result {
    if images.is_empty() || columns.is_empty() {
        return Ok(());
    }
    let Some(&(mut slide)) = window.get(axis - 2) else { return visit(images, &columns.with_unit_axes(images.dims())) };
    let (taps_axis, points_axis) = (axis, axis + window.len());
    let (mut columns, count) = (columns.clone(), columns.dims()[points_axis]);
    if count < slide.size {
        (slide.stride, slide.dilation, slide.size) = (slide.dilation, slide.stride, count);
        columns = columns.swap_axes(taps_axis, points_axis);
    }
    (0..slide.size).try_for_each(|tap| {
        // The tap's axis and that of its points change places, so that the points lie as they do in the image.
        let points = columns.narrow(taps_axis, tap..tap + 1).swap_axes(taps_axis, points_axis);
        let (grid, points) = slide.under_tap(tap, axis, images, &points);
        for_each_grid(window, axis + 1, &grid, &points, visit)
    })
}
