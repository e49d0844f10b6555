//! Normal draws by the Box–Muller transform. The uniforms at `i` and `i + half` give the results at both.

use super::prelude::*;
use crate::array::{DType, Float, View, ViewMut};
use crate::engine::draw;
use crate::kernels::Lane;
use crate::kernels::formula::Formula;
use crate::simd::Isa;
use std::f64::consts::TAU;
use std::slice;

formulas! {
    NORMAL: reals, Polynomial -> 2 = |u, v, first_mean, second_mean; deviation| {
        let [first, second] = standard_pair(u, v);
        [first * deviation + first_mean, second * deviation + second_mean]
    };
    LOG_NORMAL: reals, Polynomial -> 2 = |u, v, first_mean, second_mean; deviation| {
        let [first, second] = standard_pair(u, v);
        [(first * deviation + first_mean).exp(), (second * deviation + second_mean).exp()]
    };
    SECOND_CHANCE: reals, Polynomial = |u, v, drawn; mean, deviation, last_resort| {
        let (low, high) = (mean - deviation.abs() * 2.0, mean + deviation.abs() * 2.0);
        let redrawn = standard_pair(u, v)[0] * deviation + mean;
        select((drawn < low) | (drawn > high), select((redrawn < low) | (redrawn > high), last_resort, redrawn), drawn)
    };
}

#[inline(always)]
fn standard_pair<F: Float, I: Isa>(u: Lane<F, I>, v: Lane<F, I>) -> [Lane<F, I>; 2] {
    // Rounded step by step as in libnd4j: near 1, the last bit of `u` moves the radius by 1e-4.
    let least = Lane::<F, I>::from(1e-5);
    let (u, v) = (least + u * (1.0 - least), least + v * (1.0 - least));
    let (radius, angle) = ((u.ln() * -2.0).sqrt(), v * TAU);
    [radius * angle.cos(), radius * angle.sin()]
}

pub fn normal(call: &Call) -> Result {
    with_means(call, &|means, z| draw_pairs(call, NORMAL, means, z))
}

pub fn log_normal(call: &Call) -> Result {
    with_means(call, &|means, z| draw_pairs(call, LOG_NORMAL, means, z))
}

/// A draw beyond two deviations is taken once more, and after that becomes the mean.
pub fn truncated(call: &Call) -> Result {
    let [mean, deviation] = call.params(["mean", "standard deviation"])?;
    let nudge = match call.z.dtype {
        DType::F16 => half::f16::MIN_POSITIVE.into(),
        DType::F64 => f64::MIN_POSITIVE,
        _ => 0.0,
    };
    let (kernel, params) = call.bind(SECOND_CHANCE, &[mean, deviation, mean + nudge]);
    with_means(call, &|means, z| {
        draw_pairs(call, NORMAL, means, z)?;
        draw::draw(&kernel, &params, &[0, z.len().div_ceil(2)].map(|first| call.uniforms(first)), &[z.as_input()], &[z])
    })
}

/// Calls `run` with a mean for each element of `z`, both as vectors.
fn with_means(call: &Call, run: &dyn Fn(&View, &ViewMut) -> Result) -> Result {
    if let Some(means) = call.optional_y() {
        return call.in_drawing_order(slice::from_ref(means), &|means, z| run(means[0], z));
    }
    let mean = call.params(["mean"])?;
    call.in_drawing_order(&[], &|_, z| run(&View::of_slice(&mean).broadcast(z.dims())?, z))
}

fn draw_pairs(call: &Call, formula: Formula, means: &View, z: &ViewMut) -> Result {
    let [_, deviation] = call.params(["mean", "standard deviation"])?;
    let (kernel, params) = call.bind(formula, &[deviation]);
    let (len, half, pairs) = (z.len(), z.len().div_ceil(2), z.len() / 2);
    let run = |first: usize, means: [&View; 2], outputs: [&ViewMut; 2]| {
        draw::draw(&kernel, &params, &[call.uniforms(first), call.uniforms(first + half)], &means, &outputs)
    };
    let (front, back) = (0..pairs, half..len);
    run(
        0,
        [&means.narrow(0, front.clone()), &means.narrow(0, back.clone())],
        [&z.narrow(0, front), &z.narrow(0, back)],
    )?;
    // The middle element of an odd number has no partner.
    let (mean, mut partner) = (means.narrow(0, pairs..half), [0f64]);
    run(pairs, [&mean, &mean], [&z.narrow(0, pairs..half), &ViewMut::of_mut_slice(&mut partner[..half - pairs])])
}
