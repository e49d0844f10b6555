//! Resizing: along each of some axes, every output is a weighted sum of a few sources.

mod planes;
mod taps;

use super::gather::gather;
use super::{copy, duplicate, isolating, map};
use crate::array::{Array, DType, Dims, Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use smallvec::SmallVec;
use std::cmp::Reverse;
pub use taps::{Filter, Rounding, Sampling, Taps};

formulas! {
    NEAREST_INTEGER: doubles = |x| x.round_ties_even();
}

type Steps<'a> = [(usize, &'a Taps)];

/// Resamples each listed axis of `input` by its taps. Sums that are bound for integers round to the nearest.
pub fn resample(input: &View, steps: &Steps, output: &ViewMut) -> Result {
    let is_listed = |axis: usize| steps.iter().any(|step| step.0 == axis);
    assert!(steps.iter().all(|&(axis, taps)| (taps.len, taps.count()) == (input.dims()[axis], output.dims()[axis])));
    assert!((0..output.rank()).all(|axis| is_listed(axis) || input.dims()[axis] == output.dims()[axis]));
    if output.is_empty() {
        return Ok(());
    }
    assert!(!input.is_empty());
    if overlap::may_overlap(input, output.as_input()) {
        return isolating(&[input], |_| true, |inputs| resample(inputs[0], steps, output));
    }
    // From here on the axes are in the input's memory order.
    let mut order: Dims = (0..input.rank()).collect();
    order.sort_by_key(|&axis| Reverse(input.strides()[axis].unsigned_abs()));
    let step_at = |(place, &axis): (usize, &usize)| {
        steps.iter().find(|step| step.0 == axis && !step.1.is_identity()).map(|step| (place, step.1))
    };
    let steps: SmallVec<[_; 4]> = order.iter().enumerate().filter_map(step_at).collect();
    let (input, output) = (&input.permute(&order), &output.permute(&order));
    if steps.iter().all(|step| step.1.width == 1) {
        return pick(input, &steps, output);
    }
    let dtype = resampled_in(input.dtype, output.dtype);
    if is_plain(input, dtype) {
        blend(input, &steps, output)
    } else {
        blend(&duplicate(input, dtype, Order::C)?.view(), &steps, output)
    }
}

/// The dtype of the sums. An input that is gapless and of this dtype is read where it lies.
pub fn resampled_in(input: DType, output: DType) -> DType {
    DType::F32.promote(if input.is_float() { input.promote(output) } else { output })
}

fn is_plain(view: &View, dtype: DType) -> bool {
    view.dtype == dtype && view.even_stride(Order::C) == Some(1)
}

/// Room for `input` after these steps.
fn stage(input: &View, steps: &Steps) -> Result<Array> {
    let mut dims = Dims::from_slice(input.dims());
    steps.iter().for_each(|&(axis, taps)| dims[axis] = taps.count());
    Array::recycled(input.dtype, &dims, Order::C)
}

/// Each output is one source, so no dtype loses anything. Inner axes go first, as they cost the most to pick along.
fn pick(input: &View, steps: &Steps, output: &ViewMut) -> Result {
    let Some((&(axis, taps), others)) = steps.split_last() else { return copy(input, output) };
    let mut indices = super::filled(0, taps.count())?;
    indices.iter_mut().zip(&taps.sources).for_each(|(index, &source)| *index = source as i64);
    if others.is_empty() {
        return gather(input, axis, &View::of_slice(&indices), output);
    }
    let mut picked = stage(input, &[(axis, taps)])?;
    gather(input, axis, &View::of_slice(&indices), &picked.view_mut())?;
    pick(&picked.view(), others, output)
}

/// Takes a plain input through the steps, two at once where their axes are neighbours.
fn blend(input: &View, steps: &Steps, output: &ViewMut) -> Result {
    let (others, last) = match *steps {
        [] if output.dtype.is_float() => return copy(input, output),
        [] => return map(&(NEAREST_INTEGER.kernel)(DType::F64), &Params::NONE, &[input], &[output]),
        [.., (outer, _), (inner, _)] if input.dims()[outer + 1..inner].iter().all(|&len| len == 1) => {
            steps.split_at(steps.len() - 2)
        }
        _ => steps.split_at(steps.len() - 1),
    };
    if others.is_empty() && is_plain(output.as_input(), input.dtype) {
        return planes::resample(input, last, output);
    }
    let mut blended = stage(input, last)?;
    planes::resample(input, last, &blended.view_mut())?;
    blend(&blended.view(), others, output)
}
