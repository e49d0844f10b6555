//! Convolution of integer codes. A matrix product is the case of a window of one.
//!
//! Every route finds the exact sums of `(x - x_offset)·(weight - weight_offset)`, and then rescales them.

mod integers;
mod panels;

use super::{Filter, Slide, convolve, tap_count};
use crate::array::{Array, ArrayType, DType, DTypes, Dims, Order, View, ViewMut};
use crate::engine::map;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use crate::kernels::quantised::coding::CENTRE;
use panels::Panels;

/// So many products of two differences of bytes cannot overflow an `i32`, or round in an `f32`.
const DEEPEST_IN_I32: usize = 1 << 15;
const DEEPEST_IN_F32: usize = 1 << 8;
/// The integer route stores its padding, so one window must not reach over more points than this.
const WIDEST_REACH: usize = 4096;
/// Elements that the float route converts at a time, unless one image has more.
const FLOAT_BLOCK: usize = 1 << 17;

formulas! {
    TO_REAL: doubles = |sum, factor, addend| sum * factor + addend;
    TO_CODE: doubles = |sum, factor, addend| (sum * factor + addend).round();
}

/// A result is `sum·factor + addend`, with those of its channel. Halves round away from zero, and codes saturate.
pub struct Rescaling {
    pub factors: Vec<f64>,
    pub addends: Vec<f64>,
}

impl Rescaling {
    fn apply(&self, first_channel: usize, sums: &View, z: &ViewMut) -> Result {
        let channels = first_channel..first_channel + z.dims()[z.rank() - 1];
        let [factors, addends] = [&self.factors, &self.addends].map(|all| View::of_slice(&all[channels.clone()]));
        let formula = if z.dtype.is_float() { TO_REAL } else { TO_CODE };
        map(&(formula.kernel)(DType::F64), &Params::NONE, &[sums, &factors, &addends], &[z])
    }
}

/// A convolution's weights, and all else that does not depend on the images.
pub struct Weights<'a> {
    /// `[window.., inputs of a group, all outputs]`, in 8 or 16 bits.
    pub codes: &'a View<'a>,
    /// One for each output.
    pub offsets: &'a [i32],
    pub groups: usize,
    pub x_dtype: DType,
    pub x_offset: i32,
}

pub struct QuantisedFilter {
    route: Route,
    taps: usize,
    x_offset: i32,
    rescaling: Rescaling,
}

enum Route {
    Integers(Panels),
    /// For what the integer kernel cannot hold or would mostly pad: floats wide enough that nothing rounds.
    Floats(Filter, DType),
}

impl QuantisedFilter {
    pub fn new(weights: &Weights, window: &[Slide], rescaling: Rescaling) -> Result<Self> {
        let Weights { codes, offsets, groups, x_dtype, x_offset } = *weights;
        let depth: usize = codes.dims()[..codes.rank() - 1].iter().product();
        let reach = window.iter().fold(1usize, |reach, slide| reach.saturating_mul(slide.span().max(slide.stride)));
        let are_bytes = codes.dtype.size() == 1 && x_dtype.size() == 1;
        let is_depthwise = groups > 1 && codes.dims()[codes.rank() - 2] == 1;

        let route =
            if are_bytes && !codes.is_empty() && depth <= DEEPEST_IN_I32 && reach <= WIDEST_REACH && !is_depthwise {
                Route::Integers(Panels::new(weights, &rescaling)?)
            } else {
                let dtype = if are_bytes && depth <= DEEPEST_IN_F32 { DType::F32 } else { DType::F64 };
                let mut centred = Array::zeros(dtype, codes.dims(), Order::C)?;
                centre(codes, &View::of_slice(offsets), &centred.view_mut())?;
                Route::Floats(Filter::new(dtype, &centred.view(), None, groups)?, dtype)
            };
        Ok(Self { route, taps: codes.dims()[..codes.rank() - 2].iter().product(), x_offset, rescaling })
    }

    /// As [`convolve`], with the window that the filter was made for. `z` must not overlap `x`.
    pub fn convolve(&self, window: &[Slide], x: &View, z: &ViewMut) -> Result {
        assert!(z.is_empty() || tap_count(window) == self.taps && DTypes::NUMBERS.contains(z.dtype));
        match &self.route {
            _ if z.is_empty() => Ok(()),
            Route::Integers(panels) => integers::run(panels, &self.rescaling, window, x, z),
            Route::Floats(filter, dtype) => self.in_floats(filter, *dtype, window, x, z),
        }
    }

    fn in_floats(&self, filter: &Filter, dtype: DType, window: &[Slide], x: &View, z: &ViewMut) -> Result {
        let batch = x.dims()[0];
        let step = (FLOAT_BLOCK / (x.len().max(z.len()) / batch)).clamp(1, batch);
        let room = |ty: &ArrayType| {
            Array::recycled(dtype, &[step].iter().chain(&ty.dims()[1..]).copied().collect::<Dims>(), Order::C)
        };
        let (mut centred, mut sums) = (room(x)?, room(z)?);
        (0..batch).step_by(step).try_for_each(|start| {
            let images = start..batch.min(start + step);
            let [centred, sums] = [&mut centred, &mut sums].map(|room| room.view_mut().narrow(0, 0..images.len()));
            centre(&x.narrow(0, images.clone()), &View::of_slice(&[self.x_offset]), &centred)?;
            convolve(filter, window, centred.as_input(), &sums)?;
            self.rescaling.apply(0, sums.as_input(), &z.narrow(0, images))
        })
    }
}

fn centre(codes: &View, offsets: &View, centred: &ViewMut) -> Result {
    map(&(CENTRE.kernel)(centred.dtype), &Params::NONE, &[codes, offsets], &[centred])
}
