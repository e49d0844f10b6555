//! Coin tosses, counts of them, and choices among given values.

use super::prelude::*;
use crate::array::{DType, View, ViewMut};
use crate::engine::{self, draw};
use crate::kernels::LANES;
use crate::kernels::element::{Element, bf16, f16, with_types};
use crate::kernels::random::Trials;
use crate::ops::dtypes::rounded;
use std::slice;

/// Each trial takes a draw, so this bounds the time that an element takes.
const MAX_TRIALS: usize = 1 << 24;

formulas! {
    TOSS: reals = |u; chance| (chance >= u).into();
    OWN_TOSS: reals = |u, chance| (chance >= u).into();
}

pub fn bernoulli(call: &Call) -> Result {
    call.draw(TOSS, call.rounded_uniforms(), &call.params(["chance of a 1"])?)
}

pub fn bernoulli_by_element(call: &Call) -> Result {
    call.draw(OWN_TOSS, call.rounded_uniforms(), &[])
}

#[derive(Clone, Copy)]
enum Chances<'a> {
    Fixed,
    ByTrial(&'a View<'a>),
    ByElement(&'a View<'a>),
}

pub fn binomial_by_trial(call: &Call) -> Result {
    binomial(call, call.optional_y().map_or(Chances::Fixed, Chances::ByTrial))
}

pub fn binomial_by_element(call: &Call) -> Result {
    binomial(call, call.optional_y().map_or(Chances::Fixed, Chances::ByElement))
}

fn binomial(call: &Call, chances: Chances) -> Result {
    let [trials] = call.params(["number of trials"])?;
    ensure!(
        (0.0..=MAX_TRIALS as f64).contains(&trials),
        "the number of trials is {trials}; it must be from 0 to {MAX_TRIALS}"
    );
    with_types!(call.z.dtype, S => count_successes::<S>(call, trials as usize, chances);
        F16: f16, BF16: bf16, F32: f32, F64: f64)
}

fn count_successes<S: Element>(call: &Call, count: usize, chances: Chances) -> Result {
    let run = |by_trial: Option<&[S::Compute]>, by_element: Option<&View>, z: &ViewMut| {
        let trials = Trials::<S> { generator: call.generator, count, chances: by_trial };
        draw::tabulate(by_element, z, count.div_ceil(8), &|first, chunks| trials.count_successes(first, chunks))
    };
    match chances {
        Chances::Fixed => {
            let [_, chance] = call.params(["number of trials", "chance of success"])?;
            let chance = View::of_slice(slice::from_ref(&chance)).broadcast(&[call.z.len()])?;
            call.in_drawing_order(&[], &|_, z| run(None, Some(&chance), z))
        }
        Chances::ByTrial(y) => {
            ensure!(y.len() >= count, "y has shape {:?}; it must have a chance for each of {count} trials", y.dims());
            let chances = engine::to_vec(y)?;
            call.in_drawing_order(&[], &|_, z| run(Some(&chances), None, z))
        }
        Chances::ByElement(y) => call.in_drawing_order(slice::from_ref(y), &|y, z| run(None, Some(y[0]), z)),
    }
}

/// The first element of `x` at which the running sum of `y` reaches the draw, or else the last.
pub fn choice(call: &Call) -> Result {
    let (x, y, generator) = (&call.inputs[0], &call.inputs[1], call.generator);
    ensure!(
        x.len() == y.len() && !x.is_empty(),
        "x has shape {:?} and y {:?}; there must be a value to choose, and a chance for each",
        x.dims(),
        y.dims()
    );
    let (values, limits) = (engine::to_vec::<f64>(x)?, running_limits(y, call.compute_dtype())?);
    let choose = |first: usize, chunks: &mut [[f64; LANES]]| {
        for (position, value) in (first..).zip(chunks.as_flattened_mut()) {
            let draw = f64::from(generator.uniform(position as u32));
            *value = values[limits.partition_point(|&limit| limit < draw)];
        }
    };
    call.in_drawing_order(&[], &|_, z| draw::tabulate(None, z, 2 + 2 * values.len().ilog2() as usize, &choose))
}

/// The largest running sum so far, for all chances but the last. That can be searched by halving even if some are
/// negative or NaN.
fn running_limits(chances: &View, precision: DType) -> Result<Vec<f64>> {
    let (mut limits, mut sum, mut largest) = (engine::to_vec::<f64>(chances)?, 0.0, f64::NEG_INFINITY);
    limits.pop();
    for limit in &mut limits {
        sum = rounded(sum + *limit, precision);
        largest = largest.max(sum);
        *limit = largest;
    }
    Ok(limits)
}
