//! Values spread evenly over a range, by chance or in order.

use super::prelude::*;
use crate::engine::{self, draw};
use crate::kernels::LANES;
use crate::ops::dtypes::rounded;

formulas! {
    // libnd4j rounds the product, so this is no `mul_add`.
    STRETCH: reals = |u; low, width| low + u * width;
}

pub fn uniform(call: &Call) -> Result {
    let [low, high] = call.params(["lower bound", "upper bound"])?;
    let (dtype, uniforms) = (call.z.dtype, call.rounded_uniforms());
    let width = rounded(high - low, dtype);
    if dtype == call.compute_dtype() || low == 0.0 {
        return call.draw(STRETCH, uniforms, &[low, width]);
    }
    // Storing the product rounds it to the half type.
    call.draw(STRETCH, uniforms, &[0.0, width])?;
    let (shift, params) = call.bind(STRETCH, &[low, 1.0]);
    engine::map(&shift, &params, &[call.z.as_input()], &[call.z])
}

/// Draws nothing. A step of zero means equal steps from the start to the end.
pub fn linspace(call: &Call) -> Result {
    let [start, end, step] = call.params(["start", "end", "step"])?;
    let intervals = (call.z.len() - 1).max(1) as f64;
    let compute = |first: usize, chunks: &mut [[f64; LANES]]| {
        for (offset, value) in (0i32..).zip(chunks.as_flattened_mut()) {
            let position = first as f64 + f64::from(offset);
            let share = position / intervals;
            *value = if step == 0.0 { start * (1.0 - share) + end * share } else { start + position * step };
        }
    };
    call.in_drawing_order(&[], &|_, z| draw::tabulate(None, z, 1, &compute))
}
