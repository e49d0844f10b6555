//! The exponential distribution.

use super::prelude::*;

formulas! {
    // One uniform in 2^23 is zero, and must not give infinity.
    DRAW: reals, Polynomial = |u; rate| -u.max(Lane::new(P::MIN_POSITIVE)).ln() / rate;
    QUANTILE: reals, Polynomial = |chance; rate| -(-chance).ln_1p() / rate;
    RESCALE: reals = |x; rate| select(x <= 0.0, 0.0, x / rate);
}

pub fn draw(call: &Call) -> Result {
    call.draw(DRAW, call.uniforms(0), &call.params(["rate"])?)
}

pub fn draw_by_quantile(call: &Call) -> Result {
    call.draw(QUANTILE, call.uniforms(0), &call.params(["rate"])?)
}

pub fn quantile(call: &Call) -> Result {
    call.map(QUANTILE, &call.params(["rate"])?)
}

/// Turns draws of rate 1 into draws of the given rate.
pub fn rescale(call: &Call) -> Result {
    call.map(RESCALE, &call.params(["rate"])?)
}
