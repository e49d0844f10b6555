//! The Poisson distribution.

use super::prelude::*;
use super::rejection::{MAX_ATTEMPTS, Stream, sample_each};
use libm::{exp, lgamma, log};
use spec_math::cephes64::igamc;

/// Below this mean, summing the chances of 0, 1, 2 and so on is quickest.
const SMALL_MEAN: f64 = 10.0;
/// From this mean, the test of a proposal loses more to rounding than a normal draw is wrong by.
const HUGE_MEAN: f64 = 1e10;

formulas! {
    BELOW: doubles, Scalar = |x; mean|
        x.floor().scalar(|x| if x > 0.0 { igamc(x, mean.0.convert()) } else if x.is_nan() { x } else { 0.0 });
}

fn mean(call: &Call) -> Result<f64> {
    checked(call.params(["mean"])?[0])
}

pub fn checked(mean: f64) -> Result<f64> {
    ensure!(mean >= 0.0 && mean.is_finite(), "the mean is {mean}; it must be finite and not negative");
    Ok(mean)
}

pub fn draw(call: &Call) -> Result {
    match mean(call)? {
        mean @ ..SMALL_MEAN => sample_each(call, by_inversion(mean)),
        mean @ ..HUGE_MEAN => sample_each(call, by_rejection(mean)),
        mean => sample_each(call, |stream| sample(mean, stream)),
    }
}

/// One draw, where there are too few of a mean to prepare for them.
pub fn sample(mean: f64, stream: &mut Stream) -> f64 {
    match mean {
        ..SMALL_MEAN => by_inversion(mean)(stream),
        ..HUGE_MEAN => by_rejection(mean)(stream),
        _ => (mean + mean.sqrt() * stream.normal()).round(),
    }
}

fn by_inversion(mean: f64) -> impl Fn(&mut Stream) -> f64 {
    /// With a small mean, the chance of a larger count is below 2^-53.
    const LARGEST_COUNT: f64 = 64.0;
    let chance_of_none = exp(-mean);
    move |stream| {
        let (mut rest, mut chance, mut count) = (stream.uniform(), chance_of_none, 0.0);
        while rest > chance && count < LARGEST_COUNT {
            rest -= chance;
            count += 1.0;
            chance *= mean / count;
        }
        count
    }
}

/// Hörmann's transformed rejection with a squeeze (PTRS), in his notation.
fn by_rejection(mean: f64) -> impl Fn(&mut Stream) -> f64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    let (inverse_alpha, squeeze, log_mean) = (1.1239 + 1.1328 / (b - 3.4), 0.9277 - 3.6224 / (b - 2.0), log(mean));
    move |stream| {
        let attempt = |_| {
            let (u, v) = (stream.uniform() - 0.5, stream.uniform());
            let margin = 0.5 - u.abs();
            let count = ((2.0 * a / margin + b) * u + mean + 0.43).floor();
            let is_surely_under = margin >= 0.07 && v <= squeeze;
            let is_under = || {
                log(v * inverse_alpha / (a / (margin * margin) + b)) <= count * log_mean - mean - lgamma(count + 1.0)
            };
            (is_surely_under || count >= 0.0 && is_under()).then_some(count)
        };
        (0..MAX_ATTEMPTS).find_map(attempt).unwrap_or(mean.floor())
    }
}

/// The chance of a count below `floor(x)`.
pub fn distribution_function(call: &Call) -> Result {
    call.map(BELOW, &[mean(call)?])
}
