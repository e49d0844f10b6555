//! The gamma distribution.

use super::prelude::*;
use super::rejection::{MAX_ATTEMPTS, Stream, sample_each};
use libm::{log, pow};
use spec_math::cephes64::igam;

formulas! {
    BELOW: doubles, Scalar = |x; shape, rate|
        (x * rate).scalar(|x| if x > 0.0 { igam(shape.0.convert(), x) } else if x.is_nan() { x } else { 0.0 });
}

fn shape_and_rate(call: &Call) -> Result<[f64; 2]> {
    checked(call.params(["shape", "rate"])?)
}

pub fn checked(params @ [shape, rate]: [f64; 2]) -> Result<[f64; 2]> {
    ensure!(
        params.iter().all(|&value| value > 0.0 && value.is_finite()),
        "the shape is {shape} and the rate {rate}; both must be positive and finite"
    );
    Ok(params)
}

pub fn draw(call: &Call) -> Result {
    let [shape, rate] = shape_and_rate(call)?;
    sample_each(call, |stream| sample(shape, rate, stream))
}

pub fn sample(shape: f64, rate: f64, stream: &mut Stream) -> f64 {
    if shape >= 1.0 {
        return standard(shape, stream) / rate;
    }
    standard(shape + 1.0, stream) * pow(stream.uniform(), shape.recip()) / rate
}

/// Marsaglia and Tsang's method, for a shape of at least 1.
fn standard(shape: f64, stream: &mut Stream) -> f64 {
    let centre = shape - 1.0 / 3.0;
    let spread = (3.0 * centre.sqrt()).recip();
    let attempt = |_| {
        let (normal, uniform) = (stream.normal(), stream.uniform());
        let (square, root) = (normal * normal, 1.0 + spread * normal);
        let cube = root * root * root;
        let is_surely_under = uniform < 1.0 - 0.0331 * square * square;
        let is_under = || log(uniform) < 0.5 * square + centre * (1.0 - cube + log(cube));
        (root > 0.0 && (is_surely_under || is_under())).then_some(centre * cube)
    };
    (0..MAX_ATTEMPTS).find_map(attempt).unwrap_or(centre)
}

/// The chance of a draw below `x`.
pub fn distribution_function(call: &Call) -> Result {
    call.map(BELOW, &shape_and_rate(call)?)
}
